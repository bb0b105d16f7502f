//go:build unix

package plugin

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// killedSoon is a mood that ends the process in the middle of whatever it does within the next 2 ms.
func killedSoon(seed int) string {
	return fmt.Sprintf("killed in %dns once", rand.New(rand.NewPCG(uint64(seed), 1)).IntN(2_000_000))
}

// putKillers puts count FlowFiles, of which three have the process killed soon. The last keeps a busy machine from
// finishing before the kill.
func putKillers(r *sdktest.Runner, count int) (all []string) {
	killers := map[int]string{count - 1: "await a kill"}
	for i := 1; i <= 3; i++ {
		killers[i*count/5] = killedSoon(i * count)
	}
	all, _ = putNumbers(r, count, killers)
	return all
}

func (l loaded) wantRestarts(least int) {
	l.t.Helper()
	if status := l.Status(); status.Restarts < least {
		l.t.Errorf("the status is %+v", status)
	}
}

// Each kind is killed while it opens, and then at moments that it does not choose.
func TestKillsLoseNothingAndDoubleNothing(t *testing.T) {
	t.Parallel()
	diesOpening := sdktest.Props{"On Open": "exit once"}
	for _, name := range []string{"Moody", "MoodySink"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := load(t, "tests", usualLimits)
			r := sdktest.Start(t, p.find(name), folder(t), diesOpening, patient)
			all := putKillers(r, 1500)
			if r.Run().Want("success", all...).Want("failure"); r.Counter("done") != 1500 {
				t.Errorf("%d FlowFiles were counted", r.Counter("done"))
			}
			p.wantRestarts(2)
		})
	}
	t.Run("with bins", func(t *testing.T) {
		t.Parallel()
		p := load(t, "tests", usualLimits)
		r := sdktest.Start(t, p.find("Gather"), folder(t), diesOpening, patient)
		var joined []string
		for five := range slices.Chunk(putKillers(r, 500), 5) {
			joined = append(joined, strings.Join(five, ","))
		}
		r.Run().Want("success", joined...).Want("failure")
		p.wantRestarts(2)
	})
	t.Run("a source, also while it acknowledges", func(t *testing.T) {
		t.Parallel()
		p, props := load(t, "tests", usualLimits), folder(t)
		r := sdktest.Start(t, p.find("Numbers"), props, diesOpening, sdktest.Props{"Count": 600, "Killed Each": 110, "On Durable": "crash once"}, patient)
		var all []string
		for i := range 600 {
			all = append(all, fmt.Sprint(i))
		}
		r.Run().Want("success", all...)
		if marks, _ := filepath.Glob(fmt.Sprint(props["Folder"], "/acknowledged*")); len(marks) != len(all) {
			t.Errorf("%d were acknowledged", len(marks))
		}
		p.wantRestarts(2)
	})
	t.Run("a service", func(t *testing.T) {
		t.Parallel()
		arrangements(t, "Rewrite", "Lines", func(t *testing.T, processor, service sdk.Component) {
			if declOf(service).Plugin == nil {
				return
			}
			r := sdktest.Start(t, processor, patient,
				sdktest.Props{"Reader": sdktest.Service(service, folder(t), diesOpening), "Writer": sdktest.Service(service, folder(t))})
			all := putKillers(r, 200)
			for i := range all {
				all[i] += "\n"
			}
			r.Run().Want("success", all...).Want("failure")
			wantIn(t, r.Log(), "will try again")
		})
	})
}

func TestAMalformedResultIsNotTakenOver(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"Moody", "MoodySink"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := load(t, "tests", usualLimits)
			r := sdktest.Start(t, p.find(name), folder(t), patient)
			all, _ := putNumbers(r, 40, map[int]string{5: "lie once", 30: "lie"})
			result := r.Run().Want("success", slices.Delete(all, 30, 31)...).Want("failure", "lie")
			wantIn(t, result.One("failure").Reason, "was ended, as it sent a malformed message: a FlowFile has an id that was not lent")
			if r.Counter("done") != 39 {
				t.Errorf("%d FlowFiles were counted", r.Counter("done"))
			}
		})
	}
}

func TestAStepWaitsForAProcessThatCannotStartYet(t *testing.T) {
	t.Parallel()
	for _, part := range []string{"Picky", "Beacon"} {
		t.Run(part, func(t *testing.T) {
			t.Parallel()
			p := load(t, "tests", usualLimits)
			picky, services := p.find("Picky"), []plan.Service(nil)
			if part == "Beacon" {
				picky, services = compiledIn("Picky"), []plan.Service{{Unit: plan.Unit{ID: "beacon", Component: declOf(p.find(part))}}}
			}
			e, log := pickyFlow(t, picky, services...)
			if err := os.Rename(p.path, p.path+".away"); err != nil {
				t.Fatal(err)
			}
			if status := p.Status(); status.Running {
				_ = syscall.Kill(status.PID, syscall.SIGKILL)
			}
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			ended := make(chan error, 1)
			go func() { ended <- e.Run(ctx, engine.RunOptions{UntilIdle: true}) }()
			eventually(t, "it waits", func() bool { return len(ended) > 0 || strings.Contains(log.String(), "did not start") })
			if err := os.Rename(p.path+".away", p.path); err != nil {
				t.Fatal(err)
			}
			if err := <-ended; err != nil {
				t.Fatal(err)
			}
			wantIn(t, log.String(), "saw 29")
		})
	}
}
