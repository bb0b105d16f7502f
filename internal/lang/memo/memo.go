// Package memo keeps what was compiled from texts that are known only at run time.
package memo

import (
	"strings"
	"sync"
)

// Cache remembers a bounded number of results, errors included. It is safe for concurrent use.
type Cache[T any] struct {
	size    int
	compile func(string) (T, error)

	mu      sync.RWMutex
	results map[string]result[T]
}

type result[T any] struct {
	value T
	err   error
}

// New returns a Cache of at most size results of compile.
func New[T any](size int, compile func(string) (T, error)) *Cache[T] {
	return &Cache[T]{size: size, compile: compile, results: map[string]result[T]{}}
}

// Get returns what text compiles to. It does not keep text, which may be part of a large input.
func (c *Cache[T]) Get(text string) (T, error) {
	c.mu.RLock()
	r, known := c.results[text]
	c.mu.RUnlock()
	if known {
		return r.value, r.err
	}
	text = strings.Clone(text)
	r.value, r.err = c.compile(text)

	c.mu.Lock()
	defer c.mu.Unlock()
	// Any one makes room. Dropping the oldest would miss every time on texts that come in a cycle.
	for other := range c.results {
		if len(c.results) < c.size {
			break
		}
		delete(c.results, other)
	}
	c.results[text] = r
	return r.value, r.err
}

// Forget makes the next Get of text compile it again.
func (c *Cache[T]) Forget(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.results, text)
}
