package merge

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/weirflow/weir/sdk/sdktest"
)

const numberSchema = `{"type":"record","name":"r","fields":[{"name":"n","type":"long"}]}`

// containerOf makes a file with another library than the one under test.
func containerOf(schema string, numbers []int64, options ...ocf.WriterOpt) string {
	var file bytes.Buffer
	w := must(ocf.NewWriter(&file, must(avro.Parse(schema)), append(options, ocf.WithSchema(schema))...))
	for _, n := range numbers {
		must(0, w.Encode(map[string]any{"n": n}))
	}
	must(0, w.Close())
	return file.String()
}

func contentsOf(f sdktest.File) (text string) {
	r := must(ocf.NewReader(strings.NewReader(f.Content)))
	for row := map[string]any(nil); r.Decode(&row) == nil; {
		text += fmt.Sprint(row["n"], " ")
	}
	return text + string(r.Metadata()["a"]) + string(r.Metadata()["b"])
}

var avroFormat = props{"Merge Format": "Avro"}

func TestAvroFilesOfOneSchemaAreJoinedWhateverTheirCodecs(t *testing.T) {
	first, other := containerOf(numberSchema, []int64{1, 2}, ocf.WithCodec(ocf.SnappyCodec())), containerOf(strings.Replace(numberSchema, `"r"`, `"s"`, 1), []int64{9})
	cut := first[:len(first)-3]
	r := merging(t, avroFormat).Put("text").PutFile(message(first, 1), tombstone(2)).Put(other).Put(cut).Put(containerOf(numberSchema, nil))
	respelt := `{"name": "r", "doc": "The same.", "type": "record", "fields": [{"type": "long", "name": "n"}]}`
	result := r.PutFile(message(containerOf(respelt, []int64{3}, ocf.WithCodec(ocf.DeflateCodec(1))), 3), message(first, 4)).Run()

	got := result.Want("failure", "text", other, cut).One("merged")
	equal(t, contentsOf(got)+"| "+offsets(got)+" | "+got.Attributes[attrCount], "1 2 3 1 2 | 1 1 2x 3 4 4 | 5")
	for i, reason := range []string{"not an Avro container", "its Avro schema is not that of the first", "block 1 of the Avro file: the data ends early"} {
		says(t, result.Files("failure")[i].Reason, reason)
	}
}

func TestAvroMetadataStrategies(t *testing.T) {
	for strategy, want := range map[string]string{
		"Use First Metadata": "0 1 2 3 A", "Ignore Metadata": "0 1 2 3 ", "Keep Only Common Metadata": "0 2 3 A", "Do Not Merge Uncommon Metadata": "0 3 A",
	} {
		r := merging(t, avroFormat, props{"mergecontent-metadata-strategy": strategy})
		for n, metadata := range []map[string][]byte{{"a": []byte("A")}, {"a": []byte("other")}, {"a": []byte("A"), "b": []byte("B")}, {}} {
			r.Put(containerOf(numberSchema, []int64{int64(n)}, ocf.WithMetadata(metadata)))
		}
		equal(t, contentsOf(r.Run().One("merged")), want)
	}
}
