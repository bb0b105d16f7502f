package json_test

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/json"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

var (
	attributesToJSON = sdk.Transform[json.AttributesToJSON]()
	evaluateJSONPath = sdk.Transform[json.EvaluateJsonPath]()
	splitJSON        = sdk.Transform[json.SplitJson]()
)

// unset stands for an attribute that must not exist.
const unset = "<unset>"

type attributes = map[string]string

// transformCase is one FlowFile in and one out.
type transformCase struct {
	name       string
	props      sdktest.Props
	in         string
	attributes attributes

	route  string
	out    string // the content, if it is not the same as in
	empty  bool   // the content is empty
	sets   attributes
	reason string // a part of it
}

func runCases(t *testing.T, component sdk.Component, cases []transformCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			in := sdktest.File{Content: c.in, Attributes: c.attributes}
			got := sdktest.Start(t, component, c.props).PutFile(in).Run().One(c.route)
			if c.out == "" && !c.empty {
				c.out = c.in
			}
			if got.Content != c.out {
				t.Errorf("content = %.300s, want %.300s", got.Content, c.out)
			}
			if !strings.Contains(got.Reason, c.reason) {
				t.Errorf("reason = %q, want it to say %q", got.Reason, c.reason)
			}
			wantAttributes(t, got, c.sets)
		})
	}
}

func wantAttributes(t *testing.T, f sdktest.File, want attributes) {
	t.Helper()
	for name, value := range want {
		got, ok := f.Attributes[name]
		if !ok {
			got = unset
		}
		if got != value {
			t.Errorf("attribute %s = %q, want %q", name, got, value)
		}
	}
}

func TestBadSettingsAreRefusedByName(t *testing.T) {
	for _, c := range []struct {
		component sdk.Component
		props     sdktest.Props
		want      string
	}{
		{splitJSON, sdktest.Props{}, "JsonPath Expression"},
		{splitJSON, sdktest.Props{"JsonPath Expression": "$.a[?("}, "at character 7"},
		{evaluateJSONPath, sdktest.Props{}, "exactly one JsonPath, not 0"},
		{evaluateJSONPath, sdktest.Props{"a": "$.a", "b": "$.b"}, "exactly one JsonPath, not 2"},
		{evaluateJSONPath, sdktest.Props{"total": "$.a.summ()"}, "did you mean sum?"},
		{attributesToJSON, sdktest.Props{"Attributes List": " , "}, "names no attribute"},
		{attributesToJSON, sdktest.Props{"Attributes Regular Expression": "("}, "Attributes Regular Expression"},
	} {
		if _, err := sdktest.Check(c.component, c.props); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v, want a problem that says %q", c.props, err, c.want)
		}
	}
}
