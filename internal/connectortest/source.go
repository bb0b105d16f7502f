package connectortest

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// Delivery is what a source promises.
type Delivery int

const (
	// ExactlyOnce gives each item once, whatever happens.
	ExactlyOnce Delivery = iota
	// AtLeastOnce may repeat an item after a kill or an outage.
	AtLeastOnce
	// Rereads has no position, so each poll gives all the items again.
	Rereads
	// BestEffort cannot acknowledge, so a kill may lose what was not yet saved.
	BestEffort
)

// A Source is one source, with an empty place of its own at its server.
type Source struct {
	Component sdk.Component
	// Settings should make it poll often, as [sdktest.Every] does.
	Settings []sdktest.Setting
	// Produce adds an item, and returns nil once the server, or a listener, has accepted it. After an error it is
	// called again, as a client would try again. It may run beside the test, so it must not end the test.
	Produce func(item string) error
	// Relationship is "success" unless set.
	Relationship string
	// Items returns those in a FlowFile. Unless set, they are those that the content names, or else the filename.
	Items    func(sdktest.File) []string
	Delivery Delivery
	// AnyOrder says that items may come in another order than they were produced in.
	AnyOrder bool
	// Pushed says that Weir is the server, so Produce works only while the source runs.
	Pushed bool
	// Server is nil only if Pushed, and then Weir itself is restarted.
	Server Server
}

// Sources runs the suite. It calls setUp once for each of its tests, which run one after another.
func Sources(t *testing.T, setUp func(*testing.T) Source) {
	for _, test := range []struct {
		name string
		run  func(*sourceTest)
	}{
		{"idle", (*sourceTest).idle},
		{"resume after a kill", (*sourceTest).kills},
		{"server restart", (*sourceTest).serverRestart},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := &sourceTest{Source: setUp(t), t: t}
			s.runner = sdktest.Start(t, s.Component, with(s.Settings, patience)...)
			// This also lets it subscribe, or take its first position.
			s.note(s.runner.Run())
			compare(t, "an empty source gave", s.got, nil, false, false)
			test.run(s)
		})
	}
}

type sourceTest struct {
	Source
	series
	t      *testing.T
	runner *sdktest.Runner
	got    []string
}

func (s *sourceTest) idle() {
	live, before := s.runner.Go(), complaints(s.runner)
	s.deliver(live)
	rested := time.Now().Add(time.Second)
	s.note(live.Await(func(*sdktest.Result) bool { return time.Now().After(rested) }))
	s.deliver(live)
	s.note(stop(s.t, live))
	s.note(s.runner.Run())
	s.check(s.Delivery == Rereads || s.Delivery == BestEffort)
	if complaints(s.runner) > before {
		s.t.Error("it complained, though nothing was wrong")
	}
}

func (s *sourceTest) kills() {
	if !s.Pushed {
		for _, moment := range []sdktest.Crash{sdktest.CrashBeforeCommit, sdktest.CrashAfterCommit} {
			s.produce()
			s.produce()
			s.note(s.runner.Run(moment))
		}
		s.produce()
		s.note(s.runner.Run())
		s.check(s.Delivery != ExactlyOnce)
	}
	const seed = 8
	random := rand.New(rand.NewPCG(seed, seed)) //nolint:gosec // the same kills each time
	live := s.runner.Go()
	for range 3 {
		s.deliver(live)
		live = s.killWhileProducing(time.Duration(random.IntN(250)) * time.Millisecond)
	}
	s.deliver(live)
	s.note(stop(s.t, live))
	s.note(s.runner.Restart().Run())
	s.check(s.Delivery != ExactlyOnce)
}

// killWhileProducing returns the run that follows the kill.
func (s *sourceTest) killWhileProducing(after time.Duration) *sdktest.Live {
	items, ended := make([]string, 6), make(chan error, 1)
	for i := range items {
		items[i] = s.next()
	}
	go func() {
		var err error
		for _, item := range items {
			err = cmp.Or(err, s.insist(item))
			time.Sleep(40 * time.Millisecond)
		}
		ended <- err
	}()
	time.Sleep(after)
	live := s.runner.Restart().Go()
	if err := <-ended; err != nil {
		s.t.Fatalf("cannot produce: %v", err)
	}
	if s.Delivery == BestEffort {
		for _, item := range items {
			s.resend(live, item)
		}
	}
	return live
}

func (s *sourceTest) serverRestart() {
	live := s.runner.Go()
	s.deliver(live)
	if s.Server == nil && s.Pushed {
		s.note(stop(s.t, live))
		live = s.runner.Go()
	} else {
		before := complaints(s.runner)
		s.Server.Stop()
		s.note(live.Await(func(*sdktest.Result) bool { return complaints(s.runner) > before }))
		// Weir must also start without it.
		s.note(stop(s.t, live))
		live, before = s.runner.Go(), complaints(s.runner)
		s.note(live.Await(func(*sdktest.Result) bool { return complaints(s.runner) > before }))
		s.Server.Start()
		s.deliver(live)
		// This time its connections die under it.
		s.Server.Stop()
		s.Server.Start()
	}
	s.deliver(live)
	s.note(stop(s.t, live))
	s.check(s.Delivery != ExactlyOnce)
}

// deliver produces one more item, and waits until all have come.
func (s *sourceTest) deliver(live *sdktest.Live) {
	s.t.Helper()
	if s.Delivery == BestEffort {
		s.resend(live, s.next())
		return
	}
	s.produce()
	s.note(live.Await(func(r *sdktest.Result) bool { return len(s.missing(r)) == 0 }))
}

// resend sends an item until it comes, as nothing tells its sender whether anyone listened.
func (s *sourceTest) resend(live *sdktest.Live, item string) {
	s.t.Helper()
	var due time.Time
	s.note(live.Await(func(r *sdktest.Result) bool {
		if !slices.Contains(s.missing(r), item) {
			return true
		}
		if time.Now().After(due) {
			_ = s.Produce(item) // it is sent again
			due = time.Now().Add(500 * time.Millisecond)
		}
		return false
	}))
}

func (s *sourceTest) produce() {
	s.t.Helper()
	if err := s.insist(s.next()); err != nil {
		s.t.Fatalf("cannot produce: %v", err)
	}
}

func (s *sourceTest) insist(item string) error {
	for limit := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		if err := s.Produce(item); err == nil || time.Now().After(limit) {
			return err
		}
	}
}

func (s *sourceTest) missing(r *sdktest.Result) []string {
	return lacking(slices.Concat(s.got, s.itemsOf(r)), s.items)
}

func (s *sourceTest) note(r *sdktest.Result) {
	s.t.Helper()
	s.got = append(s.got, s.itemsOf(r)...)
	if failed := slices.Concat(r.Files("failure"), r.Files("")); len(failed) > 0 {
		s.t.Errorf("a FlowFile failed: %s", failed[0].Reason)
	}
}

func (s *sourceTest) itemsOf(r *sdktest.Result) (items []string) {
	for _, f := range r.Files(cmp.Or(s.Relationship, "success")) {
		switch named := ItemsIn(f.Content); {
		case s.Items != nil:
			items = append(items, s.Items(f)...)
		case len(named) > 0:
			items = append(items, named...)
		default:
			items = append(items, ItemsIn(f.Attributes["filename"])...)
		}
	}
	return items
}

func (s *sourceTest) check(repeats bool) {
	s.t.Helper()
	compare(s.t, "the source gave", s.got, s.items, repeats, s.AnyOrder || s.Delivery == BestEffort)
}
