package jsonpath

import (
	"errors"
	"fmt"
	"slices"
)

// Read returns the value at a definite path, or an array of any other path's matches.
func (p *Path) Read(d *Document) (Value, error) {
	d.beginReading()
	return d.reading.read(p, d.Root(), d.Root())
}

// reading is the state that one Read shares with the paths inside its filters and calls.
type reading struct {
	budget   int
	fromRoot map[rootedPath]Value // results of $ paths in filters, which are the same for every item
}

// Repeated scans can visit or return a value any number of times. A reading
// pays for each visit and for the size of each result, out of a budget that
// grows with the document.
const (
	baseBudget    = 4 << 20
	budgetPerNode = 64
	bytesPerVisit = 64
)

var errTooCostly = errors.New("the path visits or returns the same values too many times; use fewer deep scans")

func (d *Document) beginReading() {
	d.reading = reading{budget: baseBudget + budgetPerNode*len(d.nodes) + len(d.src)}
}

func (r *reading) spend(cost int) error {
	if r.budget -= cost; r.budget < 0 {
		return errTooCostly
	}
	return nil
}

func (r *reading) read(p *Path, from, root Value) (Value, error) {
	w := walk{reading: r, path: p, root: root}
	return w.result(from)
}

// walk follows one path from one value.
type walk struct {
	*reading
	path *Path
	root Value

	strict  bool // a missing name is an error even among many matches
	editing bool // several names at the end match their object, not a gathered copy
	// offIndex is set while a scan's last step is tried on an element that the step before did not ask for.
	offIndex bool

	last    Value
	matches []Value
}

func (w *walk) result(from Value) (Value, error) {
	switch err := w.visit(0, from); {
	case err != nil:
		return Value{}, err
	case !w.path.definite:
		return gather(Array, w.matches), nil
	case w.last.Kind() == undefined:
		return Value{}, &w.path.missing
	}
	return w.last, nil
}

func (w *walk) match(v Value) error {
	if w.path.definite {
		w.last = v
		return nil
	}
	w.matches = append(w.matches, v)
	return w.spend(v.size() / bytesPerVisit)
}

func (w *walk) isLast(i int) bool { return i == len(w.path.steps)-1 }

// visit applies the steps from i onwards to v.
func (w *walk) visit(i int, v Value) error {
	if err := w.spend(1); err != nil {
		return err
	}
	if i == len(w.path.steps) {
		return w.match(v)
	}
	switch s := &w.path.steps[i]; s.kind {
	case stepNames:
		if v.Kind() != Object {
			return s.wrongShape()
		}
		return w.visitNames(i, v)
	case stepIndexes, stepSlice:
		if v.Kind() != Array {
			return s.wrongShape()
		}
		if s.kind == stepSlice {
			return w.visitSlice(i, v)
		}
		return w.visitIndexes(i, v)
	case stepWildcard:
		return w.visitAll(i, v)
	case stepScan:
		return w.scan(i+1, v)
	case stepFilter:
		return w.visitFiltered(i, v)
	default:
		return w.visitCall(i, v)
	}
}

func (s *step) wrongShape() error {
	if s.afterDefinite {
		return &s.missing
	}
	return nil
}

func (w *walk) visitNames(i int, object Value) error {
	s, last := &w.path.steps[i], w.isLast(i)
	if last && len(s.names) > 1 {
		return w.matchNames(s, object)
	}
	for _, name := range s.names {
		if _, value := object.member(name); value.Kind() != undefined {
			if err := w.visitMember(i, value); err != nil {
				return err
			}
		} else if w.strict || !last && s.afterDefinite && len(s.names) == 1 {
			return &s.missing
		}
	}
	return nil
}

// matchNames matches an object of those of the step's names that are present.
func (w *walk) matchNames(s *step, object Value) error {
	if w.editing {
		return w.match(object)
	}
	parts := make([]Value, 0, 2*len(s.names))
	for _, text := range s.names {
		name, value := object.member(text)
		if value.Kind() == undefined {
			if w.strict {
				return &s.missing
			}
		} else if !slices.Contains(parts, name) {
			parts = append(parts, name, value)
		}
	}
	return w.match(gather(Object, parts))
}

// visitMember goes on from a member's value that step i chose.
func (w *walk) visitMember(i int, value Value) error {
	if w.offIndex && w.isLast(i) {
		return nil
	}
	return w.visit(i+1, value)
}

// visitElement goes on from an element that step i chose. If first() or
// index() then finds nothing, the element is passed over.
func (w *walk) visitElement(i int, element Value) error {
	if err := w.visit(i+1, element); !errors.Is(err, errNoElement) {
		return err
	}
	return nil
}

func (w *walk) visitIndexes(i int, array Value) error {
	for _, index := range w.path.steps[i].indexes {
		if index < 0 {
			index += array.Len()
		}
		if index < 0 || index >= array.Len() {
			continue
		}
		if err := w.visitElement(i, array.Index(index)); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) visitSlice(i int, array Value) error {
	s, size := w.path.steps[i].slice, array.Len()
	switch {
	case !s.hasTo && s.from < 0:
		return w.visitRange(i, array, size+s.from, size)
	case !s.hasTo:
		return w.visitRange(i, array, s.from, size)
	case !s.hasFrom && s.to < 0:
		return w.visitRange(i, array, 0, size+s.to)
	}
	// Jayway counts from one bound to the other, so [-2:1] is -2, -1 and 0, and [1:-1] is nothing.
	if s.from < 0 {
		if err := w.visitRange(i, array, size+s.from, size+min(s.to, 0)); err != nil {
			return err
		}
	}
	return w.visitRange(i, array, s.from, s.to)
}

func (w *walk) visitRange(i int, array Value, from, to int) error {
	for c := array.children(); c.next() && c.index < to; {
		if c.index < from {
			continue
		}
		if err := w.visitElement(i, c.value); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) visitAll(i int, v Value) error {
	if w.isLast(i) && !w.path.definite {
		w.matches = slices.Grow(w.matches, v.Len())
	}
	if v.Kind() == Object {
		for _, value := range v.members() {
			if err := w.visitMember(i, value); err != nil {
				return err
			}
		}
	}
	for _, element := range v.Elements() {
		if err := w.visitElement(i, element); err != nil && (w.strict || !errors.Is(err, ErrNotFound)) {
			return err
		}
	}
	return nil
}

// visitFiltered tests an object itself, or each element of an array.
func (w *walk) visitFiltered(i int, v Value) error {
	s := &w.path.steps[i]
	if v.Scalar() && s.afterDefinite {
		return mismatch(fmt.Sprintf("%s filters %s, which needs to be an array or an object", s.missing.path, v.Kind()))
	}
	if v.Kind() == Object {
		if accepted, err := w.accepts(s.filter, v); !accepted {
			return err
		}
		return w.visit(i+1, v)
	}
	for _, element := range v.Elements() {
		accepted, err := w.accepts(s.filter, element)
		if accepted {
			err = w.visitElement(i, element)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// visitCall matches the function's result even when steps follow it, as Jayway does.
func (w *walk) visitCall(i int, v Value) error {
	result, err := w.call(w.path.steps[i].call, v)
	if err == nil && !w.isLast(i) {
		err = w.match(result)
	}
	if err != nil {
		return err
	}
	return w.visit(i+1, result)
}
