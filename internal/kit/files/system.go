// Package files lists, fetches, gets and puts files, the same way on every file system.
//
// A connector implements as much as its store has: [Tree] for a [Lister], [Opener] for a [Fetch], and the whole [System]
// for a [Getter], a [Putter] and [Complete]. A store whose objects appear whole by themselves needs no Putter.
//
// Paths have slashes, and are never cleaned here, since "a//b" is a key of its own in an object store. Errors match
// [fs.ErrNotExist], [fs.ErrExist] and [fs.ErrPermission] where those apply. Faults that are not about one file, such as
// a lost connection or a refused password, are marked with [sdk.Transient], [sdk.Pause] or [sdk.Halt].
package files

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/weirflow/weir/sdk"
)

// Tree is a file system or an object store that can be listed.
type Tree interface {
	// Remote tells that the files are on another machine, whose clock is not ours.
	Remote() bool
	// URL names a file in provenance and in stored state, so it must stay the same, and hold no secret.
	URL(path string) string
	// List returns one page of a folder's entries, and the cursor of the next page, or "" after the last. The first
	// cursor is "". A store without folders takes a prefix, and returns every key under it.
	List(ctx context.Context, folder, cursor string) (page []Entry, next string, err error)
	// Stat follows links. A listing calls it only for [Unresolved] entries.
	Stat(ctx context.Context, path string) (Entry, error)
}

// Opener is a file system or an object store that can be read.
type Opener interface {
	// Open returns a regular file, and how it is before it is read.
	Open(ctx context.Context, path string) (Reader, Entry, error)
}

// Reader is an open file. If it is an [io.WriterTo], it is read that way.
type Reader interface {
	io.ReadCloser
	// Version tells how the file is now. An object that cannot change while it is read repeats what Open said.
	Version() (Version, error)
}

// System is a file system with folders and renames. It is safe for concurrent use.
type System interface {
	Tree
	Opener
	// Path is the reverse of URL. It reports false for the URL of another system.
	Path(url string) (path string, ok bool)
	// Lstat does not follow a link.
	Lstat(ctx context.Context, path string) (Entry, error)
	// Create starts a file. Without replace, a name that is in use is [fs.ErrExist].
	Create(ctx context.Context, path string, marks Marks, replace bool) (Writer, error)
	// Rename moves a file. Without replace, a name that is in use is [fs.ErrExist].
	Rename(ctx context.Context, from, to string, replace bool) error
	// Remove deletes a file.
	Remove(ctx context.Context, path string) error
	// Mkdir makes one folder in one that exists, or gives [fs.ErrExist].
	Mkdir(ctx context.Context, path string, marks Marks) error
	// Sync makes the changes to a folder's names outlast a power cut, where the system needs and allows that.
	Sync(ctx context.Context, folder string) error
}

// Writer is a file that is being written. If it is an [io.ReaderFrom], it is written that way. It gets one call of
// either Commit or Abort.
type Writer interface {
	io.Writer
	// Commit sets the file's marks, makes it safe and closes it. It runs beside the writing of other files.
	Commit() error
	// Abort closes the file.
	Abort()
}

// Appender is a [System] that allows the [Append] conflict strategy.
type Appender interface {
	Append(ctx context.Context, path string) (Writer, error)
}

// Gateway is a [System] that may stand in front of an object store, where a rename makes a copy with a new date.
type Gateway interface {
	RenameMayCopy(ctx context.Context) bool
}

// Kind is what a name stands for.
type Kind uint8

// The kinds of entries.
const (
	Regular Kind = iota
	Folder
	// Unresolved is a link, or an entry of which a listing gives only the name. It has no version.
	Unresolved
	// Special is a pipe, a socket or a device.
	Special
)

// KindOf returns the kind that a mode stands for.
func KindOf(mode fs.FileMode) Kind {
	switch {
	case mode.IsRegular():
		return Regular
	case mode.IsDir():
		return Folder
	case mode&fs.ModeSymlink != 0:
		return Unresolved
	default:
		return Special
	}
}

// Entry is a file or folder.
type Entry struct {
	// Path is whole: that of its folder, a slash and its name, or an object's key.
	Path string
	Kind Kind
	// Hidden marks a hidden entry whose name does not start with a dot.
	Hidden bool
	Version
	// Sys is whatever else the system knows, for the component's attributes.
	Sys any
}

// Name returns the last part of the path.
func (e Entry) Name() string { return Base(e.Path) }

// isOutage tells a fault of a whole remote system from that of one file. After one, it is unknown what the call did.
func isOutage(ctx context.Context, system Tree, err error) bool {
	return err != nil && (ctx.Err() != nil || system.Remote() && stopsAll(err))
}

func stopsAll(err error) bool { return sdk.IsTransient(err) || sdk.IsHalt(err) }

// passing marks an error as transient, unless it has a mark already.
func passing(err error) error {
	if stopsAll(err) {
		return err
	}
	return sdk.Transient(err)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
