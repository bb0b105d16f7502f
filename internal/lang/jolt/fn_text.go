package jolt

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/internal/lang/memo"
	"github.com/weirflow/weir/sdk/record"
)

// compiledKept is how many regular expressions, date patterns and zones are kept, of each.
const compiledKept = 256

var regexes = memo.New(compiledKept, java.CompileRegex)

// scalarText returns the text of a value that is not null, a list or an object. A decimal keeps its digits.
func scalarText(v record.Value) (string, bool) {
	switch v.Kind() {
	case record.KindNull, record.KindArray, record.KindMap, record.KindRecord:
		return "", false
	case record.KindString, record.KindDecimal:
		return v.Text(), true
	case record.KindInt:
		return strconv.FormatInt(v.Int(), 10), true
	case record.KindFloat:
		if f, bits := v.Float(); bits == 32 {
			return java.FormatFloat(float32(f)), true
		}
		return java.FormatDouble(double(v)), true
	}
	text, err := new(convert.Formats).Text(v)
	return text, err == nil
}

func (m *machine) writeText(w *strings.Builder, text string) {
	m.reserveText(len(text))
	w.WriteString(text)
}

// writeValue writes v as Java prints it: a list as [1, 2], and an object as {a=1, b=2}.
func (m *machine) writeValue(w *strings.Builder, v record.Value) {
	if text, ok := scalarText(v); ok {
		m.writeText(w, text)
		return
	}
	open, end := "[", "]"
	switch {
	case isNull(v):
		open, end = "null", ""
	case isObject(v):
		open, end = "{", "}"
	case !isList(v):
		panic(failure{errors.New("a function needs text, and was given bytes that are not UTF-8")})
	}
	m.writeText(w, open)
	m.spend(sizeOf(v))
	for i := range sizeOf(v) {
		if i > 0 {
			m.writeText(w, ", ")
		}
		key, child := childOf(v, i)
		if isObject(v) {
			m.writeText(w, key+"=")
		}
		m.writeValue(w, child)
	}
	m.writeText(w, end)
}

func (m *machine) newText(text string) (record.Value, bool) {
	m.reserveText(len(text))
	return record.String(text), true
}

// areTexts tells whether there are count arguments, and all are strings.
func areTexts(arguments []record.Value, count int) bool {
	return len(arguments) == count && !slices.ContainsFunc(arguments, func(v record.Value) bool { return !isText(v) })
}

func ofText(change func(string) string) single {
	return func(m *machine, v record.Value) (record.Value, bool) {
		if !isText(v) {
			return null, false
		}
		return m.newText(change(v.Text()))
	}
}

func toString(m *machine, v record.Value) (record.Value, bool) {
	var w strings.Builder
	m.writeValue(&w, v)
	return record.String(w.String()), true
}

func concat(m *machine, parts []record.Value) (record.Value, bool) {
	return join(m, record.String(""), parts)
}

// join skips nulls and empty strings. As in Jolt, one of those at the end leaves a separator there.
func join(m *machine, separator record.Value, parts []record.Value) (record.Value, bool) {
	if !isText(separator) {
		return null, false
	}
	var w strings.Builder
	for i, part := range parts {
		if isNull(part) || isText(part) && part.Text() == "" {
			continue
		}
		if m.writeValue(&w, part); i < len(parts)-1 {
			m.writeText(&w, separator.Text())
		}
	}
	return record.String(w.String()), true
}

func substring(_ *machine, arguments []record.Value) (record.Value, bool) {
	if len(arguments) != 3 || !isText(arguments[0]) {
		return null, false
	}
	start, hasStart := smallInteger(arguments[1])
	end, hasEnd := smallInteger(arguments[2])
	if !hasStart || !hasEnd || start >= end {
		return null, false
	}
	text, ok := java.Substring(arguments[0].Text(), start, end)
	return record.String(text), ok
}

func pad(attach func(text, padding string) string) func(*machine, record.Value, []record.Value) (record.Value, bool) {
	const maxWidth = 500 // Jolt's
	return func(m *machine, text record.Value, rest []record.Value) (record.Value, bool) {
		if !isText(text) || len(rest) < 2 || !isText(rest[1]) || java.Length(rest[1].Text()) != 1 {
			return null, false
		}
		width, ok := smallInteger(rest[0])
		if !ok || width < 1 || width > maxWidth {
			return null, false
		}
		return m.newText(attach(text.Text(), strings.Repeat(rest[1].Text(), max(width-java.Length(text.Text()), 0))))
	}
}

func replace(m *machine, arguments []record.Value) (record.Value, bool) {
	if !areTexts(arguments, 3) {
		return null, false
	}
	text, old, replacement := arguments[0].Text(), arguments[1].Text(), arguments[2].Text()
	m.reserveText(len(text) + strings.Count(text, old)*(len(replacement)-len(old)))
	return record.String(strings.ReplaceAll(text, old, replacement)), true
}

func replaceAll(m *machine, arguments []record.Value) (record.Value, bool) {
	if !areTexts(arguments, 3) {
		return null, false
	}
	regex, err := regexes.Get(arguments[1].Text())
	if err != nil {
		return null, false
	}
	text, err := regex.ReplaceAll(arguments[0].Text(), arguments[2].Text())
	if !succeeded(err) {
		return null, false
	}
	return m.newText(text)
}

// succeeded fails the input for a limit. Any other error only means that the function gives nothing.
func succeeded(err error) bool {
	if errors.Is(err, java.ErrRegexTimeout) || errors.Is(err, java.ErrTextTooLong) {
		panic(failure{err})
	}
	return err == nil
}

func split(m *machine, arguments []record.Value) (record.Value, bool) {
	if arguments = m.spread(arguments); len(arguments) < 2 || !isText(arguments[0]) {
		return null, false
	}
	regex, err := regexes.Get(arguments[0].Text())
	if err != nil {
		return null, false
	}
	splitOne := func(m *machine, v record.Value) (record.Value, bool) {
		if !isText(v) {
			return null, false
		}
		limit := 0
		if len(v.Text()) > m.values { // so that no more are made than can be refused
			limit = m.values + 1
		}
		parts, err := regex.Split(v.Text(), limit)
		if len(parts) > m.values {
			panic(failure{errTooMany})
		}
		for len(parts) > 0 && parts[len(parts)-1] == "" && v.Text() != "" {
			parts = parts[:len(parts)-1]
		}
		m.spend(len(parts))
		items := make([]record.Value, len(parts))
		for i, part := range parts {
			items[i] = record.String(part)
		}
		return record.Array(items), succeeded(err)
	}
	if len(arguments) == 2 && !isList(arguments[1]) {
		return splitOne(m, arguments[1])
	}
	return m.mapItems(m.spread(arguments[1:]), splitOne), true
}

func toBoolean(v record.Value) (record.Value, bool) {
	if isText(v) {
		isTrue := java.EqualsIgnoreCase(v.Text(), "true")
		return record.Bool(isTrue), isTrue || java.EqualsIgnoreCase(v.Text(), "false")
	}
	return v, v.Kind() == record.KindBool
}
