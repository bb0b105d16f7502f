package convert

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
)

const commentWidth = 100

// wrapped returns a text as the lines of a comment. No character of it can end one.
func wrapped(text string) (lines []string) {
	line := ""
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }) {
		if line != "" && utf8.RuneCountInString(line+word) >= commentWidth {
			lines, line = append(lines, line), ""
		}
		line += " " + word
	}
	if line != "" {
		lines = append(lines, line)
	}
	return lines
}

func comment(on *flow.Identity, at flow.Key, above []string, beside string) {
	if len(above) == 0 && beside == "" {
		return
	}
	if on.Comments == nil {
		on.Comments = flow.Comments{}
	}
	has := on.Comments[at]
	has.Above, has.Beside = append(has.Above, above...), has.Beside+beside
	on.Comments[at] = has
}

// commentBeside puts a remark after its key, or above it if it is long.
func commentBeside(on *flow.Identity, at flow.Key, remark string) {
	if lines := wrapped(remark); len(lines) == 1 && len(lines[0]) < commentWidth/2 {
		comment(on, at, nil, lines[0])
	} else {
		comment(on, at, lines, "")
	}
}

// explain says above each part of a group why it cannot start.
func explain(g *group, out *flow.Group) {
	steps, services := map[string]*node{}, map[string]*node{}
	for _, n := range g.members {
		steps[n.name] = n
	}
	for _, n := range g.services {
		services[n.name] = n
	}
	for i := range out.Services {
		services[out.Services[i].Name.Value].explain(&out.Services[i].Identity)
	}
	for i := range out.Processors {
		steps[out.Processors[i].Name.Value].explain(&out.Processors[i].Identity)
	}
	for _, junctions := range [][]flow.Junction{out.Inputs, out.Funnels} {
		for i := range junctions {
			steps[junctions[i].Name.Value].explain(&junctions[i].Identity)
		}
	}
	for _, port := range out.Outputs { // they have no comments of their own
		for _, f := range steps[port.Name.Value].unsupported {
			comment(&out.Identity, flow.Key{Key: "outputs"}, wrapped("Placeholder: "+port.Name.Value+": "+sentence(f)), "")
		}
	}
	for i := range out.Groups {
		explain(steps[out.Groups[i].Name.Value].inner, &out.Groups[i])
	}
}

func (n *node) explain(on *flow.Identity) {
	for _, f := range n.unsupported {
		comment(on, flow.Key{}, wrapped("Placeholder: "+sentence(f)), "")
	}
	lead := "To do: "
	if n.unit != nil && n.unit.standIn {
		lead = "Placeholder: "
	}
	for _, f := range n.needs {
		if f.Parameter == "" {
			comment(on, flow.Key{}, wrapped(lead+sentence(f)), "")
		}
	}
}

func sentence(f nifi.Finding) string {
	reason := strings.TrimSuffix(f.Reason, ".") + "."
	if f.Property != "" && !strings.Contains(reason, f.Property) {
		reason = `"` + f.Property + `": ` + reason
	}
	if f.Replacement != "" {
		reason += " Nearest: " + strings.TrimSuffix(f.Replacement, ".") + "."
	}
	return reason
}
