package recordpath

import "sync"

// Past either limit a Cache starts again, and the paths in use come back at once.
const (
	maxCachedPaths = 256
	maxCachedBytes = 256 << 10
)

// Cache compiles each text once, for paths that expressions make. The zero value is ready, and safe for concurrent use.
type Cache struct {
	mu    sync.RWMutex
	paths map[string]*Path
	bytes int
}

// Compile is the package's Compile.
func (c *Cache) Compile(text string) (*Path, error) {
	c.mu.RLock()
	path := c.paths[text]
	c.mu.RUnlock()
	if path != nil {
		return path, nil
	}
	path, err := Compile(text)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes += len(text); c.paths == nil || len(c.paths) >= maxCachedPaths || c.bytes > maxCachedBytes {
		c.paths, c.bytes = map[string]*Path{}, len(text)
	}
	c.paths[text] = path
	return path, nil
}
