package json

import (
	"errors"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func FuzzUnflattenUndoesFlatten(f *testing.F) {
	for _, document := range []string{`{"a":{"b":[1,{"c.d":[]},[null]],"":{}},"e[0]":"\n"}`, `[{"a":1},[2]]`, `"a"`, `{"a[1].b":1,"[\"":2}`} {
		f.Add(document)
	}
	f.Fuzz(func(t *testing.T, document string) {
		compact, err := jsontext.AppendFormat(nil, document) // which also spells each string in one way
		if err != nil {
			return
		}
		for _, mode := range []string{"normal", "keep arrays", "keep primitive arrays", "dot notation"} {
			style := pathStyle{separator: ".", mode: mode}
			if nested, err := unflatten(&cursor{compact}, style); err == nil && !jsontext.Value(nested).IsValid() {
				t.Fatalf("%s: unflatten gave %s", mode, nested)
			}
			flat, err := flatten(&cursor{compact}, style)
			// Dot notation cannot tell a name from an index, and a quote in a name can end its brackets.
			if errors.Is(err, errTooDeep) || style.dotted() || strings.Contains(string(compact), `\"`) {
				continue
			}
			if err != nil {
				t.Fatal(err)
			}
			if back, err := unflatten(&cursor{flat}, style); string(back) != string(compact) && !errors.Is(err, errTooDeep) {
				t.Errorf("%s: %s came back as %s: %v", mode, flat, back, err)
			}
		}
		pretty, _ := indented(compact)
		if again, err := jsontext.AppendFormat(nil, pretty); string(again) != string(compact) {
			t.Errorf("it is indented as %s: %v", pretty, err)
		}
	})
}

func TestFlatteningHasLimits(t *testing.T) {
	style := pathStyle{separator: ".", mode: "normal"}
	deep := strings.Repeat("[", maxFlattenedDepth+2) + "1" + strings.Repeat("]", maxFlattenedDepth+2)
	if _, err := flatten(&cursor{[]byte(deep)}, style); !errors.Is(err, errTooDeep) {
		t.Errorf("flatten gave %v", err)
	}
	for _, document := range []string{deep, `{"` + strings.Repeat("a.", maxFlattenedDepth+2) + `":1}`} {
		if _, err := unflatten(&cursor{[]byte(document)}, style); !errors.Is(err, errTooDeep) {
			t.Errorf("unflatten gave %v", err)
		}
	}
}
