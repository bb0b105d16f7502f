package json

import (
	"bytes"

	"github.com/weirflow/weir/internal/lang/jsonstring"
)

// cursor walks JSON that is known to be valid and has no white space.
type cursor struct{ rest []byte }

func (c *cursor) peek() byte { return c.rest[0] }

func (c *cursor) skip() { c.rest = c.rest[1:] }

func (c *cursor) opens() bool { return c.peek() == '{' || c.peek() == '[' }

// filled tells whether an object or array comes next that is not empty.
func (c *cursor) filled() bool { return c.opens() && c.rest[1] != '}' && c.rest[1] != ']' }

// closes moves on to the next member or element, or else past the end of their container.
func (c *cursor) closes() bool {
	next := c.peek()
	if next == ',' || next == '}' || next == ']' {
		c.skip()
	}
	return next == '}' || next == ']'
}

// name takes a member's name and its colon.
func (c *cursor) name() []byte {
	text, end, _ := jsonstring.Read(c.rest, 0, nil)
	c.rest = c.rest[end+1:]
	return text
}

// scalar takes a value that is not filled, as it is written.
func (c *cursor) scalar() (text []byte) {
	end := len("{}")
	if c.peek() == '"' {
		end, _ = jsonstring.Scan(c.rest, 0)
	} else if !c.opens() {
		if end = bytes.IndexAny(c.rest, ",]}"); end < 0 {
			end = len(c.rest)
		}
	}
	text, c.rest = c.rest[:end], c.rest[end:]
	return text
}

// holdsOnlyScalars looks through the array that comes next.
func (c *cursor) holdsOnlyScalars() bool {
	for ahead := (cursor{c.rest[1:]}); !ahead.closes(); ahead.scalar() {
		if ahead.opens() {
			return false
		}
	}
	return true
}
