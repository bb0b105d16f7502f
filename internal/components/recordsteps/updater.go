package recordsteps

import (
	"errors"
	"fmt"

	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk/record"
)

// updater applies assignments to the records of one FlowFile.
type updater struct {
	assignments []assignment
	variables   variables
	editor      recordpath.Editor
	selected    []recordpath.Field
	grown       int // how many fields the last record gained, which the next most likely will too
}

func (u *updater) change(dst []record.Record, r record.Record) ([]record.Record, error) {
	u.variables.index++
	u.variables.declared = declared(r.Schema)
	u.editor = recordpath.Edit(r, u.grown)
	for i := range u.assignments {
		a := &u.assignments[i]
		if err := u.assign(a); err != nil {
			return dst, recordstep.Bad(fmt.Errorf("set %s: %w", a.target, err))
		}
	}
	changed := u.editor.Record()
	u.grown = max(len(changed.Values)-len(r.Values), 0)
	return append(dst, changed), nil
}

func (u *updater) assign(a *assignment) error {
	if a.source == nil {
		return u.editor.Set(a.target, func(f recordpath.Field) (recordpath.Field, error) {
			v, err := u.variables.literal(a.value, f)
			return recordpath.Field{Value: v}, err
		})
	}
	var value recordpath.Field
	known := false
	return u.editor.Set(a.target, func(f recordpath.Field) (_ recordpath.Field, err error) {
		if !known || a.source.Relative() {
			if u.selected, err = u.editor.Select(u.selected[:0], a.source, f); err == nil {
				value, err = asOneValue(u.selected, f.IsRoot())
			}
		}
		known = true
		return value, err
	})
}

// asOneValue makes a record of several fields, as NiFi does, and of a plain value that is to be the root.
func asOneValue(fields []recordpath.Field, root bool) (recordpath.Field, error) {
	if len(fields) == 0 {
		return recordpath.Field{}, nil
	}
	if kind := fields[0].Value.Kind(); len(fields) == 1 && (!root || kind == record.KindRecord || kind == record.KindMap) {
		return fields[0], nil
	}
	entries := make([]record.Entry, len(fields))
	for i, f := range fields {
		entries[i] = record.Entry{Key: f.Name, Value: f.Value}
	}
	together := recordpath.RecordOf(entries)
	if together == nil {
		return recordpath.Field{}, errors.New("the path selects several values of one name; pick one, or use arrayOf or join")
	}
	return recordpath.Field{Value: record.Nested(together)}, nil
}
