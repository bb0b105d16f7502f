package jsonpath

// scan tries step i on v and on every array and object below it, parents first.
func (w *walk) scan(i int, v Value) error {
	if err := w.spend(1); err != nil || v.Scalar() {
		return err
	}
	applies, err := w.applies(i, v)
	switch {
	case applies && v.Kind() == Array && !w.isLast(i):
		err = w.scanElements(i, v)
	case applies:
		err = w.visit(i, v)
	}
	for c := v.children(); err == nil && c.next(); {
		err = w.scan(i, c.value)
	}
	return err
}

func (w *walk) applies(i int, v Value) (bool, error) {
	switch s := &w.path.steps[i]; s.kind {
	case stepNames:
		return v.Kind() == Object && (!s.definite(w.isLast(i)) || hasAll(v, s.names)), nil
	case stepIndexes, stepSlice:
		return v.Kind() == Array, nil
	case stepFilter:
		return w.accepts(s.filter, v)
	default:
		return s.kind == stepWildcard, nil
	}
}

func hasAll(object Value, names []string) bool {
	for _, name := range names {
		if _, value := object.member(name); value.Kind() == undefined {
			return false
		}
	}
	return true
}

// scanElements keeps Jayway's reading of a path such as $..[0].a. It skips
// step i, and tries the rest on every element. Only if the rest is a single
// step that takes members is the element's place checked, and then only a
// lone index can pass. The last verdict stands for the objects scanned later.
func (w *walk) scanElements(i int, array Value) error {
	s := &w.path.steps[i]
	for index, element := range array.Elements() {
		if w.isLast(i + 1) {
			w.offIndex = len(s.indexes) != 1 || s.indexes[0] != index
		}
		if err := w.visit(i+1, element); err != nil {
			return err
		}
	}
	return nil
}
