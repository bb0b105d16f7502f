package jsonpath

import "errors"

// mismatch is an operation on a value of the wrong kind. Within a filter it
// rejects the item, whatever the rest of the filter says.
type mismatch string

func (m mismatch) Error() string { return string(m) }

func (w *walk) accepts(filter *condition, item Value) (bool, error) {
	holds, err := w.holds(filter, item)
	if err == nil {
		return holds, nil
	}
	if _, ok := errors.AsType[mismatch](err); ok {
		return false, nil
	}
	return false, err
}

func (w *walk) holds(c *condition, item Value) (bool, error) {
	switch c.kind {
	case conditionCompare:
		left, err := w.resolve(c.left, item)
		if err != nil {
			return false, err
		}
		right, err := w.resolve(c.right, item)
		if err != nil {
			return false, err
		}
		return c.operator(left, right)
	case conditionExists:
		// Jayway starts this test at the item, even for a $ path.
		probe := walk{reading: w.reading, path: c.left.path, root: w.root, strict: true}
		_, err := probe.result(item)
		if errors.Is(err, ErrNotFound) {
			return false, nil
		}
		return true, err
	case conditionNot:
		holds, err := w.holds(c.terms[0], item)
		return !holds, err
	default:
		deciding := c.kind == conditionAny
		for _, term := range c.terms {
			if holds, err := w.holds(term, item); err != nil || holds == deciding {
				return holds, err
			}
		}
		return !deciding, nil
	}
}

// resolve reads an operand's path, if it has one. A path that is not found leaves the value undefined.
func (w *walk) resolve(o operand, item Value) (operand, error) {
	var err error
	switch {
	case o.path == nil:
	case o.path.relative:
		o.value, err = w.read(o.path, item, w.root)
	default:
		o.value, err = w.readFromRoot(o.path)
	}
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	return o, err
}

func (w *walk) readFromRoot(p *Path) (Value, error) {
	key := rootedPath{p, w.root}
	if v, ok := w.fromRoot[key]; ok {
		return v, nil
	}
	v, err := w.read(p, w.root, w.root)
	if err == nil || errors.Is(err, ErrNotFound) {
		if w.fromRoot == nil {
			w.fromRoot = make(map[rootedPath]Value)
		}
		w.fromRoot[key] = v
	}
	return v, err
}

type rootedPath struct {
	path *Path
	root Value
}
