package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/term"
)

type checkOptions struct {
	parameters []string
}

// verdict is the result of checking one file.
type verdict struct {
	File     string        `json:"file"`
	Valid    bool          `json:"valid"`
	Problems flow.Problems `json:"problems"`
}

func (a *app) checkCommand() *cobra.Command {
	var options checkOptions
	command := &cobra.Command{
		Use:   "check FLOW...",
		Short: "Report every problem in a flow file",
		Args:  takes(1, -1),
		RunE:  func(command *cobra.Command, files []string) error { return a.check(files, options) },
	}
	parameterFlag(command.Flags(), &options.parameters)
	return command
}

func (a *app) check(files []string, options checkOptions) error {
	parameters, err := parsePairs("-p", options.parameters)
	if err != nil {
		return err
	}
	code := exitDone
	for _, file := range files {
		compiled, problems := a.compile(file, parameters)
		v := verdict{File: file, Valid: compiled != nil, Problems: append(flow.Problems{}, problems...)}
		if !v.Valid {
			code = exitUsage
		}
		if err := a.printVerdict(v); err != nil {
			return err
		}
	}
	return &exitError{code: code}
}

func (a *app) printVerdict(v verdict) error {
	if a.json {
		return a.printJSON(v)
	}
	for _, problem := range v.Problems {
		fmt.Fprintln(a.out, term.Line(problem.String()))
	}
	outcome, errors := "ok", v.Problems.Errors()
	if errors > 0 {
		outcome = term.Plural(int64(errors), "error", "errors")
	}
	if warnings := len(v.Problems) - errors; warnings > 0 {
		outcome += ", " + term.Plural(int64(warnings), "warning", "warnings")
	}
	_, err := fmt.Fprintf(a.out, "%s: %s\n", term.Line(v.File), outcome)
	return err
}
