package wire

import (
	"math"
	"sync"
	"unsafe"

	"github.com/weirflow/weir/sdk/record"
)

// A schema is written as 0 for nil, as its number plus 1, or as 1 and its definition. A definition stands by itself, and
// has all the schemas within it, which may refer to each other in a cycle.

// maxKnownSchemas bounds the memory of a talk, since records may each have a schema of their own. At that many, or
// maxKnownSize of definitions, both sides start afresh.
const (
	maxKnownSchemas = 4096
	maxKnownSize    = 8 << 20
)

func (c *recordWriter) schema(w *Writer, s *record.Schema) {
	if s == nil {
		w.Uint(0)
		return
	}
	if number, known := c.numbers[s]; known {
		w.Count(number + 1)
		return
	}
	if c.numbers == nil || c.count >= maxKnownSchemas || c.size >= maxKnownSize {
		c.numbers, c.count, c.size = map[*record.Schema]int{}, 0, 0
	}
	d := definitionWriter{Writer: NewWriter(), places: map[*record.Schema]int{}}
	defer d.release()
	d.schema(s)
	w.Uint(1).Bytes(d.head[headerSize:])
	for each, place := range d.places {
		c.numbers[each] = c.count + place
	}
	c.count, c.size = c.count+len(d.places), c.size+d.Size()
}

func (c *recordReader) schema(r *Reader) *record.Schema {
	switch number := r.upTo(int64(len(c.schemas)) + 1); number {
	case 0:
		return nil
	case 1:
		if len(c.schemas) >= maxKnownSchemas || c.size >= maxKnownSize {
			c.schemas, c.size = nil, 0
		}
		definition := r.Bytes()
		defined := c.known.read(r, definition)
		if r.spend(8 * int64(len(defined))); r.err != nil {
			return nil
		}
		c.schemas, c.size = append(c.schemas, defined...), c.size+len(definition)
		return defined[0]
	default:
		return c.schemas[number-2]
	}
}

// schemaCache gives equal definitions the same schemas, since components keep what they work out by a schema's address.
type schemaCache struct {
	mu   sync.Mutex
	all  map[string][]*record.Schema
	size int
}

func (c *schemaCache) read(from *Reader, definition []byte) []*record.Schema {
	c.mu.Lock()
	defer c.mu.Unlock()
	if schemas, known := c.all[string(definition)]; known {
		return schemas
	}
	own := string(definition)
	d := definitionReader{Reader: &Reader{head: unsafe.Slice(unsafe.StringData(own), len(own)), spent: from.spent}}
	if d.schema(0) == nil || d.err != nil {
		from.Refuse("a schema cannot be read (%v)", d.err)
		return nil
	}
	if c.all == nil || len(c.all) >= maxKnownSchemas || c.size >= maxKnownSize {
		c.all, c.size = map[string][]*record.Schema{}, 0
	}
	c.all[own], c.size, from.spent = d.schemas, c.size+len(own), d.spent
	return d.schemas
}

type definitionWriter struct {
	*Writer
	places map[*record.Schema]int // from 1
}

type definitionReader struct {
	*Reader
	schemas []*record.Schema
}

func (d *definitionWriter) schema(s *record.Schema) {
	if place, known := d.places[s]; known || s == nil {
		d.Uint(bit(known, uint64(place)+1))
		return
	}
	d.places[s] = len(d.places) + 1
	writeSchemaID(d.Uint(1).Text(s.Name).Text(s.Namespace).Text(s.Avro), s.ID)
	d.Count(len(s.Fields))
	for i := range s.Fields {
		f := &s.Fields[i]
		d.Text(f.Name).Texts(f.Aliases).Bool(f.Nullable)
		d.fieldType(&f.Type)
		(&recordWriter{outer: d}).value(d.Writer, f.Default)
	}
}

func (d *definitionReader) schema(depth int) *record.Schema {
	switch place := d.upTo(int64(len(d.schemas)) + 1); {
	case place == 0 || !d.spend(int64(unsafe.Sizeof(record.Schema{}))):
		return nil
	case place > 1:
		return d.schemas[place-2]
	}
	s := &record.Schema{Name: d.Text(), Namespace: d.Text(), Avro: d.Text(), ID: readSchemaID(d.Reader)}
	d.schemas = append(d.schemas, s)
	s.Fields = ReadList(d.Reader, func() record.Field {
		f := record.Field{Name: d.Text(), Aliases: d.Texts(), Nullable: d.Bool(), Type: d.fieldType(depth + 1)}
		f.Default = (&recordReader{outer: d}).value(d.Reader, depth+1)
		return f
	})
	return s
}

func (d *definitionWriter) fieldType(t *record.Type) {
	if d.Uint(uint64(t.Kind)).Int(int64(t.Precision)).Int(int64(t.Scale)).Texts(t.Symbols).Bool(t.Element != nil); t.Element != nil {
		d.fieldType(t.Element)
	}
	d.schema(t.Schema)
	d.Count(len(t.Choices))
	for i := range t.Choices {
		d.fieldType(&t.Choices[i])
	}
}

func (d *definitionReader) fieldType(depth int) record.Type {
	if depth > maxNesting {
		d.Refuse("types are nested more than %d deep", maxNesting)
		return record.Type{}
	}
	t := record.Type{Kind: record.Kind(d.upTo(math.MaxUint8)), Precision: int(d.Int()), Scale: int(d.Int()), Symbols: d.Texts()}
	if d.Bool() && d.spend(int64(unsafe.Sizeof(t))) {
		t.Element = new(d.fieldType(depth + 1))
	}
	t.Schema = d.schema(depth)
	t.Choices = ReadList(d.Reader, func() record.Type { return d.fieldType(depth + 1) })
	return t
}

func writeSchemaID(w *Writer, id record.SchemaID) *Writer {
	return w.Text(id.Name).Text(id.Branch).Int(int64(id.Version)).Int(id.Number).Int(id.NameNumber)
}

func readSchemaID(r *Reader) record.SchemaID {
	return record.SchemaID{Name: r.OwnText(), Branch: r.OwnText(), Version: int(r.Int()), Number: r.Int(), NameNumber: r.Int()}
}
