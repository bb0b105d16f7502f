package jolt_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/json"
	"github.com/weirflow/weir/internal/lang/jolt"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk/record"
)

var documents = json.NewDocuments(1 << 30)

type fataler interface{ Fatalf(string, ...any) }

func parse(t fataler, text string) record.Value {
	v, err := documents.Read([]byte(text))
	if err != nil {
		t.Fatalf("%.200s: %v", text, err)
	}
	return v
}

func compile(t fataler, operation, text string) *jolt.Spec {
	spec, err := jolt.Compile(operation, text)
	if err != nil {
		t.Fatalf("%.200s: %v", text, err)
	}
	return spec
}

// show returns a result as JSON, or an error after a "!".
func show(v record.Value, err error) string {
	var text []byte
	if err == nil {
		text, err = (&convert.JSONStyle{Scientific: true}).Append(nil, v)
	}
	if err != nil {
		return "! " + err.Error()
	}
	return string(text)
}

func agrees(got, want string) bool {
	reason, fails := strings.CutPrefix(want, "! ")
	return got == want || fails && strings.HasPrefix(got, "! ") && strings.Contains(got, reason)
}

type example struct{ operation, spec, input, want string }

func examples(t fataler) (all []example) {
	text, err := os.ReadFile("testdata/cases.txt")
	if err != nil {
		t.Fatalf("%v", err)
	}
	var e example
	for line := range strings.Lines(string(text)) {
		switch word, rest, _ := strings.Cut(strings.TrimSpace(line), " "); word {
		case "", "#":
		case "<":
			e.input = rest
		case ">":
			e.want = rest
			all = append(all, e)
		default:
			e.operation, e.spec = word, rest
		}
	}
	return all
}

func TestExamplesFromSeveralGoroutines(t *testing.T) {
	for _, e := range examples(t) {
		spec, input := compile(t, e.operation, e.spec), parse(t, e.input)
		var group sync.WaitGroup
		var results [3]string
		for i := range results {
			group.Go(func() { results[i] = show(spec.Apply(input)) })
		}
		group.Wait()
		if !agrees(results[0], e.want) || results[1] != results[0] || results[2] != results[0] {
			t.Errorf("%s %s\non   %s\ngot  %s\nwant %s", e.operation, e.spec, e.input, results, e.want)
		}
	}
}

func TestABadSpecNamesItsPlace(t *testing.T) {
	for _, c := range [][3]string{
		{"chain", "[ // one\n{\"operation\": \"sort\"},\n/*\n*/ {\"operation\": \"shift\", \"spec\": {\n\"a b\": [\"x\",\n 1]}}]",
			`line 6, at [1].spec."a b"[1]: a shift takes a path`},
		{"chain", "[\n{\"operation\": \"sort\"},\n]", "not valid JSON"},
		{"chain", `[{"operation": "shfit"}]`, `at [0].operation: there is no operation "shfit"; did you mean "shift"?`},
		{"chain", `[{"operation": "org.example.Mine"}]`, "cannot load Java classes"},
		{"chain", `[{"operation": "remove"}]`, `at [0]: the operation needs a "spec"`},
		{"chain", `[1]`, `names its "operation"`},
		{"shift", `[]`, "a list of operations is a chain"},
		{"shift", `"a"`, "must be an object"},
		{"shift", `{"a": {}}`, "no use for {}"},
		{"shift", `{"a": "b[2000000000]"}`, "longer than the limit of 4000000 values"},
		{"shift", `{"a": "b[-1]"}`, `"-1" is not an index`},
		{"shift", `{"a": "b[0"}`, "lacks a ]"},
		{"shift", `{"a": "b[0]c"}`, "a dot must stand between"},
		{"shift", `{"a": "&(1,)"}`, "does not start with a reference"},
		{"shift", `{"a": "@(1a)"}`, "a comma must follow"},
		{"shift", `{"a": "b.@"}`, "is not a lookup"},
		{"shift", `{"a": "$"}`, "cannot start with $"},
		{"shift", `{"a": "` + strings.Repeat("b.", 300) + `"}`, "limit of 256 parts"},
		{"shift", `{"$ref": "a"}`, `write \\$ for the character`},
		{"shift", `{"#": "a"}`, "is not a constant"},
		{"shift", `{"a@b": "a"}`, "@ can only start a key"},
		{"shift", `{"&*": "a"}`, "cannot be mixed"},
		{"shift", `{"@": {"a": "b"}}`, "and no keys"},
		{"shift", `{"&": "a", "&(0,0)": "b"}`, "matches the same"},
		{"shift", strings.Repeat(`{"a|b":`, 40) + `"x"` + strings.Repeat("}", 40), "limit of 100000 parts"},
		{"shift", strings.Repeat(`{"a":`, 300), "deeper than the limit"},
		{"shift", strings.Repeat(" ", jolt.MaxSpecBytes+1), "limit of 4 MB"},
		{"default", `{"a*": 1}`, "* must be the whole key"},
		{"default", `{"a[]": {"b": 1}}`, `"b" is not an index`},
		{"default", `{"a[]": {"2000000000": 1}}`, "longer than the limit"},
		{"remove", `{"a": null}`, `a remove takes ""`},
		{"cardinality", `{"a": "one"}`, `"ONE" or "MANY"`},
		{"cardinality", `{"@a": "ONE"}`, "@ must be the whole key"},
		{"modify-default", `{"[0]": 1, "a": 2}`, "cannot stand side by side"},
		{"modify-default", `{"[2000000000]": 1}`, "longer than the limit"},
		{"modify-default", `{"a": 1, "+a": 2}`, "matches the same"},
		{"modify-default", `{"@type": 1}`, `put \\ before`},
		{"modify-default", `{"a": "=trim(@(1,b)x"}`, "must end with the )"},
		{"modify-default", `{"a": "@(1,b).c"}`, "must be one lookup"},
	} {
		if _, err := jolt.Compile(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s %.80s gives %.300v; want %s", c[0], c[1], err, c[2])
		}
	}
}

func TestWhatCannotWorkIsWarnedOf(t *testing.T) {
	spec := compile(t, jolt.Chain, `[{"operation": "shift", "spec": {"[0]": "a", "*": "&"}},
		{"operation": "modify-overwrite", "spec": {"a": "=toUper('x')", "b": "^c", "c": "@(1, a)", "d": "=trim(=toLower(a))"}}]`)
	want := []string{
		`line 1, at [0].spec."[0]": "[0]" matches nothing`,
		`line 2, at [1].spec.a: there is no function "toUper", so this gives its first argument; did you mean toUpper?`,
		"no context", "the space in", "calls do not nest",
	}
	if len(spec.Warnings()) != len(want) {
		t.Fatalf("warnings = %q", spec.Warnings())
	}
	for i, warning := range spec.Warnings() {
		if !strings.Contains(warning, want[i]) {
			t.Errorf("got %s, want %s", warning, want[i])
		}
	}
	if got := show(spec.Apply(parse(t, `{"a": 1}`))); got != `{"a":"x","d":"=toLower(a)"}` {
		t.Errorf("got %s", got)
	}
}

func chainOf(times int, operation, spec string) string {
	return "[" + strings.Repeat(fmt.Sprintf(`{"operation": %q, "spec": %s},`, operation, spec), times) + `{"operation": "sort"}]`
}

func TestWhatASpecCanMakeIsLimited(t *testing.T) {
	for _, c := range [][3]string{
		{chainOf(60, "shift", `{"@": ["a", "b"]}`), `1`, "limit of 4000000 values"},
		{chainOf(60, "shift", `{"@": ["a", "b"]}`), `"` + strings.Repeat("x", 1<<20) + `"`, "limit of 256 MiB"},
		{chainOf(300, "shift", `{"@": "a"}`), `1`, "limit of 256 levels"},
		{chainOf(1, "modify-overwrite", `{"*": "=toList(@(1),@(1))"}`), `[` + strings.Repeat("0,", 60) + `0]`, "limit of 4000000 values"},
		{chainOf(1, "modify-overwrite", `{"a": "=replace(@(0),'x',@(0))"}`), `{"a": "` + strings.Repeat("x", 20_000) + `"}`, "limit of 256 MiB"},
		{chainOf(1, "modify-overwrite", `{"a": "=toLong"}`), `{"a": 1e999999999}`, "limit of 1000 digits"},
		{chainOf(1, "modify-overwrite", `{"a": "=divideAndRound(2000000000,1,3)"}`), `{}`, "limit of 1000 digits"},
	} {
		if got := show(compile(t, jolt.Chain, c[0]).Apply(parse(t, c[1]))); !agrees(got, "! "+c[2]) {
			t.Errorf("%.100s gives %.100s; want %s", c[0], got, c[2])
		}
	}
}

func TestWorkIsLimited(t *testing.T) {
	testserver.Slow(t)
	cubic := compile(t, "shift", `{"*": {"@1": {"*": {"@3": {"*": null}}}}}`)
	if got := show(cubic.Apply(parse(t, "["+strings.Repeat("0,", 5000)+"0]"))); !agrees(got, "! limit of 50000000 steps") {
		t.Errorf("got %.100s", got)
	}
}

func TestAWideObjectIsLookedUpAndWrittenWhole(t *testing.T) {
	var keys, renamed []string
	for i := range 30_000 {
		keys, renamed = append(keys, fmt.Sprintf(`"k%d":"v%[1]d"`, i)), append(renamed, fmt.Sprintf(`"v%d":["v%[1]d","k%[1]d"]`, i))
	}
	spec := compile(t, "shift", `{"*": {"@(1,&)": "@(2,&)", "$": "@(2,&1)"}}`)
	if show(spec.Apply(parse(t, "{"+strings.Join(keys, ",")+"}"))) != "{"+strings.Join(renamed, ",")+"}" {
		t.Error("the result differs")
	}
}

func TestTypedValuesKeepTheirKindsAndServeAsText(t *testing.T) {
	day := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	input := record.Map([]record.Entry{
		{Key: "day", Value: record.Date(day)}, {Key: "at", Value: record.Instant(day)}, {Key: "raw", Value: record.Bytes([]byte{0xff})},
	})
	result, err := compile(t, jolt.Chain, `[{"operation": "shift", "spec": {"*": "&", "raw": "@(1,day)"}},
		{"operation": "cardinality", "spec": {"2024-*": "MANY"}},
		{"operation": "modify-overwrite", "spec": {
			"next": "=dateAdd(@(1,day),'dd.MM.',P1D,UTC)", "ms": "=toEpochMilli(@(1,at),'',Asia/Tokyo)", "text": "=concat(@(1,day),!)"}}]`).Apply(input)
	const want = `{"day":"2024-03-01","at":"2024-03-01T00:00:00Z","2024-03-01":[[-1]],"next":"02.03.","ms":1709251200000,"text":"2024-03-01!"}`
	if got := show(result, err); got != want {
		t.Fatalf("got %s", got)
	}
	if e := result.Map(); e[0].Value.Kind() != record.KindDate || e[1].Value.Kind() != record.KindInstant || e[2].Value.Array()[0].Kind() != record.KindBytes {
		t.Errorf("a kind was lost in %v", e)
	}
}
