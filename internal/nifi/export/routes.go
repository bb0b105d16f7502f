package export

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/plan"
)

const (
	defaultLimit = "10000"
	defaultSize  = "1 GB"
	unlimited    = "none"
	// passing stands for the one way out of a funnel or a port.
	passing = ""
)

var (
	prioritizers = map[string]string{
		"fifo": "org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer", "oldest": "org.apache.nifi.prioritizer.OldestFlowFileFirstPrioritizer",
		"newest": "org.apache.nifi.prioritizer.NewestFlowFileFirstPrioritizer", "priority": "org.apache.nifi.prioritizer.PriorityAttributePrioritizer",
	}
	balances = map[string]string{"round-robin": "ROUND_ROBIN", "single-node": "SINGLE_NODE"}
)

const byAttribute = "PARTITION_BY_ATTRIBUTE"

// relationship returns NiFi's name for one that may be written under an older name.
func (p *step) relationship(written string) string {
	r, known := p.instance.Relationship(written)
	if !known {
		return written
	} else if p.row.Class == consumeKafka.Class && r.Name == "parse.failure" {
		return "parse failure"
	}
	return r.Name
}

// exportRoutes also writes out the routes that Weir implies.
func (p *step) exportRoutes() routesResidue {
	first, written := len(p.scope.result.Connections), map[string]*route{}
	send := func(relationship string, targets []flow.Target) {
		kept := slices.DeleteFunc(slices.Clone(targets), func(t flow.Target) bool { return t.To.Value == plan.Drop })
		if len(kept) == 0 && len(targets) > 0 {
			p.out.AutoTerminated = append(p.out.AutoTerminated, relationship)
		}
		p.connect(p.path, p.out.ID, relationship, kept)
	}
	var order []string
	for _, r := range p.processor.Routes {
		name := p.relationship(r.Relationship.Value)
		written[name], order = &route{r.Relationship.Value, each(r.Targets, targetOf)}, append(order, name)
		send(name, r.Targets)
	}
	for _, r := range p.instance.Relationships {
		name, to := p.relationship(r.Name), plan.Drop
		switch {
		case written[name] != nil, r.Role == decl.Data && !r.Inactive:
			continue
		case r.Inactive:
		case r.Role == decl.Failure:
			to = plan.Errors
		case r.Role == decl.Retry:
			to = p.out.Name
		}
		written[name] = nil
		send(name, []flow.Target{{To: text(to)}})
	}
	read, readOrder := readRoutes(p.scope.result.Connections[first:], p.out.AutoTerminated, p.names)
	kept := keepRoutes(written, read)
	if !slices.Equal(order, slices.DeleteFunc(readOrder, func(name string) bool { return written[name] == nil })) {
		kept.Order = order
	}
	return kept
}

// exportPassing connects a funnel or a port.
func (s *scope) exportPassing(path, id string, targets []flow.Target) routesResidue {
	if len(targets) == 0 {
		return routesResidue{}
	}
	first := len(s.result.Connections)
	s.connect(path, id, passing, targets)
	read, _ := readRoutes(s.result.Connections[first:], nil, s.names)
	return keepRoutes(map[string]*route{passing: {Targets: each(targets, targetOf)}}, read)
}

func keepRoutes(written, read map[string]*route) (r routesResidue) {
	for name, original := range written {
		if k := keep(original, read[name]); k != nil {
			r.Routes = with(r.Routes, name, k)
		}
	}
	return r
}

func (s *scope) connect(path, from, relationship string, targets []flow.Target) {
	for _, t := range targets {
		c := s.queue(path, t.Queue)
		switch c.From, c.To = from, s.ends[t.To.Value]; {
		case t.To.Value == plan.Errors:
			c.To, c.Limit, c.Size = s.errorQueue(), "0", "0 B"
		case t.To.Value == plan.Drop:
			c.To = s.dropper()
		case c.To == "":
			s.need(nifi.Finding{Component: path, Reason: "a route leads to " + cmp.Or(t.To.Value, "nothing") + ", which is no step in this group"})
			continue
		}
		if c.ID = s.id("connection", from, relationship, c.To); relationship != passing {
			c.Relationships = []string{relationship}
		}
		c.Bends = s.bends(c)
		s.result.Connections = append(s.result.Connections, c)
	}
}

func (s *scope) queue(path string, q flow.Queue) nifi.Connection {
	value := func(t flow.Text) string { return s.setting(path, t) }
	c := nifi.Connection{
		Limit: cmp.Or(value(q.Limit), defaultLimit), Size: spellSize(cmp.Or(value(q.Size), defaultSize)),
		Expiry: spellPeriod(cmp.Or(value(q.Expire), "0 sec")), Balance: balances[strings.ToLower(value(q.Balance))], Attribute: value(q.BalanceAttribute),
	}
	if strings.EqualFold(c.Limit, unlimited) {
		c.Limit = "0"
	}
	if strings.EqualFold(c.Size, unlimited) {
		c.Size = "0 B"
	}
	if c.Attribute != "" {
		c.Balance = byAttribute
	}
	for _, name := range q.Prioritize {
		if class := prioritizers[strings.ToLower(value(name))]; class != "" {
			c.Prioritizers = append(c.Prioritizers, class)
		}
	}
	if len(c.Prioritizers) == 0 {
		c.Prioritizers = []string{prioritizers["fifo"]} // without one, NiFi promises no order
	}
	return c
}

// errorQueue is a funnel that leads nowhere, so that failures stay in the queues before it.
func (s *scope) errorQueue() string {
	if s.madeParts[madeErrors] == "" {
		s.result.Funnels = append(s.result.Funnels, s.makePart(madeErrors, ""))
		s.note(nifi.Finding{Reason: "NiFi has no error queue, so failures wait before a funnel in each group, without their reasons"})
	}
	return s.madeParts[madeErrors]
}

// dropper ends what a funnel or a port drops, which in NiFi only a processor can do.
func (s *scope) dropper() string {
	if s.madeParts[madeDrop] == "" {
		row := types["UpdateAttribute"]
		c := nifi.Component{Part: s.makePart(madeDrop, "discard"), Class: row.FullClass(), Bundle: row.bundle(), Disabled: s.disabled}
		s.result.Processors = append(s.result.Processors, nifi.Processor{Component: c, AutoTerminated: []string{"success"}})
	}
	return s.madeParts[madeDrop]
}

func (s *scope) makePart(purpose, name string) nifi.Part {
	id := s.id(purpose, s.at)
	s.madeParts[purpose], s.names[id] = id, purpose
	return nifi.Part{ID: id, Name: name, At: new(s.spots[purpose]), Residue: encode(residue{Made: purpose})}
}

// readRoutes reads the connections from one part as they stand, by relationship, and gives the order of those. A target
// that names does not have is left without a name.
func readRoutes(connections []nifi.Connection, ended []string, names map[string]string) (routes map[string]*route, order []string) {
	routes = map[string]*route{}
	add := func(relationship string, t target) {
		if routes[relationship] == nil {
			routes[relationship], order = &route{Name: relationship}, append(order, relationship)
		}
		routes[relationship].Targets = append(routes[relationship].Targets, t)
	}
	for _, c := range connections {
		t := target{To: names[c.To]}
		if !flow.IsEnd(t.To) {
			t = readQueue(c, t.To)
		}
		if len(c.Relationships) == 0 {
			add(passing, t)
		}
		for _, relationship := range c.Relationships {
			add(relationship, t)
		}
	}
	for _, relationship := range slices.Sorted(slices.Values(ended)) {
		if routes[relationship] == nil {
			add(relationship, target{To: plan.Drop})
		}
	}
	return routes, order
}

func readQueue(c nifi.Connection, to string) target {
	t := target{
		To: to, Limit: unless(c.Limit, defaultLimit), Size: unless(c.Size, defaultSize), Expire: unless(c.Expiry, "0 sec"),
		Balance: nameFor(balances, c.Balance),
	}
	if t.Limit == "0" {
		t.Limit = unlimited
	}
	if spellSize(t.Size) == "0 B" {
		t.Size = unlimited
	}
	if c.Balance == byAttribute {
		t.Attribute = c.Attribute
	}
	t.Prioritize = each(c.Prioritizers, func(class string) string { return cmp.Or(nameFor(prioritizers, class), class) })
	if slices.Equal(t.Prioritize, []string{"fifo"}) {
		t.Prioritize = nil
	}
	return t
}

// restoreRoutes lays the residue over the routes that were read.
func (r routesResidue) restoreRoutes(read map[string]*route, order []string) (routes []flow.Route) {
	seen := map[string]bool{}
	for _, name := range slices.Concat(r.Order, order, slices.Sorted(maps.Keys(r.Routes))) {
		if restored := r.Routes[name].over(read[name]); restored != nil && !seen[name] {
			routes = append(routes, flow.Route{Relationship: text(restored.Name), Targets: each(restored.Targets, target.model)})
		}
		seen[name] = true
	}
	return routes
}
