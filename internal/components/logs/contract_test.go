package logs

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/sdktest"
)

var (
	reader = formattest.Service[GrokReader]
	writer = formattest.Service[FreeFormTextRecordSetWriter]
)

// The writer makes lines such as "7|f0=a|f2=1.5", which the reader takes apart.
func TestContract(t *testing.T) {
	text, expression := "${id}", "^%{INT:id}"
	for _, field := range []string{"f0", "f1", "f2", "f3", "f4", "f5", "note"} {
		text += fmt.Sprintf("${%s:isNull():ifElse('', ${%[1]s:prepend('|%[1]s=')})}", field)
		expression += fmt.Sprintf(`(?:\|%s=(?<%[1]s>[^|]*+))?`, field)
	}
	formattest.Contract(t, formattest.Format{
		Writer: writer(t, sdktest.Props{"Text": text}),
		Reader: reader(t, sdktest.Props{"Grok Expressions": expression, "Schema Access Strategy": "schema-text-property"}),
		Data: formattest.Data{
			Flat: true, NoUnions: true, Types: func(avroType string) bool { return avroType != `"bytes"` },
			Text: rapid.StringMatching(`(x[^|\r\n]{0,9})?`),
		},
		Unframed: true,
	})
}
