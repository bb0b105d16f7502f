package recordpath

import (
	"maps"
	"slices"
	"strconv"

	"github.com/weirflow/weir/internal/lang/suggest"
	"github.com/weirflow/weir/sdk/record"
)

// parser reads this grammar:
//
//	condition = operand [operator operand]
//	operand   = route | text | number | name "(" [condition {"," condition}] ")"
//	route     = "/" | ("." | "..") {step} | step {step}
//	step      = ("/" | "//") (name | text | "*") | "/." | "/.." | "[" ("*" | keys | ranges | condition) "]"
type parser struct {
	scanner
	depth      int
	predicates int  // how many the parser is inside of
	relative   bool // a route outside of them starts with a dot
}

func (p *parser) whole() (node, error) {
	tree, err := p.condition()
	if err == nil && p.rest() != "" {
		return nil, p.expected("the end of the path (a name with spaces or signs needs quotes, as in /'unit price')")
	}
	return tree, err
}

func (p *parser) condition() (node, error) {
	if p.depth++; p.depth > MaxDepth {
		return nil, p.fail(p.at, "the path nests deeper than the limit of %d levels", MaxDepth)
	}
	defer func() { p.depth-- }()
	left, err := p.operand()
	if err != nil {
		return nil, err
	}
	for _, op := range operators {
		if p.take(op.sign) {
			right, err := p.operand()
			return &comparison{op, left, right}, err
		}
	}
	return left, nil
}

func (p *parser) operand() (node, error) {
	if p.sees("/", ".") {
		return p.route()
	}
	if p.seesString() {
		text, err := p.quoted()
		return &literal{record.String(text)}, err
	}
	start := p.at
	if digits := p.number(); digits != "" {
		number, ok := toNumber(record.String(digits))
		if !ok {
			return nil, p.fail(start, "%v", errTooManyDigits)
		}
		return &literal{number}, nil
	}
	name := p.name()
	if name == "" {
		return nil, p.expected("a path, a function, a number or a text in quotes")
	}
	if !p.take("(") {
		return nil, p.fail(start, "%.60q needs a slash before it to be a field, or quotes to be a text", name)
	}
	return p.call(start, name)
}

func (p *parser) call(start int, name string) (node, error) {
	c := &call{name: name, at: start, function: functions[name]}
	if c.function == nil {
		if nearest, ok := suggest.Nearest(name, slices.Sorted(maps.Keys(functions))); ok {
			return nil, p.fail(start, "unknown function %.60q; did you mean %s?", name, nearest)
		}
		return nil, p.fail(start, "unknown function %.60q", name)
	}
	for !p.take(")") {
		if len(c.args) > 0 && !p.take(",") {
			return nil, p.expected("a comma or ) in " + name)
		}
		arg, err := p.condition()
		if err != nil {
			return nil, err
		}
		c.args = append(c.args, arg)
	}
	if err := c.prepare(); err != nil {
		return nil, p.fail(start, "%s: %w", name, err)
	}
	return c, nil
}

func (p *parser) route() (node, error) {
	r := &route{at: p.at, relative: p.sees(".")}
	if p.take("..") {
		r.steps = append(r.steps, parent{})
	} else {
		p.take(".")
	}
	p.relative = p.relative || r.relative && p.predicates == 0
	for first := !r.relative; p.sees("/", "["); first = false {
		step, err := p.step(first)
		if err != nil {
			return nil, err
		}
		if step != nil {
			r.steps = append(r.steps, step)
		}
	}
	return r, nil
}

// step returns nil for one that stays where it is. Only the first slash of a route needs nothing after it.
func (p *parser) step(first bool) (step, error) {
	if p.take("[") {
		step, err := p.bracket()
		if err == nil && !p.take("]") {
			err = p.expected("]")
		}
		return step, err
	}
	deep := p.take("//") || !p.take("/")
	switch {
	case deep && p.take("*"):
		return descendants{all: true}, nil
	case p.take("*"):
		return children{}, nil
	case !deep && p.take(".."):
		return parent{}, nil
	case !deep && p.take("."):
		return nil, nil
	}
	var name string
	var err error
	if p.seesString() {
		name, err = p.quoted()
	} else if name = p.name(); name == "" {
		if first && !deep && !p.sees("/") {
			return nil, nil
		}
		err = p.expected("the name of a field")
	}
	if deep {
		return descendants{name: name}, err
	}
	return &child{name: name}, err
}

func (p *parser) bracket() (step, error) {
	if p.take("*") {
		return elements{}, nil
	}
	// A literal may also start a predicate, so look past it.
	ahead := p.scanner
	if p.seesString() {
		if _, err := ahead.quoted(); err != nil || ahead.sees(",", "]") {
			return p.keys()
		}
	} else if ahead.integer() != "" && (ahead.sees(",", "]", "..") || ahead.rest() == "") {
		return p.ranges()
	}
	start := p.at
	p.predicates++
	condition, err := p.condition()
	p.predicates--
	if err == nil && !isCondition(condition) {
		err = p.fail(start, "a predicate must be a comparison, or a filter function such as contains")
	}
	return predicate{condition}, err
}

func (p *parser) keys() (step, error) {
	var list keys
	for len(list) == 0 || p.take(",") {
		if !p.seesString() {
			return nil, p.expected("a key in quotes")
		}
		key, err := p.quoted()
		if err != nil {
			return nil, err
		}
		list = append(list, key)
	}
	return list, nil
}

func (p *parser) ranges() (step, error) {
	var list ranges
	for len(list) == 0 || p.take(",") {
		first, err := p.index()
		last := first
		if err == nil && p.take("..") {
			last, err = p.index()
		}
		if err != nil {
			return nil, err
		}
		list = append(list, span{first, last})
	}
	return list, nil
}

func (p *parser) index() (int, error) {
	digits := p.integer()
	if digits == "" {
		return 0, p.expected("an index")
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0, p.fail(p.at-len(digits), "the index %.20s is too large", digits)
	}
	return int(n), nil
}
