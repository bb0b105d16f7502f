package xpath

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// space is XML's white space.
const space = " \t\r\n"

// kind is one of XPath's four types.
type kind uint8

const (
	nodesKind kind = iota
	textKind
	numberKind
	truthKind
)

type value struct {
	kind   kind
	nodes  []int32 // in the document's order, each once
	text   string
	number float64 // 1 or 0 for a truth
}

func textValue(text string) value { return value{kind: textKind, text: text} }

func numberValue(n float64) value { return value{kind: numberKind, number: n} }

func truthValue(holds bool) value {
	if holds {
		return value{kind: truthKind, number: 1}
	}
	return value{kind: truthKind}
}

func (v value) truth() bool {
	return len(v.nodes) > 0 || v.text != "" || v.number != 0 && !math.IsNaN(v.number)
}

func (w *walk) textOf(v value) string {
	switch {
	case v.kind == truthKind:
		return strconv.FormatBool(v.truth())
	case v.kind == numberKind:
		return formatNumber(v.number)
	case len(v.nodes) > 0:
		return w.textAt(v.nodes[0])
	}
	w.spend(len(v.text) / bytesPerStep)
	return v.text
}

func (w *walk) textAt(at int32) string {
	text := w.value(at)
	if !w.spend(1 + len(text)/bytesPerStep) {
		return ""
	}
	return text
}

func (w *walk) numberOf(v value) float64 {
	if v.kind >= numberKind {
		return v.number
	}
	return parseNumber(w.textOf(v))
}

// parseNumber also takes an exponent and a plus sign, as XPath 2.0 does.
func parseNumber(text string) float64 {
	text = strings.Trim(text, space)
	if strings.Trim(text, "0123456789+-.eE") == "" {
		if n, err := strconv.ParseFloat(text, 64); err == nil || math.IsInf(n, 0) {
			return n
		}
	}
	return math.NaN()
}

func formatNumber(n float64) string {
	switch {
	case n == 0:
		return "0" // without a sign
	case math.IsInf(n, 1):
		return "Infinity"
	case math.IsInf(n, -1):
		return "-Infinity"
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

// compare applies one of = != < <= > >=. Nodes pass if any of them does.
func (w *walk) compare(operator string, a, b value) bool {
	switch equality := operator == "=" || operator == "!="; {
	case a.kind == nodesKind && b.kind == truthKind:
		a = truthValue(a.truth())
	case a.kind == truthKind && b.kind == nodesKind:
		b = truthValue(b.truth())
	case a.kind == nodesKind:
		return slices.ContainsFunc(a.nodes, func(at int32) bool { return w.err == nil && w.compare(operator, textValue(w.textAt(at)), b) })
	case b.kind == nodesKind:
		return slices.ContainsFunc(b.nodes, func(at int32) bool { return w.err == nil && w.compare(operator, a, textValue(w.textAt(at))) })
	case equality && (a.kind == truthKind || b.kind == truthKind):
		a, b = truthValue(a.truth()), truthValue(b.truth())
	case equality && a.kind == textKind && b.kind == textKind:
		return (a.text == b.text) == (operator == "=")
	}
	switch x, y := w.numberOf(a), w.numberOf(b); operator {
	case "=":
		return x == y
	case "!=":
		return x != y
	case "<":
		return x < y
	case "<=":
		return x <= y
	case ">":
		return x > y
	default:
		return x >= y
	}
}

func calculate(operator string, x, y float64) float64 {
	switch operator {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "div":
		return x / y
	default:
		return math.Mod(x, y)
	}
}
