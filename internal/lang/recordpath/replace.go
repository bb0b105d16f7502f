package recordpath

import "github.com/weirflow/weir/sdk/record"

// Replace is Set for only those selected fields that have a value, and for which change reports a new one.
// It never adds a field.
func (e *Editor) Replace(p *Path, change func(record.Value) (to record.Value, changed bool, err error)) error {
	return e.apply(p, func(f *Field) (operation, Field, error) {
		if isNull(f.Value) {
			return leave, Field{}, nil
		}
		to, changed, err := change(f.Value)
		if !changed {
			return leave, Field{}, err
		}
		return set, Field{Value: to}, err
	})
}
