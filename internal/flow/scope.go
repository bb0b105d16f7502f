package flow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/weirflow/weir/internal/plan"
)

// Limits on a flow, beside those on its YAML.
const (
	MaxNesting = 32  // groups within groups
	MaxName    = 200 // bytes in a name or id
	MaxWorkers = 256
)

// scope is a group, and the names that are declared in it.
type scope struct {
	*Group
	compiler *compiler
	parent   *scope
	id, path string
	depth    int
	disabled bool
	standing standing
	// A mistake in its settings, or in those of a group around it, leaves it unknown how its steps or its ports should run.
	unsettled, intakeUnsettled, releaseUnsettled bool
	brokenVariables                              []string

	parameters map[string]*parameter
	variables  map[string]string // with those that it inherits
	services   []*service
	serviceBy  map[string]*service
	steps      map[string]*step
	groups     map[string]*scope
	names      []string // of its steps and groups, in order
	inputs     []*step
	outputs    []*step
}

// progress is how far a part that is resolved on demand has come.
type progress uint8

const (
	untouched progress = iota
	underway
	sound
	broken
)

// declare gives everything in a group its id, so that a name can be used above the line that declares it.
func (c *compiler) declare(g *Group, parent *scope) *scope {
	s := &scope{
		Group: g, compiler: c, parent: parent, parameters: map[string]*parameter{},
		serviceBy: map[string]*service{}, steps: map[string]*step{}, groups: map[string]*scope{},
	}
	if parent != nil {
		s.path, s.id = parent.claim(g.Identity)
		s.depth, s.disabled, s.variables = parent.depth+1, parent.disabled, parent.variables
		s.unsettled, s.brokenVariables = parent.unsettled, parent.brokenVariables
		parent.groups[g.Name.Value] = s
	}
	s.standing = c.standingOf(s.path)
	if s.depth > MaxNesting {
		c.about(s.path, s.id).fail(g.Name.Line, "groups are nested deeper than the limit of %d", MaxNesting)
		return s
	}
	c.scopes = append(c.scopes, s)
	s.declareParameters()
	s.declareVariables()
	s.declareSettings()
	for i := range g.Services {
		s.declareService(&g.Services[i])
	}
	for i := range g.Inputs {
		s.inputs = append(s.inputs, s.declareJunction(&g.Inputs[i], plan.InputPort))
	}
	for i := range g.Processors {
		p := &g.Processors[i]
		s.declareStep(p.Identity, plan.Processor, p.Disabled).processor = p
	}
	for i := range g.Funnels {
		s.declareJunction(&g.Funnels[i], plan.Funnel)
	}
	for i := range g.Groups {
		c.declare(&g.Groups[i], s)
	}
	for i := range g.Outputs {
		s.outputs = append(s.outputs, s.declareJunction(&g.Outputs[i], plan.OutputPort))
	}
	return s
}

func (s *scope) declareVariables() {
	if len(s.Variables) == 0 {
		return
	}
	own := make(map[string]string, len(s.variables)+len(s.Variables))
	maps.Copy(own, s.variables)
	v := s.values(s.compiler.only(s.path, s.id))
	for _, variable := range s.Variables {
		name := variable.Name.Value
		if s.compiler.failing(func() { own[name], _ = v.text(Text{variable.Value, variable.Name.Line}) }) {
			s.brokenVariables = append(slices.Clip(s.brokenVariables), name)
		} else if slices.Contains(s.brokenVariables, name) {
			s.brokenVariables = slices.DeleteFunc(slices.Clone(s.brokenVariables), func(outer string) bool { return outer == name })
		}
	}
	s.variables = own
}

func (s *scope) declareSettings() {
	c, g := s.compiler, plan.Group{ID: s.id}
	v := s.values(c.only(s.path, s.id))
	s.unsettled = c.failing(func() {
		s.disabled = v.flag("disabled", s.Disabled) || s.disabled
		g.FullProvenance = v.choice("provenance", s.Provenance, "sampled", "full") == "full"
	}) || s.unsettled
	s.intakeUnsettled = c.failing(func() {
		intakes := map[string]plan.Intake{"one": plan.IntakeOne, "batch": plan.IntakeBatch}
		switch intake := intakes[v.choice("intake", s.Intake, "any", "one", "batch")]; {
		case intake == plan.IntakeAny:
		case s.parent == nil:
			v.fail(s.Intake.Line, `"intake" applies to what enters from the group around, and no group encloses the flow`)
		case len(s.Inputs) == 0:
			v.fail(s.Intake.Line, `"intake" applies at a group's input ports, and this group has no "inputs"`)
		default:
			g.Intake = intake
		}
	})
	s.releaseUnsettled = c.failing(func() {
		if g.ReleaseTogether = v.choice("release", s.Release, "each", "together") == "together"; g.ReleaseTogether && len(s.Outputs) == 0 {
			v.fail(s.Release.Line, `"release" applies at a group's output ports, and this group has no "outputs"`)
			g.ReleaseTogether = false
		}
	})
	if s.parent != nil {
		g.Parent = s.parent.id
	}
	if g != (plan.Group{}) {
		s.compiler.plan.Groups = append(s.compiler.plan.Groups, g)
	}
}

func (s *scope) declareJunction(j *Junction, role plan.Role) *step {
	declared := s.declareStep(j.Identity, role, j.Disabled)
	declared.junction = j
	return declared
}

func (s *scope) declareStep(identity Identity, role plan.Role, disabled Text) *step {
	path, id := s.claim(identity)
	declared := &step{reporter: s.compiler.only(path, id), scope: s, name: identity.Name}
	declared.ID, declared.Name, declared.Role, declared.Group = id, path, role, s.id
	declared.Disabled = s.values(declared.reporter).flag("disabled", disabled) || s.disabled || s.standing != chosen
	s.steps[identity.Name.Value] = declared
	s.compiler.steps = append(s.compiler.steps, declared)
	return declared
}

// claim takes a name that routes can lead to, and an id.
func (s *scope) claim(identity Identity) (path, id string) {
	name := identity.Name
	path, id = Join(s.path, name.Value), s.idOf(identity)
	r := s.compiler.about(path, id)
	switch {
	case s.steps[name.Value] != nil || s.groups[name.Value] != nil:
		r.fail(name.Line, "another step or group here has this name")
	case IsEnd(name.Value) || IsEnd(id):
		r.fail(name.Line, "%q and %q are reserved for routes; choose another name", plan.Drop, plan.Errors)
	default:
		s.compiler.own(r, id, identity)
	}
	s.names = append(s.names, name.Value)
	return path, id
}

func (s *scope) idOf(identity Identity) string { return identity.Within(s.id) }

func (c *compiler) own(r reporter, id string, identity Identity) {
	r.checkName(identity.Name, "a name")
	if identity.ID.isSet() {
		for segment := range strings.SplitSeq(strings.TrimPrefix(identity.ID.Value, "/"), "/") {
			r.checkName(Text{segment, identity.ID.Line}, "an id")
		}
	}
	if owner, taken := c.owners[id]; taken {
		r.fail(cmp.Or(identity.ID.Line, identity.Name.Line), "its id is already that of %q; give one of them another `id`", owner)
	}
	c.owners[id] = r.part
}

func (r reporter) checkName(name Text, what string) {
	if err := CheckName(name.Value); err != nil {
		r.fail(name.Line, "%s %v", what, err)
	}
}

// CheckName says why a text cannot be a name, or one segment of an id. Its error continues "a name".
func CheckName(name string) error {
	switch {
	case strings.Trim(name, ". ") == "":
		return errors.New("cannot be empty or only dots")
	case len(name) > MaxName:
		return fmt.Errorf("cannot be longer than %d bytes", MaxName)
	case strings.ContainsFunc(name, func(c rune) bool { return c == '/' || c == '\\' || unicode.IsControl(c) }):
		return errors.New("cannot have a slash or a control character in it")
	}
	return nil
}

// IsEnd tells whether a route's target is one of those that are not steps.
func IsEnd(target string) bool { return target == plan.Drop || target == plan.Errors }
