package excel

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/formats/charset"
)

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// tokens reads the XML of a part. It expands no entities but XML's own, and keeps no stack.
type tokens struct {
	decoder *xml.Decoder
	source  io.Reader
	unread  int // how many more bytes the current token may take
}

var errRowTooLarge = fmt.Errorf("a row or a string is larger than the limit of %d MB", MaxRowBytes>>20)

func openTokens(file *zip.File) (*tokens, error) {
	part, err := file.Open()
	if err != nil {
		return nil, err
	}
	t := &tokens{source: charset.Charset{}.NewFileReader(part)}
	t.decoder = xml.NewDecoder(t)
	t.decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil } // only UTF-16 is allowed too
	return t, nil
}

func (t *tokens) Read(p []byte) (int, error) {
	if t.unread < 0 {
		return 0, errRowTooLarge
	}
	n, err := t.source.Read(p)
	t.unread -= n
	return n, err
}

// RawToken returns io.EOF only once the part's checksum has been found right.
func (t *tokens) RawToken() (xml.Token, error) {
	t.unread = MaxRowBytes
	return t.decoder.RawToken()
}

// within is RawToken inside an element, where the part must not end.
func (t *tokens) within() (xml.Token, error) {
	token, err := t.RawToken()
	if errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	}
	return token, err
}

// text returns what stands in the elements called leaf, up to the end of the element called outer. Runs in several
// fonts are joined, and the phonetic guides of Japanese are left out.
func (t *tokens) text(outer, leaf string) (string, error) {
	var text strings.Builder
	for inLeaf, inGuide := outer == leaf, false; text.Len() <= MaxRowBytes; {
		token, err := t.within()
		switch token := token.(type) {
		case nil:
			return "", err
		case xml.StartElement:
			inLeaf, inGuide = token.Name.Local == leaf, inGuide || token.Name.Local == "rPh"
		case xml.EndElement:
			if token.Name.Local == outer {
				return unescape(text.String()), nil
			}
			inLeaf, inGuide = false, inGuide && token.Name.Local != "rPh"
		case xml.CharData:
			if inLeaf && !inGuide {
				text.Write(token)
			}
		}
	}
	return "", errRowTooLarge
}

// unescape reads _x000D_, which is how a workbook spells the characters that XML forbids.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, rest, ok := cutEscape(text)
		if low, after, paired := cutEscape(rest); ok && paired && utf16.DecodeRune(r, low) != utf8.RuneError {
			r, rest = utf16.DecodeRune(r, low), after
		}
		if ok {
			out.WriteRune(r)
		} else {
			out.WriteByte(text[0])
			rest = text[1:]
		}
		text = rest
	}
	return out.String()
}

func cutEscape(text string) (r rune, rest string, ok bool) {
	const length = len("_x000D_")
	if len(text) < length || text[:2] != "_x" || text[length-1] != '_' {
		return 0, "", false
	}
	code, err := strconv.ParseUint(text[2:length-1], 16, 16)
	return rune(code), text[length:], err == nil
}
