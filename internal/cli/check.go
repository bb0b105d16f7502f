package cli

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weirflow/weir/internal/advice"
	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/synctask"
	"github.com/weirflow/weir/internal/term"
)

type checkOptions struct {
	loading
	connect bool
}

// verdict is the result of checking one file.
type verdict struct {
	File        string        `json:"file"`
	Valid       bool          `json:"valid"`
	Problems    flow.Problems `json:"problems"`
	Connections []connection  `json:"connections,omitzero"`
	// Import is the report on one of NiFi's files.
	Import *nifi.Report `json:"import,omitempty"`
}

// connection is the result of trying one component's outside system.
type connection struct {
	Part  string `json:"part"`
	OK    bool   `json:"ok"`
	Error string `json:"error,omitempty"`
}

func (v verdict) failedConnections() (n int64) {
	for _, c := range v.Connections {
		if !c.OK {
			n++
		}
	}
	return n
}

func (a *app) checkCommand() *cobra.Command {
	var options checkOptions
	command := &cobra.Command{
		Use:   "check FLOW...",
		Short: "Report every problem in a flow, a task or one of NiFi's files",
		Args:  takes(1, -1),
		RunE:  func(command *cobra.Command, files []string) error { return a.check(command.Context(), files, options) },
	}
	options.flags(command.Flags())
	command.Flags().BoolVar(&options.connect, "connect", false, "also try each broker, database and folder, and change nothing there")
	return command
}

func (a *app) check(ctx context.Context, files []string, options checkOptions) error {
	parameters, err := parsePairs("-p", options.parameters)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(files, func(file string) bool { return strings.Contains(file, "=") && !isFile(file) }) {
		return usage("an argument is no file, and looks like a parameter; write -p before each name=value") // it may be a password
	}
	compiling := a.flowOptions(parameters)
	compiling.Inspect, compiling.Groups = advice.ScriptFile, options.groups
	code := exitDone
	for _, file := range files {
		v := verdict{File: file}
		compiled, problems := a.loadFlowOrTask(&v, compiling, options.key)
		v.Valid, v.Problems = compiled != nil, nonNil(problems)
		if !v.Valid {
			code = exitUsage
		} else if options.connect {
			if v.Connections, err = a.connect(ctx, compiled); err != nil {
				return err
			}
		}
		if v.failedConnections() > 0 {
			code = max(code, exitUnfinished)
		}
		if err := a.printVerdict(v); err != nil {
			return err
		}
	}
	return &exitError{code: code}
}

func (a *app) loadFlowOrTask(v *verdict, options flow.Options, key nifiKey) (*plan.Plan, flow.Problems) {
	switch file, err := a.open(v.File, key); {
	case err != nil:
		return nil, flow.Unread(v.File, err)
	case file.imported != nil:
		v.Import = &file.imported.Report
		a.introduce(file)
		return file.compile(options)
	case !synctask.IsFile(v.File):
		return file.compile(options)
	case len(options.Parameters) > 0:
		return nil, flow.Problems{{File: v.File, Message: "this is a task, which takes no -p"}}
	case len(options.Groups) > 0:
		return nil, flow.Problems{{File: v.File, Message: "this is a task, which takes no --group"}}
	}
	compiled, problems := synctask.Load(v.File).Compile(options)
	if compiled == nil {
		return nil, problems
	}
	return compiled.Plan, problems
}

func (a *app) connect(ctx context.Context, p *plan.Plan) ([]connection, error) {
	names := map[string]string{}
	for _, s := range p.Services {
		names[s.ID] = s.Name
	}
	for _, s := range p.Steps {
		names[s.ID] = s.Name
	}
	log, _ := a.reporters(slog.LevelWarn)
	results, err := engine.Verify(ctx, p, log)
	connections := make([]connection, len(results))
	for i, result := range results {
		connections[i] = connection{Part: names[result.ID], OK: result.Err == nil}
		if result.Err != nil {
			connections[i].Error = result.Err.Error()
		}
	}
	return connections, err
}

func (a *app) printVerdict(v verdict) error {
	if a.json {
		return a.printJSON(v)
	}
	for _, problem := range v.Problems {
		fmt.Fprintln(a.out, term.Line(problem.String()))
	}
	for _, c := range v.Connections {
		line := fmt.Sprintf("%s: %s: works", v.File, c.Part)
		if !c.OK {
			line = flow.Problem{File: v.File, Part: c.Part, Message: strings.ReplaceAll(c.Error, "\n", "; ")}.String()
		}
		fmt.Fprintln(a.out, term.Line(line))
	}
	outcome, errors := "ok", v.Problems.Errors()
	if errors > 0 {
		outcome = term.Plural(int64(errors), "error", "errors")
	} else if failed := v.failedConnections(); failed > 0 {
		outcome = "valid, but " + term.Plural(failed, "part does", "parts do") + " not work"
	}
	if warnings := len(v.Problems) - errors; warnings > 0 {
		outcome += ", " + term.Plural(int64(warnings), "warning", "warnings")
	}
	_, err := fmt.Fprintf(a.out, "%s: %s\n", term.Line(v.File), outcome)
	return err
}
