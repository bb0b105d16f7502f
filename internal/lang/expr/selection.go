package expr

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/lang/java"
)

// A selection is a subject with many values. The functions after it run once for
// each, and read it from the scope.
type selection struct {
	name   string
	all    bool
	values selector
}

type selector func(scope) ([]value, error)

var selectionFunctions = map[string]function{
	"anyAttribute":          selecting(alone(textKind).orMore(), false, namedAttributes),
	"allAttributes":         selecting(alone(textKind).orMore(), true, namedAttributes),
	"anyMatchingAttribute":  selecting(alone(textKind).orMore(), false, matchingAttributes),
	"allMatchingAttributes": selecting(alone(textKind).orMore(), true, matchingAttributes),
	"anyDelineatedValue":    selecting(alone(textKind, textKind), false, delineatedValues),
	"allDelineatedValues":   selecting(alone(textKind, textKind), true, delineatedValues),

	"join":  on(textKind, textKind).reducing().gives(textKind, join),
	"count": on(anyKind).reducing().gives(wholeKind, count),
}

func selecting(signature function, all bool, build func(*call) (selector, error)) function {
	return signature.gives(textKind, func(c *call) (evaluator, error) {
		values, err := build(c)
		c.selection = &selection{name: c.name, all: all, values: func(s scope) ([]value, error) {
			selected, err := values(s)
			if err != nil {
				return nil, c.fail(err)
			}
			if len(selected) == 0 { // NiFi then evaluates once, with null.
				return []value{null}, nil
			}
			return selected, nil
		}}
		return func(s scope) (value, error) { return textIf(s.item, s.hasItem), nil }, err
	})
}

// each evaluates chain for each value, until visit returns false. With no selection it does so once.
func (sel *selection) each(s scope, chain evaluator, visit func(i int, result value) bool) (err error) {
	values := []value{null}
	if sel != nil {
		if values, err = sel.values(s); err != nil {
			return err
		}
	}
	for i, v := range values {
		s.item, s.hasItem = v.text, !v.isNull()
		if result, err := chain(s); err != nil || !visit(i, result) {
			return err
		}
	}
	return nil
}

// finish makes one result from the chain of functions that follows the selection.
func (sel *selection) finish(chain node, reduced bool) (node, error) {
	switch {
	case reduced && sel.all:
		return chain, nil
	case chain.kind != booleanKind && sel.all:
		return node{}, fmt.Errorf("%s gives many values, so the expression must end in a test, join or count", sel.name)
	case chain.kind != booleanKind:
		return node{}, fmt.Errorf("%s gives many values, so the expression must end in a test", sel.name)
	}
	return node{kind: booleanKind, eval: func(s scope) (value, error) {
		verdict := sel.all
		err := sel.each(s, chain.eval, func(i int, result value) bool {
			if result.isNull() && i > 0 { // In NiFi a null is false if it comes first, and is passed over later.
				return true
			}
			verdict = result.isTrue()
			return verdict == sel.all && !result.isNull()
		})
		return boolean(verdict), err
	}}, nil
}

func count(c *call) (evaluator, error) {
	return func(s scope) (value, error) {
		var n int64
		err := c.selection.each(s, c.subject.eval, func(_ int, v value) bool {
			if !v.isNull() && !v.isFalse() {
				n++
			}
			return true
		})
		return whole(n), err
	}, nil
}

func join(c *call) (evaluator, error) {
	return func(s scope) (value, error) {
		delimiter, err := c.args[0].eval(s)
		if err != nil {
			return null, err
		}
		var out strings.Builder
		err = c.selection.each(s, c.subject.eval, func(i int, v value) bool {
			if i > 0 {
				out.WriteString(delimiter.String())
			}
			out.WriteString(v.text)
			return out.Len() <= java.MaxTextBytes
		})
		return text(out.String()), err
	}, nil
}

func namedAttributes(c *call) (selector, error) {
	var attributes []node
	for _, arg := range c.args {
		if name, ok := arg.constantValue(); ok && isBlank(name) {
			return nil, errors.New("an attribute name is blank")
		}
		attributes = append(attributes, c.compiler.attribute(arg))
	}
	return func(s scope) ([]value, error) {
		values := make([]value, len(attributes))
		return values, evalAll(s, attributes, values)
	}, nil
}

// regexArgument returns a way to get the regex that an argument holds. It is nil for null.
func regexArgument(arg node) (func(scope) (*java.Regex, error), error) {
	regexes, err := newMemo(arg, java.CompileRegex)
	return func(s scope) (*java.Regex, error) {
		source, err := arg.eval(s)
		if err != nil || source.isNull() {
			return nil, err
		}
		return regexes.get(source)
	}, err
}

func matchingAttributes(c *call) (selector, error) {
	patterns := make([]func(scope) (*java.Regex, error), len(c.args))
	for i, arg := range c.args {
		var err error
		if patterns[i], err = regexArgument(arg); err != nil {
			return nil, err
		}
	}
	return func(s scope) (values []value, err error) {
		names, err := attributeNames(s.attributes)
		if err != nil {
			return nil, err
		}
		for _, pattern := range patterns {
			re, err := pattern(s)
			if re == nil {
				return nil, cmp.Or(err, errNullArgument)
			}
			for _, name := range names {
				if matched, err := re.Matches(name); err != nil {
					return nil, err
				} else if matched {
					values = append(values, textIf(s.attributes.Lookup(name)))
				}
			}
		}
		return values, nil
	}, nil
}

// attributeNames lists names in the order of a Java HashSet, which is the order NiFi joins them in.
func attributeNames(a Attributes) ([]string, error) {
	if a == nil {
		return nil, nil
	}
	lister, ok := a.(interface{ Names() []string })
	if !ok {
		return nil, errors.New("the attributes cannot be listed here")
	}
	names := slices.Clone(lister.Names())
	buckets := uint32(16)
	for len(names) > int(buckets/4*3) {
		buckets *= 2
	}
	bucket := func(name string) uint32 {
		hash := uint32(java.HashCode(name))
		return (hash ^ hash>>16) % buckets
	}
	slices.SortStableFunc(names, func(x, y string) int { return cmp.Compare(bucket(x), bucket(y)) })
	return names, nil
}

func delineatedValues(c *call) (selector, error) {
	delimiter, err := regexArgument(c.args[1])
	return func(s scope) ([]value, error) {
		list, err := c.args[0].eval(s)
		if err != nil || list.isNull() {
			return nil, err
		}
		re, err := delimiter(s)
		if re == nil {
			return nil, err
		}
		items, err := re.Split(list.text, 0)
		values := make([]value, len(items))
		for i, item := range items {
			values[i] = text(item)
		}
		return values, err
	}, err
}
