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
	last  atomic.Pointer[Schema]

	mu      sync.Mutex
	schemas map[string]*Schema
	bytes   int
}

// NewCache returns a cache of at most size schemas. parse is Parse or ParseLax.
func NewCache(size int, parse func(string) (*Schema, error)) *Cache {
	return &Cache{size: size, parse: parse, schemas: map[string]*Schema{}}
}

// Get returns the schema that text spells.
func (c *Cache) Get(text string) (*Schema, error) {
	if last := c.last.Load(); last != nil && last.Record.Avro == text {
		return last, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	schema := c.schemas[text]
	if schema == nil {
		text = strings.Clone(text) // it may be part of a large input
		var err error
		if schema, err = c.parse(text); err != nil {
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
		c.schemas[text] = schema
	}
	c.last.Store(schema)
	return schema, nil
}
