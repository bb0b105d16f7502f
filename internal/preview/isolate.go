package preview

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/flowtest"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/sdk"
)

// Isolate returns a plan with only one processor or service of p, and the services that it needs. What is disabled,
// and a processor that only lacks routes, is enabled in it.
func Isolate(p *plan.Plan, id string) (*plan.Plan, error) {
	alone := &plan.Plan{Name: p.Name, Secrets: p.Secrets}
	var add func(id string) bool
	addAll := func(unit plan.Unit) bool {
		return !slices.ContainsFunc(slices.Sorted(maps.Values(unit.Services)), func(id string) bool { return !add(id) })
	}
	add = func(id string) bool {
		isIt := func(s plan.Service) bool { return s.ID == id }
		at := slices.IndexFunc(p.Services, isIt)
		if at < 0 || slices.ContainsFunc(alone.Services, isIt) {
			return at >= 0
		}
		sound := addAll(p.Services[at].Unit)
		enabled := p.Services[at]
		enabled.Disabled = false
		alone.Services = append(alone.Services, enabled)
		return sound
	}
	at := slices.IndexFunc(p.Steps, func(s plan.Step) bool { return s.ID == id })
	if at < 0 && add(id) {
		return alone, nil
	} else if at < 0 || p.Steps[at].Component == nil || !addAll(p.Steps[at].Unit) {
		return nil, ErrInvalid
	}
	alone.Steps = []plan.Step{{Unit: p.Steps[at].Unit}}
	return alone, nil
}

// ErrInvalid says that a part has mistakes, which the flow's problems name.
var ErrInvalid = errors.New("it is not valid")

// Outside says how the step of an isolated plan reaches outside Weir, or returns "".
func Outside(p *plan.Plan) string {
	switch c := p.Steps[0].Component; {
	case c.Kind == decl.Source:
		return c.Name + " is a source, and would really be asked for data"
	case c.OutsideEffects:
		return c.Name + " would really do its work outside the flow, as when it runs"
	case flowtest.ReadsOwnServer(c):
		return c.Name + " would really read from its server"
	}
	for _, s := range p.Services {
		if s.Component != nil && (s.Component.OutsideEffects || s.Component.Serves || flowtest.Connects(s.Unit)) {
			return fmt.Sprintf("it would really use the server of the service %q", s.Name)
		}
	}
	return ""
}

// apart has the settings by which a step would share something at its server with the one that runs, and the values
// that keep it from that. An empty one is left out.
var apart = []decl.Value{
	{Name: "Join Group", Text: "false"},       // a consumer group would give it partitions
	{Name: "Server ID"},                       // MySQL drops the other reader that has it
	{Name: "Delivery", Text: "at-least-once"}, // it would leave rows in the ledger
}

// apartAtBroker keeps an MQTT client from taking over the running one's session, or a share of its messages.
func apartAtBroker(c *decl.Component) []decl.Value {
	if c.Property("MQTT Specification Version") == nil {
		return nil
	}
	return []decl.Value{{Name: "Client ID"}, {Name: "Session State", Text: "true"}, {Name: "Group ID"}, {Name: "Last Will Message"}}
}

// keepApart changes an isolated plan so that its step cannot disturb the flow's own.
func keepApart(p *plan.Plan) {
	step := &p.Steps[0]
	for _, setting := range slices.Concat(apart, apartAtBroker(step.Component)) {
		property := step.Component.Property(setting.Name)
		if property == nil || len(property.Values) > 0 && !slices.Contains(property.Values, setting.Text) {
			continue
		}
		step.Config.Properties = slices.DeleteFunc(slices.Clone(step.Config.Properties), func(v decl.Value) bool {
			return step.Component.Property(v.Name) == property
		})
		if setting.Text != "" {
			step.Config.Properties = append(step.Config.Properties, setting)
		}
	}
	for i, s := range p.Services {
		if s.Component.Implements(reflect.TypeFor[sdk.Cache]()) {
			p.Services[i] = plan.Service{Unit: plan.Unit{ID: s.ID, Name: s.Name}, Provided: &emptyCache{values: map[string][]byte{}}}
		} else if usesRefreshToken(s.Unit) {
			p.Services[i] = plan.Service{Unit: plan.Unit{ID: s.ID, Name: s.Name}, Provided: noTokens{s.Name}}
		}
	}
}
