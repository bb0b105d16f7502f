// Package export turns a flow into NiFi 2's terms, and brings back what such an export kept aside.
//
// What NiFi has a place for is written once, in that place. The rest is a part's residue. Where the residue restates
// something that NiFi has in other words, it carries a seal of those words, and holds only while they are unchanged.
package export

import (
	"strings"

	"github.com/google/uuid"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
)

// exporter is what the groups of one export share.
type exporter struct {
	catalog *catalog.Catalog
	types   map[string]Type
	name    string
	out     *nifi.Flow
	report  nifi.Report
	told    map[nifi.Finding]bool

	parameterNames
	ranks map[string]int // each path's place among the flow's positions, from 1
	flow  *flow.Flow

	cacheServers int             // how many the export has made
	cacheClient  *nifi.Component // stands for the flow's built-in cache, once a step needs it
}

// Flow returns a flow in NiFi 2's terms, and what NiFi lacks or must be given. It leaves out every secret. The flow
// need not be valid, and nothing is read or connected to.
func Flow(f *flow.Flow, c *catalog.Catalog) (*nifi.Flow, nifi.Report) {
	f = WithoutSecrets(f, c)
	version, _ := nifi.ParseVersion(Release)
	e := &exporter{
		catalog: c, types: types, name: f.Name.Value, flow: f, told: map[nifi.Finding]bool{}, ranks: map[string]int{},
		parameterNames: namesIn(f), out: &nifi.Flow{Format: nifi.Definition, Version: version},
		report: nifi.Report{
			Format: nifi.Definition, Version: version.String(), Unsupported: []nifi.Finding{}, Needs: []nifi.Finding{},
			Notes: []nifi.Finding{}, Scripts: []nifi.Script{}, Positions: []nifi.Position{}, Startable: []string{},
		},
	}
	for i, position := range f.Layout.Positions {
		e.ranks[position.Path.Value] = i + 1
	}
	root := e.declare(&f.Group, nil)
	root.export()
	e.out.Root = root.finish(nil)
	e.reportSettings(root)
	e.out.Residue = encode(flowResidue{
		Format: residueFormat, Settings: settingsOf(f.Settings), Strays: e.strayPositions(),
		Labels: keep(labelsOf(f.Layout), readLabels(&e.out.Root, pathsByName(&e.out.Root))),
	})
	return e.out, e.report
}

// id is the same in every export of a flow, so that NiFi sees a later one as a new version of the same parts.
func (e *exporter) id(names ...string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("weir:"+e.name+"\n"+strings.Join(names, "\n"))).String()
}

func (e *exporter) tell(list *[]nifi.Finding, f nifi.Finding) {
	if !e.told[f] {
		e.told[f], *list = true, append(*list, f)
	}
}

func (e *exporter) unsupported(f nifi.Finding) { e.tell(&e.report.Unsupported, f) }
func (e *exporter) need(f nifi.Finding)        { e.tell(&e.report.Needs, f) }
func (e *exporter) note(f nifi.Finding)        { e.tell(&e.report.Notes, f) }

func (e *exporter) reportSettings(root *scope) {
	s := e.flow.Settings
	if run := root.setting("", s.Run.Every) + s.Run.Cron.Value; run != "" && !strings.EqualFold(run, "continuous") {
		e.unsupported(nifi.Finding{Property: "run", Reason: "NiFi does not run a flow to its end", Replacement: "a schedule on each source"})
	}
	for _, limit := range []struct{ key, value string }{{"pause-at-errors", s.PauseAtErrors.Value}, {"pause-at-error-rate", s.PauseAtErrorRate.Value}} {
		if limit.value != "" {
			e.unsupported(nifi.Finding{Property: limit.key, Reason: "NiFi does not pause a flow", Replacement: "back pressure on the queues that keep failures"})
		}
	}
	if s.Checkpoint.Value != "" || root.flag("", s.LossTolerant) {
		e.note(nifi.Finding{Reason: "in NiFi, how often queues are saved is set for the whole installation"})
	}
	if len(s.SearchAttributes) > 0 {
		e.note(nifi.Finding{Property: "search-attributes", Reason: "in NiFi, the attributes that provenance indexes are set for the whole installation"})
	}
}
