package httpserver

import (
	"strings"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// A parcel is one request, read whole: the FlowFiles that enter the flow together or not at all.
type parcel struct {
	spool
	address string
	pieces  []piece
	shared  attributes // of every piece, over its own
	// outcome gets nil once the parcel is as safe as its processor promises. The spool must last until then.
	outcome chan error
}

type piece struct {
	span
	attributes attributes
}

func newParcel(env *sdk.Env, address string) *parcel {
	return &parcel{spool: spool{env: env, memory: inMemory}, address: address, outcome: make(chan error, 1)}
}

func (p *parcel) enter(tx *sdk.Tx, to sdk.Rel) {
	for _, each := range p.pieces {
		f := p.receive(tx, p.address, each.span)
		for _, a := range each.attributes {
			f.Set(a.Name, a.Value)
		}
		f.SetAll(p.shared)
		f.Route(to)
	}
}

type attributes []record.Attribute

// add takes what a client sent, which need not be UTF-8.
func (list *attributes) add(name, value string) {
	*list = append(*list, record.Attribute{Name: strings.ToValidUTF8(name, "\uFFFD"), Value: strings.ToValidUTF8(value, "\uFFFD")})
}

func (list *attributes) addIfSet(name, value string) {
	if value != "" {
		list.add(name, value)
	}
}

// Lookup lets a record service read the attributes before they have a FlowFile.
func (list attributes) Lookup(name string) (string, bool) {
	for _, a := range list {
		if a.Name == name {
			return a.Value, true
		}
	}
	return "", false
}

func (list attributes) get(name string) string {
	value, _ := list.Lookup(name)
	return value
}
