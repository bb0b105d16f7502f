package xml

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/sdk/record"
)

// source feeds the decoder with UTF-8, and keeps the bytes from an offset on, so that they can be copied as they were.
type source struct {
	window   formats.Window
	pos      int   // in window.Data
	keep     int64 // the offset of the first byte that is still needed
	declared string
	entities *entities
	err      error
}

// open decodes by the byte-order mark, or else a set other than UTF-8, or else the declaration.
func (s *source) open(in record.Input, set charset.Charset) error {
	const longestDeclaration = 256
	head, size := in.Data[:min(len(in.Data), longestDeclaration)], int64(len(in.Data))
	if in.Large != nil {
		size = in.Large.Size()
		head = make([]byte, min(size, longestDeclaration))
		if _, err := in.Large.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	if declared := declaredEncoding(head); declared != "" && set.IsUTF8() {
		s.declared = declared
		var err error
		if set, err = charset.Lookup(s.declared); err != nil {
			return fmt.Errorf("the encoding of the XML declaration: %w", err)
		}
	}
	if in.Large == nil && set.IsUTF8() && bytes.HasPrefix(head, []byte("<")) {
		s.window = formats.Window{Data: in.Data}
	} else {
		s.window = formats.Stream(set.NewStrictReader(in.Open()), size)
	}
	return nil
}

var declaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"'>]+)`)
})

// declaredEncoding returns the encoding that text starts by declaring, or "" for Unicode's own. A declaration that can
// be read as bytes is not in UTF-16, whatever it says: .NET writes that into strings, which are then saved as UTF-8.
func declaredEncoding(text []byte) string {
	if !bytes.Contains(text, []byte("encoding")) {
		return ""
	}
	if found := declaration().FindSubmatch(text); found != nil {
		if name := strings.ToUpper(string(found[1])); !strings.HasPrefix(name, "UTF") {
			return name
		}
	}
	return ""
}

func (s *source) ReadByte() (byte, error) {
	for s.pos == len(s.window.Data) {
		if !s.window.More() {
			return 0, io.EOF
		}
		drop := int(s.keep - s.window.Start)
		if s.err = s.window.Slide(drop); s.err != nil {
			return 0, s.err
		}
		s.pos -= drop
	}
	c := s.window.Data[s.pos]
	if c == ';' && s.entities != nil {
		if s.err = s.entities.charge(s.window.Data[s.keep-s.window.Start:s.pos], s.window.Start+int64(s.pos)); s.err != nil {
			return 0, s.err
		}
	}
	s.pos++
	return c, nil
}

// Read is only there to make an io.Reader. The decoder uses ReadByte.
func (*source) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }

// between returns the bytes between two offsets that are kept. They never change.
func (s *source) between(from, to int64) []byte {
	from, to = from-s.window.Start, to-s.window.Start
	return s.window.Data[from:to:to]
}
