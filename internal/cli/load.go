package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/weirflow/weir/internal/advice"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi/format"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/synctask"
	"github.com/weirflow/weir/internal/term"
	"github.com/weirflow/weir/internal/textfile"
)

func parameterFlag(flags *pflag.FlagSet, into *[]string) {
	flags.StringArrayVarP(into, "parameter", "p", nil, "set a parameter, as `name=value`; repeat it for more")
}

// parsePairs reads a repeated flag. Its error does not quote the value, which may be a password.
func parsePairs(flag string, pairs []string) (map[string]string, error) {
	values := make(map[string]string, len(pairs))
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, usage("%s takes name=value", flag)
		}
		values[name] = value
	}
	return values, nil
}

func (a *app) flowOptions(parameters map[string]string) flow.Options {
	return flow.Options{Catalog: a.catalog, Parameters: parameters, Host: true, Advise: advice.For}
}

// loading is the flags that say how a flow's file is compiled.
type loading struct {
	parameters, groups []string
	key                nifiKey
	// step, if set, is the only one that must be valid, so that a source can be moved while others are placeholders.
	step string
}

func (l *loading) flags(flags *pflag.FlagSet) {
	parameterFlag(flags, &l.parameters)
	flags.StringArrayVar(&l.groups, "group", nil, "take only the group at this `PATH`, as if all else were disabled; repeat it for more")
	l.key.flag(flags)
}

// readFlowFile reads a file of Weir's or NiFi's, up to a byte past the larger of their limits.
func readFlowFile(path string) ([]byte, error) { return textfile.Read(path, format.MaxSize) }

// compiler compiles a flow's text, as it was first read, against the components that there are now.
type compiler func() (*plan.Plan, flow.Problems)

// load compiles a flow that a command needs, and prints its problems.
func (a *app) load(path string, pairs []string) (*plan.Plan, error) {
	compiled, _, err := a.loadWith(path, loading{parameters: pairs})
	return compiled, err
}

func (a *app) loadWith(path string, l loading) (*plan.Plan, compiler, error) {
	parameters, err := parsePairs("-p", l.parameters)
	if err != nil {
		return nil, nil, err
	}
	file, unread := a.open(path, l.key)
	compile := func() (*plan.Plan, flow.Problems) {
		if unread != nil {
			return nil, flow.Unread(path, unread)
		}
		options := a.flowOptions(parameters)
		options.Groups = l.groups
		if compiled := l.forStep(file, options); compiled != nil {
			return compiled, nil
		}
		return file.compile(options)
	}
	compiled, problems := compile()
	if compiled == nil && synctask.IsFile(path) {
		return nil, nil, usage("%s is a task, and not a flow; run it with `weir sync`", path)
	}
	if l.step == "" {
		a.introduce(file)
	}
	a.printProblems(problems)
	if compiled == nil {
		return nil, nil, usage("%s has %s; nothing was started", path, term.Plural(int64(problems.Errors()), "error", "errors"))
	}
	return compiled, compile, nil
}

// forStep returns a plan in which l.step is valid, if there is one.
func (l loading) forStep(file opened, options flow.Options) *plan.Plan {
	if l.step == "" {
		return nil
	}
	options.Tolerant = true
	compiled, _ := file.Compile(options)
	if compiled == nil || !slices.ContainsFunc(compiled.Steps, func(s plan.Step) bool { return s.Invalid == "" && (s.ID == l.step || s.Name == l.step) }) {
		return nil
	}
	return compiled
}

func (a *app) printProblems(problems flow.Problems) {
	for _, problem := range problems {
		fmt.Fprintln(a.log, term.Line(problem.String()))
	}
}
