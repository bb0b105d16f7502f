package json

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/sdk/record"
)

// maxRejectedDocument is the largest document without the starting field that fails alone.
const maxRejectedDocument = 1 << 20

// search is how far the scanner is in finding the starting field of a document, which is an outermost object.
// The first field of that name counts, at any depth.
type search struct {
	document int   // the depth of the document's members, or 0 outside one
	start    int64 // the document's offset
	found    bool
	within   int // the depth of the starting field while its value is being read, or 0
}

// wantsRecord tells whether the value that starts with c stands in a record's place. What stands in a document's
// place and is no object counts too, so that it is refused and not passed over.
func (s *scanner) wantsRecord(c byte) bool {
	return s.field == "" || s.search.within > 0 || s.search.document == 0 && c != '{'
}

func (s *scanner) beginDocument() {
	if s.search.document == 0 {
		s.search = search{document: len(s.open) + 1, start: s.window.Start + int64(s.pos)}
	}
}

// documentStart returns where the document starts in the window, while it may still have to be rejected whole.
func (s *scanner) documentStart() (int, bool) {
	start := int(s.search.start - s.window.Start)
	return start, s.search.document > 0 && !s.search.found && start >= 0 && s.pos-start <= maxRejectedDocument
}

// memberName moves past a name and its colon, and returns the first byte of the value.
func (s *scanner) memberName() (byte, error) {
	if s.window.Data[s.pos] != '"' {
		return 0, errors.New("not valid JSON: expected a name in quotes")
	}
	quoted, err := s.value()
	if err != nil {
		return 0, err
	}
	s.search.within = 0
	var short [64]byte
	if name, _ := jsontext.AppendUnquote(short[:0], quoted); !s.search.found && string(name) == s.field {
		s.search.found, s.search.within = true, len(s.open)
	}
	return s.expect(':', 0)
}

// closed follows a closing bracket, and refuses a document that ended without the starting field.
func (s *scanner) closed() error {
	if len(s.open) < s.search.within {
		s.search.within = 0
	}
	if len(s.open) >= s.search.document {
		return nil
	}
	start, held := s.documentStart()
	found := s.search.found
	if s.search = (search{}); found {
		return nil
	}
	err := fmt.Errorf("the document has no field %q, which is the Starting Field Name", s.field)
	if !held {
		return s.explain(err)
	}
	return &record.BadError{Content: s.window.Data[start:s.pos:s.pos], Err: &placedError{s.place(start), err}}
}

// enclose puts a record under the starting field, if there is one.
func enclose(field string, text []byte) []byte {
	if field == "" {
		return text
	}
	name, _ := jsontext.AppendQuote([]byte("{"), field)
	return slices.Concat(name, []byte(":["), text, []byte("]}"))
}

// SchemaUnder returns the schema of the records that a document of the given schema holds in the named field.
// The field nearest to the top counts.
func SchemaUnder(document *record.Schema, field string) (*record.Schema, error) {
	schemas := []*record.Schema{document}
	for n := 0; n < len(schemas); n++ {
		for i := range schemas[n].Fields {
			f := &schemas[n].Fields[i]
			t := &f.Type
			for t.Kind == record.KindArray && t.Element != nil {
				t = t.Element
			}
			switch {
			case f.Name == field && t.Schema == nil:
				return nil, fmt.Errorf("the schema's field %q is not a record or an array of records", field)
			case f.Name == field:
				return t.Schema, nil
			case t.Schema != nil && !slices.Contains(schemas, t.Schema):
				schemas = append(schemas, t.Schema)
			}
		}
	}
	return nil, fmt.Errorf("the schema has no field %q, which is the Starting Field Name", field)
}
