package export

import (
	"maps"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/term"
)

// report keeps what the conversion found, as far as it is true of the restored flow.
func (r *restorer) report(f *flow.Flow) nifi.Report {
	paths, borrowed := map[string]string{"": ""}, map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(r.converted.Paths)) {
		if path, restored := r.paths[id]; restored {
			paths[r.converted.Paths[id]], borrowed[path] = path, borrowed[path] || r.borrowed[id]
		}
	}
	for _, part := range flow.Parts(f) {
		if _, known := paths[part.Path]; !known {
			paths[part.Path] = part.Path // a stand-in
		}
	}
	_, problems := flow.Compile(f, flow.Options{Catalog: r.catalog, Tolerant: true})
	troubled, reported := map[string]bool{}, map[string]bool{}
	for _, p := range problems {
		troubled[p.Part] = troubled[p.Part] || !strings.HasPrefix(p.Message, "parameter ")
	}
	holding := func(all []nifi.Finding, holds func(nifi.Finding) bool) []nifi.Finding {
		kept := []nifi.Finding{}
		for _, finding := range all {
			var exists bool
			if finding.Component, exists = paths[finding.Component]; exists && finding.Parameter == "" && holds(finding) {
				kept, reported[finding.Component] = append(kept, finding), true
			}
		}
		return kept
	}
	stands := func(finding nifi.Finding) bool {
		return finding.Type != untyped && (troubled[finding.Component] || borrowed[finding.Component])
	}

	report := r.converted.Report
	report.Unsupported, report.Needs = holding(report.Unsupported, stands), holding(report.Needs, stands)
	for _, p := range problems {
		if !p.Warning && !p.NeedsHost && !reported[p.Part] && !isEcho(p) {
			report.Needs = append(report.Needs, nifi.Finding{Component: p.Part, Property: p.Property, Reason: p.Message})
		}
	}
	report.Notes = holding(report.Notes, func(finding nifi.Finding) bool { return borrowed[finding.Component] })
	report.Needs = append(report.Needs, r.missingParameters(&f.Group, "")...)
	report.Processors = 0
	eachGroup(&f.Group, func(g *flow.Group) { report.Processors += len(g.Processors) })
	for i, script := range report.Scripts {
		report.Scripts[i].Component = paths[script.Component]
	}
	for i, position := range report.Positions {
		path := paths[position.Component]
		report.Positions[i].Component, report.Positions[i].Command = path, strings.Replace(position.Command, "reset "+position.Component+" ", "reset "+term.Word(path)+" ", 1)
	}
	if report.Startable = append([]string{}, each(report.Startable, func(path string) string { return paths[path] })...); len(report.Unsupported) == 0 {
		report.Startable = []string{}
	}
	return report
}

// isEcho tells a problem that only follows from a parameter's or a service's, or from compiling without the machine.
func isEcho(p flow.Problem) bool {
	return strings.HasPrefix(p.Message, "parameter ") || strings.HasPrefix(p.Message, "variable ") || p.Setting == "" && p.Route.To == "" && p.Part != "" && p.Property == "" ||
		p.Property != "" && !strings.Contains(p.Message, "is not a property")
}

// missingParameters lists those that are used, and for which the file has no value.
func (r *restorer) missingParameters(g *flow.Group, path string) (needs []nifi.Finding) {
	used := usedParameters(g)
	for _, p := range g.Parameters {
		name := p.Name.Value
		if _, known := r.secrets[name]; known || p.Value != nil || !used[name] {
			continue
		}
		reason := "parameter " + name + " has no value in the file; give one with -p"
		if p.Env.Value != "" {
			reason = "parameter " + name + " has no value in the file; set the environment variable " + p.Env.Value
		} else if p.File.Value != "" {
			reason = "parameter " + name + " is read from " + p.File.Value + ", which must be beside the flow"
		}
		needs = append(needs, nifi.Finding{Component: path, Parameter: name, Reason: reason})
	}
	for i, child := range g.Groups {
		needs = append(needs, r.missingParameters(&g.Groups[i], flow.Join(path, child.Name.Value))...)
	}
	return needs
}
