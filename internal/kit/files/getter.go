package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/weirflow/weir/sdk"
)

// Getter is the whole of a source that makes a FlowFile of each file, oldest first, and deletes the file once that
// FlowFile is safe on disk. It needs one worker.
type Getter struct {
	System System
	Search
	// Batch bounds the files of one poll.
	Batch int
	// Keep leaves the files, which are then taken at each listing, or once in a run that ends when idle.
	Keep bool
	// Taken has the files that have become FlowFiles and are not deleted yet, by URL.
	Taken  *sdk.State[Version]
	Decode Decoder

	finder finder
}

// maxBatchBytes ends a batch early, since small files are held in memory.
const maxBatchBytes = 32 << 20

// Poll lists if that is due, and takes the next files. Each goes to route, which gives it its attributes too. Poll sets
// the source's lag.
func (g *Getter) Poll(ctx context.Context, tx *sdk.Tx, route func(*sdk.File, Found)) (err error) {
	p, env := &g.finder, tx.Env()
	defer func() {
		if err != nil {
			p.abandon()
		}
	}()
	if p.due(ctx, env) {
		if err := g.look(ctx, tx); err != nil {
			return err
		}
	}
	var taken []Found
	var bytes int64
	for len(p.ready) > 0 && len(taken) < g.Batch && bytes < maxBatchBytes {
		file := p.ready[0]
		p.ready = p.ready[1:]
		err := g.take(ctx, tx, file, route)
		_, isFiles := errors.AsType[unreadableError](err)
		switch {
		case err == nil:
			taken, bytes = append(taken, file), bytes+file.Size
		case errors.Is(err, ErrChanged):
			p.await(time.Now().Add(g.Quiet))
		case !isFiles || isOutage(ctx, g.System, err):
			return err
		case !errors.Is(err, fs.ErrNotExist):
			seen := p.seen[file.Path]
			seen.version = file.Version
			p.seen[file.Path] = seen
			p.mention(env.Log(), file.Path, "Cannot read a file, so it stays where it is", err)
		}
	}
	if g.Keep {
		p.onlyOnceUntilIdle(env, taken)
	}
	p.report(tx)
	return nil
}

func (g *Getter) look(ctx context.Context, tx *sdk.Tx) error {
	stillThere := map[string]bool{}
	whole, err := g.finder.list(ctx, tx.Env(), g.System, g.Search, func(file Found) bool {
		if g.Keep {
			return false
		}
		address := g.System.URL(file.Path)
		taken, ok := g.Taken.Get(tx, address)
		if ok {
			stillThere[address] = true
		}
		return ok && taken.matches(file.Version)
	})
	if !whole || len(stillThere) == 0 && !g.finder.anyNew {
		return err // a share that is not mounted looks empty, and its files will be back
	}
	return ForgetGone(ctx, tx, g.System, g.Taken, func(address string, _ Version) bool { return stillThere[address] })
}

func (g *Getter) take(ctx context.Context, tx *sdk.Tx, file Found, route func(*sdk.File, Found)) error {
	source, opened, err := g.System.Open(ctx, file.Path)
	if err != nil {
		return unreadableError{err}
	}
	defer func() { _ = source.Close() }() // it was only read
	if !file.matches(opened.Version) {
		return ErrChanged
	}
	address := g.System.URL(file.Path)
	f := tx.Receive(address, nil)
	if err := load(ctx, f, source, opened, g.Decode); err != nil {
		f.Drop()
		return err
	}
	file.Sys = opened.Sys
	route(f, file)
	if !g.Keep {
		g.Taken.Set(tx, address, file.Version)
		tx.AfterDurable(Note{Path: []byte(file.Path), Version: file.Version, Site: g.site()})
	}
	return nil
}

func (g *Getter) site() string {
	if g.System.Remote() {
		return g.System.URL("/")
	}
	return ""
}

// Durable deletes the files whose FlowFiles are on disk. Each is forgotten only once its deletion is on disk too, or a
// power cut could bring back a file that looks new.
func (g *Getter) Durable(ctx context.Context, env *sdk.Env, notes []Note) error {
	notes = slices.DeleteFunc(slices.Clone(notes), func(note Note) bool {
		if note.Site == g.site() {
			return false
		}
		env.Log().Warn("A file that was picked up stays, since the step now uses another server or user", "server", note.Site, "path", string(note.Path))
		return true
	})
	settled, err := settle(ctx, env.Log(), g.System, notes, "Cannot delete a file that was picked up; it is not picked up again unless it changes")
	if err != nil {
		return fmt.Errorf("delete a file that was picked up: %w", err)
	}
	return env.Update(ctx, func(tx *sdk.Tx) error {
		taken := g.Taken.All(tx)
		for _, note := range settled {
			if key := g.System.URL(string(note.Path)); taken[key] == note.Version { // else a newer file has the name
				g.Taken.Delete(tx, key)
			}
		}
		return nil
	})
}
