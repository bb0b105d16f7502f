package record

// Record is one row of values. Values[i] belongs to Schema.Fields[i].
//
// Records of one FlowFile may differ in schema. A field that a record's schema lacks is absent, which is not null.
type Record struct {
	Schema *Schema
	Values []Value
	// JSON is the text that the record was read from, if that was JSON and says the same as Values.
	// Whoever changes the record clears it.
	JSON []byte
	// Origin is where the record entered the flow, or nil.
	Origin *Origin
}

// Get returns the value of the named field, and whether the record has that field.
func (r Record) Get(name string) (Value, bool) {
	if r.Schema != nil {
		for i := range r.Schema.Fields {
			if r.Schema.Fields[i].Name == name {
				return r.Values[i], true
			}
		}
	}
	return Value{}, false
}

// Tombstone tells whether r only asks to delete what is stored under Origin.Key. It then has no schema or values.
func (r Record) Tombstone() bool { return r.Origin != nil && r.Origin.Delete }

// Origin is a record's key, source position and operation. A FlowFile's origins are stored beside its content.
type Origin struct {
	Stream    string // the topic, log file or table
	Key       []byte // nil if there was none
	Offset    int64
	Partition int32
	Delete    bool // a tombstone: it has no record in the content
}

// Schema is an ordered list of fields. It is shared, and never changed once a record uses it, so its address may
// key a cache.
type Schema struct {
	Name      string
	Namespace string
	Fields    []Field
	// Avro is the Avro schema text that this schema was made from, if any.
	Avro string
	// ID is the schema's identity in a registry, if it came from one.
	ID SchemaID
}

// SchemaID names a schema in a registry. Parts that do not apply are zero.
type SchemaID struct {
	Name    string
	Branch  string
	Version int
	// Number stands for this one version among all in the registry: Confluent's id, or Hortonworks' version id.
	Number int64
	// NameNumber stands for Name, in a registry that numbers its names too: Hortonworks' schema id.
	NameNumber int64
}

// Field is one named part of a record.
type Field struct {
	Name     string
	Aliases  []string
	Type     Type
	Nullable bool
	Default  Value
}

// Type describes the values of a field. Parts that do not apply to its Kind are zero.
type Type struct {
	Kind Kind
	// Precision is the bits of an integer or float, the digits of a decimal, or the fractional digits of a time.
	// Zero means not known.
	Precision int
	Scale     int      // of a decimal
	Symbols   []string // the allowed strings of an enumeration
	Element   *Type    // of an array or map
	Schema    *Schema  // of a record
	Choices   []Type   // of a choice
}
