package files

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weirflow/weir/sdk"
)

// finder is the part of a source that finds the finished files. It lives from one poll to the next.
type finder struct {
	listing
	walk *walk // the listing in progress
	// kept has the files already taken in a run that ends when idle, if nothing else remembers them.
	kept map[keptFile]Version
	// followUps counts the listings since the last one that the schedule asked for.
	followUps int
}

type keptFile struct{ path, tag string }

// listing is what a source last saw.
type listing struct {
	ready   []Found   // oldest first
	awaited int       // how many more files should be ready soon
	next    time.Time // when to list again
	seen    map[string]sighting
	// unsettled has the modified times of the files that wait out the Quiet Time.
	unsettled []int64
	// anyNew tells that there was a file which had not been taken.
	anyNew bool
}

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

// order puts the oldest file first. A file that has only just settled waits for older ones that are about to, so that
// files which arrive together keep their order. It waits one more Quiet Time at most.
func (l *listing) order(quietTime time.Duration) {
	if len(l.unsettled) > 0 {
		oldest, before := slices.Min(l.unsettled), len(l.ready)
		l.ready = slices.DeleteFunc(l.ready, func(f Found) bool { return f.Modified >= oldest && f.quiet < 2*quietTime })
		l.awaited += before - len(l.ready)
	}
	slices.SortStableFunc(l.ready, func(a, b Found) int { return cmp.Compare(a.Modified, b.Modified) })
}

// due tells whether to begin a listing, or go on with one.
func (p *finder) due(env *sdk.Env) bool {
	return len(p.ready) == 0 && (p.walk != nil || env.UntilIdle() || !time.Now().Before(p.next))
}

// list finds the next part of the files that are not taken, and tells whether it has come to the end.
func (p *finder) list(ctx context.Context, env *sdk.Env, tree Tree, search Search, isTaken func(Found) bool) (whole bool, err error) {
	if p.walk == nil {
		p.walk = &walk{finder: p, Search: search, tree: tree, log: env.Log(), earlier: p.seen, open: []*place{{path: search.Root}}}
		p.listing = listing{next: time.Now().Add(search.Interval), seen: map[string]sighting{}}
	}
	p.walk.isTaken = isTaken
	if err := p.walk.advance(ctx); err != nil {
		p.abandon()
		return false, passing(fmt.Errorf("list the %s: %w", cmp.Or(search.RootName, "folder"), err))
	}
	p.order(search.Quiet)
	if len(p.walk.open) == 0 {
		p.walk = nil
	}
	return p.walk == nil, nil
}

// abandon makes the next poll list afresh, as it must after one that does not commit.
func (p *finder) abandon() {
	seen := p.seen
	if p.walk != nil {
		seen = p.walk.earlier
	}
	p.listing, p.walk = listing{seen: seen}, nil
}

func (p *finder) onlyOnceUntilIdle(env *sdk.Env, taken []Found) {
	if !env.UntilIdle() {
		return
	}
	if p.kept == nil {
		p.kept = map[keptFile]Version{}
	}
	for _, file := range taken {
		p.kept[keptFile{file.Path, file.Tag}] = file.Version
	}
}

func (p *finder) lag() int64 {
	if p.walk != nil {
		return -1
	}
	return int64(len(p.ready) + p.awaited)
}

// maxFollowUps lets files settle and wait for older ones, while one that never rests cannot overrule the schedule.
const maxFollowUps = 3

// followUp comes back for the files that have just been seen. On a remote system each must be seen twice, which a
// daily schedule would otherwise spread over two days.
func (p *finder) followUp(tx *sdk.Tx, tree Tree, listed bool) {
	if listed {
		p.followUps++
	}
	switch {
	case !tree.Remote():
	case p.awaited > 0 && p.followUps <= maxFollowUps:
		tx.WakeAfter(time.Until(p.next))
	default:
		p.followUps = 0
	}
}
