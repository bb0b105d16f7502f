package avro

import (
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

// appendJSON reads a value and appends it as Java's Avro library prints one, which is what NiFi's ConvertAvroToJSON
// gives: a space after each comma and colon, no wrapper for a union, and dates and times as their bare counts. Only a
// decimal differs: it is its number, where Java prints its bytes.
func (d *decoder) appendJSON(dst []byte, n *node, depth int) []byte {
	if d.count++; d.count > formats.MaxValues {
		d.fail(formats.ErrTooManyValues)
	}
	if n.wire == wireUnion {
		i, ok := d.index(len(n.kids), "branches of the union")
		if !ok {
			return dst
		}
		n = n.kids[i]
	}
	switch n.wire {
	case wireRecord, wireArray, wireMap:
		return d.appendContainer(dst, n, depth+1)
	case wireInt, wireLong:
		return strconv.AppendInt(dst, d.number(n), 10)
	}
	d.count-- // value counts it again
	switch v := d.value(n, depth); v.Kind() {
	case record.KindString:
		return appendQuoted(dst, v.Text(), utf8.DecodeRuneInString)
	case record.KindDecimal:
		return append(dst, v.Text()...)
	case record.KindBool:
		return strconv.AppendBool(dst, v.Bool())
	case record.KindFloat:
		return appendFloat(dst, v)
	case record.KindBytes:
		if n.wire == wireFixed {
			return appendSigned(dst, v.Bytes())
		}
		return appendQuoted(dst, formats.Share(v.Bytes()), func(latin1 string) (rune, int) { return rune(latin1[0]), 1 })
	default:
		return append(dst, "null"...)
	}
}

func (d *decoder) appendContainer(dst []byte, n *node, depth int) []byte {
	if depth > formats.MaxDepth {
		d.fail(formats.ErrTooDeep)
		return dst
	}
	if n.wire == wireRecord {
		return d.appendFields(dst, n, depth)
	}
	brackets, first := "[]", true
	if n.wire == wireMap {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for left := d.blockCount(); left > 0; left = d.blockCount() {
		for ; left > 0 && d.err == nil; left-- {
			if dst, first = separate(dst, first), false; n.wire == wireMap {
				dst = appendKey(dst, d.string())
			}
			dst = d.limit(d.appendJSON(dst, n.kids[0], depth))
		}
	}
	return append(dst, brackets[1])
}

func (d *decoder) appendFields(dst []byte, n *node, depth int) []byte {
	dst = append(dst, '{')
	for i, kid := range n.kids {
		name, valid := n.typ.Schema.Fields[i].Name, d.invalid == nil
		if dst = d.limit(d.appendJSON(appendKey(separate(dst, i == 0), name), kid, depth)); d.err != nil {
			d.err = convert.InField(name, d.err)
			break
		}
		if valid && d.invalid != nil {
			d.invalid = convert.InField(name, d.invalid)
		}
	}
	return append(dst, '}')
}

// maxPrinted bounds the text of one datum. A few bytes can stand for many records, each with long names.
const maxPrinted = 2 * formats.MaxHeld

var errTooLongAsJSON = fmt.Errorf("as JSON, the record is larger than the limit of %d MB", maxPrinted>>20)

func (d *decoder) limit(text []byte) []byte {
	if len(text) > maxPrinted {
		d.fail(errTooLongAsJSON)
	}
	return text
}

func separate(dst []byte, first bool) []byte {
	if first {
		return dst
	}
	return append(dst, ", "...)
}

func appendKey(dst []byte, key string) []byte {
	return append(appendQuoted(dst, key, utf8.DecodeRuneInString), ": "...)
}

func appendFloat(dst []byte, v record.Value) []byte {
	f, bits := v.Float()
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return strconv.AppendQuote(dst, java.FormatDouble(f))
	case bits == 32:
		return append(dst, java.FormatFloat(float32(f))...)
	}
	return append(dst, java.FormatDouble(f)...)
}

func appendSigned(dst, data []byte) []byte {
	dst = append(dst, '[')
	for i, b := range data {
		dst = strconv.AppendInt(separate(dst, i == 0), int64(int8(b)), 10)
	}
	return append(dst, ']')
}

var shortEscapes = [...]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

// appendQuoted escapes what Java's library does: control characters, and the block of punctuation and currency signs.
func appendQuoted(dst []byte, text string, decode func(string) (rune, int)) []byte {
	dst = append(dst, '"')
	for text != "" {
		plain := 0
		for plain < len(text) && text[plain] >= ' ' && text[plain] <= '~' && text[plain] != '"' && text[plain] != '\\' {
			plain++
		}
		if dst, text = append(dst, text[:plain]...), text[plain:]; text == "" {
			break
		}
		r, size := decode(text)
		switch text = text[size:]; {
		case int(r) < len(shortEscapes) && shortEscapes[r] != 0:
			dst = append(dst, '\\', shortEscapes[r])
		case r <= 0x9F || r >= 0x2000 && r <= 0x20FF:
			dst = fmt.Appendf(dst, `\u%04X`, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}
