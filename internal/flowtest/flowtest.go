// Package flowtest runs a user's tests of a flow, in the real engine, with whatever reaches outside it mocked.
package flowtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/redact"
	"github.com/weirflow/weir/internal/store"
)

// Test is ready to run, once.
type Test struct{ rig *rig }

// Result is how a test ended. Users' scripts read its JSON.
type Result struct {
	File     string    `json:"file"`
	Line     int       `json:"line"`
	Name     string    `json:"name"`
	Passed   bool      `json:"passed"`
	Failures []Failure `json:"failures"`
}

// Failure is one place where the flow did not do as expected.
type Failure struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
	Diff    string `json:"diff,omitempty"`
}

// Load reads a file of tests and its flow. It returns no tests if it returns problems.
func Load(path string, options flow.Options) ([]Test, flow.Problems) {
	suite, problems := flow.LoadSuite(path)
	if suite == nil {
		return nil, problems
	}
	var tests []Test
	for i := range suite.Tests {
		compiled, more := suite.Compile(&suite.Tests[i], options)
		if compiled != nil {
			r := build(suite, &suite.Tests[i], compiled)
			tests, more = append(tests, Test{r}), r.problems
		}
		for _, problem := range more {
			if !problem.Warning && !slices.Contains(problems, problem) {
				problems = append(problems, problem)
			}
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return tests, nil
}

// Run runs the flow until it is idle, in a data folder of its own. An error says that the test could not be tried.
func (t Test) Run(ctx context.Context, limit time.Duration, log *slog.Logger) (Result, error) {
	r := t.rig
	result := Result{File: r.suite.File, Line: r.test.Name.Line, Name: r.test.Name.Value, Failures: []Failure{}}
	folder, err := os.MkdirTemp("", "weir-test-")
	if err != nil {
		return result, err
	}
	defer func() { _ = os.RemoveAll(folder) }() // it is among the temporary files
	e, err := engine.Open(engine.Options{
		Log: log, DiskReserve: 1, OpenStore: func() (store.Store, error) { return store.Open(folder, store.Options{}) },
	})
	if err != nil {
		return result, err
	}
	failed, err := r.run(ctx, e, limit)
	if fatal := cmp.Or(e.Close(), ctx.Err()); fatal != nil {
		return result, fatal
	}
	if err != nil {
		result.Failures = append(result.Failures, Failure{Line: result.Line, Message: "the flow did not finish: " + err.Error()})
	} else {
		result.Failures = append(result.Failures, r.compare(failed)...)
	}
	secrets := redact.New(r.plan.Secrets)
	for i, f := range result.Failures {
		result.Failures[i].Diff = secrets.Text(f.Diff)
	}
	result.Passed = len(result.Failures) == 0
	return result, nil
}

// run returns the error queue.
func (r *rig) run(ctx context.Context, e *engine.Engine, limit time.Duration) (failed []flowFile, err error) {
	if err := e.Apply(ctx, r.plan, false); err != nil {
		return nil, err
	}
	running, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := e.Run(running, engine.RunOptions{UntilIdle: true, GiveUp: limit / 2, NoRecovery: true}); err != nil {
		return nil, err
	}
	if running.Err() != nil {
		return nil, fmt.Errorf("it was still working after %v; does it loop? --timeout gives it longer", limit)
	}
	err = e.Errors(ctx, func(entry engine.Entry) error {
		reader, err := e.Content(entry.File)
		if err != nil {
			return err
		}
		content, err := io.ReadAll(io.LimitReader(reader, maxSample))
		failed = append(failed, flowFile{content, entry.File.All(), r.nameOf(entry.File.Failure.Step) + ": " + entry.File.Failure.Reason})
		return errors.Join(err, reader.Close())
	})
	return failed, err
}

func (r *rig) nameOf(id string) string {
	if i := slices.IndexFunc(r.plan.Steps, func(s plan.Step) bool { return s.ID == id }); i >= 0 {
		return r.plan.Steps[i].Name
	}
	return id
}

func (r *rig) compare(failed []flowFile) (failures []Failure) {
	checks := r.checks
	if !slices.ContainsFunc(checks, func(c check) bool { return c.collector == nil }) {
		checks = append(checks, check{place: flow.Text{Value: plan.Errors, Line: r.test.Name.Line}})
	}
	for _, c := range checks {
		got := failed
		if c.collector != nil {
			got = c.collector.got
		}
		if diff := difference(c.want, got, r.test.AnyOrder.Value == "true"); diff != "" {
			message := c.place.Value + ": not as expected"
			if len(got) != len(c.want) {
				message = fmt.Sprintf("%s: expected %d, got %d", c.place.Value, len(c.want), len(got))
			}
			failures = append(failures, Failure{c.place.Line, message, diff})
		}
	}
	return failures
}
