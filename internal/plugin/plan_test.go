//go:build unix

package plugin

import (
	"context"
	"errors"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/store/storetest"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// Picky logs each FlowFile that it is called for. It fails some, and wants others again.
type Picky struct{ Success, Again, Failure sdk.Rel }

func (p *Picky) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	content, _ := f.Bytes()
	switch f.Tx().Env().Log().Info("saw " + string(content)); content[len(content)-1] {
	case '3':
		return p.Failure, errors.New("unlucky")
	case '7':
		return p.Again, nil
	}
	return p.Success, nil
}

// Beacon stands for a service with clients of its own.
type Beacon struct{}

func (*Beacon) Open(_ context.Context, env *sdk.Env) error {
	env.Log().Info("listening")
	return nil
}

// pickyFlow leads thirty numbers through a step that tries two of its relationships again.
func pickyFlow(t *testing.T, picky sdk.Component, services ...plan.Service) (*engine.Engine, *logBuffer) {
	log := new(logBuffer)
	e, err := engine.Open(engine.Options{Log: slog.New(slog.NewTextHandler(log, nil)), OpenStore: storetest.NewDisk(1).Open})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	numbers := decl.Config{Properties: []decl.Value{{Name: "Folder", Text: t.TempDir()}, {Name: "Count", Text: "30"}}}
	p := &plan.Plan{Name: "picky", Services: services, Steps: []plan.Step{
		{Unit: plan.Unit{ID: "numbers", Component: declOf(compiledIn("Numbers")), Config: numbers}},
		{Unit: plan.Unit{ID: "picky", Component: declOf(picky)}, Retry: plan.Retry{On: []string{"again", "failure"}, Attempts: 2, Backoff: time.Millisecond}},
	}}
	for _, c := range [][3]string{{"numbers", "success", "picky"}, {"picky", "success", plan.Drop}, {"picky", "again", plan.Drop}} {
		p.Connections = append(p.Connections, plan.Connection{From: c[0], Relationship: c[1], To: c[2], Limit: 1000, Size: 1 << 30})
	}
	if err := e.Apply(t.Context(), p, false); err != nil {
		t.Fatal(err)
	}
	return e, log
}

func TestNothingIsCalledAheadOfAFlowFileThatIsTriedAgain(t *testing.T) {
	t.Parallel()
	calls := func(picky sdk.Component) []string {
		e, log := pickyFlow(t, picky)
		if err := e.Run(t.Context(), engine.RunOptions{UntilIdle: true}); err != nil {
			t.Fatal(err)
		}
		return regexp.MustCompile(`saw \d+`).FindAllString(log.String(), -1)
	}
	want, got := calls(compiledIn("Picky")), calls(load(t, "tests", usualLimits).find("Picky"))
	if !slices.Equal(got, want) || len(got) != 30+6*2 {
		t.Errorf("the calls were %q, and compiled in %q", got, want)
	}
}

func TestAServiceThatNothingCallsOpensAgainByItself(t *testing.T) {
	t.Parallel()
	p := load(t, "tests", usualLimits)
	e, log := pickyFlow(t, compiledIn("Picky"), plan.Service{Unit: plan.Unit{ID: "beacon", Component: declOf(p.find("Beacon"))}})
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- e.Run(ctx, engine.RunOptions{}) }()
	eventually(t, "the flow runs", func() bool { return strings.Contains(log.String(), "saw 0") })
	_ = syscall.Kill(p.Status().PID, syscall.SIGKILL)
	eventually(t, "it listens again", func() bool { return strings.Count(log.String(), "listening") == 2 })
	stop()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}

func TestAProcessThatNothingUsesStops(t *testing.T) {
	testserver.Slow(t)
	t.Parallel()
	p := load(t, "tests", usualLimits)
	r := sdktest.Start(t, p.find("Tally"))
	eventually(t, "it has stopped", func() bool { return !p.Status().Running })
	if r.Put("").Run().Want("success", "0"); p.Status().Restarts != 0 || p.Status().LastFault != "" {
		t.Errorf("the status is %+v", p.Status())
	}
}
