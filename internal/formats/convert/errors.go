package convert

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

// pathError says where in a record a value was refused.
type pathError struct {
	path string // each step starts with "." or "["
	err  error
}

func (e *pathError) Error() string {
	return fmt.Sprintf("field %s: %v", java.Excerpt(strings.TrimPrefix(e.path, ".")), e.err)
}

func (e *pathError) Unwrap() error { return e.err }

// InField adds a field or key to the front of the path that err names.
func InField(name string, err error) error { return within("."+name, err) }

// InItem adds a place in a list to the front of the path that err names.
func InItem(index int, err error) error { return within("["+strconv.Itoa(index)+"]", err) }

func within(step string, err error) error {
	if inner, ok := errors.AsType[*pathError](err); ok {
		return &pathError{step + inner.path, inner.err}
	}
	return &pathError{step, err}
}

// Mismatch reports that v is no value of type t.
func Mismatch(v record.Value, t *record.Type) error {
	return fmt.Errorf("%s is not %s", Describe(v), describeType(t))
}

func wouldLose(v record.Value, t *record.Type) error {
	return fmt.Errorf("%s does not fit %s without loss", Describe(v), describeType(t))
}

// Describe names a value of any size in a few words, for a message.
func Describe(v record.Value) string {
	const longest = 60
	switch v.Kind() {
	case record.KindNull:
		return "null"
	case record.KindString:
		return java.Excerpt(v.Text())
	case record.KindDecimal:
		if len(v.Text()) > longest {
			return v.Text()[:longest] + "..."
		}
		return v.Text()
	case record.KindBytes:
		return fmt.Sprintf("a value of %d bytes", len(v.Bytes()))
	case record.KindArray, record.KindMap, record.KindRecord:
		return describeType(&record.Type{Kind: v.Kind()})
	default:
		text, _ := new(Formats).Text(v) // every other kind has a text
		return text
	}
}

func describeType(t *record.Type) string {
	switch {
	case len(t.Symbols) > 0:
		return "one of " + strings.Join(t.Symbols, ", ")
	case t.Kind == record.KindChoice:
		names := make([]string, len(t.Choices))
		for i := range t.Choices {
			names[i] = describeType(&t.Choices[i])
		}
		return strings.Join(names, " or ")
	case t.Kind == record.KindNull, t.Kind == record.KindBytes:
		return t.Kind.String()
	case t.Precision > 0 && (t.Kind == record.KindInt || t.Kind == record.KindFloat):
		return fmt.Sprintf("a %d-bit %s", t.Precision, t.Kind)
	case t.Precision > 0 && t.Kind == record.KindDecimal:
		return fmt.Sprintf("a decimal(%d,%d)", t.Precision, t.Scale)
	case t.Precision > 0:
		return fmt.Sprintf("%s with %d fractional digits", describeType(&record.Type{Kind: t.Kind}), t.Precision)
	case t.Kind == record.KindInt, t.Kind == record.KindInstant, t.Kind == record.KindArray:
		return "an " + t.Kind.String()
	default:
		return "a " + t.Kind.String()
	}
}
