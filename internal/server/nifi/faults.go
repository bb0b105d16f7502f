package nifi

import (
	"slices"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/flow/edit"
	"github.com/weirflow/weir/internal/server/workspace"
)

// faults has, by a part's id, the properties that keep it from working. The empty one stands for the part as a whole.
type faults map[string][]string

// faultsOf leaves out what only the grant to use the machine puts right. The mistakes of what is disabled are warnings,
// and count.
func faultsOf(r *workspace.Revision, services []edit.Service) faults {
	found, off := faults{}, map[string]bool{}
	for _, s := range r.Plan.Steps {
		off[s.ID] = s.Disabled && s.Invalid == ""
	}
	for _, s := range services {
		if off[s.ID] = s.Disabled != nil && *s.Disabled == "true"; off[s.ID] {
			found[s.ID] = []string{""}
		}
	}
	for _, p := range r.Problems {
		if r.Parts[p.ID].Kind != flow.KindGroup && !p.NeedsHost && (!p.Warning || off[p.ID]) {
			found[p.ID] = append(found[p.ID], p.Property)
		}
	}
	return found
}

// show tells whether a part's finding is among them, so that it will be seen to go.
func (now faults) show(part string) bool { return len(now[part]) > 0 }

// mended tells whether what a part had on arrival is gone. Of a finding that showed as no fault, nobody can tell.
func (now faults) mended(arrived faults, part, property string) bool {
	if property != "" && slices.Contains(arrived[part], property) {
		return !slices.Contains(now[part], property) && !slices.Contains(now[part], "")
	}
	return arrived.show(part) && !now.show(part)
}
