package xpath

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk/record"
)

const sample = `<a xmlns:p="u" xml:lang="en-GB"><b k="1"><c>1</c> <c>2</c></b><!--x--><b k="2" p:k="9"><c>3</c><b k="5"><c>4</c></b></b>` +
	`<b k="3"/><?go on?><b xml:lang="de">z</b><p:t>héllo  <![CDATA[wörld]]> </p:t><div>6</div></a>`

func parse(t testing.TB, content string) *Document {
	t.Helper()
	doc, err := Parse(record.Input{Data: []byte(content)})
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func read(ctx context.Context, doc *Document, text string) (string, error) {
	var path Path
	if err := path.UnmarshalText([]byte(text)); err != nil {
		return "", err
	}
	result, err := path.Read(ctx, doc)
	return result.Text, err
}

var results = [][2]string{
	{"count(/ | /a | .)", "2"}, {"count(//node())", "22"}, {"count(//@*)", "7"}, {"a/b[2]/@k", "2"},
	{"//c[last()]", "2"}, {"(//c)[last()]", "4"}, {"count(//c[1])", "3"}, {"count(//*[@k][last()])", "2"}, {"count(//b[1.5])", "0"},
	{"count(/a/b/..)", "1"}, {"count(/a//b//c)", "4"}, {"sum(//b//c)", "10"},
	{"name(//c/ancestor::*[last()])", "a"}, {"name((//c)[4]/ancestor-or-self::*[2])", "b"},
	{"/a/b[3]/preceding-sibling::b[1]/@k", "2"}, {"/a/b[3]/preceding-sibling::b/@k", "1"}, {"/a/b/following-sibling::b[2]/@k", "3"},
	{"count(//c/following::*)", "9"}, {"count(//c/preceding::*)", "4"}, {"(//c)[4]/preceding::c[2]", "2"},
	{"//@p:k/following::*[1]", "3"}, {"count(//@p:k/preceding::*)", "3"}, {"count(//@k/following-sibling::node())", "0"},
	{"count(//@k/self::*)", "0"}, {"count(//@k/descendant-or-self::node())", "4"},
	{"count(//@*:k)", "5"}, {"name(//p:*)", "p:t"}, {"local-name(//*:t)", "t"}, {"namespace-uri(//@p:k)", "u"}, {"count(//t)", "0"},
	{"//comment()", "x"}, {"//processing-instruction('go')", "on"}, {"count(//p:t/text())", "1"},
	{"//div div 4 * 2", "3"}, {"7.5 mod -2", "1.5"}, {"- -1 - -2", "3"}, {"1 + 2 * 3 = 7 or 0 and 0", "true"},
	{"1 div 0", "Infinity"}, {"0 div 0", "NaN"}, {"0 * -1", "0"}, {"1000000 * 1000000", "1000000000000"},
	{"//c = //b/@k", "true"}, {"//c != //c", "true"}, {"//c > 4", "false"}, {"4 <= //c", "true"}, {"'1.0' = 1", "true"}, {"'1.0' = '1'", "false"},
	{"//none = false()", "true"}, {"//none != 1", "false"}, {"true() = 'a'", "true"}, {"not(0)", "true"}, {"boolean('0')", "true"},
	{"number(' 1e3 ')", "1000"}, {"number('0x10')", "NaN"}, {"number('Infinity')", "NaN"}, {"sum(//p:t)", "NaN"},
	{"round(2.5)", "3"}, {"round(-2.5)", "-2"}, {"floor(-1.5)", "-2"}, {"ceiling(1.2)", "2"}, {"abs(-2)", "2"},
	{"string-length(//p:t)", "13"}, {"//c[string-length() = 1][number() > 2]", "3"}, {"normalize-space(//p:t)", "héllo wörld"},
	{"substring(//p:t, 2, 3)", "éll"}, {"substring('12345', 1.5, 2.6)", "234"}, {"substring('12345', 0 div 0)", ""},
	{"substring-before('a-b', '+')", ""}, {"substring-after('a-b', '-')", "b"}, {"translate('aébc', 'ébé', 'E')", "aEc"},
	{"concat(//c, 1, true())", "11true"}, {"starts-with(//@k, 1) and ends-with('ab', 'b') and contains('ab', '')", "true"},
	{"upper-case('é')", "É"}, {"fn:lower-case('É')", "é"}, {"string-join(//c, ',')", "1,2,3,4"}, {"exists(//c) and empty(//d)", "true"},
	{"count(//b[lang('EN')])", "4"}, {"//b[position() = last() - 1]/@k", "3"},
}

func TestResults(t *testing.T) {
	doc := parse(t, sample)
	for _, c := range results {
		if got, err := read(t.Context(), doc, c[0]); got != c[1] || err != nil {
			t.Errorf("%s gave %q, %v, want %q", c[0], got, err, c[1])
		}
	}
}

func wantRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want it to say %q", err, words)
	}
}

func TestPathsThatAreRefused(t *testing.T) {
	for text, words := range map[string]string{
		"":                        "at the end: expected a name or a value",
		"/a/'b":                   "at character 4: expected a name",
		"é]":                      "at character 2: expected an operator",
		"namespace::*":            "no axis namespace",
		"id('x')":                 "no function id",
		"concat(1)":               "does not take 1 arguments",
		"true(1)":                 "does not take 1 arguments",
		"not(1 2)":                "expected , or )",
		"1 | a":                   "takes nodes",
		"'a'[1]":                  "takes nodes",
		strings.Repeat("(", 1000): "limit of 64",
		strings.Repeat("a", 20e3): "limit of 16 KB",
	} {
		_, err := read(t.Context(), nil, text)
		wantRefusal(t, err, words)
	}
}

func TestAPathStopsAtItsLimitOrWithItsContext(t *testing.T) {
	doc := parse(t, "<a>"+strings.Repeat("<b>"+strings.Repeat("x", 100)+"</b>", 20_000)+"</a>")
	_, err := read(t.Context(), doc, "count(//b[/a = ''])")
	wantRefusal(t, err, "limit of 54000200 steps")
	if got, err := read(t.Context(), doc, "count(//b[following-sibling::b[1] = .])"); got != "19999" || err != nil {
		t.Errorf("a look at each neighbour gave %s, %v", got, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := read(ctx, doc, "//b"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestLargeDocumentsAreRefused(t *testing.T) {
	_, err := Parse(record.Input{Large: io.NewSectionReader(strings.NewReader(""), 0, maxDocumentBytes+1)})
	wantRefusal(t, err, "limit of 64 MB")
	t.Run("for their nodes", func(t *testing.T) {
		testserver.Slow(t)
		_, err = Parse(record.Input{Data: []byte("<a>" + strings.Repeat("<b/>", maxDocumentNodes) + "</a>")})
		wantRefusal(t, err, "limit of 2000000 nodes")
	})
}

// A path gives the kind that it was compiled as, and nodes in order, each once.
func FuzzPath(f *testing.F) {
	for _, c := range results {
		f.Add(c[0])
	}
	doc := parse(f, sample)
	f.Fuzz(func(t *testing.T, text string) {
		e, err := compile(text)
		if err != nil {
			return
		}
		v := e.eval(focus{&walk{Document: doc, ctx: t.Context()}, 0, 1, 1})
		if v.kind != e.kind || !slices.IsSorted(v.nodes) || len(slices.Compact(slices.Clone(v.nodes))) != len(v.nodes) {
			t.Fatalf("got %+v", v)
		}
	})
}
