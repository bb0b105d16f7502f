package files

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/weirflow/weir/sdk"
)

// EvalPath evaluates a property that holds a path, and refuses any ".." that an attribute adds to it.
func EvalPath(property sdk.Expr[string], name string, f *sdk.File) (string, error) {
	return evalPath(property, name, f, func(string, string) bool { return false })
}

// EvalFetchPath is [EvalPath] for a file to fetch, or the folder to move it to. But for the filename, it allows a ".."
// that stays within its attribute, and any in the attribute that begins the path, as after a listing of "../in". That
// one could as well be absolute.
func EvalFetchPath(property sdk.Expr[string], name string, f *sdk.File) (string, error) {
	return evalPath(property, name, f, func(attribute, whole string) bool {
		value := f.Get(attribute)
		begins := attribute == firstSubject(property.String()) && strings.HasPrefix(whole, value)
		return attribute != "filename" && (begins || stepsUp(path.Clean(strings.TrimLeft(filepath.ToSlash(value), "/"))) == 0)
	})
}

// firstSubject returns the attribute with which a property's text begins, if any.
func firstSubject(text string) string {
	inside, ok := strings.CutPrefix(text, "${")
	if end := strings.IndexAny(inside, ":}"); ok && end >= 0 {
		return strings.Trim(inside[:end], ` '"`)
	}
	return ""
}

func evalPath(property sdk.Expr[string], name string, f *sdk.File, mayStepUp func(attribute, whole string) bool) (string, error) {
	whole, err := property.Eval(f)
	if err != nil {
		return "", err
	}
	if whole == "" {
		return "", fmt.Errorf("the %s, %s, is empty for this FlowFile", name, property)
	}
	if stepsUp(whole) == 0 {
		return whole, nil
	}
	own, _ := property.Eval(nil) // what the flow's author wrote, with its variables
	allowed, added := max(stepsUp(own), stepsUp(property.String())), 0
	for _, attribute := range property.References() {
		switch value := f.Get(attribute); {
		case !strings.Contains(whole, value):
		case mayStepUp(attribute, whole):
			allowed += stepsUp(value)
		default: // counting alone would let it take the place of one in a default that is not used
			added += stepsUp(value)
		}
	}
	if added > 0 || stepsUp(whole) > allowed {
		return "", fmt.Errorf(`an attribute adds ".." to the %s, which makes it %q`, name, whole)
	}
	return whole, nil
}

func stepsUp(path string) (steps int) {
	for part := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if part == ".." {
			steps++
		}
	}
	return steps
}

// everyAttribute gives all attributes one value.
type everyAttribute string

func (v everyAttribute) Lookup(string) (string, bool) { return string(v), true }

// FixedStart returns the part of a path that two very different FlowFiles agree on, which a Verify method can check.
func FixedStart(property sdk.Expr[string]) string {
	one, _ := property.Eval(nil) // an error leaves it empty
	other, _ := property.Eval(everyAttribute("1"))
	for !strings.HasPrefix(other, one) {
		one = one[:len(one)-1]
	}
	return one
}
