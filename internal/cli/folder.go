package cli

import (
	"bufio"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weirflow/weir/internal/control"
	"github.com/weirflow/weir/internal/datadir"
	"github.com/weirflow/weir/internal/lang/suggest"
	"github.com/weirflow/weir/internal/term"
)

func (a *app) dataFlag(flags *pflag.FlagSet, otherwise string) {
	flags.Var((*folderFlag)(&a.data), "data", "the flow's data folder, `DIR` (default "+otherwise+")")
}

// heldBack is how much output waits until the folder is free, since a pager may take its time, and the next command
// in a pipeline may need the folder.
const heldBack = 64 << 20

// onFlow makes a command work on the flow in a data folder, whether or not that is running.
func (a *app) onFlow(command *cobra.Command, do func(ctx context.Context, flow control.Flow, args []string) error) *cobra.Command {
	a.dataFlag(command.Flags(), "the only one in "+datadir.Home)
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if a.data, err = a.findFolder(); err != nil {
			return err
		}
		flow, err := control.Reach(command.Context(), a.data)
		if err != nil {
			return err
		}
		flush := func() error { return nil }
		if _, held := flow.(*control.Local); held && !term.IsTerminal(a.out) {
			results := bufio.NewWriterSize(a.out, heldBack)
			a.out, flush = results, results.Flush
		}
		return cmp.Or(do(command.Context(), flow, args), flow.Close(), flush())
	}
	return command
}

func (a *app) findFolder() (datadir.Folder, error) {
	if a.data != "" {
		if err := a.data.Check(); err != nil {
			return "", usage("%s is not a data folder: %v", a.data, err)
		}
		return a.data, nil
	}
	switch found := datadir.InHome(); len(found) {
	case 0:
		return "", usage("no flow has run in this folder; name a data folder with --data")
	case 1:
		return found[0], nil
	default:
		var choices string
		for _, folder := range found {
			choices += "\n  --data " + term.Word(string(folder))
		}
		return "", usage("several flows have run in this folder; choose one:%s", choices)
	}
}

// suggest returns a command that works on a folder from here, as people can copy it.
func (a *app) suggest(command string, folder datadir.Folder) string {
	if found := datadir.InHome(); len(found) != 1 || found[0] != folder {
		command += " --data " + term.Word(string(folder))
	}
	return term.Line(a.self + " " + command)
}

// checkStep refuses an id that the flow does not have.
func checkStep(ctx context.Context, flow control.Flow, id string) error {
	status, err := flow.Status(ctx)
	if err != nil {
		return err
	}
	var ids []string
	for _, s := range status.Steps {
		ids = append(ids, s.ID)
	}
	if slices.Contains(ids, id) {
		return nil
	}
	if nearest, ok := suggest.Nearest(id, ids); ok {
		return usage("the flow has no step %q; did you mean %q?", id, nearest)
	}
	return usage("the flow has no step %q; choose from: %s", id, strings.Join(ids, ", "))
}
