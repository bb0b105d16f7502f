package avro

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

var fiveNumbers = header(numberSchema, "avro.codec", "null", "owner", "Zoë", "raw", "\xff") + block(long(1), long(2), long(3)) + block() + block(long(4), long(5))

func splitter(t *testing.T, settings props) *sdktest.Runner {
	return sdktest.Start(t, sdk.Transform[SplitAvro](), settings)
}

func TestSplitMakesFilesAcrossBlocks(t *testing.T) {
	result := splitter(t, props{"Output Size": 2}).Put(fiveNumbers, "filename", "in.avro", "record.count", "5").Run().Want("original", fiveNumbers)
	original := result.One("original")
	wantAttributes(t, original, "fragment.count", "3", "segment.original.filename", "", "record.count", "5")
	var got []string
	for i, f := range result.Files("split") {
		got = append(got, shown(t, f.Content)+" of "+f.Attributes["record.count"])
		wantWords(t, f.Content, numberSchema, sized("owner")+sized("Zoë"), sized("raw")+sized("\xff"))
		wantAttributes(t, f, "fragment.index", fmt.Sprint(i), "fragment.count", "3", "segment.original.filename", "in.avro",
			"fragment.identifier", original.Attributes["fragment.identifier"], "owner", "")
	}
	wantText(t, got, `[{"n":1} {"n":2} of 2 {"n":3} {"n":4} of 2 {"n":5} of 1]`)

	f := splitter(t, props{"Output Size": 9, "Transfer Metadata": false}).Put(fiveNumbers).Run().One("split")
	if strings.Contains(f.Content, "owner") || len(original.Attributes["fragment.identifier"]) != 36 {
		t.Errorf("got %q from %v", f.Content, original.Attributes)
	}
}

func TestSplitMakesBareRecordsWithTheirMetadataInAttributes(t *testing.T) {
	result := splitter(t, props{"Output Size": 3, "Output Strategy": "Bare Record"}).Put(fiveNumbers).Run().Want("split", "\x02\x04\x06", "\x08\x0a")
	for _, f := range result.Files("split") {
		wantAttributes(t, f, "avro.schema", numberSchema, "avro.codec", "null", "owner", "Zoë", "raw", "\uFFFD")
	}
	r := splitter(t, props{"Output Strategy": "Bare Record", "Transfer Metadata": false})
	result = r.Put(header(`"string"`)+block(sized("a"), sized("\xff"))).Run().Want("split", "\x02a", "\x02\xff")
	wantAttributes(t, result.Files("split")[0], "avro.schema", "")
}

func TestSplitKeepsTheCodecAndEveryRecordOfALargeFile(t *testing.T) {
	all := formattest.Data{}.Samples(6000)
	for codec, name := range map[string]string{"NONE": "null", "SNAPPY": "snappy", "DEFLATE": "deflate"} {
		content := formattest.WriteAll(t, formattest.Service[records.AvroRecordSetWriter](t, props{"Compression Format": codec}), all...)
		var got []string
		for _, f := range splitter(t, props{"Output Size": 5000}).Put(content).Run().Files("split") {
			wantWords(t, f.Content, sized("avro.codec")+sized(name))
			got = append(got, shown(t, f.Content))
		}
		wantText(t, strings.Join(got, "\n"), formattest.Show(all[:5000]...)+"\n"+formattest.Show(all[5000:]...))
	}
}

func TestSplitKeepsOriginsAndTombstonesInStep(t *testing.T) {
	r := splitter(t, props{"Output Size": 2})
	for _, c := range []struct{ content, keys, want string }{
		{fiveNumbers, "-x 1 2 -y 3 4 5 -z", "[-x 1 2, -y 3 4, 5 -z,]"},
		{fiveNumbers, "whole", "[whole, whole, whole,]"},
		{fiveNumbers, "", "[, , ,]"},
		{header(numberSchema), "-x -y", "[-x -y,]"},
		{header(numberSchema), "", "[]"},
	} {
		var got []string
		for _, f := range r.PutFile(sdktest.File{Content: c.content, Origins: origins(strings.Fields(c.keys)...)}).Run().Files("split") {
			got = append(got, keysOf(f)+",")
		}
		wantText(t, got, c.want)
	}
	wantText(t, r.Counter(sdk.CountTombstonesSkipped), "0")
}

func TestDamagedContentFailsWholeInEachProcessor(t *testing.T) {
	for _, r := range []*sdktest.Runner{
		splitter(t, nil),
		sdktest.Start(t, sdk.Transform[ConvertAvroToJSON]()),
		sdktest.Start(t, sdk.Transform[ExtractAvroMetadata](), props{"Count Items": true}),
	} {
		for content, says := range map[string]string{
			"":                                     "is empty",
			`{"n":1}`:                              "not an Avro container file (it starts like JSON)",
			fiveNumbers[:30]:                       "header",
			fiveNumbers[:len(fiveNumbers)-1]:       "ends early",
			fiveNumbers[:len(fiveNumbers)-1] + "!": "sync marker",
			header(`"text"`):                       "not a valid Avro schema",
			header(`"int"`, "avro.codec", "lz4"):   `"lz4"`,
		} {
			result := r.Put(content).Run().Want("failure", content).Want("split").Want("success")
			wantWords(t, result.One("failure").Reason, says)
		}
	}
}
