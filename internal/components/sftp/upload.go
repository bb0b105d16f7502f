package sftp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/pkg/sftp"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/sdk"
)

// Create sets the permissions ahead of the content.
func (s *server) Create(ctx context.Context, path string, marks files.Marks, replace bool) (files.Writer, error) {
	flags := os.O_WRONLY | os.O_CREATE | os.O_EXCL
	if replace {
		flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	}
	var file *sftp.File
	on, err := s.hold(ctx, "create", path, true, func(on *session) (err error) {
		if replace {
			if err := on.removeIfLink(path); err != nil {
				return err
			}
		}
		if file, err = on.OpenFile(path, flags); err != nil && !replace {
			err = on.orExists(err, path)
		}
		if isVague(err) {
			if disk, statErr := on.StatVFS(files.Dir(path)); statErr == nil && (disk.Bavail == 0 && disk.Blocks > 0 || disk.Favail == 0 && disk.Files > 0) {
				return sdk.Transient(fmt.Errorf("the server's disk is full: %w", err))
			}
		}
		if err == nil && marks.Permissions.IsSet {
			s.warn(on, "permissions", file.Chmod(marks.Permissions.Mode))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return upload{handle{ctx, s, on, file}, marks}, nil
}

// removeIfLink keeps a write from following a link out of its folder.
func (s *session) removeIfLink(path string) error {
	if info, _ := s.Lstat(path); info != nil && files.KindOf(info.Mode()) == files.Unresolved { // a drop box allows no look
		return s.Remove(path)
	}
	return nil
}

// isVague tells a refusal for which SFTP has no code, such as a full disk or quota.
func isVague(err error) bool {
	status, ok := errors.AsType[*sftp.StatusError](err)
	return ok && status.FxCode() == sftp.ErrSSHFxFailure
}

// warn lets a file be delivered without a mark that the server refuses, as NiFi does.
func (s *server) warn(on *session, mark string, err error) {
	if err != nil && on.ended.Err() == nil {
		s.log.Warn("Cannot set a file's "+mark, "server", s.address(), "reason", err)
	}
}

type upload struct {
	handle
	marks files.Marks
}

func (u upload) Write(p []byte) (n int, err error) {
	err = u.send(func() error {
		n, err = u.file.Write(p)
		return err
	})
	return n, err
}

// ReadFrom sends the pieces in order, without waiting for each answer.
func (u upload) ReadFrom(content io.Reader) (n int64, err error) {
	size := int64(largeFile)
	if limited, ok := content.(*io.LimitedReader); ok {
		size = limited.N
	}
	defer u.stream(size)()
	err = u.send(func() error {
		n, err = u.file.ReadFromWithConcurrency(content, int(min(size/pieceSize+1, piecesAtOnce)))
		return err
	})
	return n, err
}

func (u upload) send(requests func() error) error {
	err := u.do("write", requests)
	if isVague(err) {
		return sdk.Transient(fmt.Errorf("%w; its disk or quota may be full", err))
	}
	return err
}

// Commit sets the time last, since some servers date a file when it is closed.
func (u upload) Commit() error {
	defer u.server.pool.release(u.on)
	var synced error
	if u.on.offers("fsync") {
		if synced = u.send(u.file.Sync); !sdk.IsTransient(synced) {
			synced = nil // it is not allowed, or this file system cannot
		}
	}
	return cmp.Or(synced, u.do("close", func() error {
		if err := u.file.Close(); err != nil {
			return err
		}
		if at := u.marks.Modified.At; !at.IsZero() {
			u.server.warn(u.on, "modified time", u.on.Chtimes(u.file.Name(), at, at))
		}
		if u.marks.Owner != "" || u.marks.Group != "" {
			u.server.warn(u.on, "owner or group", u.chown())
		}
		return context.Cause(u.on.ended)
	}))
}

// chown looks up the id that stays, since SFTP sets both at once.
func (u upload) chown() error {
	info, err := u.on.Stat(u.file.Name())
	if err != nil {
		return err
	}
	now := detailsOf(entryOf("", info))
	owner, ownerErr := strconv.Atoi(cmp.Or(u.marks.Owner, now.Owner))
	group, groupErr := strconv.Atoi(cmp.Or(u.marks.Group, now.Group))
	if ownerErr != nil || groupErr != nil {
		return errors.New("SFTP takes only the numbers of users and groups")
	}
	return u.on.Chown(u.file.Name(), owner, group)
}

func (u upload) Abort() { _ = u.Close() }
