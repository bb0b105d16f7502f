package xml

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

func addDocuments(f *testing.F) {
	for _, seed := range []string{
		`<a><r id="1"><n>1.5</n><n/>text</r><r><n k="v">007</n></r></a>`,
		"<?xml version='1.0' encoding='latin1'?><a xmlns='u' xmlns:p='v'><p:r p:k='a\nb' k=''><![CDATA[<\xe9]]><!--c--><?p i?></p:r></a>",
		`<!DOCTYPE a [<!ENTITY e "x&f;"><!ENTITY f '&#10;"'>]><a><r k="&e;"><value>&e;</value>1</r></a>`,
		"\xff\xfe<\x00a\x00/\x00>\x00",
	} {
		f.Add([]byte(seed))
	}
}

// wantWellFormed asks encoding/xml alone.
func wantWellFormed(t *testing.T, content []byte) {
	for decoder := xml.NewDecoder(bytes.NewReader(content)); ; {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			t.Fatalf("%q: %v", content, err)
		}
	}
}

// Every record that is read fits the inferred schema, and can be read from its own text.
func FuzzReader(f *testing.F) {
	addDocuments(f)
	readers := NewReaders(ReadOptions{})
	f.Fuzz(func(t *testing.T, content []byte) {
		for _, list := range []bool{false, true} {
			layout := Layout{List: list, Attributes: true, ContentField: "value"}
			reader := readers.Open(record.Input{Data: content}, layout, nil)
			for {
				r, err := reader.Next()
				if _, bad := errors.AsType[*record.BadError](err); bad {
					continue
				} else if err != nil {
					break
				}
				for i, v := range r.Values {
					if !convert.Fits(v, &r.Schema.Fields[i].Type) {
						t.Fatalf("%s does not fit the field %s", convert.Describe(v), r.Schema.Fields[i].Name)
					}
				}
				if _, err := readers.Open(record.Input{Data: reader.Text().Bytes()}, layout, nil).Next(); err != nil {
					t.Fatalf("%q: %v", reader.Text().Bytes(), err)
				}
			}
		}
	})
}

// A copy of the root element is well-formed, and has its text.
func FuzzCopyElement(f *testing.F) {
	addDocuments(f)
	f.Fuzz(func(t *testing.T, content []byte) {
		doc, err := Parse(record.Input{Data: content})
		if err != nil {
			return
		}
		for at := range min(len(doc.nodes), 8) {
			var copied bytes.Buffer
			if err := (Result{doc: doc, first: int32(at)}).WriteNode(&copied); err != nil {
				t.Fatal(err)
			}
			if copied.Len() == 0 {
				continue // it is no element
			}
			wantWellFormed(t, copied.Bytes())
			if again, err := Parse(record.Input{Data: copied.Bytes()}); err != nil || again.value(0) != doc.value(int32(at)) {
				t.Fatalf("%q: %v", copied.Bytes(), err)
			}
		}
	})
}

// Whatever the names and texts, the writer refuses the record or writes well-formed XML that has the text.
func FuzzWriter(f *testing.F) {
	f.Add("a b", "]]><&\r")
	f.Add("1é:\xff", "\uFFFD😀")
	f.Add("", "\x00")
	writers := NewWriters(WriteOptions{RootTag: "all"})
	f.Fuzz(func(t *testing.T, name, text string) {
		var content bytes.Buffer
		w, _ := writers.Open(record.Output{To: &content}, nil)
		schema := &record.Schema{Name: name, Fields: []record.Field{{Name: name}}}
		refused := w.Write(record.Record{Schema: schema, Values: []record.Value{record.String(text)}})
		if _, err := w.Close(); err != nil {
			t.Fatal(err)
		}
		wantWellFormed(t, content.Bytes())
		if doc, err := Parse(record.Input{Data: content.Bytes()}); err != nil || refused == nil && doc.text != text {
			t.Fatalf("%q: %v", content.Bytes(), err)
		}
	})
}

// No path brings the program down, or fails for a fault in the navigator.
func FuzzPath(f *testing.F) {
	for _, seed := range []string{"//*:r[@k='v']/following::*[last()]", "count(//@*/..) div 0", "//text()/preceding::node() | /", "substring(/a, -1, 2)"} {
		f.Add(seed)
	}
	doc, _ := Parse(record.Input{Data: []byte(`<a xmlns:p="u"><p:r k="v" l="w">1<!--c--><n/></p:r><r>2</r></a>`)})
	f.Fuzz(func(t *testing.T, text string) {
		var path Path
		if path.UnmarshalText([]byte(text)) != nil {
			return
		}
		result, err := path.Read(t.Context(), doc)
		if result.Count > len(doc.nodes) || err != nil && strings.Contains(err.Error(), "index out of range") {
			t.Fatalf("got %d nodes, %v", result.Count, err)
		}
	})
}
