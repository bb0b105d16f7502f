package avro

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/weirflow/weir/sdk/record"
)

// A decimal of unknown size gets the most digits that most systems take. So does one in a schema without a name,
// which was inferred, so that the next value fits too.
const (
	usualPrecision = 38
	usualScale     = 9
)

// Text returns the Avro schema that s was made from, or else one that holds its records.
func Text(s *record.Schema) string { return Derive(s, false) }

// Derive is like Text. With widen, a field of an inferred schema that has both integers and floats is a double.
func Derive(s *record.Schema, widen bool) string {
	if s.Avro != "" {
		return s.Avro
	}
	d := deriver{names: map[*record.Schema]string{}, taken: map[string]bool{}, namespace: "org.apache.nifi"}
	if s.Name != "" {
		d.namespace = s.Namespace
	} else {
		d.leastDigits, d.widens = usualPrecision, widen
	}
	root := d.record(s, "nifiRecord").(*derived)
	root.Namespace = d.namespace
	text, _ := json.Marshal(root) // it holds only strings, numbers and lists of such
	return string(text)
}

// derived is a type or a field of an Avro schema, as JSON.
type derived struct {
	Name        string          `json:"name,omitempty"`
	Namespace   string          `json:"namespace,omitempty"`
	Type        any             `json:"type"`
	LogicalType string          `json:"logicalType,omitempty"`
	Precision   int             `json:"precision,omitempty"`
	Scale       *int            `json:"scale,omitempty"`
	Items       any             `json:"items,omitempty"`
	Values      any             `json:"values,omitempty"`
	Fields      []derived       `json:"fields,omitzero"`
	Aliases     []string        `json:"aliases,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
}

type deriver struct {
	namespace   string
	leastDigits int
	widens      bool
	names       map[*record.Schema]string
	taken       map[string]bool
}

func (d *deriver) record(s *record.Schema, unnamed string) any {
	if name, defined := d.names[s]; defined {
		return name
	}
	out := &derived{Type: "record", Name: claim(d.taken, cmp.Or(s.Name, unnamed)), Fields: []derived{}}
	d.names[s] = out.Name
	taken := map[string]bool{}
	for i := range s.Fields {
		taken[s.Fields[i].Name] = true
	}
	for i := range s.Fields {
		f := &s.Fields[i]
		field := derived{Name: f.Name}
		if legalName(f.Name) != f.Name {
			field.Name, field.Aliases = claim(taken, f.Name), []string{f.Name}
		}
		branches := d.branches(&f.Type, field.Name)
		if field.Type = branches; f.Nullable || f.Type.Kind == record.KindNull {
			field.Type, field.Default = orNull(branches), json.RawMessage("null")
		} else if len(branches) == 1 {
			field.Type = branches[0]
		}
		out.Fields = append(out.Fields, field)
	}
	return out
}

func orNull(branches []any) []any { return append([]any{"null"}, branches...) }

// branches returns t as the branches of a union. A union cannot hold two types that are laid out alike, such as
// a long and a timestamp, so then all its plain values become text.
func (d *deriver) branches(t *record.Type, field string) []any {
	if t == nil {
		t = &record.Type{}
	}
	choices := t.Choices
	if t.Kind != record.KindChoice {
		choices = []record.Type{*t}
	}
	widens := d.widens && slices.ContainsFunc(choices, func(c record.Type) bool { return c.Kind == record.KindFloat && c.Precision != 32 })
	var plain, nested []any
	var layouts []string
	for i := range choices {
		switch c := &choices[i]; {
		case c.Kind == record.KindInt && widens:
		case c.Kind == record.KindArray:
			nested = append(nested, &derived{Type: "array", Items: orNull(d.branches(c.Element, field))})
		case c.Kind == record.KindMap:
			nested = append(nested, &derived{Type: "map", Values: orNull(d.branches(c.Element, field))})
		case c.Kind == record.KindRecord && c.Schema != nil:
			nested = append(nested, d.record(c.Schema, field+"Type"))
		default:
			layout, logical := d.plainType(c)
			if layouts = append(layouts, layout); logical != nil {
				logical.Type = layout
				plain = append(plain, logical)
			} else {
				plain = append(plain, layout)
			}
		}
	}
	if slices.Sort(layouts); len(slices.Compact(layouts)) < len(plain) {
		plain = []any{"string"}
	}
	return append(plain, nested...)
}

func (d *deriver) plainType(t *record.Type) (layout string, logical *derived) {
	narrow := t.Precision > 0 && t.Precision <= 32
	switch {
	case t.Kind == record.KindBool:
		return "boolean", nil
	case t.Kind == record.KindInt && narrow:
		return "int", nil
	case t.Kind == record.KindInt:
		return "long", nil
	case t.Kind == record.KindFloat && narrow:
		return "float", nil
	case t.Kind == record.KindFloat:
		return "double", nil
	case t.Kind == record.KindBytes:
		return "bytes", nil
	case t.Kind == record.KindDecimal && t.Precision == 0:
		return "bytes", &derived{LogicalType: "decimal", Precision: usualPrecision, Scale: new(usualScale)}
	case t.Kind == record.KindDecimal:
		return "bytes", &derived{LogicalType: "decimal", Precision: max(t.Precision, d.leastDigits), Scale: new(t.Scale)}
	}
	layout = "string"
	for _, candidate := range timeTypes {
		if candidate.kind != t.Kind {
			continue
		}
		layout, logical = "long", &derived{LogicalType: candidate.name}
		if candidate.wire == wireInt {
			layout = "int"
		}
		if candidate.precision >= cmp.Or(t.Precision, 6) {
			break
		}
	}
	return layout, logical
}

var illegalInName = regexp.MustCompile(`[^\pL\p{Nd}_]`)

func legalName(name string) string {
	name = illegalInName.ReplaceAllString(name, "_")
	if first, _ := utf8.DecodeRuneInString(name); name == "" || unicode.IsDigit(first) {
		return "_" + name
	}
	return name
}

// claim returns a legal name like the wanted one that is not taken yet, and takes it.
func claim(taken map[string]bool, wanted string) string {
	wanted = legalName(wanted)
	name := wanted
	for n := len(taken); taken[name]; n++ {
		name = wanted + "_" + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}
