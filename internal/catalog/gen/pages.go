package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
)

const banner = "<!-- Generated from the components' doc comments by `go generate ./internal/catalog`. -->\n\n"

func index(all []catalog.Description) []byte {
	out := bytes.NewBufferString(banner + "# Components\n\n`weir components TYPE` prints the same help. [The flow file](../flows.md) says how to use them.\n")
	for _, section := range catalog.Sections(all) {
		fmt.Fprintf(out, "\n## %s\n\n| Type | What it does |\n| --- | --- |\n", section.Title)
		for _, d := range section.Components {
			fmt.Fprintf(out, "| [%s](%[1]s.md) | %s |\n", d.Type, cell(prose(d.Summary)))
		}
	}
	return out.Bytes()
}

func page(d catalog.Description) []byte {
	out := bytes.NewBufferString(banner)
	fmt.Fprintf(out, "# %s\n\n%s\n", d.Type, prose(d.Help))
	if notes := d.Notes(code); notes != "" {
		fmt.Fprintf(out, "\n%s\n", notes)
	}
	writeProperties(out, d)
	if d.Kind != decl.Service {
		writeRelationships(out, d)
	}
	if len(d.Writes) > 0 {
		fmt.Fprintf(out, "\n## Attributes written\n\n%s\n", code(strings.Join(d.Writes, "`, `")))
	}
	if refused := d.Refusals(); len(refused) > 0 {
		out.WriteString("\n## Not supported\n\nThese properties are refused unless they have their default.\n\n| Property | Why |\n| --- | --- |\n")
		for _, r := range refused {
			fmt.Fprintf(out, "| %s | %s |\n", cell(strings.Join(r.Properties, ", ")), cell(prose(r.Why)))
		}
	}
	return out.Bytes()
}

func writeProperties(out *bytes.Buffer, d catalog.Description) {
	properties := d.Supported()
	if len(properties) > 0 {
		out.WriteString("\n## Properties\n\n| Property | Default | Meaning |\n| --- | --- | --- |\n")
	}
	for _, p := range properties {
		initial := ""
		if p.Required {
			initial = "required"
		} else if p.Default != "" {
			initial = code(p.ShownDefault())
		}
		fmt.Fprintf(out, "| %s | %s | %s |\n", cell(p.Name), cell(initial), cell(prose(p.Help)+" "+p.Facts(code)))
	}
}

func writeRelationships(out *bytes.Buffer, d catalog.Description) {
	out.WriteString("\n## Relationships\n\n| Relationship | Without a route | Meaning |\n| --- | --- | --- |\n")
	for _, r := range d.Routes {
		fmt.Fprintf(out, "| %s | %s | %s |\n", code(r.Name), cell(r.Unrouted()), cell(prose(r.Help)+" "+r.Facts(code)))
	}
}

func code(text string) string { return "`" + text + "`" }

// prose keeps a comment's symbols from being read as markup, outside its examples and `code`.
func prose(text string) string {
	escape := strings.NewReplacer("<", `\<`, "*", `\*`, "$", `\$`, `\`, `\\`)
	var out strings.Builder
	for line := range strings.Lines(text) {
		spans := strings.Split(line, "`")
		for i := 0; i < len(spans) && line[0] != '\t'; i += 2 {
			spans[i] = escape.Replace(spans[i])
		}
		out.WriteString(strings.Join(spans, "`"))
	}
	return out.String()
}

func cell(text string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "|", `\|`)
}
