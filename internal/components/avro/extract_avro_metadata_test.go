package avro

import (
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func extracted(t *testing.T, content string, settings props) sdktest.File {
	return sdktest.Start(t, sdk.Transform[ExtractAvroMetadata](), settings).Put(content).Run().Want("success", content).One("success")
}

// The values are those of SchemaNormalization.parsingFingerprint in Java's Avro 1.11.4.
func TestFingerprintsAreJavas(t *testing.T) {
	for algorithm, want := range map[string]string{
		"CRC-64-AVRO": "12839ee7a6ca2f85",
		"MD5":         "0c80d74068ff72472c879b506af61b42",
		"SHA-256":     "49bbcaaac08d162b314d6d232af7d93a65e0b8dbb5fed4110f2ac86db3a7f18f",
	} {
		f := extracted(t, fiveNumbers, props{"Fingerprint Algorithm": algorithm})
		wantAttributes(t, f, "schema.fingerprint", want, "schema.type", "record", "schema.name", "r", "item.count", "", "owner", "")
	}
}

func TestExtractCopiesTheChosenKeysAndCountsItems(t *testing.T) {
	f := extracted(t, fiveNumbers, props{"Metadata Keys": " avro.schema ,owner,, absent", "Count Items": true})
	wantAttributes(t, f, "avro.schema", numberSchema, "owner", "Zoë", "avro.codec", "", "item.count", "5")
	wantAttributes(t, extracted(t, header(numberSchema), props{"Count Items": true}), "item.count", "0")
}

func TestExtractNamesASchemaOfAnyType(t *testing.T) {
	for schema, want := range map[string][2]string{
		`{"type":"long","logicalType":"timestamp-millis"}`:  {"long", "long"},
		`{"type":"array","items":"string"}`:                 {"array", "array"},
		`{"type":"enum","name":"x.y.suit","symbols":["a"]}`: {"enum", "suit"},
		`{"type":"error","name":"e","fields":[]}`:           {"record", "e"},
		`["null","int"]`: {"union", "union"},
	} {
		wantAttributes(t, extracted(t, header(schema), nil), "schema.type", want[0], "schema.name", want[1])
	}
}
