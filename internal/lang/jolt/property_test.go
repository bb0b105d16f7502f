package jolt_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/lang/jolt"
	"github.com/weirflow/weir/sdk/record"
)

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// object has at least one key, and no key twice.
func (g generator) object(depth int, keys []string, leaf func() string) string {
	var members []string
	for _, i := range g.Perm(len(keys))[:1+g.IntN(3)] {
		value := leaf()
		if depth > 0 && g.IntN(2) == 0 {
			value = g.object(depth-1, keys, leaf)
		}
		members = append(members, fmt.Sprintf("%q:%s", keys[i], value))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (g generator) document() string {
	return g.object(3, []string{"a", "b", "ab", "0", "a.b"}, func() string {
		return g.pick("null", "1", "1.50", `"a"`, "true", "[]", "{}", `[1,null,{"a":[2]}]`, "12345678901234567890")
	})
}

func TestSpecsThatUndoEachOtherGiveTheInputBack(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	for _, chain := range []string{
		`[{"operation": "shift", "spec": {"*": "&"}}]`,
		`[{"operation": "shift", "spec": {"*": {"$": "[#2].k", "@": "[#2].v"}}}, {"operation": "shift", "spec": {"*": {"v": "@(1,k)"}}}]`,
		`[{"operation": "default", "spec": {"z": {"y": 1}}}, {"operation": "remove", "spec": {"z": ""}}]`,
		`[{"operation": "modify-overwrite", "spec": {"z": "@(1)", "*": "=isPresent"}}, {"operation": "shift", "spec": {"z": ""}}]`,
	} {
		spec := compile(t, jolt.Chain, chain)
		for range 200 {
			if document := g.document(); show(spec.Apply(parse(t, document))) != document {
				t.Fatalf("%s changes %s", chain, document)
			}
		}
	}
}

// checkPure fails unless a spec leaves its input, itself and its earlier result as they were.
func checkPure(t *testing.T, spec *jolt.Spec, input record.Value, text string) {
	before := show(input, nil)
	result, err := spec.Apply(input)
	first := show(result, err)
	second := show(spec.Apply(input))
	varies := strings.Contains(text, "uuid") || strings.Contains(text, "now")
	if show(input, nil) != before || show(result, err) != first || second != first && !varies {
		t.Fatalf("%s on %s gives %s, and then %s", text, before, first, second)
	}
}

func TestRandomSpecsChangeNothingInPlace(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(3, 4))}
	specs := map[string]func() string{
		"shift": func() string {
			return g.object(2, []string{"a", "b|0", "*", "a*", "&1", "@(1,a)", "#b"}, func() string {
				return g.pick(`""`, `"a"`, `"a.&"`, `"a[]"`, `["a.b","a[#2].&1"]`, `"@(1,b)[&]"`, "null")
			})
		},
		"modify-overwrite": func() string {
			return g.object(2, []string{"a", "~b", "*", "a*", "_c", "ab?"}, func() string {
				return g.pick(`"@(1)"`, `"@(2,a)"`, `"=toList(@(1),@(2))"`, `"=squashNulls(@(1,a))"`, `"=sort"`, `{"[2]":"@(2)","*":{"a":1}}`, `[{"a":[]}]`)
			})
		},
		"default": func() string {
			return g.object(2, []string{"a", "*", "a|b", "c"}, func() string { return g.pick("1", "[{}]", "{}", `{"a[]":{"1":2}}`) })
		},
	}
	for range 400 {
		var links []string
		for range 3 {
			operation := g.pick("shift", "modify-overwrite", "default")
			links = append(links, fmt.Sprintf(`{"operation":%q,"spec":%s}`, operation, specs[operation]()))
		}
		chain := "[" + strings.Join(links, ",") + "]"
		checkPure(t, compile(t, jolt.Chain, chain), parse(t, g.document()), chain)
	}
}

func FuzzSpec(f *testing.F) {
	for _, e := range examples(f) {
		f.Add(e.operation, e.spec, e.input)
	}
	for line := range strings.Lines(strings.TrimSpace(calls)) {
		f.Add("modify-overwrite", `{"out": "=`+line[:strings.LastIndex(line, ") ")+1]+`"}`, `{"words": ["b", 1, null]}`)
	}
	f.Fuzz(func(t *testing.T, operation, text, document string) {
		spec, specErr := jolt.Compile(operation, text)
		if input, err := documents.Read([]byte(document)); specErr == nil && err == nil {
			checkPure(t, spec, input, text)
		}
	})
}
