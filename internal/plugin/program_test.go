//go:build unix

package plugin

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/sdk/sdktest"
)

// withoutPlaces clears what only a struct of this process has.
func withoutPlaces(c *decl.Component) string {
	var text strings.Builder
	fmt.Fprintln(&text, c.Name, c.OlderNames, c.Kind, c.Writes, c.DynamicRoutes, c.OutsideEffects, c.Restricted, c.Confinable, c.TakesInput, c.Serves, c.Methods())
	for _, p := range append([]*decl.Property{c.Dynamic}, c.Properties...) {
		if p != nil {
			plain := *p
			plain.Field, plain.Service, plain.Accepts = decl.Field{Name: p.Field.Name}, nil, nil
			fmt.Fprintf(&text, "%+v %v\n", plain, p.Service != nil)
		}
	}
	for _, r := range c.Relationships {
		r.Field = decl.Field{Name: r.Field.Name}
		fmt.Fprintf(&text, "%+v\n", r)
	}
	for _, s := range c.States {
		s.Field = decl.Field{}
		fmt.Fprintf(&text, "%+v\n", s)
	}
	return text.String()
}

func TestDeclarationsCrossWhole(t *testing.T) {
	t.Parallel()
	p := load(t, "built-ins", usualLimits)
	for i, c := range builtIns() {
		if got, want := withoutPlaces(p.Components()[i]), withoutPlaces(declOf(c)); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
	if fields := reflect.TypeFor[decl.Component]().NumField(); fields != 19 {
		t.Errorf("a component has %d fields; a new one may have to cross", fields)
	}
	if p.Status().Running || p.Name() != "tests" || p.Version() != "1.2.3" {
		t.Errorf("%s has the status %+v", p, p.Status())
	}
}

func TestPrintingBreaksNothingAndCommentsAreHelp(t *testing.T) {
	t.Parallel()
	p := load(t, "chatty", usualLimits)
	wantIn(t, p.log.String(), "msg=hello", `msg="no end of line"`)
	if c := declOf(p.find("Greet")); c.Help != "Greet says hello to everyone." || c.Property("Greeter").Field.Help != "Who speaks." {
		t.Errorf("the help is %q and %q", c.Help, c.Property("Greeter").Field.Help)
	}
}

func script(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "script")
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWhatIsNoPluginIsRefusedWithItsCause(t *testing.T) {
	for path, want := range map[string]string{
		script(t, "#!/bin/sh\necho usage: tool FILE >&2; exit 3"):        "ended before it answered as a plug-in (exit status 3; usage: tool FILE)",
		script(t, "#!/bin/sh\necho '1|2|unix|/nowhere|netrpc|'; read a"): "built for a newer Weir: it speaks plug-in protocol 2, and this Weir speaks up to 1",
		script(t, "not a program"):                                       "cannot be run on this machine: exec format error",
		selfAs(t, "misdeclared"):                                         "Untagged: an exported field needs a prop tag\nits Version, \"one\", must be",
	} {
		_, err := Load(t.Context(), path, slog.New(slog.DiscardHandler))
		wantIn(t, fmt.Sprint(err), want)
	}
	t.Setenv(SilenceLimitVariable, "200 ms")
	_, err := Load(t.Context(), script(t, "#!/bin/sh\nsleep 600"), slog.New(slog.DiscardHandler))
	wantIn(t, fmt.Sprint(err), "did not answer as a plug-in within 200ms")
	t.Setenv(CallLimitVariable, "soon")
	_, err = Load(t.Context(), "unused", slog.New(slog.DiscardHandler))
	wantIn(t, fmt.Sprint(err), CallLimitVariable, "soon")
}

func TestAFileThatChangedIsNotRunInThePluginsPlace(t *testing.T) {
	path := script(t, "#!/bin/sh\nexec "+selfAs(t, "tests"))
	p, err := Load(t.Context(), path, slog.New(slog.DiscardHandler))
	if err == nil {
		err = os.Rename(script(t, "#!/bin/sh\nexec "+selfAs(t, "built-ins")), path)
	}
	if err != nil {
		t.Fatal(err)
	}
	_, err = sdktest.Check(loaded{Program: p}.find("Tally"))
	wantIn(t, fmt.Sprint(err), "now declares other components")
	_ = p.Close()
	_, err = sdktest.Check(loaded{Program: p}.find("Tally"))
	wantIn(t, fmt.Sprint(err), "plug-in tests 1.2.3 has been unloaded")
}

func TestRunByHandItSaysWhatItIs(t *testing.T) {
	t.Parallel()
	said, err := exec.CommandContext(t.Context(), selfAs(t, "by-hand")).Output()
	if wantIn(t, string(said), "tests 1.2.3 is a plug-in for Weir", "  Greeter (service)\n", "Put by-hand in the plug-in folder"); err != nil {
		t.Error(err)
	}
}

// beWeir starts a plug-in, says its process's id, and waits to be killed.
func beWeir() {
	p, err := Load(context.Background(), os.Args[1], slog.Default())
	if err == nil {
		_, err = p.acquire(context.Background(), false)
	}
	if err != nil {
		panic(err)
	}
	fmt.Println(p.Status().PID)
	time.Sleep(time.Hour)
}

func TestAPluginOutlivesCtrlCAndNotWeir(t *testing.T) {
	t.Parallel()
	weir := exec.CommandContext(t.Context(), selfAs(t, "weir"), selfAs(t, "tests"))
	said, err := weir.StdoutPipe()
	if err == nil {
		err = weir.Start()
	}
	var pid int
	if err == nil {
		_, err = fmt.Fscan(bufio.NewReader(said), &pid)
	}
	if err != nil {
		t.Fatal(err)
	}
	if group, err := syscall.Getpgid(pid); group != pid {
		t.Errorf("the plug-in is in the group %d (%v), which the terminal signals", group, err)
	}
	_ = weir.Process.Kill()
	_ = weir.Wait()
	eventually(t, "the plug-in has ended", func() bool {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(status), ") Z ") // nothing may reap it here
	})
}

func TestAPluginWaitsForWeirWhenBothAreToldToStop(t *testing.T) {
	t.Parallel()
	p := load(t, "tests", usualLimits)
	r := sdktest.Start(t, p.find("Moody"), folder(t))
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		if err := syscall.Kill(p.Status().PID, signal); err != nil {
			t.Fatal(err)
		}
	}
	if r.Put("slow").Run().Want("success", "slow"); p.Status().LastFault != "" {
		t.Error(p.Status().LastFault)
	}
}
