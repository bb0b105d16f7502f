package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weirflow/weir/internal/control"
	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/term"
	"github.com/weirflow/weir/internal/txn/cache"
)

func (a *app) stateCommand() *cobra.Command {
	return parent("state", "Show saved positions, or move a source", a.stateShowCommand(), a.stateResetCommand())
}

func (a *app) stateShowCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "show [STEP]",
		Short: "Show the positions and other state that steps have saved",
		Args:  takes(0, 1),
	}
	return a.onFlow(command, func(ctx context.Context, flow control.Flow, args []string) error {
		values, err := stateOf(ctx, flow, args...)
		if err != nil {
			return err
		}
		if !a.json {
			a.printState(values)
			return nil
		}
		for _, value := range values {
			if err := a.printJSON(value); err != nil {
				return err
			}
		}
		return nil
	})
}

// stateOf returns the state of the given step or the entries of the given cache, or else all state.
func stateOf(ctx context.Context, flow control.Flow, steps ...string) ([]engine.StateValue, error) {
	for _, step := range steps {
		if entries, err := flow.CacheEntries(ctx, step); len(entries) > 0 || err != nil || step == cache.FlowID {
			return entries, err
		}
		if err := checkStep(ctx, flow, step); err != nil {
			return nil, err
		}
	}
	values, err := flow.State(ctx)
	return slices.DeleteFunc(values, func(v engine.StateValue) bool { return len(steps) > 0 && !slices.Contains(steps, v.Step) }), err
}

func (a *app) printState(values []engine.StateValue) {
	if len(values) == 0 {
		fmt.Fprintln(a.out, "Nothing is saved.")
		return
	}
	rows := [][]string{{"STEP", "STATE", "KEY", "VALUE"}}
	for _, v := range values {
		rows = append(rows, []string{v.Step, v.Name, v.Key, string(v.Value)})
	}
	term.Table(a.out, rows)
}
