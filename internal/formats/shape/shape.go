// Package shape gives records that describe themselves a schema, so that those of one shape share one pointer.
package shape

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

const (
	// maxBytes bounds a Cache. When it is full it starts again, and the shapes in use come back at once.
	maxBytes = 4 << 20
	// maxVariants bounds the schemas kept for one list of names.
	maxVariants = 16
)

// Cache interns schemas. It is safe for concurrent use.
type Cache struct {
	seed maphash.Seed

	mu      sync.RWMutex
	byNames map[uint64][]*record.Schema // newest first; a slice is replaced and never changed
	bytes   int
}

// NewCache returns an empty Cache.
func NewCache() *Cache {
	return &Cache{seed: maphash.MakeSeed(), byNames: map[uint64][]*record.Schema{}}
}

// Matches tells whether schema is right for a record of these names and values. A null matches any type.
func Matches(schema *record.Schema, names []string, values []record.Value) bool {
	if schema == nil || len(schema.Fields) != len(names) {
		return false
	}
	for i, v := range values {
		if field := &schema.Fields[i]; field.Name != names[i] || !Describes(&field.Type, v) {
			return false
		}
	}
	return true
}

// Describes tells whether t is right for a field that holds v.
func Describes(t *record.Type, v record.Value) bool {
	if kind := v.Kind(); kind < record.KindArray || kind != t.Kind {
		return kind == t.Kind || kind == record.KindNull
	}
	return describesInside(t, v)
}

func describesInside(t *record.Type, v record.Value) bool {
	if t.Kind == record.KindRecord {
		return t.Schema == v.Record().Schema
	}
	return convert.Fits(v, t)
}

// Schema returns the schema for a record of these names and values, or nil if a name occurs twice. It keeps neither
// slice. A null takes the type that its field had last, so nulls that come and go make no new schemas.
func (c *Cache) Schema(names []string, values []record.Value) *record.Schema {
	var key uint64
	for _, name := range names {
		key = key*31 + maphash.String(c.seed, name)
	}
	c.mu.RLock()
	variants := c.byNames[key]
	c.mu.RUnlock()
	for _, schema := range variants {
		if Matches(schema, names, values) {
			return schema
		}
	}
	if c.repeats(names) {
		return nil
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	variants = c.byNames[key]
	var newest *record.Schema
	if len(variants) > 0 {
		if newest = variants[0]; Matches(newest, names, values) {
			return newest // another reader was quicker
		}
	}
	schema := build(names, values, newest)
	size := weigh(schema)
	if size > maxBytes {
		return schema
	}
	if c.bytes += size; c.bytes > maxBytes {
		clear(c.byNames)
		c.bytes, variants = size, nil
	}
	c.byNames[key] = slices.Concat([]*record.Schema{schema}, variants[:min(len(variants), maxVariants-1)])
	return schema
}

func (c *Cache) repeats(names []string) bool {
	var seen [64]uint64 // a filter, so that few names need a search
	if len(names) > 256 {
		return len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names)
	}
	for i, name := range names {
		hash := maphash.String(c.seed, name)
		word, bit := &seen[hash/64%64], uint64(1)<<(hash%64)
		if *word&bit != 0 && slices.Contains(names[:i], name) {
			return true
		}
		*word |= bit
	}
	return false
}

func build(names []string, values []record.Value, earlier *record.Schema) *record.Schema {
	schema := &record.Schema{Fields: make([]record.Field, len(names))}
	// The names may be parts of a large input, which the schema must not keep alive.
	copied := strings.Join(names, "")
	if len(names) == 1 {
		copied = strings.Clone(copied)
	}
	for i, v := range values {
		field := &schema.Fields[i]
		field.Name, copied = copied[:len(names[i])], copied[len(names[i]):]
		field.Nullable = true
		if v.Kind() != record.KindNull {
			field.Type = convert.TypeOf(v)
		} else if earlier != nil && len(earlier.Fields) == len(names) {
			field.Type = earlier.Fields[i].Type
		}
	}
	return schema
}

// weigh estimates the memory that a schema keeps alive.
func weigh(schema *record.Schema) int {
	size := int(unsafe.Sizeof(*schema))
	for i := range schema.Fields {
		size += int(unsafe.Sizeof(schema.Fields[i])) + len(schema.Fields[i].Name) + weighType(&schema.Fields[i].Type)
	}
	return size
}

func weighType(t *record.Type) (size int) {
	if t.Schema != nil {
		size += weigh(t.Schema)
	}
	if t.Element != nil {
		size += int(unsafe.Sizeof(*t)) + weighType(t.Element)
	}
	for i := range t.Choices {
		size += int(unsafe.Sizeof(*t)) + weighType(&t.Choices[i])
	}
	return size
}
