package mqtt

import (
	"slices"
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

// A widener adds the fields that tell of a record's message. They replace any of the same name, so a sender cannot
// forge them. It remembers the schemas that it has made.
type widener map[*record.Schema]*record.Schema

func isAdded(f record.Field) bool {
	return slices.Contains([]string{"_topic", "_topicSegments", "_qos", "_isDuplicate", "_isRetained"}, f.Name)
}

func (w widener) schema(narrow *record.Schema) *record.Schema {
	if wide := w[narrow]; wide != nil {
		return wide
	}
	text, flag := record.Type{Kind: record.KindString}, record.Type{Kind: record.KindBool}
	w[narrow] = &record.Schema{Name: narrow.Name, Namespace: narrow.Namespace, Fields: append(
		slices.DeleteFunc(slices.Clone(narrow.Fields), isAdded),
		record.Field{Name: "_topic", Type: text, Nullable: true},
		record.Field{Name: "_topicSegments", Type: record.Type{Kind: record.KindArray, Element: &text}, Nullable: true},
		record.Field{Name: "_qos", Type: record.Type{Kind: record.KindInt, Precision: 32}, Nullable: true},
		record.Field{Name: "_isDuplicate", Type: flag, Nullable: true},
		record.Field{Name: "_isRetained", Type: flag, Nullable: true},
	)}
	return w[narrow]
}

func (w widener) record(r record.Record, m *message) record.Record {
	wide := record.Record{Schema: w.schema(r.Schema)}
	wide.Values = make([]record.Value, 0, len(wide.Schema.Fields))
	for i, field := range r.Schema.Fields {
		if !isAdded(field) {
			wide.Values = append(wide.Values, r.Values[i])
		}
	}
	var segments []record.Value
	for segment := range strings.SplitSeq(m.topic, "/") {
		segments = append(segments, record.String(segment))
	}
	wide.Values = append(wide.Values, record.String(m.topic), record.Array(segments), record.Int(int64(m.qos)), record.Bool(m.duplicate), record.Bool(m.retained))
	return wide
}
