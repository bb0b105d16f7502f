package connectortest

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// A Sink is one step that writes, with an empty place of its own at its server.
type Sink struct {
	Component sdk.Component
	Settings  []sdktest.Setting
	// Good returns a FlowFile that stores one item.
	Good func(item string) sdktest.File
	// Bad is a FlowFile that can never be stored.
	Bad sdktest.File
	// Succeeded is the relationship of a stored FlowFile, and Failed that of Bad: "success" and "failure" unless set.
	Succeeded, Failed string
	// Stored returns the items at the server, with their repeats, in the order they came.
	Stored func() []string
	// AnyOrder says that the server does not tell in which order items came.
	AnyOrder bool
	// Idempotent says that an item which is sent twice is stored once.
	Idempotent bool
	// ByRecord says that it fails records and not FlowFiles. Bad is then one record, and its FlowFile succeeds.
	ByRecord bool
	Server   Server
}

// Sinks runs the suite. It calls setUp once for each of its tests, which run one after another.
func Sinks(t *testing.T, setUp func(*testing.T) Sink) {
	for _, test := range []struct {
		name string
		run  func(*sinkTest)
	}{
		{"partial failure", (*sinkTest).partialFailure},
		{"outage", (*sinkTest).outage},
		{"retry", (*sinkTest).retry},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := &sinkTest{Sink: setUp(t), t: t}
			s.Succeeded, s.Failed = cmp.Or(s.Succeeded, "success"), cmp.Or(s.Failed, "failure")
			s.runner = sdktest.Start(t, s.Component, with(s.Settings, patience)...)
			test.run(s)
		})
	}
}

type sinkTest struct {
	Sink
	series
	t         *testing.T
	runner    *sdktest.Runner
	succeeded int
	failed    []sdktest.File
}

func (s *sinkTest) partialFailure() {
	s.put(2)
	s.runner.PutFile(s.Bad)
	s.put(2)
	s.note(s.runner.Run())
	if len(s.failed) != 1 || s.failed[0].Content != s.Bad.Content || s.failed[0].Reason == "" {
		s.t.Errorf("want the bad FlowFile to fail alone, whole and with a reason; got %.1000v", s.failed)
	}
	if s.failed = nil; s.ByRecord {
		s.succeeded--
	}
	s.check(false)
}

// outage has the server down from before the start until after the run gives up.
func (s *sinkTest) outage() {
	s.Server.Stop()
	s.put(3)
	result, err := s.runner.Configure(with(s.Settings, 300*time.Millisecond)...).Try()
	s.Server.Start()
	if err == nil {
		s.t.Error("the run ended well without its server")
	}
	if s.note(result); s.succeeded > 0 {
		s.t.Errorf("%d FlowFiles succeeded without the server", s.succeeded)
	}
	s.note(s.runner.Configure(with(s.Settings, patience)...).Restart().Run())
	s.check(false)
}

// retry has the server go and come back under a run, and then Weir crash before it has saved what it sent.
func (s *sinkTest) retry() {
	s.put(1)
	live := s.runner.Go()
	s.await(live)

	before := complaints(s.runner)
	s.Server.Stop()
	s.put(3)
	s.note(live.Await(func(r *sdktest.Result) bool { return complaints(s.runner) > before || len(s.failures(r)) > 0 }))
	s.put(1)
	s.Server.Start()
	s.await(live)
	s.note(stop(s.t, live))
	s.check(false)

	s.put(2)
	s.note(s.runner.Run(sdktest.CrashBeforeCommit))
	s.note(s.runner.Run())
	s.check(!s.Idempotent)
}

func (s *sinkTest) put(count int) {
	for range count {
		s.runner.PutFile(s.Good(s.next()))
	}
}

func (s *sinkTest) await(live *sdktest.Live) {
	s.t.Helper()
	s.note(live.Await(func(r *sdktest.Result) bool {
		return s.succeeded+len(s.failed)+len(r.Files(s.Succeeded))+len(s.failures(r)) >= len(s.items)
	}))
}

func (s *sinkTest) note(r *sdktest.Result) {
	s.succeeded += len(r.Files(s.Succeeded))
	s.failed = append(s.failed, s.failures(r)...)
}

func (s *sinkTest) failures(r *sdktest.Result) (failed []sdktest.File) {
	for _, relationship := range slices.Compact([]string{"", "failure", s.Failed}) {
		failed = append(failed, r.Files(relationship)...)
	}
	return failed
}

func (s *sinkTest) check(repeats bool) {
	s.t.Helper()
	if len(s.failed) > 0 {
		s.t.Errorf("a good FlowFile failed: %s", s.failed[0].Reason)
	}
	if s.succeeded != len(s.items) {
		s.t.Errorf("%d FlowFiles succeeded, want %d", s.succeeded, len(s.items))
	}
	compare(s.t, "the server holds", s.Stored(), s.items, repeats, s.AnyOrder)
}
