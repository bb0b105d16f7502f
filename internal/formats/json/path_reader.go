package json

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/excerpt"
	"github.com/weirflow/weir/internal/lang/jsonpath"
	"github.com/weirflow/weir/sdk/record"
)

// PathField is a field, and the path to its value within each object.
type PathField struct {
	Name string
	Path *jsonpath.Path
}

// PathReaders makes readers whose records have a field for each path. It is safe for concurrent use.
//
// One reader finds the objects of the content. What the paths select in each is put together as a new object, which
// another reader turns into values.
type PathReaders struct {
	objects, results *Readers
	fields           []PathField
	names            [][]byte // quoted
}

// NewPathReaders returns PathReaders with the given options.
func NewPathReaders(options ReadOptions, fields []PathField) *PathReaders {
	plain := options
	plain.Formats = convert.Formats{}
	options.Syntax, options.Charset = Standard, charset.Charset{}
	rs := &PathReaders{objects: NewReaders(plain), results: NewReaders(options), fields: fields}
	for _, field := range fields {
		name, _ := jsontext.AppendQuote(nil, field.Name) // invalid UTF-8 is replaced
		rs.names = append(rs.names, name)
	}
	return rs
}

type pathReader struct {
	owner              *PathReaders
	in                 record.Input
	objects            *reader
	declared, inferred *record.Schema
	object, result     []byte
}

// Open starts to read. Without a schema, each record gets the one that describes it.
func (rs *PathReaders) Open(in record.Input, schema *record.Schema) excerpt.Reader {
	return &pathReader{owner: rs, in: in, declared: schema, objects: rs.objects.Open(in, nil).(*reader)}
}

func (r *pathReader) Next() (record.Record, error) {
	scanner := r.objects.scanner
	if scanner == nil {
		return record.Record{}, fs.ErrClosed
	}
	var err error
	if r.object, err = r.objects.nextText(); err != nil {
		return record.Record{}, err
	}
	next, err := r.pick()
	if err != nil {
		err = fmt.Errorf("%v: %w", scanner.place(scanner.pos-len(r.object)), err)
		return record.Record{}, &record.BadError{Content: r.Text().Bytes(), Err: err}
	}
	return next, nil
}

func (r *pathReader) pick() (record.Record, error) {
	if err := r.objects.scanner.builder.err; err != nil {
		return record.Record{}, err
	}
	doc, err := jsonpath.Parse(r.object)
	if err != nil {
		return record.Record{}, err
	}
	defer doc.Release()

	text := append(r.result[:0], '{')
	for i, field := range r.owner.fields {
		value, err := field.Path.Read(doc)
		found := err == nil
		if !found && !errors.Is(err, jsonpath.ErrNotFound) {
			return record.Record{}, convert.InField(field.Name, fmt.Errorf("evaluate %s: %w", field.Path, err))
		}
		if !found && r.declared != nil {
			continue // so that it takes the schema's default
		}
		if len(text) > 1 {
			text = append(text, ',')
		}
		if text = append(append(text, r.owner.names[i]...), ':'); found {
			text = value.AppendJSON(text)
		} else {
			text = append(text, "null"...)
		}
		if len(text) > r.owner.results.options.MaxRecordBytes {
			return record.Record{}, fmt.Errorf("the paths select more than the Max Record Size of %d bytes", r.owner.results.options.MaxRecordBytes)
		}
	}
	r.result = append(text, '}')
	result := r.owner.results.Open(record.Input{Data: bytes.Clone(r.result)}, r.declared) // the values share the copy
	defer result.Close()                                                                  //nolint:errcheck // it has no fault to report
	next, err := result.Next()
	if bad, ok := errors.AsType[*record.BadError](err); ok {
		err = cmp.Or(errors.Unwrap(bad.Err), bad.Err) // without its place, which is not one in the content
	}
	return next, err
}

func (r *pathReader) Text() excerpt.Text {
	return excerpt.Text{Before: r.owner.objects.options.Charset.Mark(), Body: formats.Share(r.object)}
}

// Schema merges the records of the whole content, in a pass of its own, unless a schema was given.
func (r *pathReader) Schema() (*record.Schema, error) {
	if known := cmp.Or(r.declared, r.inferred); known != nil {
		return known, nil
	}
	again := r.owner.Open(r.in, nil)
	defer again.Close() //nolint:errcheck // it has no fault to report
	var merger convert.Merger
	merger.AddValues(r.owner.nulls()) // content without records has the fields too
	for {
		next, err := again.Next()
		if errors.Is(err, io.EOF) {
			r.inferred = merger.Schema()
			return r.inferred, nil
		} else if _, bad := errors.AsType[*record.BadError](err); err != nil && !bad {
			return nil, err
		} else if !bad {
			merger.AddValues(next)
		}
	}
}

func (rs *PathReaders) nulls() record.Record {
	r := record.Record{Schema: new(record.Schema), Values: make([]record.Value, len(rs.fields))}
	for _, field := range rs.fields {
		r.Schema.Fields = append(r.Schema.Fields, record.Field{Name: field.Name})
	}
	return r
}

func (r *pathReader) Close() error { return r.objects.Close() }
