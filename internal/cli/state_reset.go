package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weirflow/weir/internal/control"
	"github.com/weirflow/weir/internal/datadir"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/term"
)

// reset is a change to a step's state.
type reset struct {
	step, position string
	clear, yes     bool

	file       string
	parameters []string
	plan       *plan.Plan // of file
}

func (a *app) stateResetCommand() *cobra.Command {
	var r reset
	command := &cobra.Command{
		Use:   "reset STEP (--to POSITION | --clear)",
		Short: "Move a source, after saying what it will read again or skip",
		Long: "Move a source, after saying what it will read again or skip, or forget a step's state.\n\n" +
			"A Kafka consumer moves to start, end, a time with its zone, a period ago such as -2h, or offsets such as\n" +
			"orders/0=120,orders/1=start. A cursor moves to start or a value, and a binlog to start, end, FILE:POSITION or\n" +
			"a GTID set. copy:TABLE copies a table again. ListFile moves to start, end or a time, UpdateAttribute's state to\n" +
			"NAME=VALUE, and EnforceOrder to GROUP=NUMBER.\n\n" +
			"While the flow is not running, a move uses the file and the -p flags of its last run. Repeat those flags that\n" +
			"hold a secret.",
		Example: "  weir state reset consume --to 2026-03-01T08:00:00Z",
		Args:    takes(1, 1),
	}
	flags := command.Flags()
	flags.StringVar(&r.position, "to", "", "the `POSITION` to read on from")
	flags.BoolVar(&r.clear, "clear", false, "forget all that the step has saved")
	flags.StringVar(&r.file, "flow", "", "the flow's `FILE`, if it has moved or changed, or has never run")
	parameterFlag(flags, &r.parameters)
	yesFlag(command, &r.yes)
	a.dataFlag(flags, "the only one in "+datadir.Home)
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		r.step = args[0]
		switch {
		case r.clear == (r.position != ""):
			return usage("give either --to POSITION or --clear")
		case r.clear && (r.file != "" || len(r.parameters) > 0):
			return usage("--flow and -p go only with --to")
		case r.file == "":
			a.data, err = a.findFolder()
		default:
			if r.plan, _, err = a.loadWith(r.file, loading{parameters: r.parameters, step: r.step}); err == nil {
				a.data = cmp.Or(a.data, datadir.Default(r.plan.Name))
			}
		}
		if err != nil {
			return err
		}
		flow, err := control.Reach(command.Context(), a.data)
		if err != nil {
			return err
		}
		if r.clear {
			return cmp.Or(a.clearState(command.Context(), flow, r), flow.Close())
		}
		return cmp.Or(a.seek(command.Context(), flow, r), flow.Close())
	}
	return command
}

func (a *app) clearState(ctx context.Context, flow control.Flow, r reset) error {
	id, values, err := stateOf(ctx, flow, r.step)
	if err != nil {
		return err
	}
	saved := term.Plural(int64(len(values)), "saved value", "saved values")
	if err := a.confirm(r.yes, fmt.Sprintf("make %s forget its %s, and go on as if it had never run", r.step, saved)); err != nil {
		return err
	}
	if len(values) > 0 || !namesCache(id) { // the engine knows no cache that was never written
		if err := flow.ClearState(ctx, id); err != nil {
			return err
		}
	}
	if a.json {
		return a.printJSON(map[string]any{"step": r.step, "cleared": len(values)})
	}
	fmt.Fprintf(a.out, "%s forgot %s.\n", term.Line(r.step), saved)
	return nil
}

func (a *app) seek(ctx context.Context, flow control.Flow, r reset) error {
	if err := a.loadForSeek(ctx, flow, r); err != nil {
		return err
	}
	consequence, err := flow.Seek(ctx, r.step, r.position, false)
	if err != nil {
		return err
	}
	if !r.yes {
		fmt.Fprintln(a.log, term.Block(consequence))
		if err := a.confirm(false, "move "+r.step); err != nil {
			return err
		}
	}
	if consequence, err = flow.Seek(ctx, r.step, r.position, true); err != nil {
		return err
	}
	if a.json {
		return a.printJSON(map[string]string{"step": r.step, "consequence": consequence})
	}
	fmt.Fprintf(a.out, "Moved %s:\n%s\n", term.Line(r.step), term.Block(consequence))
	return nil
}

// loadForSeek gives a flow that is not running the settings that reach its source. The revision shows whether they
// are those of the last run, and so name the same servers.
func (a *app) loadForSeek(ctx context.Context, flow control.Flow, r reset) error {
	status, err := flow.Status(ctx)
	if err != nil {
		return err
	}
	local, held := flow.(*control.Local)
	if !held && r.plan == nil && len(r.parameters) == 0 {
		return nil
	}
	named := r.plan != nil
	if !named {
		if r, err = r.asLastRun(a.data.Origin()); err != nil {
			return err
		}
		if r.plan, _, err = a.loadWith(r.file, loading{parameters: r.parameters, step: r.step}); err != nil {
			return err
		}
	}
	switch same := r.plan.Revision == status.Revision; {
	case !held && !same:
		return usage("the flow is running with other settings than these; leave out --flow and -p")
	case !held:
		return nil
	case !named && !same:
		return usage("%s has changed since the last run, or that had other -p flags; "+
			"to take the flow as it is now, give --flow %s and all its -p flags", r.file, term.Word(r.file))
	}
	if err := local.Load(ctx, r.plan, false); err != nil {
		return a.explainOrphans(err, a.data)
	}
	return a.data.SetOrigin(datadir.Origin{File: r.file, Parameters: r.plan.Overrides})
}

// asLastRun adds the last run's file and parameters. The folder keeps no secrets, so those must be given again.
func (r reset) asLastRun(last datadir.Origin) (reset, error) {
	if r.file = last.File; !isFile(r.file) {
		return r, usage("the file of the flow's last run is gone; name it with --flow")
	}
	given, err := parsePairs("-p", r.parameters)
	if err != nil {
		return r, err
	}
	var missing []string
	for _, name := range slices.Sorted(maps.Keys(last.Parameters)) {
		switch _, has := given[name]; {
		case has:
		case last.Parameters[name] == nil:
			missing = append(missing, "-p "+term.Word(name))
		default:
			r.parameters = append(r.parameters, name+"="+*last.Parameters[name])
		}
	}
	if len(missing) > 0 {
		return r, usage("the data folder keeps no secrets, so repeat this from the last run: %s", strings.Join(missing, ", "))
	}
	return r, nil
}
