// Package xml reads and writes records as XML, and gives other steps the same safe way through a document.
//
// encoding/xml makes the tokens. The scanner adds what that leaves out: encodings, the entities of a DOCTYPE, limits,
// namespaces in scope, and the rules that span tokens.
package xml

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/sdk/record"
)

// maxAttributes bounds those of one element, and the namespace declarations in scope.
const maxAttributes = 1000

// Kind is what a Scanner stands on.
type Kind uint8

// The kinds of token. Text may come in several pieces, as around a CDATA section.
const (
	Start Kind = iota + 1
	End
	Text
	Comment
	Instruction
	Doctype
)

// Name is a name as it was written: Space is its prefix.
type Name = xml.Name

// Attribute is an attribute or a namespace declaration.
type Attribute = xml.Attr

// Scanner walks through well-formed XML: one document, or several in a row.
type Scanner struct {
	// Kind is that of the present token. A Start has Name and Attributes, a Text or Comment has Data, and an Instruction
	// has Name and Data. The next token overwrites Data.
	Kind       Kind
	Name       Name
	Attributes []Attribute
	Data       []byte

	source  source
	decoder *xml.Decoder
	from    int64 // the offset of the token
	holding bool
	open    []openElement
	scope   []Attribute // the namespace declarations of the open elements
	doctype string      // that of the present document
	waiting bool        // whether a document has begun, and its root has not
	rooted  bool        // whether there has been a root
	copied  []byte      // the buffer of CopyElement
	err     error
}

type openElement struct {
	name  Name
	outer int // how much of the scope its ancestors declared
}

// NewScanner returns a Scanner before the first token.
func NewScanner(in record.Input) *Scanner { return newScanner(in, charset.Charset{}) }

func newScanner(in record.Input, set charset.Charset) *Scanner {
	s := new(Scanner)
	s.err = s.source.open(in, set)
	s.decoder = xml.NewDecoder(&s.source)
	s.decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return s
}

// Depth returns how many elements are open. A Start counts itself, and an End does not.
func (s *Scanner) Depth() int { return len(s.open) }

// Next moves to the next token, or returns io.EOF. Declarations and the space around the root are passed over.
func (s *Scanner) Next() error {
	if s.Kind == End && len(s.open) == 0 {
		s.doctype, s.source.entities, s.decoder.Entity = "", nil, nil
	}
	for s.Kind = 0; s.Kind == 0 && s.err == nil; {
		if s.from = s.decoder.InputOffset(); !s.holding {
			s.source.keep = s.from
		}
		token, err := s.decoder.RawToken()
		if err == nil {
			err = s.accept(token)
		}
		if err != nil {
			s.err = s.explain(err)
		}
	}
	return s.err
}

func (s *Scanner) accept(token xml.Token) error {
	switch t := token.(type) {
	case xml.StartElement:
		return s.start(t)
	case xml.EndElement:
		return s.end(t.Name)
	case xml.CharData:
		if len(s.open) > 0 {
			s.Kind, s.Data = Text, t
			return s.checkReferences()
		} else if len(bytes.Trim(t, space+"\uFEFF")) > 0 { // files that were joined have marks between them
			return errors.New("there is text outside the root element")
		}
		return nil
	case xml.Comment:
		s.Kind, s.Data = Comment, t
	case xml.ProcInst:
		if strings.EqualFold(t.Target, "xml") {
			return s.declare()
		}
		s.Kind, s.Name, s.Data = Instruction, Name{Local: t.Target}, t.Inst
	case xml.Directive:
		if err := s.declareType(t); err != nil {
			return err
		}
	}
	s.waiting = s.waiting || !s.rooted
	if !utf8.Valid(s.raw()) {
		return errNotUTF8
	}
	return nil
}

func (s *Scanner) start(t xml.StartElement) (err error) {
	if len(s.open) == formats.MaxDepth {
		return limitError{fmt.Errorf("elements nest deeper than the limit of %d levels", formats.MaxDepth)}
	}
	if len(t.Attr)+len(s.scope) > maxAttributes {
		return limitError{fmt.Errorf("<%s> has more than the limit of %d attributes and namespaces", Qualified(t.Name), maxAttributes)}
	}
	s.open, s.waiting, s.rooted = append(s.open, openElement{t.Name, len(s.scope)}), false, true
	s.Kind, s.Name, s.Attributes = Start, t.Name, t.Attr
	if len(t.Attr) == 0 {
		return nil
	}
	if slices.ContainsFunc(t.Attr, func(a Attribute) bool { return strings.ContainsAny(a.Value, "\t\n") }) {
		if s.Attributes, err = s.attributesOnOneLine(); err != nil {
			return err
		}
	}
	for i, a := range s.Attributes {
		if slices.ContainsFunc(s.Attributes[:i], func(b Attribute) bool { return a.Name == b.Name }) {
			return fmt.Errorf("<%s> has the attribute %s twice", Qualified(t.Name), Qualified(a.Name))
		}
		if IsDeclaration(a.Name) {
			s.scope = append(s.scope, a)
		}
	}
	return s.checkReferences()
}

var toSpaces = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ")

// attributesOnOneLine reads the tag again as XML asks: a line break in a value is a space, and &#10; is a line break.
func (s *Scanner) attributesOnOneLine() ([]Attribute, error) {
	decoder := xml.NewDecoder(strings.NewReader(toSpaces.Replace(formats.Share(s.raw()))))
	decoder.Entity = s.decoder.Entity
	token, err := decoder.RawToken()
	again, _ := token.(xml.StartElement)
	return again.Attr, err
}

func (s *Scanner) end(name Name) error {
	if len(s.open) == 0 {
		return fmt.Errorf("</%s> closes nothing", Qualified(name))
	}
	last := s.open[len(s.open)-1]
	if last.name != name {
		return fmt.Errorf("<%s> is closed by </%s>", Qualified(last.name), Qualified(name))
	}
	s.Kind, s.open, s.scope = End, s.open[:len(s.open)-1], s.scope[:last.outer]
	return nil
}

func (s *Scanner) declare() error {
	if len(s.open) > 0 {
		return fmt.Errorf("there is an XML declaration inside <%s>", Qualified(s.open[len(s.open)-1].name))
	}
	// Without a declared encoding the content is Unicode by its mark, which overrides any declaration.
	if s.waiting = true; s.source.declared != "" && declaredEncoding(s.raw()) != s.source.declared {
		return fmt.Errorf("this document is not declared as %s, as the first one is", s.source.declared)
	}
	return nil
}

func (s *Scanner) declareType(directive []byte) (err error) {
	if len(s.open) > 0 || s.doctype != "" || !bytes.HasPrefix(directive, []byte("DOCTYPE")) {
		return errors.New("<! must start a comment, a CDATA section, or one DOCTYPE before the root element")
	}
	if s.source.entities, err = parseEntities(directive); err != nil {
		return limitError{err}
	}
	if s.Kind, s.doctype, s.waiting = Doctype, string(s.raw()), true; s.source.entities != nil {
		s.decoder.Entity = s.source.entities.text
	}
	return nil
}

// raw returns the present token as it was written. That of the End of <a/> is empty.
func (s *Scanner) raw() []byte { return s.source.between(s.from, s.decoder.InputOffset()) }

// hold keeps the bytes from the present token on, until release returns them.
func (s *Scanner) hold() { s.holding = true }

func (s *Scanner) release() []byte {
	s.holding = false
	return s.source.between(s.source.keep, s.decoder.InputOffset())
}

// Namespace returns the name that a prefix stands for at the present Start, or "". The default one has the prefix "".
func (s *Scanner) Namespace(prefix string) string {
	name := Name{Space: "xmlns", Local: prefix}
	switch prefix {
	case "":
		name = Name{Local: "xmlns"}
	case "xml":
		return "http://www.w3.org/XML/1998/namespace"
	}
	for _, a := range slices.Backward(s.scope) {
		if a.Name == name {
			return a.Value
		}
	}
	return ""
}

// IsDeclaration tells whether an attribute of this name declares a namespace.
func IsDeclaration(name Name) bool { return name.Space == "xmlns" || name == Name{Local: "xmlns"} }

// Qualified returns a name with its prefix.
func Qualified(name Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}
