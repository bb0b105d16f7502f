package content

import (
	"bytes"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"strings"
)

// alphabet writes each group of so many bytes as so many digits.
type alphabet struct {
	groupBytes, groupDigits int
	encode                  func(dst, src []byte) []byte
	// decode takes digits without padding.
	decode func(dst, src []byte) ([]byte, error)
	// meaning has the digit that a byte of text stands for, or white space, padding or 0.
	meaning *[256]byte
}

const (
	whiteSpace = ' '
	padding    = '='
)

func (alphabet) Options() map[string]alphabet {
	const letters, numbers = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	lower := strings.ToLower(letters)
	upperHex := func(dst, src []byte) []byte { return append(dst, bytes.ToUpper(hex.AppendEncode(nil, src))...) }
	return map[string]alphabet{
		"base64": {3, 4, base64.StdEncoding.AppendEncode, base64.RawStdEncoding.AppendDecode, meanings(letters+lower+numbers+"+/=", "-_", "+/")},
		"base32": {5, 8, base32.StdEncoding.AppendEncode, base32.StdEncoding.WithPadding(base32.NoPadding).AppendDecode, meanings(letters+"234567=", lower, letters)},
		"hex":    {1, 2, upperHex, hex.AppendDecode, meanings(numbers+"ABCDEFabcdef", "", "")},
	}
}

// meanings lets each of others stand for the digit at the same place in theirDigits.
func meanings(digits, others, theirDigits string) *[256]byte {
	meaning := &[256]byte{' ': whiteSpace, '\t': whiteSpace, '\r': whiteSpace, '\n': whiteSpace}
	for _, digit := range []byte(digits) {
		meaning[digit] = digit
	}
	for i, other := range []byte(others) {
		meaning[other] = theirDigits[i]
	}
	return meaning
}

type encoder struct {
	alphabet
	to         io.Writer
	lineLength int // 0 for no lines
	lineEnding string

	column               int
	pending, text, lines []byte
}

func (e *encoder) Write(data []byte) (int, error) {
	e.pending = append(e.pending, data...)
	return len(data), e.flush(len(e.pending) / e.groupBytes * e.groupBytes)
}

func (e *encoder) Close() error {
	if err := e.flush(len(e.pending)); err != nil || e.column == 0 {
		return err
	}
	_, err := io.WriteString(e.to, e.lineEnding)
	return err
}

func (e *encoder) flush(size int) error {
	e.text = e.encode(e.text[:0], e.pending[:size])
	e.pending = append(e.pending[:0], e.pending[size:]...)
	_, err := e.to.Write(e.inLines(e.text))
	return err
}

func (e *encoder) inLines(text []byte) []byte {
	if e.lineLength == 0 {
		return text
	}
	for e.lines = e.lines[:0]; len(text) > 0; {
		n := min(len(text), e.lineLength-e.column)
		e.lines, text = append(e.lines, text[:n]...), text[n:]
		if e.column = (e.column + n) % e.lineLength; e.column == 0 {
			e.lines = append(e.lines, e.lineEnding...)
		}
	}
	return e.lines
}

type decoder struct {
	alphabet
	name string
	to   io.Writer

	offset       int64
	digits, data []byte
}

func (d *decoder) Write(text []byte) (int, error) {
	for i, b := range text {
		switch digit := d.meaning[b]; digit {
		case whiteSpace:
		case padding: // another text may follow
			if err := d.flush(len(d.digits)); err != nil {
				return 0, err
			}
		case 0:
			return 0, fmt.Errorf("the content is not %s: byte %d is %q", d.name, d.offset+int64(i)+1, text[i:i+1])
		default:
			d.digits = append(d.digits, digit)
		}
	}
	d.offset += int64(len(text))
	return len(text), d.flush(len(d.digits) / d.groupDigits * d.groupDigits)
}

func (d *decoder) Close() error { return d.flush(len(d.digits)) }

func (d *decoder) flush(count int) (err error) {
	d.data, err = d.decode(d.data[:0], d.digits[:count])
	if needed := (len(d.data)*d.groupDigits + d.groupBytes - 1) / d.groupBytes; err != nil || needed != count {
		return fmt.Errorf("the content is not %s, or is cut short: its last digits are no whole byte", d.name)
	}
	d.digits = append(d.digits[:0], d.digits[count:]...)
	_, err = d.to.Write(d.data)
	return err
}
