package cli

import (
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/term"
)

const helpWidth = 100

func (a *app) componentsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "components [TYPE]",
		Short:   "List the processors and services, or show one's help",
		Example: "  weir components PutDatabaseRecord",
		Args:    takes(0, 1),
		RunE:    func(_ *cobra.Command, args []string) error { return a.components(args) },
	}
}

func (a *app) components(types []string) error {
	var components []*decl.Component
	if len(types) == 0 {
		components = a.catalog.All()
	} else if component, err := a.catalog.Find(types[0]); err != nil {
		return usage("%v", err)
	} else {
		components = append(components, component)
	}
	all := make([]catalog.Description, len(components))
	for i, component := range components {
		all[i] = a.catalog.Describe(component, catalog.BuiltinHelp())
	}
	switch {
	case a.json:
		return a.printJSON(all)
	case len(types) > 0:
		a.printHelp(all[0])
	default:
		a.printCatalog(all)
	}
	return nil
}

func (a *app) printCatalog(all []catalog.Description) {
	var rows [][]string
	widest := 0
	for _, d := range all {
		widest = max(widest, len(d.Type))
	}
	room := math.MaxInt // a pipe gets one line for each
	if term.IsTerminal(a.out) {
		columns, _ := term.Size(a.out)
		room = max(columns-widest-5, 20)
	}
	for _, section := range catalog.Sections(all) {
		rows = append(rows, []string{section.Title})
		for _, d := range section.Components {
			name := "  " + d.Type
			for line := range strings.Lines(term.Wrap(term.Block(d.Summary+origin(d)), "", room)) {
				rows, name = append(rows, []string{name, strings.TrimSpace(line)}), ""
			}
		}
		rows = append(rows, []string{""})
	}
	term.Table(a.out, rows)
	fmt.Fprintln(a.out, "`weir components TYPE` shows a component's properties and relationships.")
}

func origin(d catalog.Description) string {
	if d.Plugin == "" {
		return ""
	}
	return " (plug-in " + d.Plugin + ")"
}

func (a *app) printHelp(d catalog.Description) {
	plain := func(text string) string { return text }
	width := helpWidth
	if term.IsTerminal(a.out) {
		columns, _ := term.Size(a.out)
		width = min(width, max(columns-1, 40))
	}
	paragraph := func(indent string, texts ...string) {
		for _, text := range texts {
			fmt.Fprint(a.out, term.Wrap(term.Block(text), indent, width))
		}
	}
	section := func(title string, length int) {
		if length > 0 {
			fmt.Fprintf(a.out, "\n%s\n", title)
		}
	}
	paragraph("", d.Help, d.Notes(plain))

	section("Properties", len(d.Supported()))
	for _, p := range d.Supported() {
		switch {
		case p.Required:
			p.Name += " (required)"
		case p.Default != "":
			p.Name += " (default: " + p.ShownDefault() + ")"
		}
		paragraph("  ", p.Name)
		paragraph("      ", p.Help, p.Facts(plain))
	}
	section("Relationships", len(d.Routes))
	for _, r := range d.Routes {
		paragraph("  ", r.Name+" ("+r.Unrouted()+")")
		paragraph("      ", r.Help, r.Facts(plain))
	}
	section("Attributes written", len(d.Writes))
	paragraph("  ", strings.Join(d.Writes, ", "))
	section("Not supported", len(d.Refusals()))
	for _, r := range d.Refusals() {
		paragraph("  ", strings.Join(r.Properties, ", "))
		paragraph("      ", r.Why)
	}
}
