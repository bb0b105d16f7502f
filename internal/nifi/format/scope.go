package format

import (
	"cmp"
	"regexp"

	"github.com/google/uuid"

	"github.com/weirflow/weir/internal/nifi"
)

// scope finds the parts of one group, local or remote, by whichever id a reference uses.
type scope struct {
	parent *scope
	// Each map goes from an alias to the part's ID.
	services, serviceNames map[string]string
	ends, endNames         map[string]string // what a connection here can reach, the ports of children too
	ports                  map[string]string
	children               map[string]*scope
}

func newScope(parent *scope) *scope {
	return &scope{
		parent: parent, services: map[string]string{}, serviceNames: map[string]string{},
		ends: map[string]string{}, endNames: map[string]string{}, ports: map[string]string{}, children: map[string]*scope{},
	}
}

func keepFirst[V any](in map[string]V, key string, value V) {
	if _, has := in[key]; !has && key != "" {
		in[key] = value
	}
}

// enter makes a part known by each of its ids.
func (r *reader) enter(n *node, in map[string]string) {
	for _, key := range r.aliases {
		keepFirst(in, n.word(key), r.idOf(n))
	}
}

func (r *reader) enterEnd(n *node, s *scope) {
	r.enter(n, s.ends)
	keepFirst(s.endNames, n.word("name"), r.idOf(n))
}

// adopt lets the connections of s reach the ports of a child.
func (r *reader) adopt(s, child *scope, n *node) {
	for _, key := range r.aliases {
		keepFirst(s.children, n.word(key), child)
	}
	for alias, id := range child.ports {
		keepFirst(s.ends, alias, id)
	}
}

// end returns the ID of a connection's source or destination, or the file's own word for it if there is no such part.
func (r *reader) end(connection *node, keys endKeys, s *scope) string {
	id, name := connection.word(keys.id), connection.word(keys.name)
	var inChild string
	if child := s.children[connection.word(keys.group)]; child != nil {
		inChild = child.ports[id]
	}
	if id == "" { // MiNiFi goes by name, or puts a remote port's id there
		return cmp.Or(s.ends[name], s.endNames[name], name)
	}
	return cmp.Or(s.ends[connection.word(keys.instance)], inChild, s.ends[id], id)
}

var serviceProperty = regexp.MustCompile(`(?i)service|reader|writer|pool|cache|registry|storage`)

// link makes a property that refers to a service hold that service's ID.
func (r *reader) link(p *nifi.Property, from *scope, described bool) {
	if p.Value == "" || p.Encrypted {
		return
	}
	// Without a descriptor, a short value may be a service's name or id by chance.
	likely := !described && (uuid.Validate(p.Value) == nil || r.minifi() && serviceProperty.MatchString(p.Name))
	if !p.Service && !likely {
		return
	}
	for s := from; s != nil; s = s.parent {
		if id := cmp.Or(s.services[p.Value], s.serviceNames[p.Value]); id != "" {
			p.Value, p.Service = id, true
			return
		}
	}
	if _, external := r.flow.External[p.Value]; external {
		p.Service = true
	}
}
