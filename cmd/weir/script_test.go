package main

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"net"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/internal/plugin/folder/foldertest"
	"github.com/weirflow/weir/internal/testserver"
)

var update = flag.Bool("update", false, "rewrite the files that the scripts compare output with")

func TestMain(m *testing.M) {
	foldertest.Serve()
	testscript.Main(m, map[string]func(){"weir": main})
}

// TestCommands runs the scripts in testdata/script, each in an empty folder, against the real commands.
func TestCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Values["t"] = env.T()
			env.Setenv("TZ", "UTC")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "await": await, "capture": capture, "follow": follow, "terminate": terminate,
			"topic": topic, "produce": produce, "sqlite": sqlite, "query": query, "deadserver": deadServer, "plugin": plugin,
		},
	})
}

func testOf(ts *testscript.TestScript) testing.TB { return ts.Value("t").(testing.TB) }

// exits CODE PROGRAM ARG... runs a program that must end with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// await PATTERN PROGRAM ARG... runs a program until its output matches.
func await(ts *testscript.TestScript, _ bool, args []string) {
	want := regexp.MustCompile("(?m)" + args[0])
	for deadline, pause := time.Now().Add(time.Minute), 20*time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		time.Sleep(pause)
		if ts.Exec(args[1], args[2:]...) == nil && want.MatchString(ts.ReadFile("stdout")) {
			return
		} else if time.Now().After(deadline) {
			ts.Fatalf("the output never matched %s", args[0])
		}
	}
}

// capture VARIABLE PATTERN keeps the pattern's first group in the last output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	found := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if found == nil {
		ts.Fatalf("the output does not match %s", args[1])
	}
	ts.Setenv(args[0], found[1])
}

// follow FILE PATTERN runs the command that a file suggests, which is the pattern's first group.
func follow(ts *testscript.TestScript, _ bool, args []string) {
	found := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile(args[0]))
	if found == nil {
		ts.Fatalf("%s does not match %s", args[0], args[1])
	}
	words := append(strings.Fields(found[1]), args[2:]...)
	ts.Check(ts.Exec(words[0], words[1:]...))
}

// terminate sends SIGTERM to what runs in the background.
func terminate(ts *testscript.TestScript, _ bool, _ []string) {
	for _, command := range ts.BackgroundCmds() {
		ts.Check(command.Process.Signal(syscall.SIGTERM))
	}
}

// topic makes a topic with one partition, and sets $BROKERS and $TOPIC.
func topic(ts *testscript.TestScript, _ bool, _ []string) {
	brokers := testserver.Kafka(testOf(ts))
	ts.Setenv("BROKERS", brokers)
	ts.Setenv("TOPIC", testserver.Topic(testOf(ts), brokers, 1))
}

// produce FILE publishes each line, which is a key, a space and a value.
func produce(ts *testscript.TestScript, _ bool, args []string) {
	client, err := kgo.NewClient(kgo.SeedBrokers(ts.Getenv("BROKERS")), kgo.DefaultProduceTopic(ts.Getenv("TOPIC")))
	ts.Check(err)
	defer client.Close()
	var messages []*kgo.Record
	for line := range strings.Lines(ts.ReadFile(args[0])) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		messages = append(messages, kgo.KeyStringRecord(key, value))
	}
	ts.Check(client.ProduceSync(context.Background(), messages...).FirstErr())
}

// sqlite makes a database, and sets $URL.
func sqlite(ts *testscript.TestScript, _ bool, _ []string) {
	url, _ := testserver.SQLite(testOf(ts))
	ts.Setenv("URL", url)
}

// query SQL runs a statement on $URL, and prints the one column of its rows.
func query(ts *testscript.TestScript, _ bool, args []string) {
	db, err := sql.Open("sqlite", strings.TrimPrefix(ts.Getenv("URL"), "sqlite:"))
	ts.Check(err)
	defer func() { ts.Check(db.Close()) }()
	rows, err := db.Query(args[0])
	ts.Check(err)
	defer rows.Close()
	for out := ts.Stdout(); rows.Next(); {
		var value string
		ts.Check(rows.Scan(&value))
		fmt.Fprintln(out, value)
	}
	ts.Check(rows.Err())
}

// plugin FILE SPEC writes a plug-in, as foldertest.Write does.
func plugin(ts *testscript.TestScript, _ bool, args []string) {
	foldertest.Write(testOf(ts), ts.MkAbs(args[0]), args[1])
}

// deadserver sets $DEAD to the address of a server that hangs up on everyone.
func deadServer(ts *testscript.TestScript, _ bool, _ []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	ts.Defer(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	ts.Setenv("DEAD", listener.Addr().String())
}
