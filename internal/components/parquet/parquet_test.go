package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestMain(m *testing.M) {
	formattest.Seed()
	os.Exit(m.Run())
}

func TestContract(t *testing.T) {
	reader := formattest.Service[ParquetReader](t)
	t.Run("standard lists", func(t *testing.T) {
		writer := formattest.Service[ParquetRecordSetWriter](t, sdktest.Props{
			"Avro Write Old List Structure": false, "Row Group Size": "1 MB", "Schema Access Strategy": "schema-text-property",
		})
		formattest.Contract(t, formattest.Format{Writer: writer, Reader: reader})
	})
	t.Run("old lists, second version, snappy", func(t *testing.T) {
		writer := formattest.Service[ParquetRecordSetWriter](t, sdktest.Props{
			"Writer Version": "PARQUET_2_0", "Compression Type": "SNAPPY", "Row Group Size": "1 MB", "Page Size": "8 KB",
		})
		noNullItem := func(v record.Value) bool {
			for _, item := range v.Array() {
				if item.Kind() == record.KindNull {
					return false
				}
			}
			return true
		}
		formattest.Contract(t, formattest.Format{Writer: writer, Reader: reader, Data: formattest.Data{Values: noNullItem}})
	})
}

// fromJSON converts in the engine.
func fromJSON(t *testing.T, props sdktest.Props, content string, attributes ...string) *sdktest.Result {
	return sdktest.Start(t, sdk.Transform[records.ConvertRecord](), sdktest.Props{
		"Record Reader": sdktest.Service(sdk.Service[records.JsonTreeReader]()),
		"Record Writer": sdktest.Service(sdk.Service[ParquetRecordSetWriter](), props),
	}).Put(content, attributes...).Run()
}

func read(t *testing.T, content string) string {
	return formattest.Show(formattest.ReadAll(t, formattest.Service[ParquetReader](t), content)...)
}

func footerOf(t *testing.T, content string) (footer format.FileMetaData) {
	end := len(content) - 8
	data := []byte(content[end-int(binary.LittleEndian.Uint32([]byte(content[end:]))) : end])
	if err := thrift.Unmarshal(new(thrift.CompactProtocol), data, &footer); err != nil {
		t.Fatal(err)
	}
	return footer
}

func TestInferredRecordsOfDifferingShapes(t *testing.T) {
	got := fromJSON(t, nil, `{"id":1,"cust-id":"a","tags":[["x"],[]]} {"id":"007","price":1.50,"in":{"n":null}}`).One("success")
	want := `{"id":1,"cust_id":"a","tags":[["x"],[]],"price":null,"in":null} {"id":"007","cust_id":null,"tags":null,"price":1.50,"in":{"n":null}}`
	if shown := read(t, got.Content); shown != want || got.Attributes["mime.type"] != "application/parquet" {
		t.Errorf("got %s, %v", shown, got.Attributes)
	}
	if shown := read(t, fromJSON(t, nil, `[]`).One("success").Content); shown != "" {
		t.Errorf("no records gave %s", shown)
	}
}

func schemaOf(fields string) sdktest.Props {
	return sdktest.Props{"Schema Access Strategy": "schema-text-property", "Schema Text": `{"type":"record","name":"r","fields":[` + fields + `]}`}
}

func TestWhatParquetCannotHoldIsNamed(t *testing.T) {
	for _, c := range []struct {
		props    sdktest.Props
		in, want string
	}{
		{nil, `{"a":[1]} {"a":[2,null]}`, `field "a[1]": it is null, which the list cannot hold`},
		{nil, `{"a":{}}`, `field "a": it is a record without fields`},
		{nil, `{}`, "the record has no fields"},
		{schemaOf(`{"name":"next","type":["null","r"]}`), `{}`, "the record r contains itself"},
		{schemaOf(`{"name":"a","type":"int"}`), `{"a":1} {}`, `field "a": it is null or missing`},
		{schemaOf(`{"name":"a","type":{"type":"fixed","name":"f","size":2}}`), `{"a":"abc"}`, "it has 3 bytes, and must have 2"},
		{sdktest.Props{"INT96 Fields": "b"}, `{"a":1}`, `INT96 Fields names "b", and the schema has no such field`},
		{sdktest.Props{"INT96 Fields": "a"}, `{"a":true}`, "INT96 Fields names it, but its type is"},
		{sdktest.Props{"Page Size": "${none}x"}, `{"a":1}`, "Page Size"},
		{nil, strings.Repeat(`{"a":`, 201) + "1" + strings.Repeat("}", 201), "deeper than the limit of 200 levels"},
	} {
		if got := fromJSON(t, c.props, c.in).One("failure").Reason; !strings.Contains(got, c.want) {
			t.Errorf("%.40s: got %.300s, want %s", c.in, got, c.want)
		}
	}
}

func TestInt96(t *testing.T) {
	content := fromJSON(t, sdktest.Props{"INT96 Fields": "at, in.at"}, `{"at":"1500-03-01T10:00:00.123456789Z","in":{"at":"2024-03-01T01:00:00+02:00"}}`).One("success").Content
	if got := read(t, content); got != `{"at":"1500-03-01T10:00:00.123456789Z","in":{"at":"2024-02-29T23:00:00Z"}}` {
		t.Errorf("got %s", got)
	}
	if footer := footerOf(t, content); footer.Schema[1].Type.V != format.Int96 || len(footer.KeyValueMetadata) > 0 {
		t.Errorf("got %+v", footer)
	}

	props := schemaOf(`{"name":"at","type":{"type":"fixed","name":"f","size":12}}`)
	props["INT96 Fields"] = "at"
	if got := read(t, fromJSON(t, props, `{"at":[1,0,0,0,0,0,0,0,-116,61,37,0]}`).One("success").Content); got != `{"at":"1970-01-01T00:00:00.000000001Z"}` {
		t.Errorf("twelve bytes gave %s", got)
	}
}

func TestSettingsShapeTheFile(t *testing.T) {
	var in bytes.Buffer
	for n := range 2000 {
		fmt.Fprintf(&in, `{"s":"value %d"}`, n/10)
	}
	want := strings.ReplaceAll(in.String(), "}{", "} {")
	for _, c := range []struct {
		props sdktest.Props
		want  string
	}{
		{nil, "groups 1, UNCOMPRESSED [PLAIN_DICTIONARY RLE]"},
		{sdktest.Props{"Enable Dictionary Encoding": false, "Compression Type": "GZIP"}, "groups 1, GZIP [PLAIN RLE]"},
		{sdktest.Props{"Writer Version": "PARQUET_2_0", "Compression Type": "ZSTD"}, "groups 1, ZSTD [PLAIN RLE RLE_DICTIONARY]"},
		{sdktest.Props{"Page Size": "1 KB", "Dictionary Page Size": "1 KB", "Compression Type": "LZ4"}, "groups 1, LZ4 [PLAIN PLAIN_DICTIONARY RLE]"},
		{sdktest.Props{"Row Group Size": "${size}", "Compression Type": "LZ4_RAW"}, "groups 3, LZ4_RAW [PLAIN_DICTIONARY RLE]"},
		{sdktest.Props{"compression-type": "BROTLI", "max-padding-size": "8 MB"}, "groups 1, BROTLI [PLAIN_DICTIONARY RLE]"},
	} {
		content := fromJSON(t, c.props, in.String(), "size", "12 KB").One("success").Content
		groups := footerOf(t, content).RowGroups
		meta := groups[0].Columns[0].MetaData
		if got := fmt.Sprintf("groups %d, %s %v", len(groups), meta.Codec, meta.Encoding); got != c.want || read(t, content) != want {
			t.Errorf("%v: got %s, want %s and the same records", c.props, got, c.want)
		}
	}
}

func TestRefusalsAndWarnings(t *testing.T) {
	for name, value := range map[string]string{"Compression Type": "LZO", "Schema Write Strategy": "confluent-encoded", "Row Group Size": "2 GB"} {
		if _, err := sdktest.Check(sdk.Service[ParquetRecordSetWriter](), sdktest.Props{name: value}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	warnings, err := sdktest.Check(sdk.Service[ParquetRecordSetWriter](), sdktest.Props{"Enable Validation": false, "Avro Add List Element Records": false})
	if len(warnings) != 2 || err != nil {
		t.Errorf("got %v, %v", warnings, err)
	}
}

type prefixing struct{}

func (prefixing) WriteSchemaReference(context.Context, record.SchemaID) ([]byte, []record.Attribute, error) {
	return []byte{0, 1}, nil, nil
}

func TestNothingComesBeforeTheFile(t *testing.T) {
	props := sdktest.Props{"Schema Write Strategy": "schema-reference-writer", "Schema Reference Writer": prefixing{}}
	if got := fromJSON(t, props, `{"a":1}`).One("failure").Reason; !strings.Contains(got, "must write attributes") {
		t.Error(got)
	}
}
