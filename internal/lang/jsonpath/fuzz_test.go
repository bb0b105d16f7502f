package jsonpath

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func decode(src []byte) (v any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(src))
	decoder.UseNumber()
	err = decoder.Decode(&v)
	return v, err
}

// FuzzParse holds the index against encoding/json.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":[1,2.50,{}],"b":"\u00e9\n"}`, " [ 1 ,\r\n[ ] ] ", `{"a":1,"\u0061":[2]}`, `"x"`, `{"a"`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(checkParse)
}

func checkParse(t *testing.T, src []byte) {
	d, err := Parse(src)
	src = bytes.TrimPrefix(src, []byte("\uFEFF"))
	valid := jsontext.Value(src).IsValid(jsontext.AllowDuplicateNames(true)) && jsontext.Value(src).Kind() != 'n'
	if valid != (err == nil) && len(src) <= MaxDepth || errors.Is(err, errMalformed) {
		t.Fatalf("%q is valid: %t, and Parse gives %v", src, valid, err)
	}
	if err != nil {
		return
	}
	defer d.Release()
	written := d.Root().AppendJSON(nil)
	var compact bytes.Buffer
	if err := json.Compact(&compact, written); err != nil || !json.Valid(src) || !bytes.Equal(compact.Bytes(), written) {
		t.Fatalf("%q was accepted and written as %q", src, written)
	}
	want, _ := decode(src)
	if got, _ := decode(written); !reflect.DeepEqual(got, want) {
		t.Fatalf("%q was written as %q", src, written)
	}
}

func TestParseAcceptsJustWhatIsJSON(t *testing.T) {
	const sound = `{"a": [0, -1.50e+3, true, false, null, {}], "b\n": {"a":"\u00e9", "c":[ ]}} `
	const alphabet = `{}[]",:\ 019.-+eEtfnu` + "\t\x00\xff"
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		src := []byte(sound)
		for range 1 + random.IntN(2) {
			at := random.IntN(len(src))
			src = slices.Replace(src, at, at+random.IntN(2), []byte{alphabet[random.IntN(len(alphabet))]}[:random.IntN(2)]...)
		}
		checkParse(t, src)
		checkParse(t, src[:random.IntN(len(src))])
	}
}

// FuzzPath checks that whatever a path reads or edits is JSON.
func FuzzPath(f *testing.F) {
	for _, seed := range []string{
		"$..a[-1:2]", "$['a','b']", `$.a[?(@ in [1, 'x'] || !(@.b =~ /x/i) && @ == {a: .5})]`,
		`$.a.append(-1e3, "\n", $..b).concat($.b)`, "$..b.sum()", `$.a.append(01, {"k": +1.})`,
	} {
		f.Add(seed, `{"a":[1,"x",{"b":[2.5]},null],"b":{"a":true}}`)
	}
	f.Fuzz(func(t *testing.T, path, document string) {
		p, err := Compile(path)
		if err != nil {
			return
		}
		d, err := ParseString(document)
		if err != nil {
			return
		}
		defer d.Release()
		wantJSON := func(out []byte, err error) {
			if err == nil && !json.Valid(out) {
				t.Fatalf("%s on %s gave %q", path, document, out)
			}
		}
		if v, err := p.Read(d); err == nil {
			wantJSON(v.AppendJSON(nil), nil)
		}
		wantJSON(p.Set(d, []byte(`[0]`)))
		wantJSON(p.Add(d, []byte(`{}`)))
		wantJSON(p.Put(d, "a", []byte(`"v"`)))
		wantJSON(p.Delete(d))
	})
}

// FuzzCompareDecimals holds the comparison against math/big.
func FuzzCompareDecimals(f *testing.F) {
	numbers := []string{"0", "-0.0", "1", "1.0", "10e-1", "0.010", "1E-2", "-1.5", "-15", "9007199254740993", "9007199254740992", ".5"}
	for _, a := range numbers {
		for _, b := range numbers {
			f.Add(a, b)
		}
	}
	exact := func(text string) (*big.Rat, bool) {
		if _, exponent, _ := strings.Cut(strings.ToLower(text), "e"); len(exponent) > 4 || strings.Trim(text, "0123456789.eE+-") != "" {
			return nil, false
		}
		return new(big.Rat).SetString(text)
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		x, okX := exact(a)
		y, okY := exact(b)
		if !okX || !okY {
			return
		}
		if got, ok := compareDecimals(a, b); !ok || got != x.Cmp(y) {
			t.Fatalf("compare %s with %s = %d, %v; want %d", a, b, got, ok, x.Cmp(y))
		}
	})
}
