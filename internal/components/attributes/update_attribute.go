package attributes

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

// UpdateAttribute sets and deletes attributes. Every expression sees the FlowFile as it arrived, so one that needs
// another's result belongs in a second UpdateAttribute.
type UpdateAttribute struct {
	// Each property of your own sets the attribute of that name.
	Updates sdk.Dynamic[sdk.Expr[string]]
	// Deletes each attribute that the FlowFile arrived with and whose whole name matches this regular expression,
	// even if it is also set here. uuid stays, and filename and path go back to their defaults.
	Delete sdk.Expr[java.Regex] `prop:"Delete Attributes Expression,optional"`
	// Whether to keep the last value of each attribute set here, which ${getStateValue('name')} reads for the next
	// FlowFile. The values are saved together with the FlowFiles, so a crash neither skips nor repeats a count.
	// With state, the processor runs on one worker.
	StoreState string `prop:"Store State" default:"Do not store state" values:"Do not store state|Store state locally"`
	// What getStateValue gives for an attribute before the first FlowFile. It is needed with state, and may be empty.
	InitialValue *string `prop:"Stateful Variables Initial Value,optional" when:"Store State=Store state locally"`
	// Sizes a cache in NiFi. Weir has no such cache, and warns of any other value.
	CacheSize int `prop:"Cache Value Lookup Cache Size" was:"canonical-value-lookup-cache-size" default:"100" min:"0"`

	// The last value of each attribute.
	Variables sdk.State[string] `state:"variables"`

	// Every updated FlowFile.
	Success sdk.Rel
	// Gets nothing, since state and FlowFiles commit together. NiFi's flows may have a route from it.
	SetStateFail sdk.Rel `rel:"set state fail,optional" when:"Store State=Store state locally"`

	stateful bool
}

func (p *UpdateAttribute) Validate() error {
	var problems []error
	p.stateful = p.StoreState == "Store state locally"
	if p.stateful && p.InitialValue == nil {
		problems = append(problems, sdk.Invalid("Stateful Variables Initial Value", `must be set to store state, if only to ""`))
	}
	if p.CacheSize != 100 {
		problems = append(problems, sdk.Warning("Cache Value Lookup Cache Size", "has no effect, since Weir has no such cache"))
	}
	for _, update := range p.Updates {
		if update.Name == "uuid" {
			problems = append(problems, sdk.Warning(update.Name, "has no effect, since a FlowFile's uuid cannot be changed"))
		} else if strings.TrimSpace(update.Name) == "" {
			problems = append(problems, sdk.Invalid(update.Name, "is not a name for an attribute"))
		}
	}
	return errors.Join(problems...)
}

func (p *UpdateAttribute) Traits() sdk.Traits { return sdk.Traits{OneWorker: p.stateful} }

func (p *UpdateAttribute) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	var scope sdk.Attributes = f
	if p.stateful {
		scope = withState{f, p}
	}
	values := make([]string, 0, 16) // on the stack
	for _, update := range p.Updates {
		value, err := update.Value.Eval(scope)
		if err != nil {
			return sdk.Rel{}, err
		}
		values = append(values, value)
	}
	var doomed []string
	if p.Delete.IsSet() {
		var err error
		if doomed, err = p.namesToDelete(f); err != nil {
			return sdk.Rel{}, err
		}
	}
	for i, update := range p.Updates {
		f.Set(update.Name, values[i])
		if p.stateful {
			p.Variables.Set(f.Tx(), update.Name, values[i])
		}
	}
	if len(doomed) > 0 {
		f.Remove(doomed...)
	}
	return p.Success, nil
}

func (p *UpdateAttribute) namesToDelete(f *sdk.File) (names []string, err error) {
	pattern, err := p.Delete.Eval(f)
	if err != nil {
		return nil, err
	}
	for name := range f.Attributes() {
		matches, err := pattern.Matches(name)
		if err != nil {
			return nil, fmt.Errorf("find the attributes to delete: %w", err)
		}
		if matches {
			names = append(names, name)
		}
	}
	return names, nil
}

// withState adds to a FlowFile's attributes what getStateValue reads.
type withState struct {
	*sdk.File
	processor *UpdateAttribute
}

func (s withState) StateValue(name string) (string, bool) {
	if value, ok := s.processor.Variables.Get(s.Tx(), name); ok {
		return value, true
	}
	for _, update := range s.processor.Updates {
		if update.Name == name {
			return *s.processor.InitialValue, true
		}
	}
	return "", false
}
