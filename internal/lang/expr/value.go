package expr

import (
	"math"
	"strconv"
	"time"

	"github.com/weirflow/weir/internal/lang/java"
)

// A kind is the type of a value, or of every value that a node can give.
type kind uint8

const (
	nullKind kind = iota // Only values have it.
	textKind
	booleanKind
	wholeKind
	decimalKind
	dateKind
	instantKind
	numberKind // Only nodes have it: whole or decimal, known when evaluated.
	anyKind    // Only a function's signature has it: no conversion is wanted.
)

func (k kind) String() string {
	return [...]string{"null", "text", "a boolean", "a whole number", "a decimal", "a date", "an instant", "a number", "anything"}[k]
}

// A value fits in registers, so that passing one allocates nothing.
type value struct {
	kind  kind
	nanos int32
	// A whole number, a decimal's bits, 1 for true, a date's milliseconds or an instant's seconds.
	number int64
	text   string
}

var (
	null      = value{}
	emptyText = text("")
	no        = boolean(false)
)

func text(s string) value     { return value{kind: textKind, text: s} }
func whole(n int64) value     { return value{kind: wholeKind, number: n} }
func decimal(f float64) value { return value{kind: decimalKind, number: int64(math.Float64bits(f))} }
func date(millis int64) value { return value{kind: dateKind, number: millis} }

func instant(t time.Time) value {
	return value{kind: instantKind, number: t.Unix(), nanos: int32(t.Nanosecond())}
}

func boolean(b bool) value {
	if b {
		return value{kind: booleanKind, number: 1}
	}
	return value{kind: booleanKind}
}

func textIf(s string, present bool) value {
	if present {
		return text(s)
	}
	return null
}

func (v value) isNull() bool  { return v.kind == nullKind }
func (v value) isTrue() bool  { return v.kind == booleanKind && v.number != 0 }
func (v value) isFalse() bool { return v.kind == booleanKind && v.number == 0 }

func (v value) float() float64 {
	if v.kind == decimalKind {
		return math.Float64frombits(uint64(v.number))
	}
	return float64(v.number)
}

func (v value) time() time.Time {
	if v.kind == dateKind {
		return time.UnixMilli(v.number)
	}
	return time.Unix(v.number, int64(v.nanos))
}

// String is Java's String.valueOf.
func (v value) String() string {
	switch v.kind {
	case textKind:
		return v.text
	case booleanKind:
		return strconv.FormatBool(v.isTrue())
	case wholeKind:
		return strconv.FormatInt(v.number, 10)
	case decimalKind:
		return java.FormatDouble(v.float())
	case dateKind:
		return java.FormatDate(v.time())
	case instantKind:
		return java.FormatInstant(v.time())
	default:
		return "null"
	}
}

// A scope is what one evaluation can see. It is passed by value, to keep it off the heap.
type scope struct {
	attributes Attributes
	item       string // The current value of allAttributes and the like.
	hasItem    bool
	nestedLeft *int // How many more times evaluateELString may run.
}

type evaluator func(scope) (value, error)

// A node is a compiled part of an expression.
type node struct {
	kind        kind
	eval        evaluator
	isConstant  bool
	isAttribute bool // A bare ${name}.
}

func constant(k kind, v value) node {
	return node{kind: k, isConstant: true, eval: func(scope) (value, error) { return v, nil }}
}

// constantValue returns the node's value if it is known while compiling.
func (n node) constantValue() (value, bool) {
	if !n.isConstant {
		return null, false
	}
	v, err := n.eval(scope{})
	return v, err == nil
}
