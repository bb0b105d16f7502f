package logs

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// readWords writes the field w of each line that a GrokReader with these settings reads.
func readWords(t *testing.T, grok sdktest.Props) *sdktest.Runner {
	return sdktest.Start(t, sdk.Transform[records.ConvertRecord](), sdktest.Props{
		"Record Reader": sdktest.Service(sdk.Service[GrokReader](), grok),
		"Record Writer": sdktest.Service(sdk.Service[FreeFormTextRecordSetWriter](), sdktest.Props{"Text": "${w}"}),
	})
}

func save(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPatternsAndExpressionsMayLieOutsideTheFlow(t *testing.T) {
	const patterns = "\uFEFFCODE [A-Z]+\r\n"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, patterns) }))
	defer server.Close()
	file := save(t, "my patterns", patterns)
	for _, props := range []sdktest.Props{
		{"Grok Patterns": file, "Grok Expressions": "%{CODE:w}"},
		{"Grok Patterns": "file://" + file, "Grok Expressions": "%{CODE:w}"},
		{"Grok Patterns": server.URL, "Grok Expressions": "%{CODE:w}"},
		{"Grok Patterns": "CODE [A-Z]+", "Grok Expressions": save(t, "expressions", "^none$\r\n%{CODE:w}\r\n")},
	} {
		readWords(t, props).Put("a BC d").Run().Want("success", "BC\n")
	}
}

func TestPatternsThatCannotBeReadStopTheFlow(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	for location, words := range map[string]string{
		filepath.Join(t.TempDir(), "absent"):                     "no such file",
		save(t, "large", strings.Repeat("#", maxFetchedBytes+1)): "limit of 1 MB",
		save(t, "other", "OTHER x"):                              "there is no pattern CODE",
		server.URL:                                               "404",
	} {
		_, err := readWords(t, sdktest.Props{"Grok Patterns": location, "Grok Expressions": "%{CODE:w}"}).Put("a").Try()
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s gave %v, want it to say %q", location, err, words)
		}
	}
}

func TestSkippedLinesAreCountedInTheLog(t *testing.T) {
	r := readWords(t, sdktest.Props{"Grok Expressions": "^%{INT:w}", "No Match Behavior": "skip-line"})
	r.Put("a\n1\n\nb\nc\n2").Put("d").Put("e").Run().Want("success", "1\n2\n", "", "")
	if log := r.Log(); !strings.Contains(log, "lines=3") || !strings.Contains(log, "lines=2") {
		t.Errorf("the log is %s", log)
	}
}

func TestCharacterSets(t *testing.T) {
	all := sdktest.Props{"Grok Expressions": "^%{INT} %{GREEDYDATA:w}"}
	result := readWords(t, all).Put("\xff\xfe1\x00 \x00\xeb\x00").Put("1 Zo\xeb\n2 b").Put("1\x00 \x00a\x00").Run()
	failures := result.Want("success", "ë\n", "b\n").Want("failure", "1 Zo\xeb\n", "1\x00 \x00a\x00").Files("failure")
	if !strings.Contains(failures[0].Reason, "set Character Set") || !strings.Contains(failures[1].Reason, "without a byte-order mark") {
		t.Errorf("got %+v", failures)
	}

	latin := reader(t, sdktest.Props{"Grok Expressions": "%{NOTSPACE:n:int}", "Character Set": "ISO-8859-1"})
	if got := formattest.Read(latin, formattest.InMemory("Zo\xeb")); len(got.Bad) != 1 ||
		string(got.Bad[0].Content) != "Zo\xeb\n" || !strings.Contains(got.Reasons(), `"Zoë"`) {
		t.Errorf("got %+v: %s", got, got.Reasons())
	}
}

func TestTheWriterEncodes(t *testing.T) {
	read := formattest.ReadAll(t, reader(t, sdktest.Props{"Grok Expressions": "%{NOTSPACE:w}"}), "é\nb")
	got := formattest.WriteAll(t, writer(t, sdktest.Props{"Text": "${w}", "Character Set": "UTF-16"}), read...)
	if got != "\xfe\xff\x00\xe9\x00\n\x00b\x00\n" {
		t.Errorf("got %q", got)
	}
}
