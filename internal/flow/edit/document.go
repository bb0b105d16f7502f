package edit

import "github.com/weirflow/weir/internal/flow"

// Document is a flow as the API shows it.
type Document struct {
	Groups      []Group      `json:"groups" doc:"Each after the one around it. The first, with the empty id, is the flow."`
	Processors  []Processor  `json:"processors"`
	Services    []Service    `json:"services"`
	Funnels     []Part       `json:"funnels"`
	Ports       []Port       `json:"ports"`
	Connections []Connection `json:"connections"`
	Labels      []Label      `json:"labels"`
}

// Part is what every part has. Of the settings it has those that are set.
type Part struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Group string `json:"group" doc:"The id of the group that it is in."`
	At    *Point `json:"at,omitempty" doc:"Missing if it has never been placed."`
	Settings
}

// Group is a process group, or the flow.
type Group struct {
	Part
	Hidden     bool        `json:"hidden,omitempty" doc:"You may see only a group within it, so only its name is here."`
	Parameters []Parameter `json:"parameters"`
	Variables  []Variable  `json:"variables"`
}

// Parameter is a value that #{name} stands for.
type Parameter struct {
	Name        string  `json:"name"`
	Value       *string `json:"value,omitempty" doc:"Never that of a secret."`
	Secret      bool    `json:"secret,omitempty"`
	Lifted      bool    `json:"lifted,omitempty" doc:"It holds what was typed into a sensitive property, and goes when nothing uses it."`
	Env         string  `json:"env,omitempty"`
	File        string  `json:"file,omitempty"`
	Description string  `json:"description,omitempty"`
}

// Variable is a value that ${name} stands for.
type Variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Service is a controller service.
type Service struct {
	Part
	Type       string     `json:"type" doc:"Its present name, with @VERSION if it is held to one, or as written if there is no such component."`
	Unknown    bool       `json:"unknown,omitempty" doc:"There is no such component."`
	ImportNote string     `json:"importNote,omitempty" doc:"Why an import left it as a placeholder, from the comment above it. That may have been put right since."`
	Properties []Property `json:"properties" doc:"Those that are set, in order."`
}

// Property is one that is set.
type Property struct {
	Name      string `json:"name" doc:"Its present name."`
	Written   string `json:"written,omitempty" doc:"The name in the flow's text and in problems, if that is another."`
	Value     string `json:"value" doc:"A secret in it stands as a #{parameter}."`
	Secret    bool   `json:"secret,omitempty" doc:"All of it is a secret that was typed in, so show a mask."`
	UserNamed bool   `json:"userNamed,omitempty" doc:"The component declares none of this name."`
	Service   string `json:"service,omitempty" doc:"The id of the service that it names."`
}

// Processor is a step that runs a component.
type Processor struct {
	Service
	TakesInput    bool           `json:"takesInput"`
	Relationships []Relationship `json:"relationships" doc:"With those that its settings add, and those that only a route still names."`
}

// Relationship is one way out of a processor.
type Relationship struct {
	Name     string `json:"name"`
	Role     string `json:"role" enum:"data,failure,retry,optional,unknown" doc:"It is unknown if the processor does not have it."`
	Routed   bool   `json:"routed"`
	Unrouted string `json:"unrouted" enum:"invalid,errors,retry,drop,unused" doc:"What comes of having no route. With these settings nothing goes to one that is unused."`
}

// Port is a way into or out of a group.
type Port struct {
	Part
	Kind flow.Kind `json:"kind" enum:"input,output"`
}

// Connection is one target of a route. Its from, relationship and to name its queue.
type Connection struct {
	From         string `json:"from"`
	Relationship string `json:"relationship" doc:"Its present name. It is empty from a funnel or a port."`
	To           string `json:"to" doc:"A step's id, drop or errors."`
	Group        string `json:"group" doc:"The id of the group in which it is drawn."`
	Queue        *Queue `json:"queue,omitempty" doc:"Its settings, if it has any."`
	InPlace      bool   `json:"inPlace,omitempty" doc:"It is a loop that is tried again in place, and has no queue."`
	Dangling     bool   `json:"dangling,omitempty" doc:"No step has the name, which then stands in to."`
}

// Label is a note on the canvas.
type Label struct {
	ID    string `json:"id" doc:"It holds for this revision only."`
	Group string `json:"group"`
	Text  string `json:"text"`
	At    Point  `json:"at"`
	Size  *Point `json:"size,omitempty"`
}
