package jsonpath

import (
	"errors"
	"maps"
	"slices"

	"github.com/weirflow/weir/internal/lang/suggest"
)

// call is a function with its arguments.
type call struct {
	name      string
	function  function
	arguments []operand
	// counted is what length(path) measures.
	counted *Path
}

func (p *parser) call(name, ends string) (step, error) {
	c := &call{name: name}
	var known bool
	if c.function, known = functions[name]; !known {
		start := p.pos - len(name)
		if nearest, ok := suggest.Nearest(name, slices.Sorted(maps.Keys(functions))); ok {
			return step{}, p.errorAt(start, "unknown function %q; did you mean %s?", name, nearest)
		}
		return step{}, p.errorAt(start, "unknown function %.40q", name)
	}
	s := step{kind: stepCall, call: c}
	if p.take("()") {
		if !p.ended(ends) {
			return s, p.errorf("nothing can follow %s(); to go on from an element, use an index such as [0] or [-1]", name)
		}
		return s, nil
	}
	arguments, err := p.arguments()
	if err != nil {
		return s, err
	}
	return s, c.bind(arguments)
}

func (p *parser) arguments() ([]operand, error) {
	defer p.unnest()
	if err := p.nest(); err != nil {
		return nil, err
	}
	p.take("(")
	if p.takeAfterBlanks(")") {
		return nil, nil
	}
	var arguments []operand
	for more := true; more; more = p.takeAfterBlanks(",") {
		var argument operand
		var err error
		switch p.skipBlanks(); {
		case p.atAny("$@"):
			argument.path, err = p.path(endsArgument)
		case p.atAny(`"{-0123456789`):
			argument.value, err = p.literal()
		default:
			err = p.errorf("expected an argument: a path, a number, an object, or text in double quotes")
		}
		if err != nil {
			return nil, err
		}
		arguments = append(arguments, argument)
	}
	return arguments, p.expect(")")
}

func (c *call) bind(arguments []operand) error {
	c.arguments = arguments
	if c.function != fnLength || len(arguments) == 0 {
		return nil
	}
	of := arguments[0].path
	if of == nil {
		return errors.New("the argument of " + c.name + " must be a path")
	}
	c.counted = of
	if len(of.steps) > 0 && !of.endsInCall() {
		c.counted = newPath(of.String(), of.relative, append(slices.Clone(of.steps), step{kind: stepWildcard}))
		c.counted.definite = of.definite
	}
	return nil
}

// callOnWholeScan turns $..price.sum() into $.sum($..price), as Jayway does, so
// that the function sees all matches at once.
func callOnWholeScan(text string, steps []step) ([]step, error) {
	if len(steps) == 0 || steps[0].kind != stepScan || steps[len(steps)-1].kind != stepCall {
		return steps, nil
	}
	first := slices.IndexFunc(steps, func(s step) bool { return s.kind == stepCall })
	c := steps[first].call
	if steps[first-1].kind == stepScan {
		return nil, errors.New("expected a name between .. and " + c.name + "()")
	}
	return steps[first:], c.bind([]operand{{path: newPath(text, false, steps[:first:first])}})
}
