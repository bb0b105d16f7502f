package scalar

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/internal/lang/sqlselect"
	"github.com/weirflow/weir/sdk/record"
)

// maxText is the longest text that a query may make.
const maxText = 64 << 20

var errTextTooLong = fmt.Errorf("a text would be longer than the limit of %d MB", maxText>>20)

func textFunctions() map[string]function {
	length := textual("t", 1, func(a textArgs) (value, error) { return record.Int(int64(utf8.RuneCountInString(a.text(0)))), nil })
	return map[string]function{
		"||":               {least: 2, most: 2, body: concatenate},
		"CONCAT":           {least: 1, most: many, body: concatenate},
		"UPPER":            mapText(java.ToUpper),
		"LOWER":            mapText(java.ToLower),
		"INITCAP":          mapText(capitalize),
		"LTRIM":            mapText(func(s string) string { return strings.TrimLeft(s, " ") }),
		"RTRIM":            mapText(func(s string) string { return strings.TrimRight(s, " ") }),
		"TRIM":             {least: 2, most: 2, prepare: trim},
		"CHAR_LENGTH":      length,
		"CHARACTER_LENGTH": length,
		"LENGTH":           length,
		"OCTET_LENGTH": {least: 1, most: 1, body: func(args []value) (value, error) {
			if args[0].Kind() == record.KindBytes {
				return record.Int(int64(len(args[0].Bytes()))), nil
			}
			text, err := toText(args[0])
			return record.Int(int64(len(text))), err
		}},
		"ASCII": textual("t", 1, func(a textArgs) (value, error) {
			r, size := utf8.DecodeRuneInString(a.text(0))
			return record.Int(int64(r) * int64(min(size, 1))), nil
		}),
		"SUBSTRING": textual("tnn", 2, substring),
		"POSITION":  textual("ttn", 2, position),
		"OVERLAY":   textual("ttnn", 3, overlay),
		"REPLACE":   textual("ttt", 3, replace),
		"LEFT": textual("tn", 2, func(a textArgs) (value, error) {
			return record.String(a.text(0)[:offset(a.text(0), a.number(1))]), nil
		}),
		"RIGHT": textual("tn", 2, func(a textArgs) (value, error) {
			s := a.text(0)
			return record.String(s[offset(s, utf8.RuneCountInString(s)-a.number(1)):]), nil
		}),
	}
}

// toText gives a value as CAST to VARCHAR does.
func toText(v value) (string, error) {
	switch v.Kind() {
	case record.KindString:
		return v.Text(), nil
	case record.KindBool:
		return strings.ToUpper(fmt.Sprint(v.Bool())), nil
	case record.KindDateTime, record.KindInstant:
		return v.Time().Format(time.DateTime + ".999999999"), nil
	}
	return new(convert.Formats).Text(v)
}

// AsText returns a value that is not null as text.
func AsText(v record.Value) (record.Value, error) {
	text, err := toText(v)
	return record.String(text), err
}

type textArgs []value

func (a textArgs) text(i int) string { return a[i].Text() }

// number bounds a count of characters, so that sums of counts cannot overflow.
func (a textArgs) number(i int) int { return int(min(max(a[i].Int(), -1<<29), 1<<29)) }

// textual converts each argument before it runs, by its letter in kinds: t for text, and n for a whole number.
func textual(kinds string, least int, run func(textArgs) (value, error)) function {
	return function{least: least, most: len(kinds), body: func(args []value) (_ value, err error) {
		for i, arg := range args {
			if kinds[i] == 't' {
				args[i], err = AsText(arg)
			} else {
				var n int64
				n, err = toInt(arg)
				args[i] = record.Int(n)
			}
			if err != nil {
				return null, err
			}
		}
		return run(args)
	}}
}

func mapText(change func(string) string) function {
	return textual("t", 1, func(a textArgs) (value, error) { return record.String(change(a.text(0))), nil })
}

func joined(parts ...string) (value, error) {
	size := 0
	for _, part := range parts {
		if size += len(part); size > maxText {
			return null, errTextTooLong
		}
	}
	return record.String(strings.Join(parts, "")), nil
}

func concatenate(args []value) (_ value, err error) {
	if len(args) == 2 && args[0].Kind() == record.KindBytes && args[1].Kind() == record.KindBytes {
		if len(args[0].Bytes())+len(args[1].Bytes()) > maxText {
			return null, errTextTooLong
		}
		return record.Bytes(slices.Concat(args[0].Bytes(), args[1].Bytes())), nil
	}
	parts := make([]string, 0, 4)
	for _, arg := range args {
		if family := FamilyOf(arg); family == familyArray || family == familyRecord {
			return null, fmt.Errorf("%s cannot be joined as text; CAST it to VARCHAR for its JSON", convert.Describe(arg))
		}
		text, err := toText(arg)
		if err != nil {
			return null, err
		}
		parts = append(parts, text)
	}
	return joined(parts...)
}

func capitalize(s string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		first := !inWord
		if inWord = unicode.IsLetter(r) || unicode.IsDigit(r); first {
			return unicode.ToTitle(r)
		}
		return unicode.ToLower(r)
	}, s)
}

func trim(e *sqlselect.Expr, _ []Operand) (body, error) {
	cut := map[string]func(s, set string) string{"BOTH": strings.Trim, "LEADING": strings.TrimLeft, "TRAILING": strings.TrimRight}[e.Word]
	return textual("tt", 2, func(a textArgs) (value, error) { return record.String(cut(a.text(0), a.text(1))), nil }).body, nil
}

// offset returns how many bytes the first n characters take.
func offset(s string, n int) int {
	for i := range s {
		if n--; n < 0 {
			return i
		}
	}
	return len(s)
}

// substring follows the standard: places before the first character count towards the length.
func substring(a textArgs) (value, error) {
	s, start := a.text(0), a.number(1)-1
	if len(a) == 3 {
		if a.number(2) < 0 {
			return null, errors.New("the length of a SUBSTRING is negative")
		}
		s = s[:offset(s, start+a.number(2))]
	}
	return record.String(s[offset(s, start):]), nil
}

func position(a textArgs) (value, error) {
	s, from := a.text(1), 0
	if len(a) == 3 {
		if a.number(2) < 1 {
			return null, errors.New("POSITION must start from 1 or later")
		}
		from = offset(s, a.number(2)-1)
	}
	found := strings.Index(s[from:], a.text(0))
	if found < 0 {
		return record.Int(0), nil
	}
	return record.Int(int64(utf8.RuneCountInString(s[:from+found])) + 1), nil
}

func overlay(a textArgs) (value, error) {
	s, start, length := a.text(0), a.number(2)-1, utf8.RuneCountInString(a.text(1))
	if len(a) == 4 {
		length = a.number(3)
	}
	if start < 0 || length < 0 {
		return null, errors.New("OVERLAY must start from 1 or later, for a length that is not negative")
	}
	return joined(s[:offset(s, start)], a.text(1), s[offset(s, start+length):])
}

func replace(a textArgs) (value, error) {
	s, old, replacement := a.text(0), a.text(1), a.text(2)
	if old == "" {
		return a[0], nil
	}
	if len(replacement) > len(old) && len(s)+strings.Count(s, old)*(len(replacement)-len(old)) > maxText {
		return null, errTextTooLong
	}
	return record.String(strings.ReplaceAll(s, old, replacement)), nil
}

// JoinTexts puts a separator between those of the texts that are not null. If there are none, it gives null.
func JoinTexts(texts []record.Value, separator string) (record.Value, error) {
	var parts []string
	for _, text := range texts {
		if !isNull(text) {
			parts = append(parts, separator, text.Text())
		}
	}
	if parts == nil {
		return null, nil
	}
	return joined(parts[1:]...)
}
