package files

import (
	"testing"
	"time"
)

func TestAFileThatHasJustSettledWaitsForAnOlderOneButNotForEver(t *testing.T) {
	file := func(name string, modified int64, quiet time.Duration) Found {
		return Found{Entry: Entry{Path: name, Version: Version{Modified: modified}}, quiet: quiet}
	}
	l := listing{
		unsettled: []int64{9, 5},
		ready:     []Found{file("long settled", 7, 6*time.Second), file("newer", 6, 4*time.Second), file("older", 4, 4*time.Second)},
	}
	l.order(3 * time.Second)
	if len(l.ready) != 2 || l.ready[0].Path != "older" || l.ready[1].Path != "long settled" || l.awaited != 1 {
		t.Errorf("ready are %v, and %d awaited", l.ready, l.awaited)
	}
}

func TestAFolderThatIsSlowToListIsListedLessOften(t *testing.T) {
	now := time.Now()
	for _, c := range []struct {
		took, want time.Duration
		awaited    int
	}{{time.Millisecond, time.Second, 0}, {time.Second, 9 * time.Second, 0}, {time.Hour, time.Minute, 0}, {time.Hour, time.Second, 1}} {
		l := listing{next: now.Add(time.Second), awaited: c.awaited}
		if l.rest(now, c.took); l.next.Sub(now) != c.want {
			t.Errorf("%+v: the next listing is after %v", c, l.next.Sub(now))
		}
	}
}

type localTree struct{ Tree }

func (localTree) Remote() bool { return false }

func TestAChangedFilesDatesCountIfTheyAgreeWithWhatWasSeen(t *testing.T) {
	for name, c := range map[string]struct {
		tree                              Tree
		betweenListings, changedAgo, want time.Duration
	}{
		"replaced between two listings a day apart": {localTree{}, 24 * time.Hour, 5 * time.Hour, 5 * time.Hour},
		"still being written":                       {localTree{}, 24 * time.Hour, time.Second, time.Second},
		"written by a machine whose clock is slow":  {localTree{}, time.Second, time.Hour, 0},
		"on a server, whose clock may be slow":      {new(bucket), 24 * time.Hour, 5 * time.Hour, 0},
	} {
		w, now := walk{finder: new(finder), tree: c.tree, Search: Search{Settling: Settling{Quiet: time.Second}}}, time.Now()
		for size := range int64(3) {
			w.earlier, w.seen, now = w.seen, map[string]sighting{}, now.Add(c.betweenListings)
			changed := now.Add(-c.changedAgo).UnixNano()
			file := Found{Entry: Entry{Version: Version{Size: size, Modified: changed, Changed: changed}}}
			if _, quiet := w.ages(file, span{now, now}); size > 0 && quiet != c.want {
				t.Errorf("a file that is %s has been quiet for %v, want %v", name, quiet, c.want)
			}
		}
	}
}
