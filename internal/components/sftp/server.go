package sftp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pkg/sftp"

	"github.com/weirflow/weir/internal/kit/files"
)

// server is the files of one account. A relative path starts at the user's home.
type server struct {
	files.Site
	account
	pool *pool
	log  *slog.Logger
	// followLinks lets a listing have links. Otherwise it leaves them out.
	followLinks bool
}

const maxPath = 4096

// checkPath keeps from the server what would make OpenSSH hang up, or lead one on Windows out of the folder.
func checkPath(path string) error {
	switch {
	case len(path) > maxPath:
		return fmt.Errorf("the path %.80q… is longer than %d bytes", path, maxPath)
	case strings.Contains(path, "\x00"):
		return fmt.Errorf("the path %q has a NUL byte", path)
	case strings.Contains(path+"/", `\../`), strings.Contains(path, `\..\`), strings.Contains("/"+path, `/..\`):
		return fmt.Errorf(`the path %q has ".." beside a backslash`, path)
	}
	return nil
}

func (s *server) Remote() bool { return true }

// do runs requests about a path, and names it in their error.
func (s *server) do(ctx context.Context, doing, path string, requests func(*session) error) error {
	on, err := s.hold(ctx, doing, path, false, requests)
	if err == nil {
		s.pool.release(on)
	}
	return err
}

// hold is like do, and keeps the session for a file that it opens.
func (s *server) hold(ctx context.Context, doing, path string, own bool, requests func(*session) error) (*session, error) {
	if err := checkPath(path); err != nil {
		return nil, err
	}
	on, err := s.pool.acquire(ctx, s.account, own)
	if err != nil {
		return nil, err
	}
	if err := on.call(ctx, func() error { return requests(on) }); err != nil {
		s.pool.release(on)
		return nil, s.fault(doing, path, err)
	}
	return on, nil
}

func (s *server) fault(doing, path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %q on %s: %w", doing, path, s.address(), err)
}

// details is an entry's Sys.
type details struct {
	files.Ownership
	home string // once it has been opened by a relative path
}

func detailsOf(entry files.Entry) details { return entry.Sys.(details) }

func entryOf(path string, info fs.FileInfo) files.Entry {
	stat := info.Sys().(*sftp.FileStat)
	return files.Entry{
		Path: path, Kind: files.KindOf(info.Mode()),
		Version: files.Version{Size: info.Size(), Modified: info.ModTime().UnixNano()},
		Sys: details{Ownership: files.Ownership{
			Permissions: info.Mode().Perm().String()[1:],
			Owner:       strconv.FormatUint(uint64(stat.UID), 10), Group: strconv.FormatUint(uint64(stat.GID), 10),
		}},
	}
}

func (s *server) Stat(ctx context.Context, path string) (files.Entry, error) {
	return s.look(ctx, path, (*session).Stat)
}

func (s *server) Lstat(ctx context.Context, path string) (files.Entry, error) {
	return s.look(ctx, path, (*session).Lstat)
}

func (s *server) look(ctx context.Context, path string, stat func(*session, string) (fs.FileInfo, error)) (entry files.Entry, err error) {
	err = s.do(ctx, "look at", path, func(on *session) error {
		info, err := stat(on, path)
		if err == nil {
			entry = entryOf(path, info)
		}
		return err
	})
	return entry, err
}

// List gives a folder as one page, sorted, since SFTP's times have only seconds and names must settle the order.
func (s *server) List(ctx context.Context, folder, _ string) (page []files.Entry, _ string, err error) {
	err = s.do(ctx, "list", folder, func(on *session) error {
		infos, err := on.ReadDirContext(ctx, folder)
		for _, info := range infos {
			if name := info.Name(); name == "." || name == ".." || name == "/" { // what the library leaves of a name with a slash
				continue
			}
			entry := entryOf(files.Join(folder, info.Name()), info)
			if entry.Kind == files.Unresolved {
				entry = s.follow(on, entry)
			}
			page = append(page, entry)
		}
		return errors.Join(err, context.Cause(on.ended))
	})
	slices.SortFunc(page, func(a, b files.Entry) int { return strings.Compare(a.Path, b.Path) })
	// A name may come twice from a folder that changes while it is read.
	return slices.CompactFunc(page, func(a, b files.Entry) bool { return a.Path == b.Path }), "", err
}

// follow returns what a link leads to, or else an entry that is passed over.
func (s *server) follow(on *session, link files.Entry) files.Entry {
	if link.Kind = files.Special; !s.followLinks {
		return link
	}
	info, err := on.Stat(link.Path)
	if err != nil || info.IsDir() && leadsBack(on, link.Path) {
		return link
	}
	return entryOf(link.Path, info)
}

// leadsBack tells whether a link to a folder closes a circle: it leads to a folder on the way to it, or to one above.
func leadsBack(on *session, link string) bool {
	target, err := on.RealPath(link)
	for way := link; err == nil && way != path.Dir(way); {
		way = path.Dir(way)
		var passed string
		if passed, err = on.RealPath(way); strings.HasPrefix(passed+"/", strings.TrimSuffix(target, "/")+"/") {
			return true
		}
	}
	return err != nil
}

func (s *server) Remove(ctx context.Context, path string) error {
	return s.do(ctx, "delete", path, func(on *session) error { return on.Remove(path) })
}

// Mkdir leaves a folder's marks to the server, as NiFi does.
func (s *server) Mkdir(ctx context.Context, path string, _ files.Marks) error {
	return s.do(ctx, "make the folder", path, func(on *session) error { return on.orExists(on.Mkdir(path), path) })
}

// orExists finds out whether a refusal was for a name in use, for which SFTP has no code.
func (s *session) orExists(refusal error, path string) error {
	if _, vague := errors.AsType[*sftp.StatusError](refusal); vague {
		if _, err := s.Lstat(path); err == nil {
			return fs.ErrExist
		}
	}
	return refusal
}

// Sync does nothing, since SFTP cannot sync a folder.
func (s *server) Sync(context.Context, string) error { return nil }

func (s *session) offers(extension string) bool {
	_, ok := s.HasExtension(extension + "@openssh.com")
	return ok
}

// RenameMayCopy takes a server with hard links to have a real file system.
func (s *server) RenameMayCopy(ctx context.Context) bool {
	mayCopy := false
	_ = s.do(ctx, "ask about", ".", func(on *session) error { // the rename that follows reports an outage
		mayCopy = !on.offers("hardlink")
		return nil
	})
	return mayCopy
}

func (s *server) Rename(ctx context.Context, from, to string, replace bool) error {
	if err := checkPath(to); err != nil {
		return err
	}
	return s.do(ctx, "rename", from, func(on *session) error {
		if replace {
			return on.renameOver(from, to)
		}
		return on.renameNew(from, to)
	})
}

// renameNew looks first where it cannot rely on the protocol's rule that a rename replaces nothing.
func (s *session) renameNew(from, to string) error {
	if !s.offers("hardlink") {
		if _, err := s.Lstat(to); err == nil {
			return fs.ErrExist
		}
	}
	err := s.Rename(from, to)
	if errors.Is(err, fs.ErrPermission) && s.offers("posix-rename") {
		// OpenSSH renames by way of a hard link, which Linux refuses for another user's file.
		if _, err := s.Lstat(to); errors.Is(err, fs.ErrNotExist) {
			return s.PosixRename(from, to)
		} else if err == nil {
			return fs.ErrExist
		}
	}
	return s.orExists(err, to)
}

// renameOver leaves a moment without a file where the server cannot replace one in one step.
func (s *session) renameOver(from, to string) error {
	if s.offers("posix-rename") {
		return s.PosixRename(from, to)
	}
	refusal := s.Rename(from, to)
	if refusal == nil || errors.Is(refusal, fs.ErrNotExist) || errors.Is(refusal, fs.ErrPermission) {
		return refusal
	}
	if old, err := s.Lstat(to); err != nil || old.IsDir() || s.Remove(to) != nil {
		return refusal
	}
	return s.Rename(from, to)
}
