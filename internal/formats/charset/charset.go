// Package charset turns text in a named character set into UTF-8 and back. UTF-8 itself passes through untouched.
package charset

import (
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Charset is a character set, and a property type. The zero value is UTF-8. It is safe for concurrent use.
type Charset struct {
	name     string
	encoding encoding.Encoding // nil for UTF-8
}

// UnmarshalText looks a character set up by name.
func (c *Charset) UnmarshalText(text []byte) (err error) {
	*c, err = Lookup(string(text))
	return err
}

func (c Charset) String() string {
	if c.IsUTF8() {
		return "UTF-8"
	}
	return c.name
}

// IsUTF8 tells whether there is nothing to convert.
func (c Charset) IsUTF8() bool { return c.encoding == nil }

// Decode returns data as UTF-8, which may be data itself. As in Java, bytes that mean nothing in another character
// set become U+FFFD.
func (c Charset) Decode(data []byte) ([]byte, error) {
	if c.IsUTF8() {
		return data, nil
	}
	text, err := c.encoding.NewDecoder().Bytes(data)
	if err != nil {
		return nil, fmt.Errorf("read text as %s: %w", c, err)
	}
	return text, nil
}

// DecodeFile is Decode for the whole of a file as an editor may save it. With UTF-8, which is every default, a
// byte-order mark at the start is dropped, and one that says UTF-16 is believed.
func (c Charset) DecodeFile(data []byte) ([]byte, error) {
	const leastFirstByteOfMark = 0xef
	if !c.IsUTF8() || len(data) == 0 || data[0] < leastFirstByteOfMark {
		return c.Decode(data) // which copies no UTF-8
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// NewFileReader is DecodeFile for a stream.
func (c Charset) NewFileReader(r io.Reader) io.Reader {
	if c.IsUTF8() {
		return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	}
	return c.NewReader(r)
}

// Encode returns UTF-8 text in this character set, which may be text itself. A character that the set lacks is an
// error, where Java would write "?".
func (c Charset) Encode(text []byte) ([]byte, error) {
	if c.IsUTF8() {
		return text, nil
	}
	data, _, err := transform.Bytes(c.encoder(), text)
	return data, err
}

// NewReader is Decode for a stream.
func (c Charset) NewReader(r io.Reader) io.Reader {
	if c.IsUTF8() {
		return r
	}
	return c.encoding.NewDecoder().Reader(r)
}

// NewWriter is Encode for a stream. Close writes what is pending, and leaves w open.
func (c Charset) NewWriter(w io.Writer) io.WriteCloser {
	if c.IsUTF8() {
		return passThrough{w}
	}
	return transform.NewWriter(w, c.encoder())
}

type passThrough struct{ io.Writer }

func (passThrough) Close() error { return nil }

func (c Charset) encoder() transform.Transformer { return encoder{c.encoding.NewEncoder(), c.name} }

// encoder names the character that cannot be written.
type encoder struct {
	transform.Transformer
	name string
}

func (e encoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = e.Transformer.Transform(dst, src, atEOF)
	if err != nil && !errors.Is(err, transform.ErrShortDst) && !errors.Is(err, transform.ErrShortSrc) {
		r, _ := utf8.DecodeRune(src[read:])
		err = fmt.Errorf("%s has no character %#U", e.name, r)
	}
	return written, read, err
}
