package recordpath

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// Editor makes a changed copy of a record. The original is never touched, and what does not change is shared with it.
// However many edits follow each other, the record's own values are copied once. After an error it must not be used.
type Editor struct {
	record record.Record
	owned  bool // record.Values is the Editor's to change
	room   int
}

// Edit starts on r. room is how many fields are likely to be added.
func Edit(r record.Record, room int) Editor { return Editor{record: r, room: room} }

// Record returns the result, and ends the editing.
func (e *Editor) Record() record.Record {
	e.owned = false
	return e.record
}

// Select is Path.SelectFrom on the record as it is so far.
func (e *Editor) Select(dst []Field, p *Path, current Field) ([]Field, error) {
	return p.SelectFrom(dst, e.record, current)
}

// Set gives each field that p selects the Value that change returns. The schema follows: a field keeps its type if that
// fits, and else takes the Type returned, or that of the value. Every call of change sees the record as it was before.
//
// A field or map entry that is not there is added, and so are the records around it, unless the value is null. Nothing
// is added to a null, or to a value that is no record. The root takes a record or a map.
func (e *Editor) Set(p *Path, change func(Field) (Field, error)) error {
	if len(p.plain) == 1 && e.record.Schema != nil {
		return e.setOwnField(p.plain[0], change)
	}
	return e.apply(p, func(f *Field) (op operation, to Field, err error) {
		if !f.root && !settable(f) {
			return leave, to, nil
		}
		if to, err = change(*f); isNull(to.Value) && !f.root && absent(f.parent) {
			return leave, to, err
		}
		return set, to, err
	})
}

// theRoot stands for the root as the parent of a field that was found without a run.
var theRoot Field

// setOwnField is Set for a path such as /a, which is most of them.
func (e *Editor) setOwnField(c *child, change func(Field) (Field, error)) error {
	f, index := c.in(e.record.Schema, e.record.Values)
	f.parent = &theRoot
	to, err := change(f)
	if err == nil {
		e.own()
		setField(&e.record, index, f.Name, to)
	}
	return err
}

// Remove takes out each field, array item and map entry that p selects.
func (e *Editor) Remove(p *Path) error {
	return e.apply(p, func(f *Field) (operation, Field, error) {
		if f.root {
			return leave, Field{}, errors.New("the root cannot be removed")
		}
		if absent(f) {
			return leave, Field{}, nil
		}
		return remove, Field{}, nil
	})
}

// Rename gives each field and map entry that p selects the name that rename returns. It must not be taken.
func (e *Editor) Rename(p *Path, name func(Field) (string, error)) error {
	return e.apply(p, func(f *Field) (op operation, to Field, err error) {
		if f.root || itemCount(f.parent.Value) > 0 {
			return leave, to, errors.New("only a field or a map's entry has a name to change")
		}
		if absent(f) {
			return leave, to, nil
		}
		to.Name, err = name(*f)
		return rename, to, err
	})
}

// absent tells whether f has no place in its parent yet.
func absent(f *Field) bool {
	switch {
	case f.root:
		return false
	case f.named:
		return int(f.index) >= len(fieldValues(f.parent.Value))
	}
	return int(f.index) >= elementCount(f.parent.Value)+len(fieldValues(f.parent.Value))
}

// settable tells whether f's parent can hold it, or can be made.
func settable(f *Field) bool {
	if absent(f.parent) {
		return settable(f.parent)
	}
	return !f.named || f.parent.Value.Kind() == record.KindRecord
}

// apply asks decide about each selected field, and then makes all the edits in one descent.
func (e *Editor) apply(p *Path, decide func(*Field) (operation, Field, error)) error {
	if p.Computed() {
		return errors.New("the path computes a value, and names no field to change")
	}
	if e.record.Schema == nil {
		return nil
	}
	x := startRun(p, e.record)
	defer x.release()
	if err := p.tree.eval(x, scope{&x.root, &x.root}); err != nil {
		return err
	}
	for i := range x.stack {
		f := &x.stack[i]
		op, to, err := decide(f)
		if err != nil {
			return err
		}
		if op != leave {
			x.plan(f, op, to)
		}
	}
	if len(x.edits) == 0 {
		return nil
	}
	slices.SortStableFunc(x.edits, func(a, b edit) int {
		return slices.CompareFunc(a.way, b.way, func(f, g *Field) int { return cmp.Compare(f.index, g.index) })
	})
	if len(x.edits[0].way) == 0 {
		return e.replace(x.edits[0].to.Value)
	}
	e.own()
	return editRecord(&e.record, x.edits, 0)
}

// plan notes an edit, with the way to its field from the root.
func (x *run) plan(f *Field, op operation, to Field) {
	start := len(x.ways)
	for ; !f.root; f = f.parent {
		x.ways = append(x.ways, f)
	}
	slices.Reverse(x.ways[start:])
	x.edits = append(x.edits, edit{x.ways[start:], op, to})
}

func (e *Editor) own() {
	if !e.owned {
		e.record.Values = append(make([]record.Value, 0, len(e.record.Values)+e.room), e.record.Values...)
		e.record.JSON, e.owned = nil, true
	}
}

// replace leaves the record as it is for a null, as NiFi does.
func (e *Editor) replace(v record.Value) error {
	root := v.Record()
	if v.Kind() == record.KindMap {
		root = RecordOf(v.Map())
	}
	switch {
	case root != nil:
		e.record, e.owned = record.Record{Schema: root.Schema, Values: root.Values, Origin: e.record.Origin}, false
	case !isNull(v):
		return fmt.Errorf("the root must be a record, not %s", convert.Describe(v))
	}
	return nil
}
