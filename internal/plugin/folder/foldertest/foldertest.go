// Package foldertest makes plug-ins for tests without building any: each is a script that runs the test's own binary.
package foldertest

import (
	"context"
	"embed"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/plugin"
)

const variable = "WEIR_TEST_PLUGIN"

//go:embed *.go
var source embed.FS

// Serve makes the process a plug-in if a script of Write started it. Call it first in TestMain.
func Serve() {
	if words := strings.Fields(os.Getenv(variable)); len(words) == 3 {
		plugin.Main(plugin.Plugin{Name: words[0], Version: words[1], Components: []sdk.Component{variants()[words[2]]}, Source: source})
	}
}

// Write puts a plug-in at path. spec has its name, its version and a variant, as in "stamps 1.0.0 plain".
func Write(t testing.TB, path, spec string) {
	t.Helper()
	self, err := os.Executable()
	if err == nil {
		err = os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\nexport %s='%s'\nexec '%s' \"$@\"\n", variable, spec, self), 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Stamp adds its version and a count to the content.
type Stamp struct {
	// What goes between the parts.
	Separator string         `prop:"Separator" default:"/"`
	Count     sdk.State[int] `state:"count"`
	// The stamped FlowFiles.
	Success sdk.Rel `was:"stamped"`
}

func (p *Stamp) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	content, err := f.Bytes()
	count, _ := p.Count.Get(f.Tx(), "")
	p.Count.Set(f.Tx(), "", count+1)
	f.SetContent(fmt.Append(nil, string(content), p.Separator, strings.Fields(os.Getenv(variable))[1], p.Separator, count+1))
	return p.Success, err
}

type (
	stamp  = Stamp
	passOn struct{ Success sdk.Rel }
)

func (p *passOn) Transform(context.Context, *sdk.File) (sdk.Rel, error) { return p.Success, nil }

func variants() map[string]sdk.Component {
	type UpdateAttribute struct{ passOn }
	type Pass struct{ passOn }
	return map[string]sdk.Component{
		"plain":      sdk.Transform[Stamp](),
		"outside":    sdk.Transform[Stamp](sdk.OutsideEffects()),
		"restricted": sdk.Transform[Stamp](sdk.Restricted()),
		"builtin":    sdk.Transform[UpdateAttribute](),
		"other":      sdk.Transform[Pass](),
		"demanding":  demanding(),
		"stateless":  stateless(),
		"guarded":    guarded(),
	}
}

func demanding() sdk.Component {
	type Stamp struct {
		stamp
		Ink string `prop:"Ink"`
	}
	return sdk.Transform[Stamp]()
}

func stateless() sdk.Component {
	type Stamp struct{ passOn }
	return sdk.Transform[Stamp]()
}

// guarded has a secret whose name does not show it.
func guarded() sdk.Component {
	type Stamp struct {
		stamp
		Ink sdk.Secret `prop:"Ink"`
	}
	return sdk.Transform[Stamp]()
}
