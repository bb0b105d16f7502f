package files

import (
	"context"
	"errors"
	"log/slog"
	"time"
)

// sighting is remembered for as long as a file stays as it is.
type sighting struct {
	version     Version
	since, last time.Time
	misdated    bool // another version was seen after the time at which this one claims to have changed
	mentioned   bool
}

const (
	// soon is how long a run that ends when idle waits for a file to reach the Minimum File Age.
	soon = time.Minute
	// Beyond maxWatched files at once, those dated more than wrongestClock ago are believed, which bounds the memory of a
	// first listing.
	maxWatched    = 100_000
	wrongestClock = 24 * time.Hour
)

// consider decides whether a new file is ready, awaited or left.
func (w *walk) consider(ctx context.Context, file Found, read span) (err error) {
	w.anyNew = true
	var age time.Duration
	age, file.quiet = w.ages(file, read)
	unfinished := false
	if w.Unfinished != nil {
		unfinished, err = w.Unfinished.Matches(file.Name())
	}
	switch {
	case err != nil:
		return err
	case file.quiet < w.Quiet:
		w.await(read.to.Add(w.Quiet - file.quiet))
		w.unsettled = append(w.unsettled, file.Modified)
	case unfinished:
		w.see(file.Path, file.Version, read)
		w.mention(w.log, file.Path, "A file is left until it is renamed", errors.New(`its name matches the "Unfinished File Filter"`))
	case w.exclude(file.Size, age):
	case age >= w.MinAge:
		return w.accept(ctx, file)
	case w.MinAge-age <= soon:
		w.await(read.to.Add(w.MinAge - age))
	}
	return nil
}

func (w *walk) accept(ctx context.Context, file Found) error {
	if w.Writing != nil {
		switch writing, err := w.Writing(ctx, file); {
		case isOutage(ctx, w.tree, err):
			return err
		case err != nil:
			w.unreadable(file.Path, err)
			return nil
		case writing:
			w.await(time.Now().Add(max(w.Quiet, time.Second)))
			return nil
		}
	}
	w.ready = append(w.ready, file)
	return nil
}

// ages returns how old a file is, and for how long it is known to have stayed as it is. The time for which it has been
// watched counts for both, since another machine's clock may date a file in the future. That clock may also be slow,
// so on a remote system only watching shows that a file is quiet.
func (w *walk) ages(file Found, read span) (age, quiet time.Duration) {
	now := read.from
	if w.Now != nil {
		now = w.Now().Add(-time.Since(read.from))
	}
	age, quiet = max(0, now.Sub(file.ModTime())), max(0, now.Sub(file.lastChange()))
	if _, known := w.earlier[file.Path]; !known && (w.Quiet == 0 && age >= w.MinAge || len(w.seen) >= maxWatched && quiet > wrongestClock) {
		return age, quiet
	}
	seen := w.see(file.Path, file.Version, read)
	watched := max(0, read.from.Sub(seen.since))
	if seen.misdated || w.tree.Remote() {
		return max(age, watched), watched // whatever its dates say
	}
	return max(age, watched), max(quiet, watched)
}

func (w *walk) see(path string, now Version, read span) sighting {
	seen, ok := w.earlier[path]
	if !ok || !seen.version.matches(now) {
		seen = sighting{version: now, since: read.to, misdated: ok && now.lastChange().Before(seen.last)}
	}
	seen.last = read.from
	w.seen[path] = seen
	return seen
}

// mention warns of a file that is left, once and not at each listing.
func (l *listing) mention(log *slog.Logger, path, message string, reason error) {
	if seen := l.seen[path]; !seen.mentioned {
		seen.mentioned = true
		l.seen[path] = seen
		log.Warn(message, "path", path, "reason", reason)
	}
}
