package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weirflow/weir/examples"
	"github.com/weirflow/weir/internal/term"
)

func (a *app) initCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:   "init EXAMPLE",
		Short: "Write an example flow to edit",
		Long:  "Write an example flow to edit. It never overwrites a file.\n\nExamples to choose from:\n" + listExamples(),
		Args:  takes(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usage("name an example:\n%s", listExamples())
			}
			return a.writeExample(strings.TrimSuffix(args[0], ".yaml"), output)
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the `FILE` to write (default EXAMPLE.yaml)")
	return command
}

func listExamples() string {
	var rows [][]string
	entries, _ := examples.Flows.ReadDir(".") // embedded files always read
	for _, entry := range entries {
		content, _ := examples.Flows.ReadFile(entry.Name())
		summary, _, _ := strings.Cut(strings.TrimPrefix(string(content), "# "), "\n")
		rows = append(rows, []string{"  " + strings.TrimSuffix(entry.Name(), ".yaml"), summary})
	}
	var list strings.Builder
	term.Table(&list, rows)
	return strings.TrimRight(list.String(), "\n")
}

func (a *app) writeExample(name, path string) error {
	content, err := examples.Flows.ReadFile(name + ".yaml")
	if err != nil {
		return usage("there is no example %q; choose from:\n%s", name, listExamples())
	}
	path = cmp.Or(path, name+".yaml")
	err = writeNewFile(path, 0o666, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(map[string]string{"file": path})
	}
	fmt.Fprintf(a.out, "Wrote %s. Its first lines say how to run it.\n", term.Line(path))
	return nil
}
