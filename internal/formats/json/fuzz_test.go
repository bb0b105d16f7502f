package json

import (
	"bytes"
	standard "encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/shape"
	"github.com/weirflow/weir/sdk/record"
)

var seeds = []string{
	`{"a":1,"b":[true,false,null,{"c":-0.5e+3}],"a long name with é":"x\n\u00e9\ud83d\ude42\\"}`,
	`[{"rows":[{"a":1},2]}, {"p":{"rows":{"b":"c"}}}]`,
	"\uFEFF{\"a\":\n{\"a\":9223372036854775808}\n[INFO] x\n{\n  \"a\": oops\n}\n12345",
	"{a:'b', /* c */ d:[+1,,007,],} # e\n// f",
	"1\n2 /* never closed",
	"\xff\xfe{\x00}\x00",
}

func testOptions() ReadOptions { return ReadOptions{MaxRecordBytes: 1 << 20, MaxStringBytes: 1 << 20} }

// checkBuilder holds the builder to jsontext on what is valid, and to encoding/json on what it means.
func checkBuilder(t *testing.T, text []byte) {
	if len(text) == 0 || text[0] != '{' {
		return
	}
	b := builder{options: new(testOptions()), shapes: shape.NewCache()}
	n := b.build(text)
	valid, _ := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true)).ReadValue()
	if errors.Is(b.err, formats.ErrTooDeep) {
		return
	}
	if n != len(valid) {
		t.Fatalf("%q: the builder took %d bytes (%v), and jsontext %d", text, n, b.err, len(valid))
	}
	if n == 0 {
		return
	}
	written, err := (&convert.JSONStyle{Scientific: true}).AppendRecord(nil, &b.built)
	if err != nil || !reflect.DeepEqual(meaning(t, written), meaning(t, valid)) {
		t.Fatalf("%q was read as %q (%v)", valid, written, err)
	}
}

func meaning(t *testing.T, text []byte) (value any) {
	decoder := standard.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return withoutMinusZero(value)
}

func withoutMinusZero(value any) any {
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = withoutMinusZero(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = withoutMinusZero(v[key])
		}
	case standard.Number:
		if v == "-0" {
			return standard.Number("0")
		}
	}
	return value
}

func TestBuilderAgreesOnEveryChangeOfOneByte(t *testing.T) {
	for _, seed := range []string{seeds[0], `{"abcdefghijklmnopq":-10,"":1E2}`} {
		for at := range len(seed) {
			checkBuilder(t, []byte(seed[:at]))
			checkBuilder(t, []byte(seed[:at]+seed[at+1:]))
			for c := range 256 {
				changed := []byte(seed)
				changed[at] = byte(c)
				checkBuilder(t, changed)
			}
		}
	}
}

func FuzzBuilder(f *testing.F) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(checkBuilder)
}

// transcript lists all that a reader gives.
func transcript(t *testing.T, reader record.Reader) (steps []string) {
	for {
		r, err := reader.Next()
		if bad, ok := errors.AsType[*record.BadError](err); ok {
			steps = append(steps, "bad "+string(bad.Content))
		} else if err != nil {
			// The words quote the bytes around a fault, which a narrow window may not hold.
			place, _, _ := strings.Cut(err.Error(), ":")
			return append(steps, place)
		} else if text, err := (&convert.JSONStyle{Scientific: true}).AppendRecord(nil, &r); err != nil {
			t.Fatal(err)
		} else {
			steps = append(steps, string(text))
		}
	}
}

// FuzzReader checks that reading ends, and that the edges of the window make no difference to it.
func FuzzReader(f *testing.F) {
	for _, seed := range seeds {
		for variant := range uint8(6) {
			f.Add([]byte(seed), variant)
		}
	}
	f.Fuzz(func(t *testing.T, content []byte, variant uint8) {
		options := testOptions()
		if options.Syntax = Syntax(variant % 3); variant/3%2 == 1 {
			options.StartingField = "rows"
		}
		readers := NewReaders(options)
		want := transcript(t, readers.Open(record.Input{Data: content}, nil))

		narrow := readers.Open(record.Input{}, nil).(*reader)
		text := iotest.OneByteReader(readers.text(record.Input{Data: content}))
		narrow.scanner.reset(formats.Stream(text, 0))
		if got := transcript(t, narrow); !reflect.DeepEqual(got, want) {
			t.Fatalf("through a narrow window: %q\nat once: %q", got, want)
		}
	})
}
