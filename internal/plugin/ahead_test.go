//go:build unix

package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// Stutter numbers its calls, forks most FlowFiles, and wants some again once.
type Stutter struct {
	Success, Failure sdk.Rel
	calls, refused   int
}

func (p *Stutter) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	p.calls++
	number, _ := strconv.Atoi(f.Get("number"))
	if number%11 == 10 && p.refused != number {
		p.refused = number
		return p.Failure, sdk.Transient(errors.New("not yet"))
	}
	f.SetContent(fmt.Appendf(nil, "%d in call %d", number, p.calls))
	for range number % 3 {
		f.Fork().Route(p.Success)
	}
	return p.Success, nil
}

// Two FlowFiles fill a slice here, so a batch stops at the start of one and at the end of one.
func TestSlicesRunInOrderAndStopTogether(t *testing.T) {
	t.Parallel()
	run := func(c sdk.Component) (contents []string) {
		r, uuids := sdktest.Start(t, c, patient), map[string]bool{}
		for i := range 40 {
			r.Put(strings.Repeat("x", sliceBytes/2), "number", strconv.Itoa(i))
		}
		for _, f := range r.Run().Want("failure").Files("success") {
			contents, uuids[f.Attributes["uuid"]] = append(contents, f.Content), true
		}
		if len(uuids) != len(contents) {
			t.Errorf("%d FlowFiles have %d uuids", len(contents), len(uuids))
		}
		return contents
	}
	p := load(t, "tests", usualLimits)
	if want, got := run(compiledIn("Stutter")), run(p.find("Stutter")); !slices.Equal(got, want) || len(got) != 79 {
		t.Errorf("the results are %q, and compiled in %q", got, want)
	}
	if p.current.lastBaton.Load() == 0 || p.current.gate.busy != 0 {
		t.Errorf("%d slices were followed by another, and %d calls are left", p.current.lastBaton.Load(), p.current.gate.busy)
	}
}
