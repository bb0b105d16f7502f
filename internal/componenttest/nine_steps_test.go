//go:build unix

package componenttest_test

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/components/attributes"
	"github.com/weirflow/weir/internal/components/json"
	"github.com/weirflow/weir/internal/components/text"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/heap"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/store/storetest"
	"github.com/weirflow/weir/sdk"
)

const perFetch = 1000

// orders stands in for a Kafka consumer: each FlowFile is a JSON array of records.
type orders struct {
	Fetches int `prop:"Fetches"`
	Success sdk.Rel

	array []byte
}

func (p *orders) Open(context.Context, *sdk.Env) error {
	notes := []string{"null", `"急件 🙂"`, `"it's \"late\""`, `"50% off; $1 ? -- x"`, `"back\\slash"`, `"` + strings.Repeat("lorem ipsum ", 25) + `"`}
	records := make([]string, perFetch)
	for i := range records {
		records[i] = fmt.Sprintf(`{"MO":"MO%08d","MODELFAMILY":%q,"SO":"%010d","QTY":%d,"NOTE":%s}`,
			i*7919, []string{"Falcon", "泵车", "Zoë"}[i%3], i*997+1, int64(1<<53)+int64(i), notes[i%len(notes)])
	}
	p.array = []byte("[" + strings.Join(records, ",") + "]")
	return nil
}

func (p *orders) Poll(_ context.Context, tx *sdk.Tx) error {
	if p.Fetches > 0 {
		p.Fetches--
		tx.Receive("orders", p.array).Route(p.Success)
	}
	return nil
}

// statement stands in for ConvertJSONToSQL, and so shows what a hop costs with no work in it.
type statement struct{ Success sdk.Rel }

var insert = []byte("INSERT INTO orders (MO, MODELFAMILY, SO, QTY, NOTE, PROVIDER, JSONDATA) VALUES (?, ?, ?, ?, ?, ?, ?)")

func (p *statement) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	f.SetContent(insert)
	return p.Success, nil
}

type step struct {
	name       string
	component  sdk.Component
	out        string
	properties []string // names and values
}

var nineSteps = []step{
	{"SplitJson", sdk.Transform[json.SplitJson](), "split", []string{"JsonPath Expression", "$.*"}},
	{"EvaluateJsonPath fields", sdk.Transform[json.EvaluateJsonPath](), "matched", []string{
		"Destination", "flowfile-attribute", "MO", "$.MO", "MODELFAMILY", "$.MODELFAMILY", "SO", "$.SO", "QTY", "$.QTY", "NOTE", "$.NOTE",
	}},
	{"EvaluateJsonPath whole", sdk.Transform[json.EvaluateJsonPath](), "matched", []string{
		"Destination", "flowfile-attribute", "Return Type", "json", "JSONDATA", "@",
	}},
	{"UpdateAttribute", sdk.Transform[attributes.UpdateAttribute](), "success", []string{"PROVIDER", "SAP", "SO", "${SO:replaceAll('^0+', '')}"}},
	{"AttributesToJSON", sdk.Transform[json.AttributesToJSON](), "success", []string{
		"Attributes List", "MO,MODELFAMILY,SO,QTY,NOTE,PROVIDER,JSONDATA", "Destination", "flowfile-content",
	}},
	{"empty hop", sdk.Transform[statement](), "success", nil},
	{"ReplaceText", sdk.Transform[text.ReplaceText](), "success", []string{
		"Search Value", "INSERT INTO", "Replacement Value", "REPLACE INTO", "Evaluation Mode", "Entire text",
	}},
}

// BenchmarkNineSteps runs the standard processors of the nine-step flow in the engine, each time with one more. The
// figures are for one record, so a step costs the difference from the line before.
func BenchmarkNineSteps(b *testing.B) {
	heap.Pace() // as the program does
	for i, last := range nineSteps {
		b.Run("through "+last.name, func(b *testing.B) {
			fetches := b.N/perFetch + 1
			source := step{"orders", sdk.Source[orders](), "success", []string{"Fetches", fmt.Sprint(fetches)}}
			e := start(b, append([]step{source}, nineSteps[:i+1]...))

			b.ResetTimer()
			cpu, allocations := spent(b)
			if err := e.Run(b.Context(), engine.RunOptions{UntilIdle: true}); err != nil {
				b.Fatal(err)
			}
			cpuAfter, allocationsAfter := spent(b)
			b.ReportMetric(float64(cpuAfter-cpu)/float64(fetches*perFetch), "cpu-ns/op")
			b.ReportMetric(float64(allocationsAfter-allocations)/float64(fetches*perFetch), "mallocs/op")
			if err := e.Errors(b.Context(), func(e engine.Entry) error { return fmt.Errorf("failed: %s", e.File.Failure.Reason) }); err != nil {
				b.Fatal(err)
			}
		})
	}
}

func start(b *testing.B, steps []step) *engine.Engine {
	p := &plan.Plan{Name: "benchmark"}
	for i, s := range steps {
		unit, next := plan.Unit{ID: s.name, Component: decl.Handle(s.component).Component()}, plan.Drop
		for j := 0; j < len(s.properties); j += 2 {
			unit.Config.Properties = append(unit.Config.Properties, decl.Value{Name: s.properties[j], Text: s.properties[j+1]})
		}
		if i+1 < len(steps) {
			next = steps[i+1].name
		}
		p.Steps = append(p.Steps, plan.Step{Unit: unit})
		p.Connections = append(p.Connections, plan.Connection{From: s.name, Relationship: s.out, To: next})
	}
	e, err := engine.Open(engine.Options{Log: slog.New(slog.DiscardHandler), OpenStore: storetest.NewDisk(1).Open})
	if err == nil {
		b.Cleanup(func() { _ = e.Close() })
		err = e.Apply(b.Context(), p, false)
	}
	if err != nil {
		b.Fatal(err)
	}
	return e
}

func spent(b *testing.B) (cpu time.Duration, allocations uint64) {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), memory.Mallocs
}
