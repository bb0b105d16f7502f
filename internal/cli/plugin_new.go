package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weirflow/weir/internal/plugin/project"
	"github.com/weirflow/weir/internal/term"
)

func (a *app) pluginNewCommand() *cobra.Command {
	var kind string
	command := &cobra.Command{
		Use:   "new NAME",
		Short: "Write a Go project with one component and its test",
		Long: "Write a Go project with one component and its test, in a new folder.\n" +
			"It holds a copy of the SDK, so `go test` and `go build` work in it as it is.",
		Example: "  weir plugin new mask-cards",
		Args:    takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return refusalAsUsage(a.newPlugin(args[0], kind))
		},
	}
	command.Flags().StringVar(&kind, "kind", project.Kinds()[0], "the `KIND` of component: "+strings.Join(project.Kinds(), ", "))
	return command
}

func (a *app) newPlugin(name, kind string) error {
	p, err := project.Named(name, kind)
	if err != nil {
		return err
	}
	if a.catalog.Lookup(p.Type) != nil {
		return usage("a plug-in's %s would stand in for the built-in one in every flow; choose another name", p.Type)
	}
	if err := p.Write(".", a.sdkSource); err != nil {
		return err
	} else if a.json {
		return a.printJSON(map[string]string{"folder": p.Name, "name": p.Name, "type": p.Type})
	}
	fmt.Fprintf(a.out, "Wrote %[1]s, with %[2]s in %[4]s.go. Next:\n\n  cd %[1]s\n  go test\n  go build\n\n"+
		"Then copy the program %[1]s to the plug-in folder, which `%[3]s plugin list` names.\n", p.Name, p.Type, a.self, p.Noun())
	return nil
}

func (a *app) pluginUpdateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "update [FOLDER]",
		Short: "Replace a project's copy of the SDK with this Weir's",
		Long: "Replace a project's copy of the SDK, in " + project.SDKFolder + ", with this Weir's, and add what that needs to\n" +
			"its go.mod and go.sum. The project's own files stay as they are.",
		Args: takes(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := append(args, ".")[0]
			if err := project.Update(dir, a.sdkSource); err != nil {
				return refusalAsUsage(err)
			} else if a.json {
				return a.printJSON(map[string]string{"folder": dir, "version": version()})
			}
			fmt.Fprintf(a.out, "The project now has the SDK of weir %s. Build it again to use that.\n", term.Line(version()))
			return nil
		},
	}
}

func refusalAsUsage(err error) error {
	if _, refused := errors.AsType[*project.Refusal](err); refused {
		return usage("%v", err)
	}
	return err
}
