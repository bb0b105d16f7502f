package json

import (
	"errors"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/shape"
	"github.com/weirflow/weir/sdk/record"
)

// A vocabulary starts again when it is full. A record that alone does not fit is read without one.
const (
	maxVocabularyBytes = 1 << 20
	maxKnownShapes     = 64
)

var errVocabularyFull = errors.New("too many names")

// vocabulary knows the top-level names of recent records, and which followed which. Records mostly repeat them, so
// one comparison takes the place of scanning a name, hashing it and finding it in a schema.
type vocabulary struct {
	terms map[string]*term
	start term
	bytes int

	serial uint64  // of the record being read
	read   []*term // its names so far

	shapes  map[uint64]*knownShape
	sources map[*record.Schema][][]*term // for each field of a declared schema, its name and aliases
}

type term struct {
	name string
	// How it was last spelled, from the end of the value before it to its colon: as the first member, and as a later one.
	spelling [2]string
	next     [2]*term // the latest first
	id       uint64

	serial uint64 // of the last record that had it
	place  int    // of its value there
}

type knownShape struct {
	terms  []*term
	kinds  []record.Kind
	schema *record.Schema
}

func (v *vocabulary) term(name string) *term {
	t := v.terms[name]
	if t == nil {
		if v.terms == nil {
			v.terms, v.shapes, v.sources = map[string]*term{}, map[uint64]*knownShape{}, map[*record.Schema][][]*term{}
		}
		const overhead = 160
		t = &term{name: strings.Clone(name), id: uint64(len(v.terms) + 1)}
		v.terms[t.name], v.bytes = t, v.bytes+len(name)+overhead
	}
	return t
}

// members reads the top-level object at b.pos into b.pending, and its names into the vocabulary.
func (b *builder) members() error {
	v := &b.vocabulary
	v.serial, v.read = v.serial+1, v.read[:0]
	b.pos++
	for last, later := &v.start, 0; ; later = 1 {
		t := last.next[0]
		if !b.spells(t, later) {
			var err error
			if t, err = b.otherMember(last, later); t == nil {
				return err
			}
		}
		value, err := b.value(1)
		if err != nil {
			return convert.InField(t.name, err)
		}
		t.serial, t.place, last = v.serial, len(v.read), t
		v.read, b.pending = append(v.read, t), append(b.pending, value)
	}
}

func (b *builder) spells(t *term, later int) bool {
	if t == nil {
		return false
	}
	text := t.spelling[later&1]
	if end := b.pos + len(text); end > len(b.text) || text == "" || string(b.text[b.pos:end]) != text {
		return false
	}
	b.pos += len(text)
	return true
}

// otherMember reads a name that was not the first guess. It returns nil at the object's end.
func (b *builder) otherMember(last *term, later int) (*term, error) {
	t, start := last.next[1], b.pos
	if !b.spells(t, later) {
		if b.skips('}') {
			return nil, nil
		}
		if later == 1 && !b.skips(',') || b.next() != '"' {
			return nil, errMalformed
		}
		name, ok := b.string()
		if !ok || !b.skips(':') {
			return nil, errMalformed
		}
		if b.vocabulary.bytes+b.pos-start > maxVocabularyBytes {
			return nil, errVocabularyFull
		}
		if t = b.vocabulary.term(name); t.spelling[later] != formats.Share(b.text[start:b.pos]) {
			b.vocabulary.bytes += b.pos - start - len(t.spelling[later])
			t.spelling[later] = string(b.text[start:b.pos])
		}
	}
	if t != last.next[0] {
		last.next = [2]*term{t, last.next[0]}
	}
	return t, nil
}

// infer makes a record of what members read, with the schema that describes it.
func (b *builder) infer() {
	v := &b.vocabulary
	var key uint64
	for _, t := range v.read {
		key = key*0x9E3779B97F4A7C15 + t.id
	}
	if known := v.shapes[key]; known != nil && known.describes(v.read, b.pending) {
		b.built.Schema, b.built.Values = known.schema, b.arena.Values.Copy(b.pending)
		return
	}
	for _, t := range v.read {
		b.names = append(b.names, t.name)
	}
	b.built.Schema, b.built.Values = b.describe(b.names, b.pending)
	if len(b.built.Values) == len(v.read) && len(v.read) > 0 {
		v.remember(key, b.built.Schema)
	}
}

func (v *vocabulary) remember(key uint64, schema *record.Schema) {
	known := v.shapes[key]
	if known == nil && len(v.shapes) == maxKnownShapes {
		for other, spare := range v.shapes { // a map's order is random enough
			delete(v.shapes, other)
			known = spare
			break
		}
	} else if known == nil {
		known = new(knownShape)
	}
	known.terms, v.shapes[key] = append(known.terms[:0], v.read...), known
	known.take(schema)
}

// take makes k the shape of a schema, unless that is nil.
func (k *knownShape) take(schema *record.Schema) bool {
	if schema == nil {
		return false
	}
	k.kinds, k.schema = k.kinds[:0], schema
	for i := range schema.Fields {
		k.kinds = append(k.kinds, schema.Fields[i].Type.Kind)
	}
	return true
}

func (k *knownShape) describes(terms []*term, values []record.Value) bool {
	if !slices.Equal(k.terms, terms) {
		return false
	}
	for i, kind := range k.kinds {
		if (values[i].Kind() != kind || kind >= record.KindArray) && !shape.Describes(&k.schema.Fields[i].Type, values[i]) {
			return false
		}
	}
	return true
}

// conform makes a record in a declared schema of what members read. The fields that it lacks never get a schema, so
// keys that vary cost nothing.
func (b *builder) conform(schema *record.Schema) (err error) {
	v, values := &b.vocabulary, b.arena.Values.Take(len(schema.Fields))
	b.verbatim = b.verbatim && len(values) == len(v.read)
	for i, sources := range v.sourcesOf(schema) {
		field := &schema.Fields[i]
		found := slices.IndexFunc(sources, func(t *term) bool { return t.serial == v.serial })
		value := convert.Absent(field)
		if found >= 0 {
			value = b.pending[sources[found].place]
		}
		if values[i], err = b.options.Formats.To(value, &field.Type); err != nil {
			return convert.InField(field.Name, err)
		}
		b.verbatim = b.verbatim && found == 0 && sources[0].place == i && convert.Equal(value, values[i])
	}
	b.built.Schema, b.built.Values = schema, values
	return nil
}

func (v *vocabulary) sourcesOf(schema *record.Schema) [][]*term {
	all, ok := v.sources[schema]
	if !ok && len(schema.Fields) > 0 {
		for _, field := range schema.Fields {
			sources := []*term{v.term(field.Name)}
			for _, alias := range field.Aliases {
				sources = append(sources, v.term(alias))
			}
			all = append(all, sources)
		}
		if len(v.sources) == maxKnownShapes {
			clear(v.sources)
		}
		v.sources[schema] = all
	}
	return all
}
