package attributes

import (
	"context"
	"errors"

	"github.com/weirflow/weir/sdk"
)

const (
	routeAttribute = "RouteOnAttribute.Route"

	byName = "Route to Property name"
	ifAll  = "Route to 'match' if all match"

	notACondition = "must be one expression that gives true or false, such as ${status:equals('ok')}, with nothing around it"
)

// RouteOnAttribute routes FlowFiles by conditions on their attributes. The attribute RouteOnAttribute.Route names the
// relationship that each took.
type RouteOnAttribute struct {
	// Each property of your own is a condition: one expression that gives true or false, such as
	// ${filename:endsWith('.csv')}.
	Conditions sdk.Dynamic[sdk.Expr[string]]
	// With "Route to Property name", each condition is a relationship, and a FlowFile that meets several goes to each
	// of them. The other two send it to "matched" if it meets all of the conditions, or any.
	Strategy string `prop:"Routing Strategy" default:"Route to Property name" values:"Route to Property name|Route to 'match' if all match|Route to 'match' if any matches"`

	// FlowFiles that meet all of the conditions, or any, as the strategy asks.
	Matched sdk.Rel `when:"Routing Strategy=Route to 'match' if all match|Route to 'match' if any matches"`
	// FlowFiles that go nowhere else.
	Unmatched sdk.Rel
}

func (p *RouteOnAttribute) Validate() error {
	var problems []error
	for _, condition := range p.Conditions {
		if !condition.Value.IsCondition() {
			problems = append(problems, sdk.Invalid(condition.Name, notACondition))
		}
	}
	return errors.Join(problems...)
}

func (p *RouteOnAttribute) Routes() (routes []sdk.Rel) {
	if p.Strategy == byName {
		for _, condition := range p.Conditions {
			routes = append(routes, sdk.NewRel(condition.Name))
		}
	}
	return routes
}

func (p *RouteOnAttribute) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	met := make([]string, 0, 8) // on the stack
	for _, condition := range p.Conditions {
		result, err := condition.Value.Eval(f)
		if err != nil {
			return sdk.Rel{}, err
		}
		if result == "true" {
			met = append(met, condition.Name)
		}
	}
	to := p.Unmatched
	switch p.Strategy {
	case byName:
		for i, name := range met {
			if i == 0 {
				to = sdk.NewRel(name)
				continue
			}
			clone := f.Fork()
			clone.Set(routeAttribute, name)
			clone.Route(sdk.NewRel(name))
		}
	case ifAll:
		if len(met) == len(p.Conditions) {
			to = p.Matched
		}
	default:
		if len(met) > 0 {
			to = p.Matched
		}
	}
	f.Set(routeAttribute, to.String())
	return to, nil
}
