package avro

import (
	"strings"
	"sync"
	"sync/atomic"
)

// maxCachedBytes bounds the schema texts of one Cache together, whatever their count.
const maxCachedBytes = 8 << 20

// Cache keeps compiled schemas by their text. It is safe for concurrent use.
type Cache struct {
	size  int
	parse func(string) (*Schema, error)
	last  atomic.Pointer[cached]

	mu      sync.Mutex
	schemas map[string]*cached
	bytes   int
}

type cached struct {
	text   string
	schema *Schema
}

// NewCache returns a cache of at most size schemas. parse is Parse, ParseLax or ParseAny.
func NewCache(size int, parse func(string) (*Schema, error)) *Cache {
	return &Cache{size: size, parse: parse, schemas: map[string]*cached{}}
}

// Get returns the schema that text spells.
func (c *Cache) Get(text string) (*Schema, error) {
	if last := c.last.Load(); last != nil && last.text == text {
		return last.schema, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	entry := c.schemas[text]
	if entry == nil {
		text = strings.Clone(text) // it may be part of a large input
		schema, err := c.parse(text)
		if err != nil {
			return nil, err
		}
		c.bytes += len(text)
		for old := range c.schemas {
			if len(c.schemas) < c.size && c.bytes <= maxCachedBytes {
				break
			}
			delete(c.schemas, old)
			c.bytes -= len(old)
		}
		entry = &cached{text, schema}
		c.schemas[text] = entry
	}
	c.last.Store(entry)
	return entry.schema, nil
}
