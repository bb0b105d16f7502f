// Package lookups is what lookup services and their callers share.
package lookups

import (
	"fmt"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// ByKey is embedded by a service whose one coordinate is called "key".
type ByKey struct{}

const keyName = "key"

func (ByKey) RequiredKeys() []string { return []string{keyName} }

// Key returns the coordinate of a ByKey service.
func Key(coordinates []record.Entry) (record.Value, error) { return Coordinate(coordinates, keyName) }

// KeyText returns that coordinate as text, so that 7 finds "7".
func KeyText(coordinates []record.Entry) (string, error) {
	key, err := Key(coordinates)
	if err != nil {
		return "", err
	}
	return Text(key)
}

// Coordinate returns the named coordinate, which must be a single value.
func Coordinate(coordinates []record.Entry, name string) (record.Value, error) {
	for _, c := range coordinates {
		if c.Key != name {
			continue
		}
		switch c.Value.Kind() {
		case record.KindArray, record.KindMap, record.KindRecord:
			return c.Value, &record.BadError{Err: fmt.Errorf("the coordinate %q is %s, and must be a single value", name, convert.Describe(c.Value))}
		}
		return c.Value, nil
	}
	return record.Value{}, fmt.Errorf("the lookup has no coordinate %q", name)
}

// Text returns a value as text.
func Text(v record.Value) (string, error) {
	if v.Kind() == record.KindString {
		return v.Text(), nil
	}
	text, err := new(convert.Formats).Text(v)
	if err != nil {
		return "", &record.BadError{Err: err}
	}
	return text, nil
}
