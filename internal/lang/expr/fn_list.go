package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/lang/java"
)

var listFunctions = map[string]function{
	"unique":               editList(unique),
	"trimDelimitedList":    editList(trimEmpty),
	"compactDelimitedList": editList(func(items []string) []string { return slices.DeleteFunc(items, isEmptyItem) }),
	"getDelimitedField": on(textKind, wholeKind, textKind, textKind, textKind, booleanKind).lastOptional(4).
		gives(textKind, getDelimitedField),
}

func editList(edit func(items []string) []string) function {
	return on(textKind, textKind).gives(textKind, unlessNull(emptyText, func(s, delimiter, _ value) (value, error) {
		if delimiter.text == "" {
			return s, nil
		}
		return text(strings.Join(edit(strings.Split(s.text, delimiter.text)), delimiter.text)), nil
	}))
}

func isEmptyItem(item string) bool { return item == "" }

func unique(items []string) []string {
	seen := make(map[string]bool, len(items))
	return slices.DeleteFunc(items, func(item string) bool {
		again := seen[item]
		seen[item] = true
		return again
	})
}

func trimEmpty(items []string) []string {
	for len(items) > 0 && items[0] == "" {
		items = items[1:]
	}
	for len(items) > 0 && items[len(items)-1] == "" {
		items = items[:len(items)-1]
	}
	return items
}

func getDelimitedField(c *call) (evaluator, error) {
	nodes := []node{c.args[0], c.arg(1, text(",")), c.arg(2, text(`"`)), c.arg(3, text(`\`)), c.arg(4, no)}
	return func(s scope) (value, error) {
		line, err := c.subject.eval(s)
		if err != nil || line.text == "" {
			return emptyText, err
		}
		var args [5]value
		if err := evalAll(s, nodes, args[:]); err != nil {
			return null, err
		}
		index := args[0]
		if index.isNull() {
			return null, errors.New("the index is null or not a number")
		}
		if index.number < 1 {
			return emptyText, nil
		}
		d, err := newDialect(args[1].text, args[2].text, args[3].text)
		if err != nil {
			return null, err
		}
		field := d.field(line.text, index.number)
		if args[4].isTrue() {
			field = d.strip(field)
		}
		return text(field), nil
	}, nil
}

// A dialect is the special characters of a delimited line.
type dialect struct{ delimiter, quote, escape rune }

func newDialect(delimiter, quote, escape string) (dialect, error) {
	var chars [3]rune
	for i, s := range [...]string{delimiter, quote, escape} {
		if utf8.RuneCountInString(s) != 1 {
			return dialect{}, fmt.Errorf("the %s must be one character, not %s", [...]string{"delimiter", "quote", "escape"}[i], java.Excerpt(s))
		}
		if chars[i], _ = utf8.DecodeRuneInString(s); slices.Contains(chars[:i], chars[i]) {
			return dialect{}, errors.New("the delimiter, the quote and the escape must all differ")
		}
	}
	return dialect{chars[0], chars[1], chars[2]}, nil
}

// field returns a field as it is written, counting from 1.
func (d dialect) field(line string, index int64) string {
	start, quoted, escaped := 0, false, false
	for i, r := range line {
		switch {
		case escaped || r == d.escape:
			escaped = !escaped
		case r == d.quote:
			quoted = !quoted
		case r == d.delimiter && !quoted:
			if index--; index == 0 {
				return line[start:i]
			}
			_, size := utf8.DecodeRuneInString(line[i:])
			start = i + size
		}
	}
	if index == 1 {
		return line[start:]
	}
	return ""
}

// strip removes every escape character, and the quotes that are not escaped.
func (d dialect) strip(field string) string {
	escaped := false
	return strings.Map(func(r rune) rune {
		drop := r == d.escape || r == d.quote && !escaped
		escaped = r == d.escape && !escaped
		if drop {
			return -1
		}
		return r
	}, field)
}
