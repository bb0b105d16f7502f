package engine

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/shape"
	"github.com/weirflow/weir/sdk/record"
)

// SQLite gets a null, an integer or a text as itself, and any other value as a blob that starts with its kind or one
// of these. No blob outlives its run.
const (
	tagMissing = 0x40 + iota
	tagHeld    // a place in codec.held
	tagKeyed   // a key, a value, and the length of the value
	tagList    // values up to the end
)

const (
	maxHeld    = 20_000
	maxSchemas = 1024
)

// codec carries values through SQLite. The zero value carries those that hold no record.
type codec struct {
	held    []record.Value
	schemas []*record.Schema
	ids     map[*record.Schema]int
	shapes  *shape.Cache // for the records past maxSchemas, which carry their names
	buffer  []byte
}

// encode returns what is valid until its next call.
func (c *codec) encode(v record.Value) any {
	switch v.Kind() {
	case record.KindNull:
		return nil
	case record.KindInt:
		return v.Int()
	case record.KindString:
		return v.Text()
	}
	c.buffer = c.append(c.buffer[:0], v)
	return c.buffer
}

// hold appends a reference to v, which stays in memory, or v itself once too many do.
func (c *codec) hold(dst []byte, v record.Value) []byte {
	if len(c.held) == maxHeld {
		return c.append(dst, v)
	}
	c.held = append(c.held, v)
	return appendNumber(append(dst, tagHeld), len(c.held)-1)
}

func appendNumber[N int | int64](dst []byte, n N) []byte { return binary.AppendVarint(dst, int64(n)) }

func appendText[T string | []byte](dst []byte, text T) []byte {
	return append(appendNumber(dst, len(text)), text...)
}

func (c *codec) append(dst []byte, v record.Value) []byte {
	if v.Missing() {
		return append(dst, tagMissing)
	}
	dst = append(dst, byte(v.Kind()))
	switch v.Kind() {
	case record.KindBool:
		return appendNumber(dst, oneOrZero(v))
	case record.KindInt:
		return appendNumber(dst, v.Int())
	case record.KindFloat:
		f, bits := v.Float()
		return appendNumber(appendNumber(dst, int64(math.Float64bits(f))), bits)
	case record.KindDecimal, record.KindString:
		return appendText(dst, v.Text())
	case record.KindBytes:
		return appendText(dst, v.Bytes())
	case record.KindTime:
		return appendNumber(dst, int64(v.SinceMidnight()))
	case record.KindDate, record.KindDateTime, record.KindInstant:
		return appendNumber(appendNumber(dst, v.Time().Unix()), v.Time().Nanosecond())
	case record.KindArray:
		return c.appendAll(dst, v.Array())
	case record.KindMap:
		dst = appendNumber(dst, len(v.Map()))
		for _, entry := range v.Map() {
			dst = c.append(appendText(dst, entry.Key), entry.Value)
		}
	case record.KindRecord:
		r := v.Record()
		return c.appendSchema(appendText(c.appendAll(dst, r.Values), r.JSON), r.Schema)
	}
	return dst
}

func oneOrZero(v record.Value) int64 {
	if v.Bool() {
		return 1
	}
	return 0
}

func (c *codec) appendAll(dst []byte, values []record.Value) []byte {
	dst = appendNumber(dst, len(values))
	for _, v := range values {
		dst = c.append(dst, v)
	}
	return dst
}

func (c *codec) appendSchema(dst []byte, schema *record.Schema) []byte {
	id, known := c.ids[schema]
	if !known && len(c.schemas) < maxSchemas {
		if c.ids == nil {
			c.ids = map[*record.Schema]int{}
		}
		id, known = len(c.schemas), true
		c.ids[schema], c.schemas = id, append(c.schemas, schema)
	}
	if known {
		return appendNumber(dst, id)
	}
	dst = appendNumber(dst, -1)
	for i := range schema.Fields {
		dst = appendText(dst, schema.Fields[i].Name)
	}
	return dst
}

// listFromItems returns SQL that makes a list of what group_concat made of values in the form asListItem.
func listFromItems(sql string) string {
	return fmt.Sprintf("unhex('%x' || %s, ',')", tagList, sql)
}

// decode keeps the bytes that it is given.
func (c *codec) decode(stored any) record.Value {
	switch stored := stored.(type) {
	case int64:
		return record.Int(stored)
	case float64:
		return record.Float(stored, 64)
	case string:
		return record.String(stored)
	case []byte:
		return (&decoder{c, stored}).value()
	}
	return record.Value{}
}

type decoder struct {
	*codec
	rest []byte
}

func (d *decoder) number() int64 {
	n, size := binary.Varint(d.rest)
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) bytes() []byte {
	size := d.number()
	data := d.rest[:size:size]
	d.rest = d.rest[size:]
	return data
}

func (d *decoder) text() string { return formats.Share(d.bytes()) }

func (d *decoder) time() time.Time { return time.Unix(d.number(), d.number()).UTC() }

func (d *decoder) values() []record.Value {
	values := make([]record.Value, d.number())
	for i := range values {
		values[i] = d.value()
	}
	return values
}

func (d *decoder) value() record.Value {
	tag := record.Kind(d.rest[0])
	d.rest = d.rest[1:]
	switch tag {
	case tagMissing:
		return record.Missing()
	case tagHeld:
		return d.held[d.number()]
	case tagKeyed:
		end := len(d.rest) - 4
		d.rest = d.rest[end-int(binary.BigEndian.Uint32(d.rest[end:])) : end]
		return d.value()
	case tagList:
		var items []record.Value
		for len(d.rest) > 0 {
			items = append(items, d.value())
		}
		return record.Array(items)
	case record.KindBool:
		return record.Bool(d.number() == 1)
	case record.KindInt:
		return record.Int(d.number())
	case record.KindFloat:
		return record.Float(math.Float64frombits(uint64(d.number())), int(d.number()))
	case record.KindDecimal:
		return record.Decimal(d.text())
	case record.KindString:
		return record.String(d.text())
	case record.KindBytes:
		return record.Bytes(d.bytes())
	case record.KindTime:
		return record.Time(time.Duration(d.number()))
	case record.KindDate:
		return record.Date(d.time())
	case record.KindDateTime:
		return record.DateTime(d.time())
	case record.KindInstant:
		return record.Instant(d.time())
	case record.KindArray:
		return record.Array(d.values())
	case record.KindMap:
		entries := make([]record.Entry, d.number())
		for i := range entries {
			entries[i] = record.Entry{Key: d.text(), Value: d.value()}
		}
		return record.Map(entries)
	case record.KindRecord:
		return record.Nested(d.record())
	}
	return record.Value{}
}

func (d *decoder) record() *record.Record {
	r := &record.Record{Values: d.values()}
	if text := d.bytes(); len(text) > 0 {
		r.JSON = text
	}
	if id := d.number(); id >= 0 {
		r.Schema = d.schemas[id]
		return r
	}
	names := make([]string, len(r.Values))
	for i := range names {
		names[i] = d.text()
	}
	r.Schema = d.shapes.Schema(names, r.Values)
	return r
}
