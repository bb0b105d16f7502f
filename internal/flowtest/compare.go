package flowtest

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/sdk/record"
)

// check is what a test expects at one place.
type check struct {
	place     flow.Text
	want      []expectation
	collector *script // nil for the error queue
}

// expectation is a FlowFile, of which only the parts that the test gives count.
type expectation struct {
	flowFile
	form form
}

type form uint8

const (
	anyContent form = iota
	exact
	asJSON
	asRecords // JSON, where an array at the top stands for its items
)

func expectationOf(sample flow.Sample, content []byte) (e expectation, err error) {
	e.content, e.reason = content, sample.Reason.Value
	for _, a := range sample.Attributes {
		e.attributes = append(e.attributes, record.Attribute{Name: a.Name.Value, Value: a.Value})
	}
	switch {
	case sample.JSON.Value != "":
		if e.form, e.content = asJSON, []byte(sample.JSON.Value); sample.Reader.Value != "" {
			e.form = asRecords
		}
		_, err = canonical(e.content, e.form)
	case sample.Content != nil || sample.File.Value != "":
		e.form = exact
	}
	return e, err
}

// canonical writes JSON values with sorted keys, a field on each line, and numbers as they were written.
func canonical(text []byte, f form) (string, error) {
	var out strings.Builder
	decoder, encoder := json.NewDecoder(bytes.NewReader(text)), json.NewEncoder(&out)
	decoder.UseNumber()
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	for {
		var value any
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return out.String(), nil
		} else if err != nil {
			return "", err
		}
		values, isList := value.([]any)
		if !isList || f != asRecords {
			values = []any{value}
		}
		for _, v := range values {
			if err := encoder.Encode(v); err != nil {
				return "", err
			}
		}
	}
}

// view shows the parts of f that e asks about. Two FlowFiles match if their views are equal.
func (e expectation) view(f flowFile) string {
	var out strings.Builder
	if e.reason != "" && strings.Contains(f.reason, e.reason) {
		f.reason = e.reason
	}
	if e.reason != "" {
		fmt.Fprintf(&out, "reason: %s\n", f.reason)
	}
	for _, a := range e.attributes {
		value, _ := flowfile.Find(f.attributes, a.Name)
		fmt.Fprintf(&out, "%s = %q\n", a.Name, value)
	}
	if text, err := canonical(f.content, e.form); e.form >= asJSON && err == nil {
		out.WriteString(text)
	} else if e.form != anyContent {
		out.WriteString(visible(f.content))
	}
	return out.String()
}

// visible shows content so that each difference can be seen, such as one in the line ends.
func visible(content []byte) string {
	if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return hex.Dump(content)
	}
	var out strings.Builder
	for line := range strings.Lines(string(content)) {
		text, ended := strings.CutSuffix(line, "\n")
		text, crlf := strings.CutSuffix(text, "\r")
		switch {
		case crlf && ended:
			fmt.Fprintf(&out, "| %s\n\\ ends in CR LF\n", text)
		case ended:
			fmt.Fprintf(&out, "| %s\n", text)
		default:
			fmt.Fprintf(&out, "| %s\n\\ no line end\n", line)
		}
	}
	return out.String()
}

// difference returns a unified diff of what was expected and what came, or "" if they match.
func difference(want []expectation, got []flowFile, anyOrder bool) string {
	if anyOrder {
		got = inOrderOf(want, got)
	}
	var expected, came bytes.Buffer
	for i, e := range want {
		fmt.Fprintf(&expected, "FlowFile %d\n%s", i+1, e.view(e.flowFile))
	}
	for i, f := range got {
		e := expectation{flowFile{reason: f.reason}, exact}
		if i < len(want) {
			e = want[i]
		}
		fmt.Fprintf(&came, "FlowFile %d\n%s", i+1, e.view(f))
	}
	_, lines, _ := strings.Cut(string(diff.Diff("expected", expected.Bytes(), "got", came.Bytes())), "\n")
	return lines
}

// inOrderOf gives as many expectations as can be a FlowFile that matches, and leaves the rest in their order.
func inOrderOf(want []expectation, got []flowFile) []flowFile {
	owner := slices.Repeat([]int{-1}, len(got))
	var match func(w int, tried []bool) bool
	match = func(w int, tried []bool) bool {
		wanted := want[w].view(want[w].flowFile)
		for _, free := range []bool{true, false} { // a loose expectation gives way to one that has no other match
			for g := range got {
				if !tried[g] && (owner[g] < 0) == free && want[w].view(got[g]) == wanted {
					if tried[g] = true; free || match(owner[g], tried) {
						owner[g] = w
						return true
					}
				}
			}
		}
		return false
	}
	for w := range want {
		match(w, make([]bool, len(got)))
	}
	var ordered, spare []flowFile
	for g, w := range owner {
		if w < 0 {
			spare = append(spare, got[g])
		}
	}
	for w := range want {
		if g := slices.Index(owner, w); g >= 0 {
			ordered = append(ordered, got[g])
		} else if len(spare) > 0 {
			ordered, spare = append(ordered, spare[0]), spare[1:]
		}
	}
	return append(ordered, spare...)
}
