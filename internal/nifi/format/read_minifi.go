package format

import (
	"errors"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/nifi"
)

// The back pressure of each agent, where a connection states none.
var (
	javaQueue = nifi.Connection{Limit: "0", Size: "0 MB"}
	cppQueue  = nifi.Connection{Limit: "2000", Size: "100 MB"}
)

// lastWithYAML is the last release whose Java agent read config.yml. The file does not name the agent's own.
var lastWithYAML = nifi.Version{Major: 1, Minor: 28}

func readMiNiFi(top *node) (*nifi.Flow, error) {
	const versionKey = "MiNiFi Config Version"
	if version := top.word(versionKey); !slices.Contains([]string{"", "1", "2", "3"}, version) {
		return nil, errorAt(int(top.first(versionKey).line), "the %s is %.20q, and Weir knows 1, 2 and 3", versionKey, version)
	}
	if top.first("Processors|Process Groups|Connections") == nil {
		return nil, errors.New(`this MiNiFi configuration has no "Processors"; it is empty or cut off`)
	}
	r := newReader(nifi.MiNiFiJava, minifiDialect())
	if r.queue = javaQueue; isCpp(top) {
		r.flow.Format, r.queue = nifi.MiNiFiCpp, cppQueue
	}
	r.list("reporting task", top.all("Reporting Tasks|Provenance Reporting"))
	r.contexts(r.parts(top, "Parameter Contexts"), top.all("Parameter Providers"))
	r.canvas(top, nil)
	r.flow.Root.Name, r.flow.Root.Comments = top.text("Flow Controller/name"), top.text("Flow Controller/comment")
	return r.finish(top, lastWithYAML)
}

// isCpp tells whether a group has anything that the Java agent would refuse.
func isCpp(group *node) bool {
	return slices.ContainsFunc(group.all("Processors/class"), isCppClass) ||
		slices.ContainsFunc(group.all("Processors"), func(p *node) bool { return p.first("scheduling period") == nil }) ||
		group.first("Controller Services/class|Parameter Contexts") != nil ||
		slices.ContainsFunc(group.all("Connections"), func(c *node) bool {
			return c.first("source id") != nil && c.first("source relationship name") != nil
		}) ||
		slices.ContainsFunc(group.all("Process Groups"), isCpp)
}

func isCppClass(class *node) bool {
	return strings.HasPrefix(class.value, "org.apache.nifi.minifi.") || !strings.Contains(class.value, ".")
}
