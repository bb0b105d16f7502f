package charset

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewStrictReader decodes a file. A byte-order mark is dropped, and overrides the character set. Bytes that mean nothing
// are an error, except in UTF-8, which passes through untouched, so that the caller can say which record has them.
func (c Charset) NewStrictReader(r io.Reader) io.Reader {
	fallback := transform.Transformer(transform.Nop)
	if !c.IsUTF8() {
		fallback = c.encoding.NewDecoder()
	}
	return transform.NewReader(r, strict{unicode.BOMOverride(fallback), c})
}

// strict refuses the U+FFFD that a decoder puts in place of what it cannot read.
type strict struct {
	transform.Transformer
	set Charset
}

func (s strict) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = s.Transformer.Transform(dst, src, atEOF)
	at := bytes.Index(dst[:written], []byte("\ufffd"))
	if at < 0 {
		return written, read, err
	}
	for _, spelledOut := range [...]string{"\ufffd", "\xfd\xff", "\xff\xfd", "\x84\x31\xa4\x37"} { // in UTF-8, UTF-16 and GB18030
		if bytes.Contains(src[:read], []byte(spelledOut)) {
			return written, read, err
		}
	}
	if s.set.IsUTF8() {
		return at, read, errBadUTF16
	}
	return at, read, fmt.Errorf("the content has bytes that are not valid in the Character Set %s", s.set)
}

var errBadUTF16 = errors.New("the content has bytes that are not valid in UTF-16, which its byte-order mark names")

// Mark returns what must stand before UTF-8 text for NewStrictReader to read it as that.
func (c Charset) Mark() string {
	if c.IsUTF8() {
		return ""
	}
	return "\ufeff"
}
