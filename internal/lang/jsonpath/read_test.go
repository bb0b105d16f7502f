package jsonpath_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/weirflow/weir/internal/lang/jsonpath"
)

type readCase struct{ place, document, path, want string }

func readCases(tb testing.TB) (cases []readCase) {
	tb.Helper()
	for _, name := range []string{"jayway.txt", "departures.txt"} {
		text, err := os.ReadFile("testdata/" + name)
		if err != nil {
			tb.Fatal(err)
		}
		var document string
		for i, line := range strings.Split(string(text), "\n") {
			place := fmt.Sprintf("%s:%d", name, i+1)
			path, want, isCase := strings.Cut(line, " => ")
			switch given, isGiven := strings.CutPrefix(line, "given "); {
			case line == "" || line[0] == '#':
			case isGiven:
				document = given
			case isCase:
				cases = append(cases, readCase{place, document, path, want})
			default:
				tb.Fatalf("%s: not a case", place)
			}
		}
	}
	return cases
}

func read(path, document string) (string, error) {
	p, err := jsonpath.Compile(path)
	if err != nil {
		return "", err
	}
	d, err := jsonpath.ParseString(document)
	if err != nil {
		return "", err
	}
	defer d.Release()
	v, err := p.Read(d)
	if err != nil {
		return "", err
	}
	return v.JSON(), nil
}

// check compares a result with want, which is JSON or "error: part of the message".
func check(t *testing.T, what, got string, err error, want string) {
	t.Helper()
	message, wantError := strings.CutPrefix(want, "error: ")
	switch {
	case err == nil && got != want:
		t.Errorf("%s gave %.300s, want %.300s", what, got, want)
	case err != nil && (!wantError || !strings.Contains(err.Error(), message)):
		t.Errorf("%s failed with %q, want %.300s", what, err, want)
	case errors.Is(err, jsonpath.ErrNotFound) != strings.HasPrefix(message, "path not found"):
		t.Errorf("%s: %q is on the wrong side of ErrNotFound", what, err)
	}
}

func TestRead(t *testing.T) {
	for _, c := range readCases(t) {
		got, err := read(c.path, c.document)
		check(t, c.place+": "+c.path, got, err, c.want)
	}
}

func TestPathsAsTypedInAFlowFile(t *testing.T) {
	for path, want := range map[string]string{
		"$.a[0] \r\n":                       "1",
		"$.a[?(@ > 1\n\t&& @ < 3)]\n":       "[2]",
		" $.a":                              "error: at character 1: unexpected space",
		"\n":                                "error: is empty",
		"$.\xff":                            "error: not valid UTF-8",
		"$.a[-2147483648:2147483647].x":     "[]",
		"$" + strings.Repeat(".a", 40_000):  "error: over the limit of 65536",
		"$[?" + strings.Repeat("(", 100):    "error: nested more than 64 deep",
		"$[?(" + strings.Repeat("!", 100):   "error: nested more than 64 deep",
		"$[?(" + strings.Repeat("[", 100):   "error: nested more than 64 deep",
		"$" + strings.Repeat("[?(@", 100):   "error: nested more than 64 deep",
		"$" + strings.Repeat(".sum($", 100): "error: nested more than 64 deep",
	} {
		got, err := read(path, `{"a":[1,2,3]}`)
		check(t, fmt.Sprintf("%.40q", path), got, err, want)
	}
}

func TestDefinite(t *testing.T) {
	for path, want := range map[string]bool{
		"$": true, "$.a[0]": true, "$['a','b']": true, "$.a.length()": true, "$..a.sum()": true,
		"$.*": false, "$..a": false, "$[0,1]": false, "$[1:]": false, "$['a','b'].c": false, "$[?(@.a)]": false,
	} {
		if got := compile(t, path).Definite(); got != want {
			t.Errorf("%s: Definite() = %v, want %v", path, got, want)
		}
	}
}

func TestRunawayPathsAreRefused(t *testing.T) {
	deep := strings.Repeat(`{"a":`, 900) + `"` + strings.Repeat("x", 1<<20) + `"` + strings.Repeat("}", 900)
	for _, path := range []string{"$..a..a..a..a.b", "$..*", "$..[?(@..[?(@..[?(@.b)])])]", "$.a..a.concat($)"} {
		got, err := read(path, deep)
		check(t, path, got, err, "error: too many times")
	}
}

func TestOnePathServesManyGoroutines(t *testing.T) {
	p := compile(t, "$.n[?(@ > $.over && @ in [1, 2, 3])]")
	var group sync.WaitGroup
	for over, want := range []string{"[1,2,3]", "[2,3]", "[3]", "[]"} {
		group.Go(func() {
			for range 200 {
				d, err := jsonpath.Parse(fmt.Appendf(nil, `{"over":%d,"n":[1,2,3,4]}`, over))
				if err != nil {
					t.Error(err)
					return
				}
				if v, err := p.Read(d); err != nil || v.JSON() != want {
					t.Errorf("over %d: wrong result or error %v, want %s", over, err, want)
				}
				d.Release()
			}
		})
	}
	group.Wait()
}

func compile(tb testing.TB, path string) *jsonpath.Path {
	tb.Helper()
	p, err := jsonpath.Compile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func parse(tb testing.TB, document string) *jsonpath.Document {
	tb.Helper()
	d, err := jsonpath.ParseString(document)
	if err != nil {
		tb.Fatal(err)
	}
	return d
}
