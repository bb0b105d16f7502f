package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weirflow/weir/internal/control"
	"github.com/weirflow/weir/internal/datadir"
	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/term"
)

func (a *app) pauseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "pause [STEP]",
		Short: "Hold a flow or one step",
		Long: "Hold a flow or one step until `weir resume`, across restarts too. A batch under way is finished,\n" +
			"and a consumer keeps its place in its group.",
		Args: takes(0, 1),
	}
	return a.onFlow(command, func(ctx context.Context, flow control.Flow, args []string) error {
		return a.setPaused(ctx, flow, args, true)
	})
}

func (a *app) resumeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "resume [STEP]",
		Short: "Release a flow or one step",
		Long:  "Release a flow or one step that was paused, by hand or at a limit on errors.",
		Args:  takes(0, 1),
	}
	return a.onFlow(command, func(ctx context.Context, flow control.Flow, args []string) error {
		return a.setPaused(ctx, flow, args, false)
	})
}

func (a *app) setPaused(ctx context.Context, flow control.Flow, args []string, paused bool) error {
	status, err := flow.Status(ctx)
	if err != nil {
		return err
	}
	step, subject := "", "the flow "+status.Name
	if len(args) > 0 {
		step, subject = args[0], "the step "+args[0]
		if err := checkStep(ctx, flow, step); err != nil {
			return err
		}
	}
	if err := flow.SetPaused(ctx, step, paused); err != nil {
		return err
	}
	if a.json {
		return a.printJSON(struct {
			Flow   string `json:"flow"`
			Step   string `json:"step,omitempty"`
			Paused bool   `json:"paused"`
		}{status.Name, step, paused})
	}
	if paused {
		fmt.Fprintf(a.out, "Paused %s.\n", term.Line(subject))
		return nil
	}
	fmt.Fprintf(a.out, "Resumed %s.\n", term.Line(subject))
	if status, err = flow.Status(ctx); err != nil {
		return err
	}
	for _, reminder := range a.pauses(status.Status, a.data) {
		fmt.Fprintln(a.out, "Note:", term.Line(reminder))
	}
	return nil
}

// pauses says what is paused, and how to release it.
func (a *app) pauses(status engine.Status, folder datadir.Folder) (reminders []string) {
	if status.Paused != "" {
		return []string{fmt.Sprintf("the flow is paused (%s); to go on: %s", status.Paused, a.suggest("resume", folder))}
	}
	for _, s := range status.Steps {
		if s.Condition == engine.Paused {
			reminders = append(reminders, fmt.Sprintf("%s is paused; to go on: %s", s.ID, a.suggest("resume "+term.Word(s.ID), folder)))
		}
	}
	return reminders
}
