// Package decl reads a component's struct, once, into a declaration, and builds instances from it.
// One declaration gives parsing, validation, help and the reference page.
package decl

import (
	"reflect"
	"slices"
	"strings"
)

// Kind is how the engine calls a component.
type Kind string

// The kinds of component.
const (
	Source    Kind = "source"
	Transform Kind = "transform"
	Sink      Kind = "sink"
	Processor Kind = "processor"
	Service   Kind = "service"
)

// Component is the declaration of a processor or service type.
type Component struct {
	Name       string
	OlderNames []string
	Kind       Kind
	Type       reflect.Type // the struct; nil for a plug-in's
	Plugin     *Origin      // nil for one that is compiled in
	Help       string       // of a plug-in's; the catalog has that of the others

	Properties    []*Property
	Dynamic       *Property // describes user-named properties, if it takes any
	Relationships []Relationship
	States        []State
	Writes        []string // attributes

	DynamicRoutes  bool // its settings add relationships
	OutsideEffects bool
	Restricted     bool
	Confinable     bool // it can tell which of its settings would use the machine
	TakesInput     bool // it is a source only while no route leads to it
	Serves         bool // it is a service that runs though nothing uses it

	// Err lists the mistakes in the struct's tags and methods. Such a component cannot be built.
	Err error

	bridge Bridge
}

// Fed returns the declaration as it stands once a route leads to the step.
func (c *Component) Fed() *Component {
	if c == nil || c.Kind != Source || !c.TakesInput {
		return c
	}
	fed := *c
	fed.Kind = Transform
	return &fed
}

// HasMethod tells whether it has one of the optional methods, such as Seek.
func (c *Component) HasMethod(name string) bool {
	if c.Plugin != nil {
		return slices.Contains(c.Methods(), name)
	}
	_, has := reflect.PointerTo(c.Type).MethodByName(name)
	return has
}

// Methods names those of its methods that Weir calls.
func (c *Component) Methods() (names []string) {
	if c.Plugin != nil {
		return c.Plugin.Remote.Methods(c)
	}
	h := c.bridge.Hooks(reflect.New(c.Type).Interface())
	for name, has := range map[string]bool{
		"Transform": h.Transform != nil, "Poll": h.Poll != nil, "Send": h.Batch != nil && c.Kind == Sink, "Process": h.Batch != nil && c.Kind != Sink,
		"Open": h.Open != nil, "Finish": h.Finish != nil, "Close": h.Close != nil, "Verify": h.Verify != nil, "Durable": h.Durable != nil,
		"Seek": h.Seek != nil, "Confine": h.Confine != nil, "Validate": h.Validate != nil, "Routes": h.Routes != nil, "Traits": h.Traits != nil,
	} {
		if has {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Implements tells whether a component of this process can use c through an interface.
func (c *Component) Implements(iface reflect.Type) bool {
	if c.Plugin != nil {
		return c.Plugin.Remote.Implements(c, iface)
	}
	return reflect.PointerTo(c.Type).Implements(iface)
}

// Same tells whether both run the same code. Either may be nil. A plug-in that is loaded again counts as other code.
func (c *Component) Same(other *Component) bool {
	if c == nil || other == nil {
		return c == other
	}
	return c.Type == other.Type && c.Plugin == other.Plugin && (c.Plugin == nil || c.Name == other.Name)
}

// Handle is the SDK's opaque view of a Component.
type Handle struct{ component *Component }

// NewHandle wraps c.
func NewHandle(c *Component) Handle { return Handle{c} }

// Component returns the declaration behind h.
func (h Handle) Component() *Component { return h.component }

// Field is the place of a declaration in Go source, which is where its help text stands.
type Field struct {
	Owner reflect.Type // the struct that declares it, perhaps an embedded one; nil in a plug-in's component
	Name  string
	Help  string // in a plug-in's component
	index []int
}

// Scope is what a property's expressions can read.
type Scope string

// The scopes of expressions.
const (
	NoExpression Scope = ""
	Environment  Scope = "environment" // variables, once, before the start
	Attributes   Scope = "attributes"  // each FlowFile's attributes too
)

// Property is one setting.
type Property struct {
	Field      Field
	Name       string
	OlderNames []string
	Type       string // text, integer, number, boolean, period, size, choice or service
	Default    string
	HasDefault bool
	Required   bool
	Sensitive  bool
	// Credentials says that user-named properties are options of a connection, and so may be passwords.
	Credentials bool
	Expression  Scope
	Values      []string
	Min, Max    string
	When        []Condition
	Service     reflect.Type // the interface that a referenced service must have
	// Accepts tells which services a plug-in's property can refer to. Its Service may be only a stand-in.
	Accepts func(*Component) bool
	// Unsupported is why Weir refuses any value but the default.
	Unsupported string
}

// Condition holds when a property has one of Values, or any value if there are none.
type Condition struct {
	Property string
	Values   []string
}

func (c Condition) String() string {
	if len(c.Values) == 0 {
		return `"` + c.Property + `" is set`
	}
	return `"` + c.Property + `" is ` + strings.Join(c.Values, " or ")
}

// Role is what becomes of a relationship's FlowFiles when it has no route.
type Role string

// The roles of relationships.
const (
	Data     Role = "data"     // it needs a route
	Failure  Role = "failure"  // they go to the error queue
	Retry    Role = "retry"    // they are tried again in place
	Optional Role = "optional" // they end there
)

// Relationship is a named way out of a processor.
type Relationship struct {
	Field      Field
	Name       string
	OlderNames []string
	Role       Role
	When       []Condition
	// Inactive is set in an Instance whose settings send nothing this way. It may have a route, and needs none.
	Inactive bool
}

// State is one stored map of a component.
type State struct {
	Field   Field
	Name    string
	Version int
	Cluster bool // shared by all nodes
}

// Property returns the property with the given present or older name, or nil. Case matters only to break a tie.
func (c *Component) Property(name string) *Property {
	if p := c.findProperty(func(known string) bool { return known == name }); p != nil || c.Dynamic != nil {
		return p // a user's own name may differ from a declared one by case alone
	}
	return c.findProperty(func(known string) bool { return strings.EqualFold(known, name) })
}

func (c *Component) findProperty(match func(string) bool) *Property {
	for _, p := range c.Properties {
		if match(p.Name) || slices.ContainsFunc(p.OlderNames, match) {
			return p
		}
	}
	return nil
}

// Offers tells whether c is a service that p can refer to.
func (c *Component) Offers(p *Property) bool {
	if c.Kind != Service || p.Service == nil {
		return false
	}
	if p.Accepts != nil {
		return p.Accepts(c)
	}
	return c.Implements(p.Service)
}
