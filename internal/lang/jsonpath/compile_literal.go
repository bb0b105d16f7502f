package jsonpath

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

// literal reads a string, number, boolean, null, array or object.
func (p *parser) literal() (Value, error) {
	switch {
	case p.atAny(`'"`):
		text, err := p.quoted()
		return stringValue(text), err
	case p.atAny("[{"):
		return p.container()
	}
	start := p.pos
	if v, ok := wordValue(p.until(endsOperand + ",&|]")); ok {
		return v, nil
	}
	return Value{}, p.errorAt(start, "expected a path or a value; text goes in quotes")
}

func wordValue(word string) (Value, bool) {
	switch word {
	case "true", "false":
		return scalar(Bool, word), true
	case "null":
		return nullValue, true
	}
	d, ok := parseDecimal(word)
	if ok && !jsontext.Value(word).IsValid() { // 007 or .5
		word = d.String()
	}
	return scalar(Number, word), ok
}

// container reads JSON as loosely as Jayway does: quotes may be single or absent, and commas spare.
func (p *parser) container() (Value, error) {
	defer p.unnest()
	if err := p.nest(); err != nil {
		return Value{}, err
	}
	kind, closer := Array, "]"
	if p.atAny("{") {
		kind, closer = Object, "}"
	}
	p.pos++
	var parts []Value
	for p.while(blanks + ","); !p.take(closer); p.while(blanks + ",") {
		if kind == Object {
			name, err := p.looseValue(":,]}")
			if err == nil {
				err = p.expect(":")
			}
			if err != nil {
				return Value{}, err
			}
			parts = append(parts, stringValue(name.Text()))
		}
		value, err := p.looseValue(",]}")
		if err != nil {
			return Value{}, err
		}
		parts = append(parts, value)
	}
	return gather(kind, parts), nil
}

func (p *parser) looseValue(ends string) (Value, error) {
	if p.skipBlanks(); p.atAny(`'"[{`) {
		return p.literal()
	}
	word := strings.TrimRight(p.until(ends), blanks)
	if word == "" {
		return Value{}, p.errorf("expected a value or a closing bracket")
	}
	if v, ok := wordValue(word); ok {
		return v, nil
	}
	return stringValue(word), nil
}

// delimited returns the text between the current character and its next unescaped twin.
func (p *parser) delimited() (string, error) {
	start, delimiter := p.pos, p.text[p.pos]
	for i := start + 1; i < len(p.text); i++ {
		switch p.text[i] {
		case '\\':
			i++
		case delimiter:
			p.pos = i + 1
			return p.text[start+1 : i], nil
		}
	}
	return "", p.errorf("%c is not closed", delimiter)
}

func (p *parser) quoted() (string, error) {
	start := p.pos
	if !p.atAny(`'"`) {
		return "", p.errorf("expected a quoted name")
	}
	text, err := p.delimited()
	if err != nil {
		return "", err
	}
	text, ok := unescape(text)
	if !ok {
		return "", p.errorAt(start, `\u needs four hexadecimal digits`)
	}
	return text, nil
}

var controlEscapes = map[uint16]uint16{'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape works in UTF-16, since two \u escapes may make one character. A
// backslash before any character with no meaning stands for that character.
func unescape(text string) (string, bool) {
	var out []uint16
	for in := utf16.Encode([]rune(text)); len(in) > 0; in = in[1:] {
		unit := in[0]
		if unit == '\\' {
			in = in[1:]
			unit = in[0]
			if control, ok := controlEscapes[unit]; ok {
				unit = control
			} else if unit == 'u' {
				if len(in) < 5 {
					return "", false
				}
				code, err := strconv.ParseUint(string(utf16.Decode(in[1:5])), 16, 16)
				if err != nil {
					return "", false
				}
				unit, in = uint16(code), in[4:]
			}
		}
		out = append(out, unit)
	}
	return string(utf16.Decode(out)), true
}
