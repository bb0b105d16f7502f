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
	// followUp, unless zero, is when to list again whatever the schedule.
	followUp time.Time
	// unsettled has the modified times of the files that wait out the Quiet Time.
	unsettled []int64
	// anyNew tells that there was a file which had not been taken.
	anyNew bool
	// gaps tells that a file or folder could not be read.
	gaps bool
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
func (p *finder) due(ctx context.Context, env *sdk.Env) bool {
	switch {
	case len(p.ready) > 0:
		return false
	case p.followUp.IsZero():
		return p.walk != nil || env.UntilIdle() || !time.Now().Before(p.next)
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(min(nap, time.Until(p.followUp))):
		return !time.Now().Before(p.followUp)
	}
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
		p.planFollowUp(tree, search.Quiet)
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

const (
	// maxFollowUps lets files settle and wait for older ones, while one that never rests cannot overrule the schedule.
	maxFollowUps = 2
	// nap is the longest that one poll waits for a follow-up, since it keeps deletions from being noted meanwhile.
	nap = 250 * time.Millisecond
)

// planFollowUp comes back for the files that have just been seen. On a remote system each must be seen twice, which a
// daily schedule would otherwise spread over two days.
func (p *finder) planFollowUp(tree Tree, quiet time.Duration) {
	if tree.Remote() && len(p.unsettled) > 0 && p.followUps < maxFollowUps {
		p.followUps, p.followUp = p.followUps+1, time.Now().Add(quiet)
	} else {
		p.followUps = 0
	}
}

// report tells the engine what is left after a poll.
func (p *finder) report(tx *sdk.Tx) {
	if !p.followUp.IsZero() {
		tx.WakeAfter(0)
	}
	if p.walk != nil {
		tx.Env().SetLag(-1)
	} else {
		tx.Env().SetLag(int64(len(p.ready) + p.awaited))
	}
}
