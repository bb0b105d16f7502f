package decl

import (
	"fmt"
	"reflect"

	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/sdk/record"
)

// Origin is the plug-in that a component comes from. The components of one loaded program share it.
type Origin struct {
	Name, Version string
	Remote        Remote
}

// Remote answers for the components of a plug-in, whose structs are in another process.
type Remote interface {
	Build(c *Component, config Config, services Services) (*Instance, []*Problem)
	Methods(c *Component) []string
	Implements(c *Component, iface reflect.Type) bool
}

// Foreign is a component's value that lives in another process.
type Foreign struct {
	// As returns a stand-in with the methods of an interface. Its error continues `service "NAME"`.
	As func(iface reflect.Type) (any, error)
	// Handle is for whoever made it.
	Handle any
}

// reach returns what a field of the given interface is to hold for a service.
func (b *build) reach(name string, service any, iface reflect.Type) (any, error) {
	writer := reflect.TypeFor[record.WriterService]()
	b.usesOthers = b.usesOthers || iface.PkgPath() != writer.PkgPath()
	foreign, ok := service.(*Foreign)
	if !ok {
		return service, nil
	}
	b.writesAbroad = b.writesAbroad || iface == writer
	standIn, err := foreign.As(iface)
	if err != nil {
		return nil, fmt.Errorf("service %q %w", name, err)
	}
	return standIn, nil
}

// allowDrafts lets a Transform's records cross to their writer in batches, if nothing shows that it was run twice.
func (b *build) allowDrafts(in *Instance) {
	if b.writesAbroad && in.Hooks.Transform != nil && !b.usesOthers && !b.component.OutsideEffects && !b.component.Restricted && !in.Traits.OneWorker {
		in.Hooks.Transform = txn.Drafted(in.Hooks.Transform)
	}
}
