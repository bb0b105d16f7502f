package xml

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

var (
	reader = formattest.Service[XMLReader]
	writer = formattest.Service[XMLRecordSetWriter]

	asArray = sdktest.Props{"Expect Records as Array": true}
	rooted  = sdktest.Props{"Name of Root Tag": "all"}
	byText  = sdktest.Props{"Schema Access Strategy": "schema-text-property"}
)

// showsInXML is false for the values that XML has only the empty element for, which reads as null.
func showsInXML(v record.Value) bool {
	switch v.Kind() {
	case record.KindBytes:
		return len(v.Bytes()) > 0
	case record.KindMap:
		return len(v.Map()) > 0
	case record.KindArray:
		return len(v.Array()) > 0
	default:
		return true
	}
}

func TestContract(t *testing.T) {
	anyText := formattest.Data{Values: showsInXML, NoMaps: true, Text: rapid.StringMatching(`[ \n]?[x<&é😀][ \t\r\n<>&"'\]a-z0-9é€\x{85}\x{2028}\x{FFFD}😀]{0,9}`)}
	names := formattest.Data{Values: showsInXML, Text: rapid.StringMatching(`x[a-z0-9é_.-]{0,5}`)}
	latin := sdktest.Props{"Character Set": "ISO-8859-1", "Pretty Print XML": true}
	for name, format := range map[string]formattest.Format{
		"any text":          {Writer: writer(t, rooted), Reader: reader(t, asArray, byText), Data: anyText},
		"pretty in Latin-1": {Writer: writer(t, rooted, byText, latin), Reader: reader(t, asArray, byText), Data: names},
		"inferred":          {Writer: writer(t, rooted), Reader: reader(t, asArray), Data: formattest.Data{Values: showsInXML, Text: names.Text}, Same: sameElements},
	} {
		t.Run(name, func(t *testing.T) {
			if name != "any text" {
				testserver.Slow(t)
			}
			formattest.Contract(t, format)
		})
	}
}

// sameElements compares what XML shows without a schema: the texts, under their names.
func sameElements(got, want record.Record) bool {
	return slices.Equal(leaves(nil, "", record.Nested(&got)), leaves(nil, "", record.Nested(&want)))
}

func leaves(all []string, path string, v record.Value) []string {
	entries, _ := convert.Entries(v)
	for _, entry := range slices.SortedFunc(slices.Values(entries), func(a, b record.Entry) int { return strings.Compare(a.Key, b.Key) }) {
		all = leaves(all, path+"/"+entry.Key, entry.Value)
	}
	for _, item := range v.Array() {
		if item.Kind() == record.KindArray {
			all = leaves(all, path+path[strings.LastIndexByte(path, '/'):], item)
		} else {
			all = leaves(all, path, item)
		}
	}
	switch v.Kind() {
	case record.KindNull, record.KindArray, record.KindMap, record.KindRecord:
		return all
	case record.KindBytes:
		v = record.String(base64.StdEncoding.EncodeToString(v.Bytes()))
	}
	text, _ := new(convert.Formats).Text(v)
	return append(all, path+"="+text)
}
