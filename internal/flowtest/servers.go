package flowtest

import (
	"maps"
	"slices"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/plan"
)

// refuseServers keeps a test from a database or registry that it has not asked for, which may be the live one.
func (r *rig) refuseServers() {
	services, names := map[string]plan.Unit{}, []string{}
	for _, s := range r.plan.Services {
		if s.Component != nil {
			services[s.ID], names = s.Unit, append(names, s.Name)
		}
	}
	settled := map[string]bool{} // by name
	for _, name := range r.test.Real {
		if settled[name.Value] = true; !slices.Contains(names, name.Value) {
			r.fail(name.Line, "the flow has no service %q%s", name.Value, hint(name.Value, names))
		}
	}
	for _, replacement := range r.test.Services {
		settled[replacement.Name.Value] = true
	}

	for i, s := range r.plan.Services {
		if s.Component != nil && s.Component.Serves && !settled[s.Name] { // its port and its folder may be the live flow's
			idle := *s.Component
			idle.Serves, r.plan.Services[i].Component = false, &idle
		}
	}

	// visit tells whether a unit connects through another, which is then the one to name.
	var visit func(step string, u plan.Unit) bool
	visit = func(step string, u plan.Unit) (through bool) {
		for _, id := range slices.Sorted(maps.Values(u.Services)) {
			s, known := services[id]
			if !known {
				continue
			}
			if indirect := visit(step, s); indirect || Connects(s) {
				if through = true; !indirect && !settled[s.Name] {
					r.fail(r.test.Name.Line, "%s would reach the server of %s; mock the step, replace its service under `services`, "+
						"or allow it with `real: [%[2]s]`", step, s.Name)
				}
			}
		}
		return through
	}
	for _, step := range r.plan.Steps {
		visit(step.Name, step.Unit)
	}
}

// Connects tells whether `weir check --connect` has anything to try for a service, other than this machine's files.
func Connects(service plan.Unit) bool {
	return service.Component.HasMethod("Verify") && !service.Component.Restricted
}

// ReadsOwnServer tells a step of Weir's that changes nothing outside, but connects by settings of its own, so that no
// service gives it away.
func ReadsOwnServer(step *decl.Component) bool {
	return step.Plugin == nil && slices.Contains([]string{"FetchHDFS", "FetchS3Object", "GetMongo"}, step.Name)
}
