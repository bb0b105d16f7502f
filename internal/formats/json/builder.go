package json

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/shape"
	"github.com/weirflow/weir/sdk/record"
)

// builder turns the text of a record into values. The text has been checked, so it looks for no faults of syntax.
type builder struct {
	options    *ReadOptions
	shapes     *shape.Cache
	inferTimes bool

	text     string
	pos      int
	escape   int  // the position of the next backslash, or the end
	count    int  // of the values so far
	verbatim bool // whether the text says the same as the values

	// The members of the open objects and arrays, until each closes and its size is known.
	names   []string
	pending []record.Value
	// recent holds the schemas of the last record's objects, in the order that they closed.
	recent  [16]*record.Schema
	objects int

	arena   formats.Arena
	scratch []byte
}

func (b *builder) record(text []byte) (r record.Record, err error) {
	if len(text) > b.options.MaxRecordBytes {
		return r, fmt.Errorf("the record has %d bytes, and Max Record Size is %d", len(text), b.options.MaxRecordBytes)
	}
	b.text, b.pos, b.escape, b.count, b.objects, b.verbatim = formats.Share(text), 0, -1, 0, 0, true
	b.names, b.pending = b.names[:0], b.pending[:0]
	b.arena.Next(len(text))
	if text[0] != '{' {
		v, err := b.value(0)
		if err != nil {
			return r, err
		}
		return r, fmt.Errorf("a record must be a JSON object, and this is %s", convert.Describe(v))
	}
	if r.Schema, r.Values, err = b.object(1); b.verbatim {
		r.JSON = text
	}
	return r, err
}

// next moves past white space and separators, and returns the byte that follows.
func (b *builder) next() byte {
	for {
		if c := b.text[b.pos]; c > ' ' && c != ',' && c != ':' {
			return c
		}
		b.pos++
	}
}

func (b *builder) value(depth int) (record.Value, error) {
	if b.count++; b.count > formats.MaxValues {
		return record.Value{}, formats.ErrTooManyValues
	}
	switch b.next() {
	case '"':
		return b.stringValue()
	case '{':
		schema, values, err := b.object(depth + 1)
		return b.arena.Nested(schema, values), err
	case '[':
		return b.array(depth + 1)
	case 't':
		b.pos += len("true")
		return record.Bool(true), nil
	case 'f':
		b.pos += len("false")
		return record.Bool(false), nil
	case 'n':
		b.pos += len("null")
		return record.Value{}, nil
	}
	return b.number(), nil
}

func (b *builder) object(depth int) (*record.Schema, []record.Value, error) {
	if depth > formats.MaxDepth {
		return nil, nil, formats.ErrTooDeep
	}
	firstName, firstValue := len(b.names), len(b.pending)
	for b.pos++; b.next() != '}'; {
		name := b.string()
		v, err := b.value(depth)
		if err != nil {
			return nil, nil, convert.InField(name, err)
		}
		b.names, b.pending = append(b.names, name), append(b.pending, v)
	}
	b.pos++
	names, values := b.names[firstName:], b.pending[firstValue:]
	b.names, b.pending = b.names[:firstName], b.pending[:firstValue]

	schema := &b.recent[b.objects%len(b.recent)]
	b.objects++
	if !shape.Matches(*schema, names, values) {
		if *schema = b.shapes.Schema(names, values); *schema == nil {
			names, values = keepLast(names, values)
			*schema, b.verbatim = b.shapes.Schema(names, values), false
		}
	}
	return *schema, b.arena.Values.Copy(values), nil
}

// keepLast gives a name that occurs twice its first place and its last value, as NiFi does.
func keepLast(names []string, values []record.Value) ([]string, []record.Value) {
	places := make(map[string]int, len(names))
	for i, name := range names {
		place, seen := places[name]
		if !seen {
			place = len(places)
			places[name] = place
		}
		names[place], values[place] = name, values[i]
	}
	return names[:len(places)], values[:len(places)]
}

func (b *builder) array(depth int) (record.Value, error) {
	if depth > formats.MaxDepth {
		return record.Value{}, formats.ErrTooDeep
	}
	first := len(b.pending)
	for b.pos++; b.next() != ']'; {
		v, err := b.value(depth)
		if err != nil {
			return v, convert.InItem(len(b.pending)-first, err)
		}
		b.pending = append(b.pending, v)
	}
	b.pos++
	items := b.arena.Values.Copy(b.pending[first:])
	b.pending = b.pending[:first]
	return record.Array(items), nil
}

func (b *builder) stringValue() (record.Value, error) {
	text := b.string()
	if len(text) > b.options.MaxStringBytes {
		return record.Value{}, fmt.Errorf("the string has %d bytes, and Max String Length is %d", len(text), b.options.MaxStringBytes)
	}
	if b.inferTimes {
		if v, ok := b.options.Formats.Infer(text); ok {
			b.verbatim = false
			return v, nil
		}
	}
	return record.String(text), nil
}

func (b *builder) string() string {
	start := b.pos + 1
	end := start + strings.IndexByte(b.text[start:], '"')
	if b.escape < start {
		if b.escape = start + strings.IndexByte(b.text[start:], '\\'); b.escape < start {
			b.escape = len(b.text)
		}
	}
	if end < b.escape {
		b.pos = end + 1
		return b.text[start:end]
	}
	for end = b.escape; b.text[end] != '"'; end++ {
		if b.text[end] == '\\' {
			end++
		}
	}
	b.pos = end + 1
	b.scratch, _ = jsontext.AppendUnquote(b.scratch[:0], b.text[start-1:b.pos])
	return b.arena.Text(b.scratch)
}

// number gives an integer if 64 bits hold it, and otherwise keeps the digits as they are.
func (b *builder) number() record.Value {
	start, whole := b.pos, true
	for ; b.pos < len(b.text); b.pos++ {
		if c := b.text[b.pos]; c == '.' || c == 'e' || c == 'E' {
			whole = false
		} else if c-'0' > 9 && c != '-' && c != '+' {
			break
		}
	}
	text := b.text[start:b.pos]
	if whole && len(text) <= len("-9223372036854775808") {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return record.Int(n)
		}
	}
	return record.Decimal(text)
}
