package recordpath

import (
	"fmt"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/json"
	"github.com/weirflow/weir/sdk/record"
)

var jsonReaders = sync.OnceValue(func() *json.Readers {
	return json.NewReaders(json.ReadOptions{MaxRecordBytes: formats.MaxHeld, MaxStringBytes: formats.MaxHeld})
})

func escapeJSON(subject record.Value, _ options) (record.Value, error) {
	text, err := new(convert.JSONStyle).Append(nil, subject)
	return record.String(formats.Share(text)), err
}

// unescapeJSON gives objects as maps. Its options ask for the outermost, or all, as records.
func unescapeJSON(subject record.Value, with options) (record.Value, error) {
	if err := requireText(subject); err != nil {
		return subject, err
	}
	v, err := parseJSON(subject.Text())
	if err != nil {
		return subject, fmt.Errorf("%s is not JSON: %w", convert.Describe(subject), err)
	}
	switch {
	case !isTrue(with[0]):
		return withMaps(v, false), nil
	case !isTrue(with[1]):
		return withMaps(v, true), nil
	}
	return v, nil
}

func isTrue(v record.Value) bool { return v.Bool() || strings.EqualFold(v.Text(), "true") }

// parseJSON reads one value of any kind, as the field of a record.
func parseJSON(text string) (record.Value, error) {
	value := jsontext.Value(text)
	if err := value.Compact(); err != nil { // or `1, "b": 2` would pass
		return record.Value{}, err
	}
	reader := jsonReaders().Open(record.Input{Data: fmt.Appendf(nil, `{"v":%s}`, []byte(value))}, nil)
	defer reader.Close() //nolint:errcheck // it was only read
	r, err := reader.Next()
	if err != nil {
		return record.Value{}, err
	}
	return r.Values[0], nil
}

// withMaps turns the records in v to maps, but for the outermost ones if those are to be kept.
func withMaps(v record.Value, keepOutermost bool) record.Value {
	switch v.Kind() {
	case record.KindArray:
		items := make([]record.Value, len(v.Array()))
		for i, item := range v.Array() {
			items[i] = withMaps(item, keepOutermost)
		}
		return record.Array(items)
	case record.KindRecord:
		entries, _ := convert.Entries(v)
		for i := range entries {
			entries[i].Value = withMaps(entries[i].Value, false)
		}
		if keepOutermost {
			return record.Nested(RecordOf(entries))
		}
		return record.Map(entries)
	default:
		return v
	}
}
