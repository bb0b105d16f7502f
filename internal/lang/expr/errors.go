package expr

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/lang/suggest"
)

// Error is a fault in compiling or evaluating, with its place in the template.
// It does not repeat the template, which may hold a secret.
type Error struct {
	Line, Column int // From 1, in characters.
	Err          error
}

func (e *Error) Error() string {
	if e.Line == 1 {
		return fmt.Sprintf("at character %d: %v", e.Column, e.Err)
	}
	return fmt.Sprintf("at line %d, character %d: %v", e.Line, e.Column, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

var errNullArgument = errors.New("an argument is null; is an attribute missing?")

func errorAt(source string, offset int, err error) *Error {
	before := source[:offset]
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	return &Error{Line: strings.Count(before, "\n") + 1, Column: column, Err: err}
}

// unknown reports a name that is not among the known ones, with the nearest.
func unknown(what, name string, known []string) error {
	nearest, ok := suggest.Nearest(name, known)
	if !ok {
		nearest, ok = suggest.Nearest(strings.TrimSuffix(name, "Case"), known) // Java's toUpperCase and toLowerCase
	}
	if ok {
		return fmt.Errorf("unknown %s %.60q; did you mean %s?", what, name, nearest)
	}
	return fmt.Errorf("unknown %s %.60q", what, name)
}
