package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/plugin/folder"
	"github.com/weirflow/weir/internal/term"
)

func (a *app) pluginCommand() *cobra.Command {
	list := &cobra.Command{
		Use:   "list",
		Short: "Show what each file in the plug-in folder adds, or why it is refused",
		Args:  takes(0, 0),
		RunE:  func(*cobra.Command, []string) error { return a.listPlugins() },
	}
	command := parent("plugin", "Write a plug-in with processors of your own, or list those that load", a.pluginNewCommand(), a.pluginUpdateCommand(), list)
	command.Long = "A plug-in is a Go program with processors of your own. Weir loads it from the plug-in folder, also while it runs.\n" +
		"That is the one that --plugins or " + pluginsVariable + " names. Otherwise a server has `plugins` in its data folder,\n" +
		"and `weir plugin list` shows the one of the other commands."
	return command
}

func (a *app) listPlugins() (err error) {
	if a.plugins == nil {
		return usage("there is no plug-in folder, as this user has no home; name one with --plugins or %s", pluginsVariable)
	}
	a.pluginLog.Store(discarded()) // the list says the same
	listing := a.plugins.List()
	if a.json {
		err = a.printJSON(listing)
	} else {
		a.printPlugins(listing)
	}
	needsLook := listing.Problem != ""
	for _, file := range listing.Files {
		needsLook = needsLook || file.Problem != ""
	}
	if err == nil && needsLook {
		return &exitError{code: exitLook}
	}
	return err
}

func (a *app) printPlugins(listing folder.Listing) {
	fmt.Fprintf(a.out, "The plug-in folder is %s\n", term.Word(listing.Folder))
	if listing.Problem != "" {
		fmt.Fprintf(a.out, "It is not read: %s\n", term.Line(listing.Problem))
	} else if len(listing.Files) == 0 {
		fmt.Fprintf(a.out, "It has no plug-ins. `%s plugin new NAME` starts one.\n", a.self)
	}
	rows, notes := [][]string{{"FILE", "PLUG-IN", "VERSION", "COMPONENTS"}}, []string{}
	for _, file := range listing.Files {
		if file.Problem != "" {
			notes = append(notes, term.Line(file.File+" is not used: "+file.Problem))
			continue
		}
		var types []string
		for _, c := range file.Components {
			types = append(types, c.Type)
			for _, name := range a.catalog.StandsInFor(a.catalog.Lookup(c.Type + "@" + file.Version)) {
				notes = append(notes, term.Line(fmt.Sprintf("%s stands in for the built-in %s, which is now %[2]s@%s", file.File, name, catalog.BuiltinVersion)))
			}
		}
		rows = append(rows, []string{term.Line(file.File), file.Name, file.Version, term.Line(strings.Join(types, ", "))})
	}
	if len(rows) > 1 {
		fmt.Fprintln(a.out)
		term.Table(a.out, rows)
	}
	if len(notes) > 0 {
		fmt.Fprintln(a.out)
		a.printLines(notes)
	}
}
