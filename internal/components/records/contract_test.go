package records

import (
	"testing"

	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestContract(t *testing.T) {
	text := sdktest.Props{"Schema Access Strategy": "schema-text-property"}
	pretty := sdktest.Props{"Pretty Print JSON": true, "Allow Scientific Notation": true}
	for name, format := range map[string]formattest.Format{
		"json array":     {Writer: jsonWriter(t), Reader: jsonReader(t, text)},
		"json lines":     {Writer: jsonWriter(t, lines, text), Reader: jsonReader(t, text)},
		"json inferred":  {Writer: jsonWriter(t, lines), Reader: jsonReader(t), Same: formattest.SameJSON},
		"json pretty":    {Writer: jsonWriter(t, pretty), Reader: jsonReader(t, text, sdktest.Props{"Parsing Strategy": "LENIENT"})},
		"avro container": {Writer: avroWriter(t), Reader: avroReader(t)},
		"avro snappy":    {Writer: avroWriter(t, text, sdktest.Props{"Compression Format": "SNAPPY"}), Reader: avroReader(t, text)},
		"avro bare":      {Writer: avroWriter(t, bare), Reader: avroReader(t, text)},
	} {
		t.Run(name, func(t *testing.T) { formattest.Contract(t, format) })
	}
}
