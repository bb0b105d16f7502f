package recordsteps

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// forExpressions gives dates and times as milliseconds, which is what the Expression Language works on.
var forExpressions = convert.Formats{EpochMillis: true}

// variables is a FlowFile's attributes, and what an expression may know of the field being set.
type variables struct {
	*sdk.File
	index    int
	declared bool // the record's types come from a schema, and not from its values
	field    recordpath.Field
	err      error
}

// Lookup makes the text of a variable only when it is read.
func (v *variables) Lookup(name string) (text string, ok bool) {
	switch name {
	case "field.name":
		return v.field.Name, true
	case "field.value":
		text, v.err = forExpressions.Text(v.field.Value)
		return text, v.field.Value.Kind() != record.KindNull
	case "field.type":
		return v.typeName(), true
	case "record.index":
		return strconv.Itoa(v.index), true
	}
	return v.File.Lookup(name)
}

// literal evaluates a text for a field. It does so each time, since ${UUID()} must differ.
func (v *variables) literal(value sdk.Expr[string], f recordpath.Field) (record.Value, error) {
	v.field, v.err = f, nil
	text, err := value.Eval(v)
	t := v.fieldType()
	return keepingType(text, &t), cmp.Or(v.err, err)
}

// fieldType trusts only a declared schema. An inferred one may describe a null by an earlier record.
func (v *variables) fieldType() record.Type {
	if t := v.field.Type; v.declared && t != nil && t.Kind != record.KindChoice {
		return *t
	}
	return record.Type{Kind: v.field.Value.Kind()}
}

// keepingType returns text as a value of the field's type if it is written as one, so 31 stays a number and 007 does
// not. Empty text is then null.
func keepingType(text string, t *record.Type) record.Value {
	v := record.String(text)
	switch t.Kind {
	case record.KindInt, record.KindDecimal, record.KindFloat:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && isNumeral(text) {
			v = record.Int(n)
		} else if isNumeral(text) {
			v = record.Decimal(text)
		}
		if t.Kind != record.KindInt && v.Kind() != record.KindString && (t.Precision > 0 || t.Kind == record.KindFloat) {
			if converted, err := isoTimes.To(v, t); err == nil {
				v = converted
			}
		}
	case record.KindBool:
		if text == "true" || text == "false" {
			v = record.Bool(text == "true")
		}
	case record.KindDate, record.KindTime, record.KindDateTime, record.KindInstant:
		if moment, ok := convert.ParseISO(text); ok && moment.Kind() == t.Kind && !strings.Contains(text, " ") {
			v = moment
		}
	default:
		return v
	}
	if text == "" {
		return record.Value{}
	}
	return v
}

// isNumeral tells whether text is a number in JSON's syntax, with nothing around it.
func isNumeral(text string) bool {
	value := jsontext.Value(text)
	return text != "" && value.Kind() == '0' && text[0] > ' ' && text[len(text)-1] > ' ' && value.IsValid()
}

// typeName returns NiFi's name for the field's type.
func (v *variables) typeName() string {
	t, value := v.fieldType(), v.field.Value
	_, bits := value.Float()
	switch t.Kind {
	case record.KindNull:
		if v.field.Type == nil {
			return "CHOICE"
		}
		return "STRING"
	case record.KindInt:
		if t.Precision == 64 || value.Int() < math.MinInt32 || value.Int() > math.MaxInt32 {
			return "LONG"
		}
		return "INT"
	case record.KindFloat:
		if cmp.Or(t.Precision, bits) == 32 {
			return "FLOAT"
		}
		return "DOUBLE"
	case record.KindDateTime, record.KindInstant:
		return "TIMESTAMP"
	case record.KindBytes:
		return "ARRAY"
	default:
		if len(t.Symbols) > 0 {
			return "ENUM"
		}
		return strings.ToUpper(t.Kind.String())
	}
}
