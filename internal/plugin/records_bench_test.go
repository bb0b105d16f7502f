//go:build unix

package plugin

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// RewriteOnce cannot be drafted, so each record waits for its writer's answer.
type RewriteOnce struct{ Rewrite }

func (*RewriteOnce) Traits() sdk.Traits { return sdk.Traits{OneWorker: true} }

// BenchmarkWritingRecords shows what it costs that a writer is in another process.
func BenchmarkWritingRecords(b *testing.B) {
	p, err := usualLimits.Load(b.Context(), selfAs(b, "tests"), slog.New(slog.DiscardHandler))
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = p.Close() }()
	const records = 20_000
	abroad := loaded{Program: p}.find("Lines")
	for _, c := range []struct {
		name              string
		processor, writer sdk.Component
	}{
		{"compiled in", compiledIn("Rewrite"), compiledIn("Lines")},
		{"in batches", compiledIn("Rewrite"), abroad},
		{"one by one", sdk.Transform[RewriteOnce](), abroad},
	} {
		b.Run(c.name, func(b *testing.B) {
			props := sdktest.Props{"Folder": b.TempDir()}
			r := sdktest.Start(b, c.processor, sdktest.Props{"Reader": sdktest.Service(compiledIn("Lines"), props), "Writer": sdktest.Service(c.writer, props)})
			content := strings.Repeat("a line of a file\n", records)
			for b.Loop() {
				r.Put(content).Run().Want("success", content)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*records), "ns/record")
		})
	}
}
