package recordpath

import (
	"fmt"
	"unicode/utf8"
)

// Error is a fault in compiling or evaluating, with its place in the path.
type Error struct {
	Position int // from 1, in characters
	Err      error
}

func (e *Error) Error() string { return fmt.Sprintf("at character %d: %v", e.Position, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

func errorAt(text string, offset int, err error) error {
	return &Error{Position: utf8.RuneCountInString(text[:offset]) + 1, Err: err}
}
