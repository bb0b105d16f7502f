package xpath

import (
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/weirflow/weir/internal/formats/xml"
	"github.com/weirflow/weir/internal/lang/suggest"
)

// A function's parameters have a letter each: N for nodes, s for a text, n for a number and b for anything. Those after
// a | may be left out, the last is repeated after a +, and a first . says that the present node stands in for none.
type function struct {
	parameters string
	result     kind
	apply      func(f focus, args []value) value
}

func (p *parser) call() expression {
	name := strings.TrimPrefix(p.peek(0), "fn:")
	fn, known := functions()[name]
	if !known {
		if nearest, ok := suggest.Nearest(name, slices.Sorted(maps.Keys(functions()))); ok {
			p.fail("there is no function %.40s; did you mean %s?", name, nearest)
		}
		p.fail("there is no function %.40s", name)
		return expression{}
	}
	p.next()
	p.next()
	var args []expression
	for p.err == nil && p.peek(0) != ")" {
		if len(args) > 0 && !p.accept(",") {
			p.fail("expected , or )")
		}
		args = append(args, p.expression())
	}
	if len(args) == 0 && strings.HasPrefix(fn.parameters, ".") {
		args = []expression{{eval: here}}
	}
	required, optional, _ := strings.Cut(strings.Trim(fn.parameters, ".+"), "|")
	letters := required + optional
	if len(args) < len(required) || len(args) > len(letters) && !strings.HasSuffix(fn.parameters, "+") {
		p.fail("%s does not take %d arguments", name, len(args))
	} else if strings.HasPrefix(letters, "N") {
		p.wantNodes(args[0], name)
	}
	p.expect(")")
	return expression{kind: fn.result, eval: func(f focus) value {
		values := make([]value, len(args))
		for i, arg := range args {
			switch values[i] = arg.eval(f); letters[min(i, len(letters)-1)] {
			case 's':
				values[i] = textValue(f.textOf(values[i]))
			case 'n':
				values[i] = numberValue(f.numberOf(values[i]))
			}
		}
		if !f.spend(1 + len(args)) {
			return value{kind: fn.result}
		}
		return fn.apply(f, values)
	}}
}

func text(parameters string, apply func(f focus, args []value) string) function {
	return function{parameters, textKind, func(f focus, args []value) value { return textValue(apply(f, args)) }}
}

func number(parameters string, apply func(f focus, args []value) float64) function {
	return function{parameters, numberKind, func(f focus, args []value) value { return numberValue(apply(f, args)) }}
}

func truth(parameters string, apply func(f focus, args []value) bool) function {
	return function{parameters, truthKind, func(f focus, args []value) value { return truthValue(apply(f, args)) }}
}

func ofText(apply func(string) string) function {
	return text(".s", func(_ focus, args []value) string { return apply(args[0].text) })
}

func ofTexts(apply func(a, b string) bool) function {
	return truth("ss", func(_ focus, args []value) bool { return apply(args[0].text, args[1].text) })
}

func ofNumber(apply func(float64) float64) function {
	return number("n", func(_ focus, args []value) float64 { return apply(args[0].number) })
}

func ofNode(apply func(*node) string) function {
	return text(".N", func(f focus, args []value) string {
		if len(args[0].nodes) == 0 {
			return ""
		}
		return apply(&f.nodes[args[0].nodes[0]])
	})
}

// functions has those of XPath 1.0 but id, which needs a DTD's types, and then the common ones of XPath 2.0.
var functions = sync.OnceValue(func() map[string]function {
	return map[string]function{
		"last":          number("", func(f focus, _ []value) float64 { return float64(f.size) }),
		"position":      number("", func(f focus, _ []value) float64 { return float64(f.position) }),
		"count":         number("N", func(_ focus, args []value) float64 { return float64(len(args[0].nodes)) }),
		"name":          ofNode(func(n *node) string { return xml.Qualified(n.name) }),
		"local-name":    ofNode(func(n *node) string { return n.name.Local }),
		"namespace-uri": ofNode(func(n *node) string { return n.namespace }),

		"string":           ofText(func(s string) string { return s }),
		"normalize-space":  ofText(normalizeSpace),
		"concat":           text("ss+", concat),
		"starts-with":      ofTexts(strings.HasPrefix),
		"contains":         ofTexts(strings.Contains),
		"substring":        text("sn|n", substring),
		"substring-before": text("ss", substringBefore),
		"substring-after":  text("ss", substringAfter),
		"string-length":    number(".s", func(_ focus, args []value) float64 { return float64(len([]rune(args[0].text))) }),
		"translate":        text("sss", translate),

		"boolean": truth("b", func(_ focus, args []value) bool { return args[0].truth() }),
		"not":     truth("b", func(_ focus, args []value) bool { return !args[0].truth() }),
		"true":    truth("", func(focus, []value) bool { return true }),
		"false":   truth("", func(focus, []value) bool { return false }),
		"lang":    truth("s", lang),

		"number":  number(".n", func(_ focus, args []value) float64 { return args[0].number }),
		"sum":     number("N", sum),
		"floor":   ofNumber(math.Floor),
		"ceiling": ofNumber(math.Ceil),
		"round":   ofNumber(round),

		"abs":         ofNumber(math.Abs),
		"upper-case":  ofText(strings.ToUpper),
		"lower-case":  ofText(strings.ToLower),
		"ends-with":   ofTexts(strings.HasSuffix),
		"exists":      truth("N", func(_ focus, args []value) bool { return len(args[0].nodes) > 0 }),
		"empty":       truth("N", func(_ focus, args []value) bool { return len(args[0].nodes) == 0 }),
		"string-join": text("N|s", stringJoin),
	}
})

func normalizeSpace(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(space, r) }), " ")
}

func concat(_ focus, args []value) string {
	var joined strings.Builder
	for _, arg := range args {
		joined.WriteString(arg.text)
	}
	return joined.String()
}

func stringJoin(f focus, args []value) string {
	var joined strings.Builder
	for i, at := range args[0].nodes {
		if i > 0 && len(args) > 1 && f.spend(len(args[1].text)) {
			joined.WriteString(args[1].text)
		}
		joined.WriteString(f.textAt(at))
	}
	return joined.String()
}

// substring counts characters from 1. No character lies between bounds of which one is NaN.
func substring(_ focus, args []value) string {
	from, to, position := round(args[1].number), math.Inf(1), 0.0
	if len(args) > 2 {
		to = from + round(args[2].number)
	}
	return strings.Map(func(r rune) rune {
		if position++; position >= from && position < to {
			return r
		}
		return -1
	}, args[0].text)
}

func substringBefore(_ focus, args []value) string {
	return args[0].text[:max(0, strings.Index(args[0].text, args[1].text))]
}

func substringAfter(_ focus, args []value) string {
	_, after, _ := strings.Cut(args[0].text, args[1].text)
	return after
}

func translate(_ focus, args []value) string {
	to, replacements := []rune(args[2].text), map[rune]rune{}
	for i, r := range slices.Backward([]rune(args[1].text)) {
		if replacements[r] = -1; i < len(to) {
			replacements[r] = to[i]
		}
	}
	return strings.Map(func(r rune) rune {
		if replacement, ok := replacements[r]; ok {
			return replacement
		}
		return r
	}, args[0].text)
}

func lang(f focus, args []value) bool {
	holders := f.take(&step{axis: orSelf(ancestor), test: kindTest("node")}, []int32{f.at})
	declared := f.take(&step{axis: attribute, test: nameTest("xml:lang", attributeNode)}, holders)
	return len(declared) > 0 &&
		strings.HasPrefix(strings.ToLower(f.textAt(declared[len(declared)-1]))+"-", strings.ToLower(args[0].text)+"-")
}

func sum(f focus, args []value) (total float64) {
	for _, at := range args[0].nodes {
		total += parseNumber(f.textAt(at))
	}
	return total
}

// round takes a half upwards.
func round(n float64) float64 {
	if floor := math.Floor(n); n-floor < 0.5 {
		return floor
	}
	return math.Ceil(n)
}
