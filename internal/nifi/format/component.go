package format

import (
	"cmp"
	"slices"
	"time"

	"github.com/weirflow/weir/internal/nifi"
)

func (r *reader) servicesIn(nodes []*node, s *scope) (services []nifi.Component) {
	for _, n := range nodes { // one may refer to a later one
		r.enter(n, s.services)
		r.enter(n, r.anywhere.services)
		if r.minifi() {
			keepFirst(s.serviceNames, n.word("name"), r.idOf(n))
		}
	}
	for _, n := range nodes {
		service := r.component(n, n, s)
		off, notOn := n.is(r.state, "DISABLED"), n.is("enabled", "false")
		service.Disabled = r.installed() && (off || notOn)
		services = append(services, service)
	}
	return services
}

func (r *reader) component(n, config *node, s *scope) nifi.Component {
	c := nifi.Component{
		Part: r.part(n), Class: n.word(r.class), Properties: r.properties(config),
		Bundle:     nifi.Bundle{Group: n.word("bundle/group"), Artifact: n.word("bundle/artifact"), Version: n.word("bundle/version")},
		Annotation: config.text(r.annotation), BulletinLevel: config.word(r.bulletinLevel),
	}
	if c.Class == "" {
		r.fail(n, "%.80q has no class, which says what kind of component it is", cmp.Or(c.Name, c.ID))
	}
	c.Comments = cmp.Or(config.text(r.comments), c.Comments)
	if v, ok := nifi.ParseVersion(c.Bundle.Version); ok && c.Bundle.Group == "org.apache.nifi" {
		r.releases[v]++
	}
	described := r.describe(&c, config)
	for i := range c.Properties {
		p := &c.Properties[i]
		r.markEncrypted(p)
		r.link(p, s, described[p.Name])
	}
	return c
}

func (r *reader) processor(n *node, s *scope) nifi.Processor {
	config := within(n, r.config)
	p := nifi.Processor{
		Component: r.component(n, config, s),
		Strategy:  config.word(r.strategy), Period: config.word(r.period), Tasks: int(r.whole(config, r.tasks)),
		Primary: config.is("executionNode", "PRIMARY"), Penalty: config.word(r.penalty), Yield: config.word(r.yield),
		RunDurationMS:  r.whole(config, r.runMillis) + time.Duration(r.whole(config, r.runNanos)).Milliseconds(),
		AutoTerminated: config.texts(r.autoTerminated),
		Retried:        config.texts(r.retriedRelations), Retries: int(r.whole(config, "retryCount")),
		Backoff: config.word("backoffMechanism"), MaxBackoff: config.word("maxBackoffPeriod"),
	}
	p.Disabled = n.is(r.state, "DISABLED")
	if p.Strategy == "PRIMARY_NODE_ONLY" { // a strategy until the execution node became a setting of its own
		p.Strategy, p.Primary = "TIMER_DRIVEN", true
	}
	for _, relationship := range r.parts(n, "relationships") {
		if relationship.is("autoTerminate", "true") {
			p.AutoTerminated = append(p.AutoTerminated, relationship.text("name"))
		}
		if relationship.is("retry", "true") {
			p.Retried = append(p.Retried, relationship.text("name"))
		}
		relationship.settle()
	}
	p.AutoTerminated, p.Retried = asSet(p.AutoTerminated), asSet(p.Retried)
	return p
}

// asSet gives names one order, since NiFi writes those of a set in any.
func asSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
