package expr

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestSubstitute(t *testing.T) {
	for text, want := range map[string][2]string{ // Outside expressions only, then inside too.
		"host:#{port}/#{port}":          {"host:8080/8080", "host:8080/8080"},
		"#{'my key'} #{my key}":         {"${n} ${n}", "${n} ${n}"},
		"##{port} ###{port} ####{port}": {"#{port} #8080 ##{port}", "#{port} #8080 ##{port}"},
		"## #{it's #{port} #{open":      {"## #{it's 8080 #{open", "## #{it's 8080 #{open"},
		"${#{port}:append('}')}#{port}": {"${#{port}:append('}')}8080", "${8080:append('}')}8080"},
		"$${#{port}}":                   {"$${8080}", "$${8080}"},
	} {
		for i, inside := range []bool{false, true} {
			if got, err := Substitute(text, inside, options.Parameter); got != want[i] || err != nil {
				t.Errorf("%s, inside %v: %q, %v; want %q", text, inside, got, err, want[i])
			}
		}
	}
}

func TestUnknownParameterIsNamed(t *testing.T) {
	_, outside := Substitute("#{'no such'}", false, nil)
	_, inside := Compile("${#{'no such'}}", options)
	for _, err := range []error{outside, inside} {
		if unknown, ok := errors.AsType[*UnknownParameterError](err); !ok || unknown.Name != "no such" {
			t.Errorf("got %v", err)
		}
	}
}

func TestParameters(t *testing.T) {
	if got := Parameters(`#{a} ##{b} ${#{'c d'}:append(#{"e"})} #{a}`); !slices.Equal(got, []string{"a", "c d", "e"}) {
		t.Errorf("got %q", got)
	}
}

// Doubling the hashes before each brace must hide every parameter.
func FuzzSubstitute(f *testing.F) {
	f.Add("a #{b} ${c:d('#{e}')}")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Substitute(text, false, func(string) (string, bool) { return "", true }); err != nil {
			t.Fatal(err)
		}
		if names := Parameters(strings.ReplaceAll(text, "#", "##")); len(names) > 0 {
			t.Errorf("%q still refers to %q", text, names)
		}
	})
}
