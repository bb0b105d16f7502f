package attributes

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weirflow/weir/sdk"
)

// withState adds to a FlowFile's attributes what getStateValue reads.
type withState struct {
	*sdk.File
	processor *UpdateAttribute
}

func (s withState) StateValue(name string) (string, bool) {
	if value, ok := s.processor.Variables.Get(s.Tx(), name); ok {
		return value, true
	}
	if s.processor.variables[name] {
		return *s.processor.InitialValue, true
	}
	return "", false
}

func (p *UpdateAttribute) findVariables() {
	p.variables = map[string]bool{}
	for _, a := range p.actionsOf(p.rules) {
		p.variables[a.attribute] = true
	}
}

// Seek to NAME=VALUE sets what getStateValue gives for one attribute.
func (p *UpdateAttribute) Seek(_ context.Context, tx *sdk.Tx, to string) (string, error) {
	if !p.stateful {
		return "", errors.New(`there is no state, since "Store State" is not set`)
	}
	names := slices.Sorted(maps.Keys(p.variables))
	for _, name := range slices.Backward(names) { // so that a name with = in it comes before its start
		value, named := strings.CutPrefix(to, name+"=")
		if !named {
			continue
		}
		was, saved := p.Variables.Get(tx, name)
		if !saved {
			was = *p.InitialValue
		}
		p.Variables.Set(tx, name, value)
		return fmt.Sprintf("the state's value of %s will be %q; it was %q", name, value, was), nil
	}
	return "", fmt.Errorf("the position must be NAME=VALUE, for one of the attributes that are set: %s", strings.Join(names, ", "))
}
