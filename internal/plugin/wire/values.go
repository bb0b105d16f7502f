package wire

import (
	"math"
	"time"
	"unsafe"

	"github.com/weirflow/weir/sdk/record"
)

// recordWriter writes records and values. Each schema crosses once in a talk, and goes by its number from then on.
type recordWriter struct {
	numbers map[*record.Schema]int // from 1
	count   int
	size    int // of their definitions
	stream  string
	outer   *definitionWriter // set for a field's default, whose schemas are part of that definition
}

// recordReader reads what one recordWriter wrote, in the same order.
type recordReader struct {
	known   *schemaCache
	schemas []*record.Schema
	size    int // of their definitions
	stream  string
	values  slab[record.Value]
	outer   *definitionReader
}

func (c *recordWriter) record(w *Writer, r *record.Record) {
	if c.outer != nil {
		c.outer.schema(r.Schema)
	} else {
		c.schema(w, r.Schema)
	}
	w.Count(len(r.Values))
	for _, v := range r.Values {
		c.value(w, v)
	}
	if w.Bytes(r.JSON).Bool(r.Origin != nil); r.Origin != nil {
		writeOrigin(w, r.Origin, &c.stream)
	}
}

func (c *recordReader) record(r *Reader, depth int) (read record.Record) {
	if c.outer != nil {
		read.Schema = c.outer.schema(depth)
	} else {
		read.Schema = c.schema(r)
	}
	read.Values = c.list(r, depth)
	if read.Schema != nil && len(read.Values) < len(read.Schema.Fields) {
		r.Refuse("a record has fewer values than its schema has fields")
	}
	if read.JSON = r.Bytes(); r.Bool() && r.spend(int64(unsafe.Sizeof(*read.Origin))) {
		read.Origin = new(readOrigin(r, &c.stream))
	}
	return read
}

func (c *recordReader) list(r *Reader, depth int) []record.Value {
	n := r.Count(unsafe.Sizeof(record.Value{}))
	if n == 0 {
		return nil
	}
	values := c.values.take(n)
	for i := 0; i < n && r.err == nil; i++ {
		values[i] = c.value(r, depth+1)
	}
	return values
}

func (c *recordWriter) entries(w *Writer, entries []record.Entry) {
	w.Count(len(entries))
	for _, e := range entries {
		c.value(w.Text(e.Key), e.Value)
	}
}

func (c *recordReader) entries(r *Reader, depth int) []record.Entry {
	return ReadList(r, func() record.Entry { return record.Entry{Key: r.Text(), Value: c.value(r, depth+1)} })
}

func (c *recordWriter) value(w *Writer, v record.Value) {
	switch w.Uint(uint64(v.Kind())); v.Kind() {
	case record.KindNull:
		w.Bool(v.Missing())
	case record.KindBool:
		w.Bool(v.Bool())
	case record.KindInt:
		w.Int(v.Int())
	case record.KindFloat:
		f, bits := v.Float()
		w.Uint(math.Float64bits(f)).Count(bits)
	case record.KindDecimal, record.KindString:
		w.Text(v.Text())
	case record.KindBytes:
		w.Bytes(v.Bytes())
	case record.KindTime:
		w.Int(int64(v.SinceMidnight()))
	case record.KindDate, record.KindDateTime, record.KindInstant:
		w.Int(v.Time().Unix()).Count(v.Time().Nanosecond())
	case record.KindArray:
		w.Count(len(v.Array()))
		for _, item := range v.Array() {
			c.value(w, item)
		}
	case record.KindMap:
		c.entries(w, v.Map())
	case record.KindRecord:
		if w.Bool(v.Record() != nil); v.Record() != nil {
			c.record(w, v.Record())
		}
	case record.KindChoice: // only a type has it
	}
}

func (c *recordReader) value(r *Reader, depth int) record.Value {
	if depth > maxNesting {
		r.Refuse("values are nested more than %d deep", maxNesting)
		return record.Value{}
	}
	moment := func() time.Time { return time.Unix(r.Int(), r.upTo(int64(time.Second)-1)).UTC() }
	switch kind := record.Kind(r.upTo(math.MaxUint8)); kind {
	case record.KindNull:
		if r.Bool() {
			return record.Missing()
		}
	case record.KindBool:
		return record.Bool(r.Bool())
	case record.KindInt:
		return record.Int(r.Int())
	case record.KindFloat:
		return record.Float(math.Float64frombits(r.Uint()), int(r.Uint()))
	case record.KindDecimal:
		return record.Decimal(r.Text())
	case record.KindString:
		return record.String(r.Text())
	case record.KindBytes:
		return record.Bytes(r.Bytes())
	case record.KindTime:
		return record.Time(time.Duration(r.Int()))
	case record.KindDate:
		return record.Date(moment())
	case record.KindDateTime:
		return record.DateTime(moment())
	case record.KindInstant:
		return record.Instant(moment())
	case record.KindArray:
		return record.Array(c.list(r, depth))
	case record.KindMap:
		return record.Map(c.entries(r, depth))
	case record.KindRecord:
		if !r.Bool() || !r.spend(int64(unsafe.Sizeof(record.Record{}))) {
			return record.Nested(nil)
		}
		return record.Nested(new(c.record(r, depth)))
	default:
		r.Refuse("a value is of the unknown kind %d", kind)
	}
	return record.Value{}
}
