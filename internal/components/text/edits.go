package text

import (
	"fmt"
	"io"
	"strings"

	"github.com/weirflow/weir/sdk"
)

// edit changes one text: a line with its ending, or the whole content.
type edit interface {
	apply(text string) (string, error)
}

// maxResult bounds what an edit builds in memory, since many matches times a long replacement can be any size.
const maxResult = 256 << 20

var errTooLong = fmt.Errorf("the changed text would be longer than %s", sdk.Size(maxResult))

// overwrite replaces a line, and keeps its ending.
type overwrite struct{ text string }

func (o overwrite) apply(line string) (string, error) {
	_, ending := cutEnding(line)
	return o.text + ending, nil
}

// affixes adds text at either end.
type affixes struct {
	prefix, suffix string
	isLine         bool // the suffix goes before the line ending
}

func (a affixes) apply(text string) (string, error) {
	ending := ""
	if a.isLine {
		text, ending = cutEnding(text)
	}
	return a.prefix + text + a.suffix + ending, nil
}

func (a affixes) stream(w io.Writer, r io.Reader) error {
	_, err := io.Copy(w, io.MultiReader(strings.NewReader(a.prefix), r, strings.NewReader(a.suffix)))
	return err
}

// literal replaces a fixed text.
type literal struct{ search, replacement string }

func (l literal) apply(text string) (string, error) {
	growth := int64(len(l.replacement) - len(l.search))
	if int64(len(text))*growth > maxResult && int64(strings.Count(text, l.search))*growth > maxResult {
		return "", errTooLong
	}
	return strings.ReplaceAll(text, l.search, l.replacement), nil
}

// variables fills in ${name} and ${name:-default} from attributes.
type variables struct{ attributes sdk.Attributes }

func (v variables) apply(text string) (string, error) {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "${")
		if found && strings.HasSuffix(before, "$") {
			out.WriteString(before)
			out.WriteByte('{')
			text = rest
			continue
		}
		reference, after, closed := strings.Cut(rest, "}")
		if !closed {
			out.WriteString(text)
			return out.String(), nil
		}
		name, fallback, hasFallback := strings.Cut(reference, ":-")
		value, known := v.attributes.Lookup(name)
		if !known && hasFallback {
			value = fallback
		} else if !known {
			value = text[len(before) : len(text)-len(after)]
		}
		out.WriteString(before)
		out.WriteString(value)
		if out.Len() > maxResult {
			return "", errTooLong
		}
		text = after
	}
}
