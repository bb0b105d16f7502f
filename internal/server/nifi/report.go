package nifi

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/flow/edit"
	source "github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/server/workspace"
)

// ImportReport is what an import met, and how much of that has been put right since.
type ImportReport struct {
	Group      string        `json:"group" doc:"The id of the group that it became, which is empty for the whole flow."`
	File       string        `json:"file,omitempty"`
	Time       time.Time     `json:"time"`
	User       string        `json:"user"`
	Format     source.Format `json:"format"`
	Version    string        `json:"nifiVersion"`
	Processors int           `json:"processors"`
	Encrypted  int           `json:"encrypted" doc:"How many values stayed encrypted for lack of the key."`

	Unsupported []ImportFinding  `json:"unsupported" doc:"What worked in NiFi, and cannot start here."`
	Needs       []ImportFinding  `json:"needs" doc:"What the file lacks."`
	NeedsHost   []ImportFinding  `json:"needsHost" doc:"What waits for the grant to use the server's machine."`
	Notes       []ImportFinding  `json:"notes" doc:"What was changed or left out, and keeps nothing from starting."`
	Scripts     []ImportScript   `json:"scripts"`
	Positions   []ImportPosition `json:"positions" doc:"The sources whose place NiFi keeps in its state."`
	Startable   []ImportPlace    `json:"startable" doc:"The outermost groups in which nothing was unsupported, if anything was."`
}

// Located leads from a report to the flow.
type Located struct {
	Part *string `json:"part,omitempty" doc:"The id of its step, service or group, while the flow has that."`
}

// Progress says whether an entry of a report is done.
type Progress struct {
	Settled bool   `json:"settled,omitempty" doc:"It has been put right or ticked, or its part has been removed."`
	Entry   string `json:"entry,omitempty" doc:"What to tick it by. Only those have one that Weir cannot see being put right."`
}

// ImportFinding is one thing to know about an import.
type ImportFinding struct {
	source.Finding
	Located
	Progress
	Declared *ImportParameter `json:"declared,omitempty" doc:"Where its parameter is, while the flow has that."`
}

// ImportParameter is the declaration of a parameter that meets a need.
type ImportParameter struct {
	Group  string `json:"group"`
	Secret bool   `json:"secret,omitempty"`
}

// ImportScript is one that Weir does not run.
type ImportScript struct {
	source.Script
	Located
}

// ImportPosition is a source to move to where NiFi's stopped.
type ImportPosition struct {
	source.Position
	Located
	Progress
}

// ImportPlace is a group.
type ImportPlace struct {
	Component string `json:"component"`
	Located
}

// reading holds a record against a compiled revision.
type reading struct {
	*record
	revision *workspace.Revision
	group    string
	groups   []edit.Group // of the import
	services map[string]edit.Service
	faults   faults
}

// within returns a test of whether the groups around a part include one.
func within(group string) func(groups []string) bool {
	return func(groups []string) bool { return group == "" || slices.Contains(groups, group) }
}

func (r routes) reportOn(revision *workspace.Revision, group string, rec *record) ImportReport {
	holds := within(group)
	parts := edit.Describe(revision.Model, r.Catalog, holds)
	at := reading{rec, revision, group, parts.Groups, map[string]edit.Service{}, faultsOf(revision, parts.Services)}
	report := ImportReport{
		Group: group, File: rec.File, Time: rec.Time, User: rec.User, Format: rec.Format, Version: rec.Version,
		Processors: rec.Processors, Encrypted: rec.Encrypted,
	}
	for _, s := range parts.Services {
		at.services[s.ID] = s
	}
	for _, p := range revision.Problems {
		if p.NeedsHost && holds(revision.Parts[p.ID].Groups) {
			finding := source.Finding{Component: strings.TrimPrefix(p.Part, revision.Parts[group].Path+"/"), Property: p.Property, Reason: p.Message}
			report.NeedsHost = append(report.NeedsHost, ImportFinding{Finding: finding, Located: Located{&p.ID}})
		}
	}
	report.Unsupported, report.Needs = at.findings("unsupported", rec.Unsupported), at.findings("needs", rec.Needs)
	for _, note := range rec.Notes {
		report.Notes = append(report.Notes, ImportFinding{Finding: note, Located: at.locate(note.Component, note.Type)})
	}
	for _, script := range rec.Scripts {
		report.Scripts = append(report.Scripts, ImportScript{script, at.locate(script.Component, "")})
	}
	for i, position := range rec.Positions {
		progress := Progress{Settled: true}
		if !at.isRemoved(position.Component, "") {
			progress = at.byHand("positions", i)
		}
		report.Positions = append(report.Positions, ImportPosition{position, at.locate(position.Component, ""), progress})
	}
	for _, path := range rec.Startable {
		report.Startable = append(report.Startable, ImportPlace{path, at.locate(path, "")})
	}
	return report
}

// locate finds no part that has been moved out of the import, as the one who asks may not see it there.
func (r reading) locate(path, class string) Located {
	id, known := r.partOf(path, class, r.services)
	if part, remains := r.revision.Parts[id]; known && remains && within(r.group)(part.Groups) {
		return Located{&id}
	}
	return Located{}
}

func (r reading) isRemoved(path, class string) bool {
	id, known := r.partOf(path, class, r.services)
	_, remains := r.revision.Parts[id]
	return known && !remains
}

func (r reading) byHand(list string, index int) Progress {
	entry := fmt.Sprintf("%s/%d", list, index)
	return Progress{slices.Contains(r.ticked, entry), entry}
}

// entries returns those of a report that can be ticked by hand.
func (report ImportReport) entries() map[string]bool {
	all := map[string]bool{}
	for _, f := range slices.Concat(report.Unsupported, report.Needs) {
		all[f.Entry] = true
	}
	for _, p := range report.Positions {
		all[p.Entry] = true
	}
	delete(all, "")
	return all
}

func (r reading) findings(list string, all []source.Finding) (found []ImportFinding) {
	for i, one := range all {
		f := ImportFinding{Finding: one, Located: r.locate(one.Component, one.Type)}
		id, _ := r.partOf(one.Component, one.Type, r.services)
		parameter, declared := r.parameter(one.Parameter, r.revision.Parts[id])
		switch f.Declared = declared; {
		case r.isRemoved(one.Component, one.Type), declared != nil && r.hasValue(declared.Group, parameter):
			f.Settled = true
		case f.Part != nil && r.Faults.show(id):
			f.Settled = r.faults.mended(r.Faults, id, one.Property)
		default:
			f.Progress = r.byHand(list, i)
		}
		found = append(found, f)
	}
	return found
}

// parameter finds the declaration that a part sees or, failing that, any in the import.
func (r reading) parameter(name string, user flow.Part) (found edit.Parameter, declared *ImportParameter) {
	for _, g := range r.groups { // outer ones come first
		at := slices.IndexFunc(g.Parameters, func(p edit.Parameter) bool { return p.Name == name })
		if at >= 0 && (declared == nil || slices.Contains(user.Groups, g.ID)) {
			found, declared = g.Parameters[at], &ImportParameter{g.ID, g.Parameters[at].Secret}
		}
	}
	return found, declared
}

func (r reading) hasValue(group string, p edit.Parameter) bool {
	return p.Value != nil && *p.Value != "" || p.Env+p.File != "" || r.revision.HasSecret(edit.SecretKey{Group: group, Name: p.Name})
}
