package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"
	"time"
)

// walk is one pass over a tree, which can pause between any two entries.
type walk struct {
	*finder
	Search
	tree    Tree
	log     *slog.Logger
	isTaken func(Found) bool
	earlier map[string]sighting
	open    []*place // from the root down
}

// place is a folder that a walk is in.
type place struct {
	path, subfolder string
	wanted          bool // by the path filter
	entries         []Entry
	cursor          string
	read            span
}

// span is the time within which a page's entries were as it says.
type span struct{ from, to time.Time }

// maxDepth ends a circle of links, and a server that makes up folders.
const maxDepth = 2048

// advance goes on until the walk is over, or has found a whole part.
func (w *walk) advance(ctx context.Context) (err error) {
	for err == nil && len(w.open) > 0 && (w.Part == 0 || len(w.ready) < w.Part) {
		switch here := w.open[len(w.open)-1]; {
		case ctx.Err() != nil:
			err = ctx.Err()
		case len(here.entries) > 0:
			entry := here.entries[0]
			here.entries = here.entries[1:]
			err = w.visit(ctx, here, Found{Entry: entry, Subfolder: here.subfolder})
		case here.cursor != "" || here.read.to.IsZero():
			err = w.turnPage(ctx, here)
		default:
			w.open = w.open[:len(w.open)-1]
		}
	}
	return err
}

func (w *walk) turnPage(ctx context.Context, here *place) (err error) {
	cursor, began := here.cursor, time.Now()
	here.entries, here.cursor, err = w.tree.List(ctx, here.path, cursor)
	here.read = span{began, time.Now()}
	w.clock(here.path, true, began)
	switch {
	case err != nil && (here.subfolder == "" || isOutage(ctx, w.tree, err)):
		return err
	case err != nil:
		here.entries, here.cursor = nil, ""
		w.unreadable(here.path, err)
		return nil
	case cursor != "" && here.cursor == cursor:
		return fmt.Errorf("the server gives the same page of %q again", here.path)
	case w.Paths == nil:
		here.wanted = true
	case here.subfolder != "" || w.FiltersTop:
		here.wanted, err = w.Paths.Matches(here.subfolder)
	}
	return err
}

func (w *walk) clock(path string, isFolder bool, since time.Time) {
	if w.Timed != nil {
		w.Timed(path, isFolder, time.Since(since))
	}
}

// admits applies the filters that go by names.
func (w *walk) admits(here *place, file Found) (bool, error) {
	name, isFolder := file.Name(), file.Kind == Folder
	if w.IgnoreHidden && (file.Hidden || strings.HasPrefix(name, ".")) || isDraft(name) || isFolder && !w.Recurse || !isFolder && !here.wanted {
		return false, nil
	}
	if w.Admits != nil {
		if admitted, err := w.Admits(file); !admitted || err != nil {
			return false, err
		}
	}
	if isFolder || w.Names == nil {
		return true, nil
	}
	return w.Names.Matches(name)
}

func (w *walk) visit(ctx context.Context, here *place, file Found) error {
	switch admitted, err := w.admits(here, file); {
	case err != nil:
		return err
	case !admitted:
		if file.Kind == Regular && w.passedOver != nil {
			w.passedOver(file)
		}
		return nil
	case file.Kind == Folder && len(w.open) == maxDepth:
		w.unreadable(file.Path, fmt.Errorf("it is %d folders deep", maxDepth))
		return nil
	case file.Kind == Folder:
		w.open = append(w.open, &place{path: file.Path, subfolder: Join(here.subfolder, file.Name())})
		return nil
	}
	read := here.read
	if file.Kind == Unresolved {
		read.from = time.Now()
		entry, err := w.tree.Stat(ctx, file.Path)
		read.to = time.Now()
		w.clock(file.Path, false, read.from)
		if isOutage(ctx, w.tree, err) {
			return err
		} else if err != nil {
			w.unreadable(file.Path, err)
			return nil
		}
		file.Entry = entry
	}
	if file.Kind != Regular || w.alreadyTaken(file) {
		return nil
	}
	return w.consider(ctx, file, read)
}

func (w *walk) alreadyTaken(file Found) bool {
	if kept, ok := w.kept[keptFile{file.Path, file.Tag}]; ok {
		return kept.matches(file.Version)
	}
	return w.isTaken(file)
}

func (w *walk) unreadable(path string, err error) {
	if !errors.Is(err, fs.ErrNotExist) {
		w.see(path, Version{}, span{})
		w.anyNew, w.gaps = true, true
		w.mention(w.log, path, "Cannot read a file or folder, so it is passed over", err)
	}
}
