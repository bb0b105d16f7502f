package nifi

// Report is what an import or an export met. No list is nil.
type Report struct {
	Format     Format `json:"format"`
	Version    string `json:"nifiVersion"`
	Processors int    `json:"processors"`
	// Unsupported lists what cannot start: in Weir after an import, in NiFi after an export.
	Unsupported []Finding `json:"unsupported"`
	// Needs lists what the file lacks: a password, a service defined elsewhere, or what was already invalid in NiFi.
	Needs []Finding `json:"needs"`
	// Notes lists what was changed or left out, and needs no action to start.
	Notes     []Finding  `json:"notes"`
	Scripts   []Script   `json:"scripts"`
	Positions []Position `json:"positions"`
	// Startable lists the outermost groups in which nothing is unsupported, if anything in the flow is.
	Startable []string `json:"startable"`
}

// Finding is one thing to know about a flow.
type Finding struct {
	// Component is the path of the step, service or group, and empty for the whole flow.
	Component string `json:"component"`
	Type      string `json:"type,omitempty"`
	Property  string `json:"property,omitempty"`
	// Parameter is the one to set, where that meets a need.
	Parameter   string `json:"parameter,omitempty"`
	Reason      string `json:"reason"`
	Replacement string `json:"replacement,omitempty"` // the nearest thing that works
}

// Script is one in a language that Weir does not run. Its text stays in its step.
type Script struct {
	Component string `json:"component"`
	Language  string `json:"language"`
	File      string `json:"file,omitempty"`
	Lines     int    `json:"lines"`
}

// Position is a source that keeps its place in NiFi's state, which no flow file holds.
type Position struct {
	Component string `json:"component"`
	// Find says where NiFi shows the value that Command lacks.
	Find    string `json:"find"`
	Command string `json:"command"`
}
