// Package jsonpath reads and edits JSON with the paths of Jayway JsonPath 3.0,
// the dialect that NiFi flows are written in. It is not RFC 9535.
//
// [Parse] makes one pass over a document and notes where each value lies. A
// [Value] is a place in that index, so results are slices of the original
// bytes: keys keep their order and numbers keep their digits.
package jsonpath

import "errors"

// Limits on what is read. Anything past one is refused with an error that names it.
const (
	// MaxDocumentSize is the largest document, in bytes.
	MaxDocumentSize = 1 << 30
	// MaxValues is the most values and names in a document, which bounds its index.
	MaxValues = 32_000_000
	// MaxDepth is the deepest nesting of arrays and objects in a document.
	MaxDepth = 1000
	// MaxPathSize is the longest path, in bytes.
	MaxPathSize = 64 << 10
	// MaxPathDepth is the deepest nesting of filters, parentheses and calls in a path.
	MaxPathDepth = 64
)

// ErrNotFound is matched by the error for a path that leads to nothing.
var ErrNotFound = errors.New("path not found")

// notFound names the part of a path that led to nothing.
type notFound struct{ path string }

func (e *notFound) Error() string        { return "path not found: " + e.path }
func (e *notFound) Is(target error) bool { return target == ErrNotFound }

// Path is a compiled JsonPath, safe for concurrent use.
type Path struct {
	steps    []step
	relative bool // starts at @
	definite bool
	missing  notFound // holds the path's text
}

// UnmarshalText compiles text into p.
func (p *Path) UnmarshalText(text []byte) error {
	compiled, err := Compile(string(text))
	if err == nil {
		*p = *compiled
	}
	return err
}

// String returns the path as it was written.
func (p *Path) String() string { return p.missing.path }

// Definite reports whether the path names one value. Any other path reads as
// an array of all its matches, which may be empty.
func (p *Path) Definite() bool { return p.definite }

type stepKind uint8

const (
	stepNames    stepKind = iota // .a or ['a','b']
	stepIndexes                  // [0] or [0,2]
	stepSlice                    // [1:3]
	stepWildcard                 // .* or [*]
	stepScan                     // ..
	stepFilter                   // [?(...)]
	stepCall                     // .length()
)

type step struct {
	kind    stepKind
	names   []string
	indexes []int
	slice   slice
	filter  *condition
	call    *call

	// afterDefinite is set when the steps before this one name one value. A
	// value of the wrong shape is then an error, where otherwise it is passed over.
	afterDefinite bool
	missing       notFound
}

type slice struct {
	from, to       int
	hasFrom, hasTo bool
}

// definite reports whether the step yields at most one value. Several names
// at the end of a path do, as they are gathered into one object.
func (s *step) definite(last bool) bool {
	switch s.kind {
	case stepNames:
		return len(s.names) == 1 || last
	case stepIndexes:
		return len(s.indexes) == 1
	default:
		return s.kind == stepCall
	}
}

func newPath(text string, relative bool, steps []step) *Path {
	p := &Path{steps: steps, relative: relative, definite: true, missing: notFound{text}}
	for i := range steps {
		steps[i].afterDefinite = p.definite
		p.definite = p.definite && steps[i].definite(i == len(steps)-1)
	}
	return p
}

func (p *Path) endsInCall() bool {
	return len(p.steps) > 0 && p.steps[len(p.steps)-1].kind == stepCall
}
