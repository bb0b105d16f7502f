package table

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weirflow/weir/internal/formats/shape"
	"github.com/weirflow/weir/sdk/record"
)

// asWritten keeps the cells that do not fit their types, and the columns that the schema lacks.
type asWritten struct {
	*Reader
	names  []string // of the schema's fields, and then of the extra columns
	extras []int
	shapes *shape.Cache
}

// AsWritten implements formats.Unconformed.
func (r *Reader) AsWritten() (record.Reader, func(record.Value, *record.Type) (record.Value, error)) {
	w := &asWritten{Reader: r, shapes: shape.NewCache()}
	for i := range r.schema.Fields {
		w.names = append(w.names, r.schema.Fields[i].Name)
	}
	for at, label := range labels(r.header) {
		if label != "" && !slices.Contains(r.places, at) && !slices.Contains(w.names, label) {
			w.names, w.extras = append(w.names, label), append(w.extras, at)
		}
	}
	return w, r.options.Formats.To
}

func (w *asWritten) Next() (record.Record, error) {
	row, err := w.nextRow()
	for err == nil && w.typed && w.repeatsHeader(row) {
		row, err = w.nextRow()
	}
	if err != nil {
		return record.Record{}, err
	}
	values, reason := w.values(row)
	if reason == nil && w.extras == nil {
		return record.Record{Schema: w.schema, Values: values}, nil
	}
	if failure, fatal := errors.AsType[surveyError](reason); fatal {
		return record.Record{}, failure.error
	}
	if w.fault(row) != nil {
		return record.Record{}, w.unreadable(row, reason)
	}
	if reason != nil {
		values = w.cells(row)
	}
	values = slices.Clip(values)
	for _, at := range w.extras {
		if values = append(values, record.Value{}); at < len(row.Cells) {
			values[len(values)-1] = row.Cells[at]
		}
	}
	return record.Record{Schema: w.shapes.Schema(w.names, values), Values: values}, nil
}

// cells is values for a row that does not fit.
func (w *asWritten) cells(row *Row) []record.Value {
	values := make([]record.Value, len(w.places))
	for i, at := range w.places {
		field := &w.schema.Fields[i]
		if at < 0 || at >= len(row.Cells) {
			values[i] = w.absent(field, at)
		} else if values[i] = row.Cells[at]; values[i].Kind() != record.KindNull {
			if typed, err := w.value(values[i], &field.Type, at); err == nil {
				values[i] = typed
			}
		}
	}
	return values
}

func (w *asWritten) unreadable(row *Row, reason error) error {
	content, err := w.source.Excerpt(w.header, row)
	if err != nil {
		return errors.Join(reason, err)
	}
	return &record.BadError{Content: content, Err: fmt.Errorf("%s: %w", w.source.Place(row.Number), reason)}
}
