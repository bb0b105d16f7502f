package xml

import (
	"bytes"
	"io"
	"slices"
)

// CopyElement writes the element whose Start the scanner stands on as a document of its own, in UTF-8, and moves to its
// End. The element keeps its text, comments and CDATA sections, and gains the namespaces that its ancestors declare.
func (s *Scanner) CopyElement(to io.Writer) error {
	depth := s.Depth()
	text := append(s.copied[:0], `<?xml version="1.0" encoding="UTF-8"?>`...)
	defer func() { s.copied = text }()
	for text = s.appendToken(text, s.inherited()); s.Depth() >= depth; text = s.appendToken(text, nil) {
		if len(text) >= flushBytes {
			if _, err := to.Write(text); err != nil {
				return err
			}
			text = text[:0]
		}
		if err := s.Next(); err != nil {
			return err
		}
	}
	_, err := to.Write(text)
	return err
}

// inherited returns the declarations that hold at the present Start and are not its own.
func (s *Scanner) inherited() (declarations []Attribute) {
	for i, a := range s.scope[:s.open[len(s.open)-1].outer] {
		if !slices.ContainsFunc(s.scope[i+1:], func(inner Attribute) bool { return inner.Name == a.Name }) {
			declarations = append(declarations, a)
		}
	}
	return declarations
}

// appendToken appends the present token as it was written, unless it may use entities, which a copy would not declare.
func (s *Scanner) appendToken(dst []byte, more []Attribute) []byte {
	raw := s.raw()
	expand := s.source.entities != nil && bytes.IndexByte(raw, '&') >= 0
	switch {
	case s.Kind == Text && expand:
		dst, _ = appendText(dst, string(s.Data), false, nil) // the decoder has checked it
		return dst
	case s.Kind != Start || !expand && more == nil:
		return append(dst, raw...)
	}
	end := len(raw) - len(">")
	if raw[end-1] == '/' {
		end--
	}
	if expand {
		dst, more = append(append(dst, '<'), Qualified(s.Name)...), slices.Concat(s.Attributes, more)
	} else {
		dst = append(dst, raw[:end]...)
	}
	for _, a := range more {
		dst = append(append(append(dst, ' '), Qualified(a.Name)...), `="`...)
		dst, _ = appendText(dst, a.Value, true, nil)
		dst = append(dst, '"')
	}
	return append(dst, raw[end:]...)
}
