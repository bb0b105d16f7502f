package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/weirflow/weir/sdk"
)

// listing is what a source last saw in its folder.
type listing struct {
	ready   []found   // oldest first
	awaited int       // how many more files should be ready soon
	next    time.Time // when to list again
	seen    map[string]sighting
	// unsettled has the modified times of the files that wait out the Quiet Time.
	unsettled []int64
}

type found struct {
	version
	path      string
	subfolder string // with slashes; empty at the top
	quiet     time.Duration
	info      fs.FileInfo
}

// sighting is remembered for as long as a file stays as it is.
type sighting struct {
	version     version
	since, last time.Time
	misdated    bool // another version was seen after the time at which this one claims to have changed
	mentioned   bool
}

// soon is how long a run that ends when idle waits for a file to reach the Minimum File Age.
const soon = time.Minute

func (l *listing) await(readyAt time.Time) {
	l.awaited++
	if readyAt.Before(l.next) {
		l.next = readyAt
	}
}

// rest puts off the next listing after one that found nothing to take or wait for, so that a large folder does not keep a
// core busy.
func (l *listing) rest(now time.Time, took time.Duration) {
	if next := now.Add(min(9*took, time.Minute)); l.awaited == 0 && next.After(l.next) {
		l.next = next
	}
}

// search is what differs between the sources that list a folder.
type search struct {
	interval time.Duration
	isTaken  func(found) bool
	// filtersTop lets the Path Filter admit the top folder, as the empty path.
	filtersTop bool
	// timed is told how long it took to read each folder, and to look at each file.
	timed func(path string, isFolder bool, took time.Duration)
}

// walk is one pass over the folder.
type walk struct {
	*finder
	search
	now     time.Time
	earlier map[string]sighting
}

func (p *finder) list(ctx context.Context, s search) error {
	w := walk{finder: p, search: s, now: time.Now(), earlier: p.listing.seen}
	p.listing = listing{next: w.now.Add(s.interval), seen: map[string]sighting{}}
	if err := w.folder(ctx, ""); err != nil {
		p.listing = listing{seen: w.earlier}
		return sdk.Transient(fmt.Errorf("list the Input Directory: %w", err))
	}
	p.listing.order(p.Quiet)
	return nil
}

func (w walk) clock(path string, isFolder bool, since time.Time) {
	if w.timed != nil {
		w.timed(path, isFolder, time.Since(since))
	}
}

// order puts the oldest file first. A file that has only just settled waits for older ones that are about to, so that
// files which arrive together keep their order. It waits one more Quiet Time at most.
func (l *listing) order(quietTime time.Duration) {
	if len(l.unsettled) > 0 {
		oldest, before := slices.Min(l.unsettled), len(l.ready)
		l.ready = slices.DeleteFunc(l.ready, func(f found) bool { return f.Modified >= oldest && f.quiet < 2*quietTime })
		l.awaited += before - len(l.ready)
	}
	slices.SortStableFunc(l.ready, func(a, b found) int { return cmp.Compare(a.Modified, b.Modified) })
}

func (w walk) folder(ctx context.Context, subfolder string) error {
	place := filepath.Join(w.root, subfolder)
	began := time.Now()
	entries, err := os.ReadDir(place)
	w.clock(place, true, began)
	if err != nil && subfolder != "" {
		w.unreadable(place, err)
		return nil
	}
	if isDataFolder(entries) {
		entries = slices.DeleteFunc(entries, isWeirsOwn)
	}
	wanted := true
	if err == nil && w.Paths != nil {
		wanted, err = w.Paths.Matches(subfolder)
		wanted = wanted && (subfolder != "" || w.filtersTop)
	}
	for _, entry := range entries {
		switch {
		case cmp.Or(err, ctx.Err()) != nil:
			return cmp.Or(err, ctx.Err())
		case w.IgnoreHidden && isHidden(entry), isDraft(entry.Name()):
		case entry.IsDir() && w.Recurse:
			err = w.folder(ctx, path.Join(subfolder, entry.Name()))
		case !entry.IsDir() && wanted:
			err = w.file(found{path: filepath.Join(place, entry.Name()), subfolder: subfolder})
		}
	}
	return err
}

// isDataFolder recognises where a flow keeps its queues. To take those files would destroy them.
func isDataFolder(entries []fs.DirEntry) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	return has("index.db") && has("segments") && has("provenance")
}

func isWeirsOwn(entry fs.DirEntry) bool {
	name := entry.Name()
	return strings.HasPrefix(name, "index.db") || slices.Contains([]string{"ballast", "content", "control", "provenance", "segments"}, name)
}

func (w walk) file(file found) error {
	name := filepath.Base(file.path)
	if wanted, err := w.Names.Matches(name); !wanted || err != nil {
		return err
	}
	began := time.Now()
	info, err := os.Stat(file.path)
	w.clock(file.path, false, began)
	if err != nil {
		w.unreadable(file.path, err)
		return nil
	}
	file.version, file.info = versionOf(info), info
	if !info.Mode().IsRegular() || w.alreadyTaken(file) {
		return nil
	}
	var age time.Duration
	age, file.quiet = w.ages(file)
	unfinished, err := w.Unfinished.Matches(name)
	switch {
	case err != nil:
		return err
	case file.quiet < w.Quiet:
		w.listing.await(w.now.Add(w.Quiet - file.quiet))
		w.listing.unsettled = append(w.listing.unsettled, file.Modified)
	case unfinished:
		w.mention(file.path, "A file is left until it is renamed", errors.New(`its name matches the "Unfinished File Filter"`))
	case file.Size < int64(w.MinSize), w.MaxSize != nil && file.Size > int64(*w.MaxSize), w.MaxAge != nil && age > *w.MaxAge:
	case age >= w.MinAge:
		w.listing.ready = append(w.listing.ready, file)
	case w.MinAge-age <= soon:
		w.listing.await(w.now.Add(w.MinAge - age))
	}
	return nil
}

// ages returns how old a file is, and for how long it is known to have stayed as it is. The time for which it has been
// watched counts for both, since another machine's clock may date a file in the future.
func (w walk) ages(file found) (age, quiet time.Duration) {
	seen := w.see(file.path, file.version)
	watched := w.now.Sub(seen.since)
	age = max(watched, w.now.Sub(time.Unix(0, file.Modified)))
	if seen.misdated {
		return age, watched // whatever its dates say
	}
	return age, max(watched, w.now.Sub(file.lastChange()))
}

// lastChange goes by both dates, since a copy in progress may already bear the original's modified time.
func (v version) lastChange() time.Time { return time.Unix(0, max(v.Modified, v.Changed)) }

func (w walk) alreadyTaken(file found) bool {
	if kept, ok := w.kept[file.path]; ok {
		return kept.matches(file.version)
	}
	return w.isTaken(file)
}

func (w walk) see(path string, now version) sighting {
	seen, ok := w.earlier[path]
	if !ok || !seen.version.matches(now) {
		seen = sighting{version: now, since: w.now, misdated: ok && now.lastChange().Before(seen.last)}
	}
	seen.last = w.now
	w.listing.seen[path] = seen
	return seen
}

func (w walk) unreadable(path string, err error) {
	if !errors.Is(err, fs.ErrNotExist) {
		w.see(path, version{})
		w.mention(path, "Cannot read a file or folder, so it is passed over", err)
	}
}

// mention warns of a file that is left, once and not at each listing.
func (p *finder) mention(path, message string, reason error) {
	if seen := p.listing.seen[path]; !seen.mentioned {
		seen.mentioned = true
		p.listing.seen[path] = seen
		p.env.Log().Warn(message, "path", path, "reason", reason)
	}
}
