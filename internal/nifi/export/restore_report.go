package export

import (
	"maps"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/catalog"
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
	// A part that lacks a parameter is not checked in full, so compiling cannot clear its other values.
	unchecked := func(finding nifi.Finding) bool {
		_, hasProblem := troubled[finding.Component]
		lacks := func(p flow.Problem) bool { return p.Part == finding.Component && p.Property == finding.Property }
		return stands(finding) || hasProblem && finding.Type != untyped && finding.Property != "" && !slices.ContainsFunc(problems, lacks)
	}
	report.Unsupported, report.Needs = holding(report.Unsupported, unchecked), holding(report.Needs, stands)
	for _, finding := range r.unknownTypes(&f.Group, "") {
		if !reported[finding.Component] {
			report.Unsupported, reported[finding.Component] = append(report.Unsupported, finding), true
		}
	}
	for _, p := range problems {
		if !p.Warning && !p.NeedsHost && !reported[p.Part] && !isEcho(p) {
			report.Needs = append(report.Needs, nifi.Finding{Component: p.Part, Property: p.Property, Reason: p.Message})
		}
	}
	report.Notes = holding(report.Notes, func(finding nifi.Finding) bool { return borrowed[finding.Component] })
	r.reportParameters(&report, &f.Group, "")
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

// unknownTypes lists the components whose type Weir lacks. The conversion has seen only their classes, and no version.
func (r *restorer) unknownTypes(g *flow.Group, path string) (all []nifi.Finding) {
	for _, c := range componentsOf(g) {
		if _, err := r.catalog.Find(c.Type.Value); err != nil && c.Type.Value != "" {
			unpinned, _ := catalog.Split(c.Type.Value)
			all = append(all, nifi.Finding{Component: flow.Join(path, c.Name.Value), Type: unpinned, Reason: "Weir has no " + c.Type.Value, Replacement: "a plug-in"})
		}
	}
	for i, child := range g.Groups {
		all = append(all, r.unknownTypes(&g.Groups[i], flow.Join(path, child.Name.Value))...)
	}
	return all
}

// reportParameters lists as needs those that are used and have no value in the file. It names every other one that reads
// the machine, since only the residue says so.
func (r *restorer) reportParameters(report *nifi.Report, g *flow.Group, path string) {
	used := usedParameters(g)
	for _, p := range g.Parameters {
		name := p.Name.Value
		_, known := r.secrets[name]
		missing := !known && p.Value == nil && used[name]
		var reason string
		switch {
		case p.File.Value != "":
			reason = "is read from the file " + p.File.Value
		case p.Env.Value != "" && missing:
			reason = "has no value in the file; set the environment variable " + p.Env.Value
		case p.Env.Value != "" && !known:
			reason = "is read from the environment variable " + p.Env.Value
		case missing:
			reason = "has no value in the file; give one with -p"
		default:
			continue
		}
		if finding := (nifi.Finding{Component: path, Reason: "parameter " + name + " " + reason}); missing {
			finding.Parameter = name
			report.Needs = append(report.Needs, finding)
		} else {
			report.Notes = append(report.Notes, finding)
		}
	}
	for i, child := range g.Groups {
		r.reportParameters(report, &g.Groups[i], flow.Join(path, child.Name.Value))
	}
}
