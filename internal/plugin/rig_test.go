//go:build unix

package plugin

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/weirflow/weir/internal/components/attributes"
	"github.com/weirflow/weir/internal/components/cache"
	"github.com/weirflow/weir/internal/components/csv"
	"github.com/weirflow/weir/internal/components/debug"
	"github.com/weirflow/weir/internal/components/json"
	"github.com/weirflow/weir/internal/components/lookup"
	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/components/recordsteps"
	"github.com/weirflow/weir/internal/components/text"
	"github.com/weirflow/weir/internal/components/xml"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/plugin/wire"
	"github.com/weirflow/weir/sdk"
	sdkplugin "github.com/weirflow/weir/sdk/plugin"
)

// TestMain makes the test binary a plug-in when it is started as one. The name that it runs under says which.
func TestMain(m *testing.M) {
	name := filepath.Base(os.Args[0])
	switch {
	case os.Getenv(wire.CookieName) != "" || name == "by-hand":
		bePlugin(name)
	case name == "weir":
		beWeir()
	default:
		os.Exit(m.Run())
	}
}

func builtIns() []sdk.Component {
	return slices.Concat(attributes.Components(), cache.Components(), csv.Components(), debug.Components(), json.Components(), lookup.Components(),
		records.Components(), recordsteps.Components(), text.Components(), xml.Components())
}

func testComponents() []sdk.Component {
	return []sdk.Component{
		sdk.Transform[Shuffle](), sdk.Processor[ShuffleBatch](), sdk.Sink[ShuffleSink](), sdk.Transform[Tally](),
		sdk.Transform[Moody](), sdk.Sink[MoodySink](), sdk.Processor[Gather](), sdk.Source[Numbers](), sdk.Processor[Caller](),
		sdk.Transform[Greet](), sdk.Service[Greeter](), sdk.Transform[Remember](), sdk.Transform[Fetch](), sdk.Service[Lines](),
		sdk.Transform[Rewrite](), sdk.Transform[Stream](), sdk.Service[mapCache](),
		sdk.Transform[Picky](), sdk.Transform[Stutter](), sdk.Service[Beacon](sdk.Serves()),
	}
}

const greetSource = `package main

// Greet says hello
// to everyone.
type Greet struct {
	// Who speaks.
	Greeter greeter
}
`

type Misdeclared struct{ Untagged string }

func bePlugin(name string) {
	p := sdkplugin.Plugin{Name: "tests", Version: "1.2.3", Components: testComponents(), Source: fstest.MapFS{"greet.go": {Data: []byte(greetSource)}}}
	switch name {
	case "built-ins":
		p.Components = builtIns()
	case "chatty":
		fmt.Print("hello\nno end of line")
	case "misdeclared":
		p.Version, p.Components = "one", []sdk.Component{sdk.Service[Misdeclared]()}
	}
	sdkplugin.Main(p)
}

// loaded is a plug-in under test.
type loaded struct {
	*Program
	t   *testing.T
	log *logBuffer
}

var usualLimits = Limits{Call: defaultCallLimit, Silence: defaultSilenceLimit}

func selfAs(t testing.TB, name string) string {
	self, err := os.Executable()
	path := filepath.Join(t.TempDir(), name)
	if err == nil {
		err = os.Symlink(self, path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, name string, limits Limits) loaded {
	t.Helper()
	log := new(logBuffer)
	p, err := limits.Load(t.Context(), selfAs(t, name), slog.New(slog.NewTextHandler(log, nil)))
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	t.Cleanup(func() {
		if err := p.Close(); err != nil || t.Failed() {
			t.Errorf("closed with %v; the plug-in's log:\n%.4000s", err, log)
		}
	})
	return loaded{p, t, log}
}

func (l loaded) find(name string) sdk.Component {
	i := slices.IndexFunc(l.Components(), func(c *decl.Component) bool { return c.Name == name })
	if i < 0 {
		l.t.Fatalf("the plug-in has no %s", name)
	}
	return sdk.Component(decl.NewHandle(l.Components()[i]))
}

func declOf(c sdk.Component) *decl.Component { return decl.Handle(c).Component() }

func compiledIn(name string) sdk.Component {
	all := append(builtIns(), testComponents()...)
	return all[slices.IndexFunc(all, func(c sdk.Component) bool { return declOf(c).Name == name })]
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in: %.3000s", part, text)
		}
	}
}
