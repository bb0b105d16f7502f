package folder

import (
	"errors"
	"maps"
	"slices"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
)

// State is what has become of a file.
type State string

// The states of a file.
const (
	Loading State = "loading" // it is being copied, or started
	Ready   State = "ready"   // it has no process, since nothing uses it
	Running State = "running"
	Refused State = "refused"
)

// Listing is the folder as people see it. Its JSON is the output of `weir plugin list --json`.
type Listing struct {
	Folder  string `json:"folder,omitempty"`
	Problem string `json:"problem,omitempty" doc:"Why the folder as a whole is not read. What was loaded before stays."`
	Files   []File `json:"plugins"`
}

// File is one file of the folder.
type File struct {
	File    string `json:"file"`
	State   State  `json:"state" enum:"loading,ready,running,refused" doc:"One that is ready has no process, since nothing uses it."`
	Problem string `json:"problem,omitempty" doc:"Why the file is not used."`

	Name       string      `json:"name,omitempty" doc:"With a problem, this and what follows are of the file's earlier build, which stays in use."`
	Version    string      `json:"version,omitempty"`
	Components []Component `json:"components"`
	PID        int         `json:"pid,omitempty"`
	Restarts   int         `json:"restarts,omitempty"`
	LastFault  string      `json:"lastFault,omitempty" doc:"Why its process last had to be restarted."`

	declared []*decl.Component
}

// Has tells whether a component is this file's, in this very version.
func (f File) Has(c *decl.Component) bool { return slices.Contains(f.declared, c) }

// Component is one of a plug-in's.
type Component struct {
	Type    string    `json:"type"`
	Kind    decl.Kind `json:"kind"`
	Summary string    `json:"summary"`
}

// view is the folder at one moment. It never changes.
type view struct {
	plugins catalog.Plugins
	problem string
	files   []row
}

type row struct {
	name    string
	state   State
	problem string
	used    *build
}

// List returns the files in order of name.
func (f *Folder) List() Listing {
	now := f.view()
	listing := Listing{Folder: f.options.Path, Problem: now.problem, Files: []File{}}
	for _, r := range now.files {
		shown := File{File: r.name, State: r.state, Problem: r.problem, Components: []Component{}}
		if r.used != nil {
			status := r.used.Status()
			shown.Name, shown.Version, shown.declared = r.used.Name(), r.used.Version(), r.used.Components()
			shown.PID, shown.Restarts, shown.LastFault = status.PID, status.Restarts, status.LastFault
			if status.Running && r.state == Ready {
				shown.State = Running
			}
		}
		for _, c := range shown.declared {
			shown.Components = append(shown.Components, Component{c.Name, c.Kind, f.options.Builtin.Describe(c, nil).Summary})
		}
		listing.Files = append(listing.Files, shown)
	}
	return listing
}

// publish admits what has loaded, shows the result and logs what is new in it. It tells whether anything is.
func (f *Folder) publish() bool {
	next := &view{plugins: f.admit(), problem: f.problem}
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		next.files = append(next.files, f.files[name].row())
	}
	before := f.shown.Swap(next)
	f.report(before, next)
	return before.problem != next.problem || !slices.Equal(before.files, next.files)
}

func (known *file) row() row {
	r := row{name: known.name, state: Ready, used: known.used}
	switch {
	case known.loading, known.used == nil && known.problem == nil:
		r.state = Loading
	case errors.Is(known.problem, errIncomplete):
		r.state, r.problem = Loading, known.problem.Error()
	case known.problem != nil:
		r.state, r.problem = Refused, known.problem.Error()
	}
	return r
}

func (f *Folder) report(before, next *view) {
	log := f.options.Log
	if next.problem != "" && next.problem != before.problem {
		log.Warn("the plug-in folder is not read", "folder", f.options.Path, "cause", next.problem)
	}
	earlier := map[string]row{}
	for _, r := range before.files {
		earlier[r.name] = r
	}
	for _, r := range next.files {
		was := earlier[r.name]
		delete(earlier, r.name)
		switch {
		case r.used != was.used && r.used != nil:
			log.Info("loaded a plug-in", "file", r.name, "name", r.used.Name(), "version", r.used.Version())
			f.reportStandIns(r)
		case r.problem == "" || r.problem == was.problem:
		case r.used != nil:
			log.Warn("a file in the plug-in folder is not used, and its earlier build stays", "file", r.name, "cause", r.problem)
		default:
			log.Warn("a file in the plug-in folder is not used", "file", r.name, "cause", r.problem)
		}
	}
	for _, r := range before.files {
		if _, gone := earlier[r.name]; gone && r.used != nil {
			log.Info("a plug-in was removed", "file", r.name, "name", r.used.Name(), "version", r.used.Version())
		}
	}
}

func (f *Folder) reportStandIns(r row) {
	for _, c := range r.used.Components() {
		for _, name := range f.options.Builtin.StandsInFor(c) {
			f.options.Log.Warn("a plug-in stands in for the built-in "+name+", which is now "+name+"@"+catalog.BuiltinVersion, "file", r.name)
		}
	}
}
