package xml

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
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
			reader := readers.Open(t.Context(), record.Input{Data: content}, layout, nil)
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
				if _, err := readers.Open(t.Context(), record.Input{Data: reader.Text().Bytes()}, layout, nil).Next(); err != nil {
					t.Fatalf("%q: %v", reader.Text().Bytes(), err)
				}
			}
		}
	})
}

// textOf returns the text of all elements.
func textOf(content []byte) (text string, err error) {
	s := NewScanner(record.Input{Data: content})
	for err = s.Next(); err == nil; err = s.Next() {
		if s.Kind == Text {
			text += string(s.Data)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return text, err
}

// Copies of the root elements are well-formed, and have their text.
func FuzzCopyElement(f *testing.F) {
	addDocuments(f)
	f.Fuzz(func(t *testing.T, content []byte) {
		want, err := textOf(content)
		if err != nil {
			return
		}
		var copies bytes.Buffer
		for s := NewScanner(record.Input{Data: content}); s.Next() == nil; {
			if s.Kind == Start {
				err = errors.Join(err, s.CopyElement(&copies))
			}
		}
		wantWellFormed(t, copies.Bytes())
		if got, readErr := textOf(copies.Bytes()); errors.Join(err, readErr) != nil || got != want {
			t.Fatalf("%q: %v, %v", copies.Bytes(), err, readErr)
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
		if got, err := textOf(content.Bytes()); err != nil || refused == nil && got != text {
			t.Fatalf("%q: %v", content.Bytes(), err)
		}
	})
}
