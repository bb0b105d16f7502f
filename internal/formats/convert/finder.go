package convert

import "github.com/weirflow/weir/sdk/record"

// Finder finds the fields of a schema by name. It is fastest when they are asked for in their order.
type Finder struct {
	fields []record.Field
	next   int
	misses int
	places map[string]int
}

// NewFinder returns a Finder for a schema, which may be nil.
func NewFinder(schema *record.Schema) Finder {
	if schema == nil {
		return Finder{}
	}
	return Finder{fields: schema.Fields}
}

// Index returns the place of the named field, or -1.
func (f *Finder) Index(name string) int {
	if f.next < len(f.fields) && f.fields[f.next].Name == name {
		f.next++
		return f.next - 1
	}
	// A map pays for itself only after this many searches, and keeps a very wide record from taking quadratic time.
	const searches = 64
	if f.misses++; f.misses == searches {
		f.places = make(map[string]int, len(f.fields))
		for i := range f.fields {
			f.places[f.fields[i].Name] = i
		}
	}
	if i, ok := f.places[name]; ok {
		return i
	} else if f.places != nil {
		return -1
	}
	for i := range f.fields {
		if f.fields[i].Name == name {
			f.next = i + 1
			return i
		}
	}
	return -1
}

// Match returns the place of the field that has the name of wanted, or one of its aliases, or -1.
func (f *Finder) Match(wanted *record.Field) int {
	i := f.Index(wanted.Name)
	for n := 0; i < 0 && n < len(wanted.Aliases); n++ {
		i = f.Index(wanted.Aliases[n])
	}
	return i
}

// Value returns what a record's values hold for wanted, or else its default, or else a missing value.
func (f *Finder) Value(wanted *record.Field, values []record.Value) record.Value {
	if i := f.Match(wanted); i >= 0 && !values[i].Missing() {
		return values[i]
	}
	return Absent(wanted)
}

// Absent returns the value of a field that the data lacks.
func Absent(field *record.Field) record.Value {
	if field.Default.Kind() != record.KindNull {
		return field.Default
	}
	return record.Missing()
}
