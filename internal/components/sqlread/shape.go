package sqlread

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/database"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// typing holds the properties that decide the types of a result's fields.
type typing struct {
	// Keep decimals, dates and times as such. Otherwise they are text.
	Logical bool `prop:"Use Avro Logical Types" was:"dbf-user-logical-types" default:"false"`
	// The digits of a decimal whose column declares none. A value is never rounded to fit.
	Precision sdk.Expr[int] `prop:"Default Decimal Precision" was:"dbf-default-precision" default:"10" min:"0"`
	// How many of those digits follow the point.
	Scale sdk.Expr[int] `prop:"Default Decimal Scale" was:"dbf-default-scale" default:"0" min:"0"`
	// exact keeps every digit of a time, and whether it has a zone. milliseconds does as NiFi does: a logical type is cut
	// to milliseconds, a timestamp is always an instant, and the text that a Record Writer gets is the count since 1970.
	TimeTypes string `prop:"Time Types" default:"exact" values:"exact|milliseconds"`

	normalize bool
	writer    record.WriterService
}

// A format is the typing for one query.
type format struct {
	*typing
	precision, scale int
	dialect          string
}

func (t *typing) format(e *evaluator) format {
	return format{typing: t, precision: eval(e, t.Precision), scale: eval(e, t.Scale)}
}

// A shape turns the rows of one result into records.
type shape struct {
	format
	schema *record.Schema
	zone   *time.Location
	// asText and dated are the places of the fields whose values may have to change.
	asText, dated []int
	asJDBC        []jdbcField
}

func (f format) shape(name string, columns []*database.Column, profile *database.Profile) *shape {
	f.dialect = profile.Name
	s := &shape{format: f, zone: profile.Zone, schema: &record.Schema{Name: f.fieldName(name), Namespace: "any.data"}}
	taken := map[string]bool{}
	for i, c := range columns {
		wanted := f.fieldName(cmp.Or(c.Name, "column_"+strconv.Itoa(i+1)))
		field := record.Field{Name: wanted, Nullable: true}
		for n := 2; taken[field.Name]; n++ {
			field.Name = wanted + "_" + strconv.Itoa(n)
		}
		var asText bool
		if field.Type, asText = f.fieldType(c); asText {
			s.asText = append(s.asText, i)
		} else if c.Type == database.Date || c.Type == database.DateTime || c.Type == database.Instant {
			s.dated = append(s.dated, i)
		}
		if change := s.jdbcChange(c, &field.Type); change != nil {
			s.asJDBC = append(s.asJDBC, jdbcField{i, change})
		}
		taken[field.Name], s.schema.Fields = true, append(s.schema.Fields, field)
	}
	return s
}

var notInAvroName = regexp.MustCompile(`[^A-Za-z0-9_]`)

func (f format) fieldName(name string) string {
	if !f.normalize || name == "" {
		return name
	}
	if name = notInAvroName.ReplaceAllString(name, "_"); '0' <= name[0] && name[0] <= '9' {
		return "_" + name
	}
	return name
}

var timeKinds = map[database.Type]record.Kind{
	database.Time: record.KindTime, database.DateTime: record.KindDateTime, database.Instant: record.KindInstant,
}

// fieldType returns NiFi's type for a column, and whether its values must be turned into text for it.
func (f format) fieldType(c *database.Column) (t record.Type, asText bool) {
	text := record.Type{Kind: record.KindString}
	switch c.Type {
	case database.Boolean:
		return record.Type{Kind: record.KindBool}, false
	case database.Flag, database.Integer:
		if c.Unsigned && c.Bits == 64 {
			return text, true
		} else if 0 < c.Bits && (c.Bits < 32 || c.Bits == 32 && !c.Unsigned) {
			return record.Type{Kind: record.KindInt, Precision: 32}, false
		}
		return record.Type{Kind: record.KindInt, Precision: 64}, false
	case database.Float:
		return record.Type{Kind: record.KindFloat, Precision: cmp.Or(c.Bits, 64)}, false
	case database.Binary:
		return record.Type{Kind: record.KindBytes}, false
	case database.Array:
		element, asText := f.fieldType(c.Element)
		return record.Type{Kind: record.KindArray, Element: &element}, asText
	case database.Any:
		return record.Type{Kind: record.KindChoice, Choices: []record.Type{
			{Kind: record.KindInt, Precision: 64}, {Kind: record.KindFloat, Precision: 64}, text, {Kind: record.KindBytes},
		}}, false
	case database.Decimal:
		t.Kind = record.KindDecimal
		t.Precision, t.Scale = f.digits(c)
	case database.Date:
		t = record.Type{Kind: record.KindDate}
	case database.Time, database.DateTime, database.Instant:
		t = record.Type{Kind: timeKinds[c.Type], Precision: max(c.SecondDigits(f.dialect), 3)}
	default:
		return text, false
	}
	if !f.Logical {
		return text, true
	}
	return t, false
}

var declaredDigits = regexp.MustCompile(`\(\s*(\d{1,3})\s*,\s*(\d{1,3})\s*\)`)

// digits also takes those that a column declares and does not enforce, as in SQLite.
func (f format) digits(c *database.Column) (precision, scale int) {
	if c.Precision > 0 {
		return c.Precision, c.Scale
	}
	precision, scale = f.precision, f.scale
	if declared := declaredDigits.FindStringSubmatch(c.Declared); declared != nil {
		precision, _ = strconv.Atoi(declared[1])
		scale, _ = strconv.Atoi(declared[2])
	}
	return max(precision, scale, 1), scale
}

// record makes a record of the first values of row, and returns how many zero dates became null.
func (s *shape) record(row []record.Value) (_ record.Record, zeroDates int64) {
	for _, field := range s.asJDBC {
		row[field.place] = field.change(row[field.place])
	}
	for _, i := range s.asText {
		row[i] = asText(row[i], s.zone)
	}
	for _, i := range s.dated {
		if row[i].Kind() == record.KindString && isZeroDate(row[i].Text()) {
			row[i], zeroDates = record.Value{}, zeroDates+1
		}
	}
	return record.Record{Schema: s.schema, Values: row[:len(s.schema.Fields):len(s.schema.Fields)]}, zeroDates
}

// isZeroDate tells whether text starts with a date whose month or day is 00.
func isZeroDate(text string) bool {
	return len(text) >= len(time.DateOnly) && (text[4:8] == "-00-" || text[7:10] == "-00")
}

// asText spells a value as JDBC does, where a timestamp always has a fraction and never a zone.
func asText(v record.Value, zone *time.Location) record.Value {
	switch v.Kind() {
	case record.KindNull, record.KindString:
		return v
	case record.KindArray:
		items := make([]record.Value, len(v.Array()))
		for i, item := range v.Array() {
			items[i] = asText(item, zone)
		}
		return record.Array(items)
	case record.KindInstant:
		v = record.DateTime(v.Time().In(zone))
	}
	text := database.TextOf(v)
	if v.Kind() == record.KindDateTime && !strings.Contains(text, ".") {
		text += ".0"
	}
	return record.String(text)
}
