package attributes

import (
	"context"
	"errors"
	"fmt"

	"github.com/weirflow/weir/internal/kit/ruleset"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

// UpdateAttribute sets and deletes attributes. Every expression sees the FlowFile as it arrived, so one that needs
// another's result belongs in a second UpdateAttribute.
//
// With an Advanced Rules Policy it also has rules, which set attributes only on some FlowFiles. A rule is a few
// properties of your own. "Rule NAME, when" is a condition, and so are "Rule NAME, when 2" and so on; all must hold.
// "Rule NAME, set ATTRIBUTE" sets an attribute, in place of the processor's own value for it. "Rule NAME, delete" takes
// the place of the Delete Attributes Expression, and "Rule NAME, about" is a comment. UpdateAttribute.matchedRule gets
// the NAME of the last rule that applied, or the value of its "Rule NAME, name".
type UpdateAttribute struct {
	// Each property of your own sets the attribute of that name, or is part of a rule.
	Updates sdk.Dynamic[sdk.Expr[string]]
	// Deletes each attribute that the FlowFile arrived with and whose whole name matches this regular expression,
	// even if it is also set here. uuid stays, and filename and path go back to their defaults.
	Delete sdk.Expr[java.Regex] `prop:"Delete Attributes Expression,optional"`
	// Switches rules on, and says what happens when several match. With use-original they all apply to the FlowFile, and
	// a later one wins. With use-clone the first applies to it, and each other to a copy.
	Policy string `prop:"Advanced Rules Policy,optional" values:"use-clone|use-original"`
	// Whether to keep the last value of each attribute set here, which ${getStateValue('name')} reads for the next
	// FlowFile. The values are saved together with the FlowFiles, so a crash neither skips nor repeats a count.
	// With state, the processor runs on one worker. `weir state reset STEP --to NAME=VALUE` sets a value.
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

	stateful  bool
	always    []action
	rules     []*rule
	variables map[string]bool // the attributes that anything here sets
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
	problems = append(problems, p.sortProperties())
	p.findVariables()
	return errors.Join(problems...)
}

func (p *UpdateAttribute) Traits() sdk.Traits { return sdk.Traits{OneWorker: p.stateful} }

func (p *UpdateAttribute) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	var scope sdk.Attributes = f
	if p.stateful {
		scope = withState{f, p}
	}
	matched, err := p.matching(scope)
	if err != nil {
		return sdk.Rel{}, err
	}
	var cloning []*rule
	if p.Policy == ruleset.UseClone && len(matched) > 1 {
		matched, cloning = matched[:1], matched[1:]
	}
	own, values, err := p.evaluate(f, scope, matched, make([]string, 0, 16)) // on the stack
	if err != nil {
		return sdk.Rel{}, err
	}
	// All is evaluated before anything changes, so that each clone sees the FlowFile and the state as they were.
	others, otherValues := make([]update, len(cloning)), make([][]string, len(cloning))
	for i := range cloning {
		if others[i], otherValues[i], err = p.evaluate(f, scope, cloning[i:i+1], nil); err != nil {
			return sdk.Rel{}, err
		}
	}
	clones := make([]*sdk.File, len(others))
	for i := range clones {
		clones[i] = f.Fork()
	}
	p.apply(f, own, values)
	for i, clone := range clones {
		p.apply(clone, others[i], otherValues[i])
		clone.Route(p.Success)
	}
	return p.Success, nil
}

// An update is what will change in one FlowFile. The actions' values go beside it, so that they can stay on the stack.
type update struct {
	actions []action
	doomed  []string
	matched bool
	rule    string
}

func (p *UpdateAttribute) evaluate(f *sdk.File, scope sdk.Attributes, matched []*rule, values []string) (u update, _ []string, err error) {
	u = update{actions: p.actionsOf(matched), matched: len(matched) > 0}
	for _, a := range u.actions {
		value, err := a.value.Eval(scope)
		if err != nil {
			return u, nil, err
		}
		values = append(values, value)
	}
	if u.matched {
		if u.rule, err = matched[len(matched)-1].shownName(scope); err != nil {
			return u, nil, err
		}
	}
	if u.matched || p.Delete.IsSet() {
		u.doomed, err = p.namesToDelete(f, matched)
	}
	return u, values, err
}

func (p *UpdateAttribute) apply(f *sdk.File, u update, values []string) {
	for i, a := range u.actions {
		f.Set(a.attribute, values[i])
		if p.stateful {
			p.Variables.Set(f.Tx(), a.attribute, values[i])
		}
	}
	if u.matched {
		f.Set(matchedRuleAttribute, u.rule)
	}
	if len(u.doomed) > 0 {
		f.Remove(u.doomed...)
	}
}

func (p *UpdateAttribute) namesToDelete(f *sdk.File, matched []*rule) (names []string, err error) {
	pattern, set, err := p.deletion(f, matched)
	if err != nil || !set {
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
