package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path"
	"strings"
	"sync"

	hadoop "github.com/colinmarc/hdfs/v2"

	"github.com/weirflow/weir/internal/kit/files"
)

// cluster is one name service. A destination adds the writing of files.
type cluster struct {
	files.Site
	sessions
	conf configuration
	log  *slog.Logger

	otherHost sync.Once
}

// absolute takes a path as Hadoop does: it may be a URL, or start in the user's home.
func (c *cluster) absolute(written string) (string, error) {
	if scheme, rest, isURL := strings.Cut(written, "://"); isURL && !strings.Contains(scheme, "/") {
		if scheme != "hdfs" {
			return "", fmt.Errorf("%q is not in HDFS", written)
		}
		host, within, _ := strings.Cut(rest, "/")
		if written = "/" + within; host != "" && "hdfs://"+host != string(c.Site) {
			c.otherHost.Do(func() { c.log.Warn("A path names another host, which does not count", "host", host, "cluster", c.Site) })
		}
	}
	if !strings.HasPrefix(written, "/") {
		written = "/user/" + c.options.User + "/" + written
	}
	if strings.Contains(written, ":") {
		return "", fmt.Errorf("%q has a colon, which HDFS does not allow in a name", written)
	}
	return path.Clean(written), nil
}

// plainURL is not escaped, as in NiFi's attribute.
func (c *cluster) plainURL(path string) string { return string(c.Site) + path }

func (*cluster) Remote() bool { return true }

func statusOf(info fs.FileInfo) *hadoop.FileStatus { return info.Sys().(*hadoop.FileStatus) }

func entryOf(path string, info fs.FileInfo) files.Entry {
	version := files.Version{Size: info.Size(), Modified: info.ModTime().UnixNano(), Inode: statusOf(info).GetFileId()}
	entry := files.Entry{Path: path, Version: version, Sys: info}
	if info.IsDir() {
		entry.Kind = files.Folder
	} else if !info.Mode().IsRegular() {
		entry.Kind = files.Special
	}
	return entry
}

// List gives a whole folder, which the library reads in the name node's pages. It cannot resume at a name.
func (c *cluster) List(ctx context.Context, folder, _ string) (page []files.Entry, _ string, err error) {
	err = c.do(ctx, func(client *hadoop.Client) error {
		opened, err := client.Open(folder)
		if err != nil {
			return err
		}
		if !opened.Stat().IsDir() {
			return fileError{fmt.Errorf("%s is not a folder", folder)}
		}
		infos, err := opened.Readdir(0)
		for _, info := range infos {
			page = append(page, entryOf(files.Join(folder, info.Name()), info))
		}
		return err
	})
	return page, "", err
}

func (c *cluster) Stat(ctx context.Context, path string) (entry files.Entry, err error) {
	err = c.do(ctx, func(client *hadoop.Client) error {
		info, err := client.Stat(path)
		if err == nil {
			entry = entryOf(path, info)
		}
		return err
	})
	return entry, err
}

// Lstat is Stat, since HDFS has links turned off.
func (c *cluster) Lstat(ctx context.Context, path string) (files.Entry, error) {
	return c.Stat(ctx, path)
}

// Rename looks before it renames, since the library always replaces.
func (c *cluster) Rename(ctx context.Context, from, to string, replace bool) error {
	return c.do(ctx, func(client *hadoop.Client) error {
		switch existing, err := client.Stat(to); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case !replace || existing.IsDir():
			return &fs.PathError{Op: "rename", Path: to, Err: fs.ErrExist}
		}
		return client.Rename(from, to)
	})
}

func (c *cluster) Remove(ctx context.Context, path string) error {
	return c.do(ctx, func(client *hadoop.Client) error { return client.Remove(path) })
}

func (c *cluster) Mkdir(ctx context.Context, path string, marks files.Marks) error {
	return c.do(ctx, func(client *hadoop.Client) error {
		if err := client.Mkdir(path, marks.Permissions.Or(0o755)); err != nil {
			return err
		}
		return c.chown(client, path, marks)
	})
}

// chown only warns of a refusal, as PutFile does. Only the superuser may give a file away.
func (c *cluster) chown(client *hadoop.Client, path string, marks files.Marks) error {
	if marks.Owner == "" && marks.Group == "" {
		return nil
	}
	err := client.Chown(path, marks.Owner, marks.Group)
	if errors.Is(err, fs.ErrPermission) {
		c.log.Warn("Cannot set the owner or the group", "folder", files.Dir(path), "owner", marks.Owner, "group", marks.Group, "reason", err)
		return nil
	}
	return err
}

// Sync has nothing to do, since the name node logs a change before it answers.
func (*cluster) Sync(context.Context, string) error { return nil }

// checkPlain refuses what the library would get wrong. It takes stripes for whole blocks, and asks a key server with no
// time limit.
func checkPlain(path string, info fs.FileInfo) error {
	switch status := statusOf(info); {
	case isErasureCoded(status):
		return fileError{fmt.Errorf("%s is erasure-coded, and Weir reads and writes only replicated files", path)}
	case isEncrypted(status):
		return fileError{fmt.Errorf("%s is in an encryption zone, which Weir cannot use", path)}
	}
	return nil
}

func isErasureCoded(status *hadoop.FileStatus) bool {
	return status.GetEcPolicy() != nil && status.GetEcPolicy().GetName() != "replication"
}

func isEncrypted(status *hadoop.FileStatus) bool {
	const hasCrypt = 2 // among the flags
	return status.GetFileEncryptionInfo() != nil || status.GetFlags()&hasCrypt != 0
}
