package xml

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

func want(t *testing.T, got formattest.Outcome, shown, reason string) {
	t.Helper()
	if text := formattest.Show(got.Records...); text != shown || !strings.Contains(got.Reasons(), reason) || reason == "" && got.Reasons() != "" {
		t.Errorf("got  %.300s, %.300q\nwant %.300s, %q", text, got.Reasons(), shown, reason)
	}
}

func encode(t *testing.T, set, text string) string {
	t.Helper()
	found, err := charset.Lookup(set)
	if err != nil {
		t.Fatal(err)
	}
	data, err := found.Encode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEncodings(t *testing.T) {
	const body, zoe = `<r><größe>Zoë</größe></r>`, `{"größe":"Zoë"}`
	declared := func(name string) string { return `<?xml version='1.0' encoding='` + name + `'?>` + body }
	service := reader(t)
	for name, c := range map[string]struct{ content, shown, reason string }{
		"UTF-8 with a mark":        {"\uFEFF" + declared("utf-8"), zoe, ""},
		"UTF-16 with a mark":       {encode(t, "UnicodeLittle", declared("UTF-16")), zoe, ""},
		"big-endian, undeclared":   {encode(t, "UTF-16", body), zoe, ""},
		"declared":                 {encode(t, "Cp1252", declared("windows-1252")), zoe, ""},
		"after a blank line":       {encode(t, "latin1", "\r\n"+declared("ISO-8859-1")), zoe, ""},
		"a mark overrides":         {"\uFEFF" + declared("ISO-8859-1"), zoe, ""},
		"UTF-8 that claims UTF-16": {declared("utf-16"), zoe, ""},
		"undeclared, in a name":    {encode(t, "Cp1252", body), "", "not UTF-8; name its encoding"},
		"undeclared, in a text":    {"<r><a>\xeb</a></r>", "", "not UTF-8; name its encoding"},
		"undeclared, in a comment": {"<r><!--\xeb--></r>", "", "not UTF-8; name its encoding"},
		"not what is declared":     {declared("US-ASCII"), "", "not valid in the Character Set US-ASCII"},
		"UTF-16 without a mark":    {encode(t, "UTF-16LE", body), "", "UTF-16 without a byte-order mark"},
		"two encodings in a row":   {encode(t, "latin1", declared("latin1")) + declared("UTF-8"), "", "not declared as LATIN1"},
	} {
		t.Run(name, func(t *testing.T) {
			want(t, formattest.Read(service, formattest.InMemory(c.content)), c.shown, c.reason)
			want(t, formattest.Read(service, formattest.Streamed(c.content)), c.shown, c.reason)
		})
	}
}

func TestNamesakesFromOtherNamespacesStayApart(t *testing.T) {
	const spaces = `<r xmlns:a="urn:a" xmlns:b="urn:b" xmlns:c="urn:a">`
	for content, shown := range map[string]string{
		`<link>x</link><a:link href="y"/><a:id>1</a:id>`:    `{"link":"x","a:link":{"href":"y"},"id":1}`,
		`<p><a:id>1</a:id><b:id>2</b:id><a:id>3</a:id></p>`: `{"p":{"a:id":[1,3],"b:id":2}}`,
		`<a:id>1</a:id><c:id>2</c:id><p><b:id>3</b:id></p>`: `{"id":[1,2],"p":{"id":3}}`,
	} {
		want(t, formattest.Read(reader(t), formattest.InMemory(spaces+content+"</r>")), shown, "")
	}
}

func TestTheWriterDeclaresItsEncoding(t *testing.T) {
	sample := formattest.ReadAll(t, reader(t), `<r><a>é€日</a></r>`)
	for _, set := range []string{"UTF-16", "Cp1252", "sjis", "US-ASCII"} {
		content := formattest.WriteAll(t, writer(t, sdktest.Props{"Character Set": set}), sample...)
		want(t, formattest.Read(reader(t), formattest.InMemory(content)), `{"a":"é€日"}`, "")
	}
	warnings, err := sdktest.Check(sdk.Service[XMLRecordSetWriter](), sdktest.Props{"Character Set": "Cp1252", "Omit XML Declaration": true})
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], "Omit XML Declaration") {
		t.Errorf("got %q, %v", warnings, err)
	}
}

func TestAMessageHasNoRootTag(t *testing.T) {
	var content strings.Builder
	w, _ := writer(t, rooted).NewWriter(t.Context(), record.Output{To: &content, Single: true})
	err := w.Write(formattest.ReadAll(t, reader(t), `<r><a>1</a></r>`)[0])
	if _, closeErr := w.Close(); err != nil || closeErr != nil || !strings.HasSuffix(content.String(), `?><r><a>1</a></r>`) {
		t.Errorf("got %q, %v, %v", content.String(), err, closeErr)
	}
}

func TestNoSampleDecidesAType(t *testing.T) {
	const count = 30_000
	content := "<a>" + strings.Repeat("<r><v>1</v><c>1</c><l>1</l></r>", count) + "<r><v>1.5</v><c>007</c><l>1</l><l>2</l></r><r><v/><w>9</w></r></a>"
	got := formattest.Read(reader(t, asArray), formattest.Streamed(content))
	got.Records = got.Records[count-1:]
	want(t, got, `{"v":1,"c":"1","l":[1],"w":null} {"v":1.5,"c":"007","l":[1,2],"w":null} {"v":null,"c":null,"l":null,"w":9}`, "")
}

func TestMessagesOfOneShapeShareASchema(t *testing.T) {
	service := reader(t)
	read := func(content string) *record.Schema { return formattest.ReadAll(t, service, content)[0].Schema }
	if first := read(`<r><a>1</a></r>`); first != read(`<r><a>22</a></r>`) || first == read(`<r><a>x</a></r>`) {
		t.Error("schemas are not told apart by their fields and types")
	}
}

func TestInferredRecordsFitAvro(t *testing.T) {
	read := formattest.ReadAll(t, reader(t, asArray), `<a><line-item id="1"><p>1.5</p><t>x</t><t>y</t></line-item><line-item><p>20</p><n><m/></n></line-item></a>`)
	container := formattest.WriteAll(t, formattest.Service[records.AvroRecordSetWriter](t), read...)
	want(t, formattest.Read(formattest.Service[records.AvroReader](t), formattest.InMemory(container)),
		`{"id":1,"p":1.5,"t":["x","y"],"n":null} {"id":null,"p":20.0,"t":null,"n":{"m":null}}`, "")
}

func TestNothingOutsideTheDocumentIsRead(t *testing.T) {
	folder := t.TempDir()
	text, declarations := filepath.Join(folder, "text"), filepath.Join(folder, "r.dtd")
	for path, content := range map[string]string{text: "outside", declarations: `<!ENTITY e "outside">`} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for doctype, reason := range map[string]string{
		`[<!ENTITY e SYSTEM "file://` + text + `">]`:                   "no outside entity is read",
		`[<!ENTITY e PUBLIC "p" "` + text + `">]`:                      "no outside entity is read",
		`[<!ENTITY o SYSTEM "` + text + `"><!ENTITY e "a&o;">]`:        "an entity that cannot be read",
		`SYSTEM "` + declarations + `"`:                                "nor an entity that the document itself declares",
		`[<!ENTITY % all SYSTEM "file://` + declarations + `"> %all;]`: "nor an entity that the document itself declares",
	} {
		want(t, formattest.Read(reader(t), formattest.InMemory("<!DOCTYPE r "+doctype+"><r><a>&e;</a></r>")), "", reason)
	}
}

func repeat(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("<a>", depth) + strings.Repeat("</a>", depth) }
	large := `<!DOCTYPE r [<!ENTITY e "` + strings.Repeat("x", 50_000) + `">]>`
	service := reader(t)
	for content, reason := range map[string]string{
		nested(257):                                   "limit of 256 levels",
		"<r" + repeat(1001, ` a%d="%d"`) + "/>":       "limit of 1000 attributes",
		"<r>" + repeat(10_001, `<a%d_%d/>`) + "</r>":  "limit of 10000 different fields",
		large + "<r>" + strings.Repeat("&e;", 50_000): "expand past the limit",
		large + `<r a="` + strings.Repeat("&e;", 50):  "expand past the limit",
		`<!DOCTYPE r [<!ENTITY e0 "ha">` + repeat(12, `<!ENTITY e%[2]d "`+strings.Repeat("&e%[1]d;", 10)+`">`) + `]><r>&e12;</r>`: "expand past the limit",
	} {
		want(t, formattest.Read(service, formattest.Streamed(content)), "", reason)
	}
	if got := formattest.Read(service, formattest.InMemory(nested(256))); len(got.Records) != 1 {
		t.Errorf("at the limit: %s", got.Reasons())
	}
}

func TestInferenceEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r, err := reader(t).NewReader(ctx, formattest.InMemory("<r/>"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := r.Next(); !errors.Is(err, context.Canceled) || r.Close() != nil {
		t.Errorf("got %v", err)
	}
}
