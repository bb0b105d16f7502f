package decl

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/lang/suggest"
	"github.com/weirflow/weir/internal/units"
)

// typeName names the types that Parse can fill, and is empty for the rest.
func typeName(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[time.Duration]():
		return "period"
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		if t.Name() == "Size" && t.Kind() == reflect.Int64 {
			return "size"
		}
		return "text"
	}
	switch t.Kind() {
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "boolean"
	case reflect.Int, reflect.Int32, reflect.Int64:
		return "integer"
	case reflect.Float64:
		return "number"
	default:
		return ""
	}
}

// noLimit is how NiFi writes an endless period. A period takes it if it is its min.
const noLimit = "-1"

// Parse reads text into what pointer points to, within the property's allowed values and limits.
func (p *Property) Parse(text string, pointer any) error {
	text, err := p.Choose(text)
	if err != nil {
		return err
	}
	value := reflect.ValueOf(pointer).Elem()
	if period, ok := pointer.(*time.Duration); ok && p.Min == noLimit && strings.TrimSpace(text) == noLimit {
		*period = -1
		return nil
	}
	if err := parse(text, value); err != nil {
		return err
	}
	if p.Min != "" && compare(value, p.Min) < 0 {
		return fmt.Errorf("%s is below the least allowed, %s", text, p.Min)
	}
	if p.Max != "" && compare(value, p.Max) > 0 {
		return fmt.Errorf("%s is above the most allowed, %s", text, p.Max)
	}
	return nil
}

// Choose returns the allowed value that text spells, or text if the property allows any.
func (p *Property) Choose(text string) (string, error) {
	if len(p.Values) == 0 || slices.Contains(p.Values, text) {
		return text, nil
	}
	for _, value := range p.Values {
		if strings.EqualFold(value, strings.TrimSpace(text)) {
			return value, nil
		}
	}
	hint := ""
	if nearest, ok := suggest.Nearest(text, p.Values); ok {
		hint = fmt.Sprintf("; did you mean %q?", nearest)
	}
	return "", fmt.Errorf("%q is not one of: %s%s", text, strings.Join(p.Values, ", "), hint)
}

func parse(text string, into reflect.Value) error {
	trimmed := strings.TrimSpace(text)
	switch target := into.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(text))
	case *time.Duration:
		var err error
		*target, err = units.ParsePeriod(text)
		return err
	}
	switch into.Kind() {
	case reflect.String:
		into.SetString(text)
	case reflect.Bool:
		if !strings.EqualFold(trimmed, "true") && !strings.EqualFold(trimmed, "false") {
			return fmt.Errorf("%q is not true or false", text)
		}
		into.SetBool(strings.EqualFold(trimmed, "true"))
	case reflect.Float64:
		f, err := strconv.ParseFloat(trimmed, 64)
		if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
			return fmt.Errorf("%q is not a number", text)
		}
		into.SetFloat(f)
	default:
		n, err := strconv.ParseInt(trimmed, 10, into.Type().Bits())
		if err != nil {
			return fmt.Errorf("%q is not a whole number of at most %d bits", text, into.Type().Bits())
		}
		into.SetInt(n)
	}
	return nil
}

// checkLimits finds a min or max tag that values of type t cannot be compared with.
func (p *Property) checkLimits(t reflect.Type) error {
	for _, limit := range []string{p.Min, p.Max} {
		bound := reflect.New(t).Elem()
		if limit == "" || limit == noLimit && t == reflect.TypeFor[time.Duration]() {
			continue
		}
		if !bound.CanInt() && !bound.CanFloat() {
			return errors.New("only a number, period or size has limits")
		}
		if err := parse(limit, bound); err != nil {
			return fmt.Errorf("limit: %w", err)
		}
	}
	return nil
}

// compare orders a number against a limit written like a value of its type.
func compare(value reflect.Value, limit string) int {
	bound := reflect.New(value.Type()).Elem()
	_ = parse(limit, bound) // checkLimits has read it
	if value.CanFloat() {
		return cmp.Compare(value.Float(), bound.Float())
	}
	return cmp.Compare(value.Int(), bound.Int())
}
