//go:build unix

package command

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"github.com/weirflow/weir/internal/connectortest"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

func stream(t *testing.T, settings ...sdktest.Setting) *sdktest.Runner {
	t.Helper()
	return sdktest.Start(t, sdk.Transform[ExecuteStreamCommand](), settings...)
}

func process(t *testing.T, settings ...sdktest.Setting) *sdktest.Runner {
	t.Helper()
	return sdktest.Start(t, sdk.Source[ExecuteProcess](), settings...)
}

func script(text string) props {
	return props{"Command Path": "sh", "Command Arguments Strategy": dynamicArguments, "command.argument.1": "-c", "command.argument.2": text}
}

func shell(text string) props {
	return props{"Command": "sh", "Command Arguments": "-c~" + text, "Argument Delimiter": "~"}
}

func want[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func mentions(t *testing.T, text any, part string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(text), part) {
		t.Errorf("%q lacks %q", text, part)
	}
}

func TestArgumentsAreSplitBeforeTheyAreFilled(t *testing.T) {
	const hostile = "a;b \"c\"\t$(id)\n${x}"
	for written, printed := range map[string]string{
		`a;b c`:              "[a][b c]",
		`"a;b";;c;`:          "[a;b][][c][]",
		"a\tb\nc":            "[a][b][c]",
		`x"y;z`:              "[xy;z]",
		`${v};-n=${v}.`:      "[" + hostile + "][-n=" + hostile + ".]",
		`"${v};x";${none};z`: "[" + hostile + ";x][][z]",
		`${e:append(';')};1`: "[;][1]",
	} {
		r := stream(t, props{"Command Path": "printf", "Command Arguments": "[%s];" + written})
		r.Put("", "v", hostile, "e", "").Run().Want("output stream", printed)
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("a;\"b;\x00\";c\n")
	f.Fuzz(func(t *testing.T, text string) {
		parts := delimiter(';').split(text)
		want(t, strings.Count(strings.Join(parts, ""), "\x00"), strings.Count(text, "\x00"))
		if !slices.Equal(delimiter(';').split(`"`+strings.Join(parts, `";"`)+`"`), parts) {
			t.Errorf("%q does not come back", parts)
		}
	})
}

func TestNumberedArgumentsAndAttributes(t *testing.T) {
	result := stream(t, props{
		"Command Path": "printf", "Command Arguments Strategy": dynamicArguments, "Output MIME Type": "text/x",
		"command.argument.1": "[%s]", "command.argument.10": "${v}", "command.argument.2": `"two"`,
	}).Put("in", "v", "a;b").Run().Want("output stream", `["two"][a;b]`).Want("original", "in")
	for _, relationship := range []string{"output stream", "original"} {
		a := result.One(relationship).Attributes
		want(t, fmt.Sprintln(a["execution.command"], a["execution.command.args"], a["execution.status"], a["mime.type"]), "printf [%s]\t\"two\"\ta;b 0 text/x\n")
	}
}

func TestAllThreeStreamsMayBeLarge(t *testing.T) {
	content := strings.Repeat("0123456789abcde\n", 1<<19)
	result := stream(t, script("head -c 1000000 /dev/zero | tr '\\0' e >&2; cat")).Put(content).Run()
	want(t, result.One("output stream").Content == content, true)
	want(t, result.One("original").Attributes["execution.error"], strings.Repeat("e", maxErrorText))

	stream(t, script("echo unread")).Put(content).Run().Want("output stream", "unread\n")
	stream(t, script("wc -c | tr -d ' '"), props{"Ignore STDIN": true}).Put(content).Run().Want("output stream", "0\n")
}

func TestOtherStatuses(t *testing.T) {
	for text, outcome := range map[string]string{"echo broken >&2; exit 3": "3 broken\n", "kill -9 $$ ": "137 "} {
		result := stream(t, script(text)).Put("in").Go().Await(func(r *sdktest.Result) bool { return len(r.Files("original")) > 0 })
		a := result.Want("output stream").One("original").Attributes
		want(t, a["execution.status"]+" "+a["execution.error"], outcome)
	}
}

func TestAnotherStatusKeepsTheOutput(t *testing.T) {
	testserver.Slow(t) // it waits out the penalty
	t.Parallel()
	stream(t, script("echo half; exit 3")).Put("in").Run().Want("nonzero status", "half\n").Want("original", "in")
}

func TestOutputInAnAttribute(t *testing.T) {
	r := stream(t, script("cat; exit 1"), props{"Output Destination Attribute": "out", "Max Attribute Length": 3})
	a := r.Put("abc" + strings.Repeat("d", 1<<20)).Run().Want("nonzero status").One("original").Attributes
	want(t, a["out"]+a["execution.status"], "abc1")
}

func TestEnvironment(t *testing.T) {
	for _, name := range []string{"WEIR_TOKEN", "WEIR_DATA_DIR", "DBPW", "JAVA_HOME", "REGION"} {
		t.Setenv(name, strings.ToLower(name))
	}
	show := script(`echo "$WEIR_TOKEN,$WEIR_DATA_DIR,$DBPW,$JAVA_HOME,$REGION,$OWN"`)
	stream(t, show, props{"OWN": "${v}"}).Put("", "v", "a b").Run().Want("output stream", ",,,java_home,,a b\n")
	stream(t, show, props{"Inherited Variables": "REG.*|WEIR.*"}).Put("").Run().Want("output stream", ",,,java_home,region,\n")
	process(t, shell("echo $DBPW,$OWN"), props{"OWN": "x"}).Run().Want("success", ",x\n")
}

func TestAnAttributeCannotLeaveTheFolder(t *testing.T) {
	root := t.TempDir()
	r := stream(t, props{"Command Path": "pwd", "Working Directory": "${root}/in/${a}${b}"})
	r.Put("", "root", root, "a", "new").Put("1", "root", root, "a", "../out").Put("2", "root", root, "a", ".", "b", ".")
	result := r.Put("3", "root", root+"/..").Run().Want("", "1", "2", "3")
	mentions(t, result.One("output stream").Content, "/in/new")
	mentions(t, result.Files("")[0].Reason, `adds ".." to the Working Directory`)
}

func TestWhoIsToBlameForAProgramThatDoesNotStart(t *testing.T) {
	r := stream(t, props{"Command Path": "weir-no-such-program"})
	mentions(t, r.Verify(), "not found")
	result, err := r.Put("kept").Try()
	mentions(t, err, "weir-no-such-program")
	result.WantNothing()
	r.Configure(props{"Command Path": "cat"}).Restart().Run().Want("output stream", "kept")

	r = stream(t, props{"Command Path": "${program}", "Command Arguments": "${v}"})
	r.Put("1", "program", "weir-no-such-program").Put("2", "program", "cat", "v", "\x00").Put("3", "program", "cat")
	r.Run().Want("", "1", "2").Want("output stream", "3")
}

func TestSettingsAreChecked(t *testing.T) {
	for part, settings := range map[string]props{
		"one character":     {"Argument Delimiter": ";;"},
		"argument's number": {"command.argument.x": "a"},
		"cannot be the":     {"A=B": "a"},
		"has no effect":     {"command.argument.1": "a"},
		"has sh run what":   {"Command Arguments": "-c;echo ${filename}"},
	} {
		warnings, err := sdktest.Check(sdk.Transform[ExecuteStreamCommand](), props{"Command Path": "/bin/sh"}, settings)
		mentions(t, fmt.Sprint(warnings, err), part)
	}
}

func TestDataInAScriptIsFound(t *testing.T) {
	for command, want := range map[string]bool{
		"/bin/bash -ec;echo ${a}": true, "env A=1;sh;-c;echo ${a}": true, "python3.12 -c;print(${a})": true, "perl -ne;print ${a}": true,
		`C:\Windows\CMD.EXE /C;echo;${a}`: true, "pwsh -NoProfile;-Command;echo;${a}": true,
		`sh -c;echo $1;sh;${a}`: false, "bash --norc;${a}": false, "grep -c;${a}": false, "python3 run.py;${a}": false,
	} {
		program, arguments, _ := strings.Cut(command, " ")
		warnings, err := sdktest.Check(sdk.Transform[ExecuteStreamCommand](), props{"Command Path": program, "Command Arguments": arguments})
		if err != nil || strings.Contains(fmt.Sprint(warnings), "in its script") != want {
			t.Errorf("%s gave %v, %v", command, warnings, err)
		}
	}
}

// family is a script whose child ignores SIGTERM. opened returns once that runs, and gone once every process has ended.
func family(t *testing.T) (text string, opened, gone func()) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "alive")
	if err := syscall.Mkfifo(name, 0o600); err != nil {
		t.Fatal(err)
	}
	up, down := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(down)
		pipe, _ := os.Open(name)
		defer closeAll(pipe)
		_, _ = bufio.NewReader(pipe).ReadString('\n')
		close(up)
		_, _ = io.Copy(io.Discard, pipe)
	}()
	await := func(event chan struct{}) func() {
		return func() {
			select {
			case <-event:
			case <-time.After(time.Minute):
				t.Fatal("the processes did not start, or did not end")
			}
		}
	}
	return fmt.Sprintf("(trap '' TERM; echo; exec sleep 100) >%s 2>&1 & wait", name), await(up), await(down)
}

func TestTheTimeLimitEndsEveryProcess(t *testing.T) {
	t.Parallel()
	text, _, gone := family(t)
	mentions(t, stream(t, script(text), props{"Time Limit": "2 sec"}).Put("in").Run().Want("", "in").One("").Reason, "Time Limit")
	gone()
}

func TestAStopEndsEveryProcess(t *testing.T) {
	t.Parallel()
	for _, batch := range []props{{}, {"Batch Duration": "1 min"}} {
		text, opened, gone := family(t)
		live := process(t, shell(text), batch).Go()
		opened()
		if _, err := live.Stop(); err != nil {
			t.Error(err)
		}
		gone()
	}
}

func TestKillingWeirEndsEveryProcess(t *testing.T) {
	if text := os.Getenv("WEIR_TEST_SCRIPT"); text != "" {
		stream(t, script(text)).Put("").Run()
		return
	}
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can")
	}
	t.Parallel()
	text, opened, gone := family(t)
	weir := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	weir.Env = append(os.Environ(), "WEIR_TEST_SCRIPT=sleep 1; "+text)
	if err := weir.Start(); err != nil {
		t.Fatal(err)
	}
	opened()
	mentions(t, errors.Join(weir.Process.Kill(), weir.Wait()), "killed")
	gone()
}

func TestWhatTheCommandLeavesBehindDoesNotHoldItUp(t *testing.T) {
	t.Parallel()
	stream(t, script("sleep 100 & echo done")).Put("").Run().Want("output stream", "done\n")
	if _, err := exec.LookPath("setsid"); err == nil {
		var pid int
		_, _ = fmt.Sscan(stream(t, script("setsid sleep 100 & echo $!")).Put("").Run().One("output stream").Content, &pid)
		if pid <= 1 || syscall.Kill(pid, syscall.SIGKILL) != nil {
			t.Errorf("the daemon %d did not live on", pid)
		}
	}
}

func TestInputThatCannotBeReadIsNotTakenForComplete(t *testing.T) {
	var output strings.Builder
	call := invocation{program: "wc", input: iotest.ErrReader(errors.New("bad disk")), output: &output}
	_, err := call.run(context.Background())
	mentions(t, err, "bad disk")
	want(t, output.String(), "")
}

func TestExecuteProcess(t *testing.T) {
	r := process(t, shell("echo out; echo err >&2; exit 2"), props{"MIME Type": "text/x"})
	a := r.Run().Want("success", "out\n").One("success").Attributes
	want(t, a["command"]+" "+a["mime.type"], "sh text/x")
	mentions(t, r.Log(), "status 2")
	process(t, shell("echo out; echo err >&2"), props{"Redirect Error Stream": true}).Run().Want("success", "out\nerr\n")
	process(t, props{"Command": "echo", "Command Arguments": `-n "a  b" c`}).Run().Want("success", "a  b c")
	process(t, props{"Command": "true"}).Run().WantNothing()
}

func TestBatchesHoldWholeLines(t *testing.T) {
	t.Parallel()
	goOn := filepath.Join(t.TempDir(), "go-on")
	r := process(t, shell(`printf 'a\r\nb'; until [ -e `+goOn+` ]; do sleep 0.05; done; printf 'c\nd'`), props{"Batch Duration": "10 ms"})
	live := r.Go()
	live.Await(func(r *sdktest.Result) bool { return len(r.Files("success")) > 0 }).Want("success", "a\n")
	if _, err := live.Stop(); errors.Join(err, os.WriteFile(goOn, nil, 0o600)) != nil {
		t.Fatal(err)
	}
	r.Configure(shell(`printf 'a\r\nb'; printf 'c\nd'`), props{"Batch Duration": "1 min"}).Run().Want("success", "a\nbc\nd\n")
}

func TestExecuteProcessAsASource(t *testing.T) {
	t.Parallel()
	connectortest.Sources(t, func(t *testing.T) connectortest.Source {
		list, away := filepath.Join(t.TempDir(), "list"), filepath.Join(t.TempDir(), "away")
		file, err := os.Create(list)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { closeAll(file) })
		return connectortest.Source{
			Component: sdk.Source[ExecuteProcess](),
			Settings:  []sdktest.Setting{props{"Command": "cat", "Command Arguments": list}, sdktest.Every(50 * time.Millisecond)},
			Produce: func(item string) error {
				_, err := fmt.Fprintln(file, item)
				return err
			},
			Delivery: connectortest.Rereads,
			Server:   connectortest.Switch{Off: func() { want(t, os.Rename(list, away), nil) }, On: func() { want(t, os.Rename(away, list), nil) }},
		}
	})
}
