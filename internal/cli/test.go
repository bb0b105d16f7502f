package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/flowtest"
	"github.com/weirflow/weir/internal/term"
)

// maxDiffLines keeps one large FlowFile from pushing the other results off the screen.
const maxDiffLines = 200

func (a *app) testCommand() *cobra.Command {
	limit, verbose := time.Minute, false
	command := &cobra.Command{
		Use:   "test FILE...",
		Short: "Run a flow's tests, with its sources and sinks mocked",
		Long: "Run a flow's tests, with its sources and sinks mocked.\n" +
			"A folder stands for the files NAME.test.yaml in it. `weir init` writes examples.",
		Example: "  weir test orders.test.yaml",
		Args:    takes(1, -1),
		RunE: func(command *cobra.Command, files []string) error {
			if limit <= 0 {
				return usage("--timeout must be above 0")
			}
			tests, err := a.loadTests(files)
			if err != nil {
				return err
			}
			log := slog.New(slog.DiscardHandler)
			if verbose {
				log, _ = a.reporters(slog.LevelInfo)
			}
			return a.runTests(command.Context(), tests, limit, log)
		},
	}
	command.Flags().Var((*periodFlag)(&limit), "timeout", "fail a test that takes longer than this `PERIOD`")
	command.Flags().BoolVarP(&verbose, "verbose", "v", false, "show what the flow logs")
	return command
}

func (a *app) loadTests(paths []string) (all []flowtest.Test, err error) {
	errors, read := 0, map[string]flow.File{} // each test compiles its flow anew, and NiFi's is converted once
	open := func(path string) (flow.File, error) {
		if _, has := read[path]; !has {
			file, err := a.open(path, "")
			if err != nil {
				return flow.File{}, err
			}
			read[path] = file.File
		}
		return read[path], nil
	}
	for _, path := range paths {
		files := []string{path}
		if entries, err := os.ReadDir(path); err == nil {
			files = nil
			for _, entry := range entries {
				if name := entry.Name(); strings.HasSuffix(name, ".test.yaml") || strings.HasSuffix(name, ".test.yml") {
					files = append(files, filepath.Join(path, name))
				}
			}
		}
		if len(files) == 0 {
			return nil, usage("%s has no file NAME.test.yaml", path)
		}
		for _, file := range files {
			tests, problems := flowtest.Load(file, flow.Options{Catalog: a.catalog, Host: true, Open: open})
			a.printProblems(problems)
			all, errors = append(all, tests...), errors+len(problems)
		}
	}
	if errors > 0 {
		return nil, usage("%s; no test was run", term.Plural(int64(errors), "error", "errors"))
	}
	return all, nil
}

func (a *app) runTests(ctx context.Context, tests []flowtest.Test, limit time.Duration, log *slog.Logger) error {
	ctx, release := untilSignal(ctx, slog.New(slog.DiscardHandler))
	defer release()
	failed := 0
	for _, test := range tests {
		result, err := test.Run(ctx, limit, log)
		if err == nil && a.json {
			err = a.printJSON(result)
		} else if err == nil {
			a.printResult(result)
		}
		if err != nil {
			return fmt.Errorf("%s: %s: %w", result.File, result.Name, err)
		}
		if !result.Passed {
			failed++
		}
	}
	if !a.json {
		fmt.Fprintf(a.out, "%d passed, %d failed\n", len(tests)-failed, failed)
	}
	if failed > 0 {
		return &exitError{code: exitLook}
	}
	return nil
}

func (a *app) printResult(r flowtest.Result) {
	verdict := "FAIL"
	if r.Passed {
		verdict = "ok  "
	}
	fmt.Fprintf(a.out, "%s  %s: %s\n", verdict, term.Line(r.File), term.Line(r.Name))
	for _, f := range r.Failures {
		fmt.Fprintf(a.out, "%s:%d: %s\n", term.Line(r.File), f.Line, term.Line(f.Message))
		shown := 0
		for line := range strings.Lines(f.Diff) {
			if shown++; shown > maxDiffLines {
				fmt.Fprintln(a.out, "    ... --json has the rest")
				break
			}
			fmt.Fprintf(screenSafe(a.out), "    %s", line)
		}
	}
}
