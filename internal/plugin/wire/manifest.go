package wire

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/weirflow/weir/internal/decl"
)

// Manifest is the answer to OpDescribe, as JSON. Its types are apart from those of decl, which are free to change.
type Manifest struct {
	Name       string      `json:"name"`
	Version    string      `json:"version"`
	Components []Component `json:"components"`
	// Mistakes is what is wrong with the declarations, which keeps the plug-in from loading.
	Mistakes string `json:"mistakes,omitempty"`
}

// Component is a decl.Component.
type Component struct {
	Name           string         `json:"name"`
	OlderNames     []string       `json:"olderNames,omitempty"`
	Kind           decl.Kind      `json:"kind"`
	Help           string         `json:"help,omitempty"`
	Properties     []Property     `json:"properties,omitempty"`
	Dynamic        *Property      `json:"dynamic,omitempty"`
	Relationships  []Relationship `json:"relationships,omitempty"`
	States         []State        `json:"states,omitempty"`
	Writes         []string       `json:"writes,omitempty"`
	DynamicRoutes  bool           `json:"dynamicRoutes,omitempty"`
	OutsideEffects bool           `json:"outsideEffects,omitempty"`
	Restricted     bool           `json:"restricted,omitempty"`
	Confinable     bool           `json:"confinable,omitempty"`
	TakesInput     bool           `json:"takesInput,omitempty"`
	Serves         bool           `json:"serves,omitempty"`
	Methods        []string       `json:"methods,omitempty"` // of those that the engine calls
	Offers         Offers         `json:"offers,omitempty"`
}

// Property is a decl.Property.
type Property struct {
	Field       string      `json:"field"`
	Name        string      `json:"name"`
	OlderNames  []string    `json:"olderNames,omitempty"`
	Help        string      `json:"help,omitempty"`
	Type        string      `json:"type"`
	Default     *string     `json:"default,omitempty"`
	Required    bool        `json:"required,omitempty"`
	Sensitive   bool        `json:"sensitive,omitempty"`
	Credentials bool        `json:"credentials,omitempty"`
	Expression  decl.Scope  `json:"expression,omitempty"`
	Values      []string    `json:"values,omitempty"`
	Min         string      `json:"min,omitempty"`
	Max         string      `json:"max,omitempty"`
	When        []Condition `json:"when,omitempty"`
	Unsupported string      `json:"unsupported,omitempty"`
	// Needs is what a service of another program must offer, or 0 if none can serve. Own names this program's that can.
	Needs Offers   `json:"needs,omitempty"`
	Own   []string `json:"own,omitempty"`
}

// Condition is a decl.Condition.
type Condition struct {
	Property string   `json:"property"`
	Values   []string `json:"values,omitempty"`
}

// Relationship is a decl.Relationship.
type Relationship struct {
	Field      string      `json:"field"`
	Name       string      `json:"name"`
	OlderNames []string    `json:"olderNames,omitempty"`
	Help       string      `json:"help,omitempty"`
	Role       decl.Role   `json:"role"`
	When       []Condition `json:"when,omitempty"`
}

// State is a decl.State.
type State struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	Cluster bool   `json:"cluster,omitempty"`
}

var (
	pluginName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)
	version    = regexp.MustCompile(`^(0|[1-9]\d{0,8})(\.(0|[1-9]\d{0,8})){2}(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?$`)
	typeName   = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
)

// mainMethods has the method that makes a component of each kind.
var mainMethods = map[decl.Kind]string{
	decl.Transform: "Transform", decl.Source: "Poll", decl.Sink: "Send", decl.Processor: "Process", decl.Service: "",
}

// Check returns all that keeps the plug-in from loading.
func (m *Manifest) Check() error {
	var problems []error
	refuse := func(wrong bool, format string, args ...any) {
		if wrong {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	refuse(m.Mistakes != "", "%s", m.Mistakes)
	refuse(!pluginName.MatchString(m.Name), "its Name, %q, must be 1 to 64 letters, digits, '.', '_' and '-'", m.Name)
	refuse(!version.MatchString(m.Version), "its Version, %q, must be one such as 1.2.0 or 2.0.0-rc.1", m.Version)
	refuse(len(m.Components) == 0 && m.Mistakes == "", "it has no Components")
	seen := map[string]bool{}
	for _, c := range m.Components {
		method, known := mainMethods[c.Kind]
		refuse(!typeName.MatchString(c.Name), "%q cannot be the name of a component; declare a named struct without type parameters", c.Name)
		refuse(seen[c.Name], "it has two components named %s", c.Name)
		refuse(!known || method != "" && !slices.Contains(c.Methods, method), "%s is not a %s that this Weir can run", c.Name, cmp.Or(c.Kind, "component"))
		seen[c.Name] = true
	}
	return errors.Join(problems...)
}
