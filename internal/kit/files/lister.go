package files

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/sdk"
)

// Lister is the whole of a source that announces each new or changed file once, oldest first. It needs one worker.
type Lister struct {
	Tree Tree
	Search
	// Memory has what has been listed. Without one, every file is listed each time, or once in a run that ends when idle.
	Memory Memory
	// Window, if set, makes the first listing pass over the files that are older, for good.
	Window *time.Duration
	// Batch bounds the files of one poll. Zero gives a whole listing, or a whole Part.
	Batch int

	finder finder
	first  bool
	skips  []Found // to be remembered without being announced
}

// Memory is what a [Lister] has listed. It is kept in the component's state.
type Memory interface {
	// Begin starts a listing, which may span transactions, and tells whether none has come to its End before.
	Begin(ctx context.Context, tx *sdk.Tx, root string) (first bool, err error)
	// Has tells whether this version of a file has been listed, and notes that the file is still there.
	Has(file Found) bool
	// Add remembers files that Has denied.
	Add(tx *sdk.Tx, files []Found)
	// Forget drops a file that Has confirmed, by the End.
	Forget(tx *sdk.Tx, file Found)
	// End follows a whole listing, and drops the files that have gone. With gaps, some folder could not be read.
	End(ctx context.Context, tx *sdk.Tx, gaps bool) error
}

// Poll lists if that is due, and gives announce the next files, if there are any. It sets the source's lag.
func (l *Lister) Poll(ctx context.Context, tx *sdk.Tx, announce func([]Found) error) (err error) {
	p, env, began := &l.finder, tx.Env(), time.Now()
	defer func() {
		if err != nil {
			p.abandon()
		}
	}()
	whole := false
	if p.due(ctx, env) {
		if whole, err = l.list(ctx, tx, l.Search, l.isListed); err != nil {
			return err
		}
	}
	files := p.ready
	if p.ready = nil; l.Batch > 0 && len(files) > l.Batch {
		files, p.ready = files[:l.Batch], files[l.Batch:]
	}
	if len(files) > 0 {
		if err := announce(files); err != nil {
			return err
		}
	} else if whole {
		p.rest(time.Now(), time.Since(began))
	}
	if l.Memory == nil {
		p.onlyOnceUntilIdle(env, files)
	} else {
		l.Memory.Add(tx, files)
	}
	if len(p.ready) > 0 || p.walk != nil {
		tx.WakeAfter(0)
	}
	p.report(tx)
	return nil
}

func (l *Lister) list(ctx context.Context, tx *sdk.Tx, search Search, isListed func(*sdk.Tx, Found) bool) (whole bool, err error) {
	if l.Memory == nil {
		return l.finder.list(ctx, tx.Env(), l.Tree, search, func(Found) bool { return false })
	}
	if l.skips = nil; l.finder.walk == nil {
		if l.first, err = l.Memory.Begin(ctx, tx, search.Root); err != nil {
			return false, passing(err)
		}
	}
	search.passedOver = func(file Found) { l.Memory.Has(file) }
	whole, err = l.finder.list(ctx, tx.Env(), l.Tree, search, func(file Found) bool { return isListed(tx, file) })
	if l.Memory.Add(tx, l.skips); whole {
		err = l.Memory.End(ctx, tx, l.finder.gaps)
	}
	return whole, err
}

func (l *Lister) isListed(tx *sdk.Tx, file Found) bool {
	if l.Memory.Has(file) {
		return true
	}
	if !l.first || l.Window == nil {
		return false
	}
	now := time.Now
	if l.Now != nil {
		now = l.Now
	}
	tooOld := now().Sub(file.ModTime()) > *l.Window
	if tooOld {
		l.skip(tx, file)
	}
	return tooOld
}

func (l *Lister) skip(tx *sdk.Tx, file Found) {
	if l.skips = append(l.skips, file); len(l.skips) == printsPerChunk {
		l.Memory.Add(tx, l.skips)
		l.skips = l.skips[:0]
	}
}

// Seek counts as listed the files that were last changed by a time, and no others. It takes start, end, a time with its
// zone, or milliseconds since 1970.
func (l *Lister) Seek(ctx context.Context, tx *sdk.Tx, to string) (consequence string, err error) {
	if l.Memory == nil {
		return "", errors.New(`there is no position, since with the Listing Strategy "none" every file is listed each time`)
	}
	limit, err := parseListedBy(strings.TrimSpace(to))
	if err != nil {
		return "", err
	}
	skipped, unread := 0, 0
	_, err = l.list(ctx, tx, l.Search, func(tx *sdk.Tx, file Found) bool {
		listed := l.Memory.Has(file)
		if file.ModTime().UnixMilli() > limit {
			if unread++; listed {
				l.Memory.Forget(tx, file)
			}
		} else if skipped++; !listed {
			l.skip(tx, file)
		}
		return true
	})
	place := l.Root
	if l.Tree.Remote() {
		place = l.Tree.URL(l.Root)
	}
	return fmt.Sprintf("of the files in %s, %d will count as listed, and %d will be listed", place, skipped, unread), err
}

// parseListedBy gives Unix milliseconds.
func parseListedBy(text string) (int64, error) {
	switch millis, err := strconv.ParseInt(text, 10, 64); {
	case text == "start":
		return math.MinInt64, nil
	case text == "end":
		return math.MaxInt64, nil
	case err == nil:
		return millis, nil
	}
	at, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1))
	if err != nil {
		return 0, fmt.Errorf("%.80q is not a position; give start, end, a time such as 2024-03-01T08:00:00Z, or milliseconds since 1970", text)
	}
	return at.UnixMilli(), nil
}
