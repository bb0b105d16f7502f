package parquet

import (
	"bytes"
	"errors"
	"io"
	"io/fs"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/sdk/record"
)

// ReadOptions says how to read.
type ReadOptions struct {
	// WrapElements reads each item of a three-level list as a record of one field, in a file without an Avro schema.
	WrapElements bool
	// CacheSize bounds the compiled Avro schemas that are kept.
	CacheSize int
}

// Readers makes readers that share their options and schemas. It is safe for concurrent use.
type Readers struct {
	options ReadOptions
	schemas *avro.Cache
}

// NewReaders returns Readers with the given options.
func NewReaders(options ReadOptions) *Readers {
	return &Readers{options, avro.NewCache(options.CacheSize, avro.ParseLax)}
}

type reader struct {
	assembler
	source source
	tree   *tree
	avro   string
	groups []format.RowGroup // those not yet started
	left   int64             // rows of the present group
	err    error
}

// Open reads the footer. Empty content has no records.
func (rs *Readers) Open(in record.Input) (record.Reader, error) {
	r, err := rs.open(in)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (rs *Readers) open(in record.Input) (*reader, error) {
	r := &reader{source: source{file: in.Large}}
	if in.Large == nil {
		r.source.file = io.NewSectionReader(bytes.NewReader(in.Data), 0, int64(len(in.Data)))
	}
	footer, err := &format.FileMetaData{Schema: []format.SchemaElement{{}}}, error(nil)
	if r.source.file.Size() > 0 {
		if footer, err = readFooter(r.source.file); err != nil {
			return nil, err
		}
	}
	var hint *record.Schema
	if r.avro, r.groups = avroText(footer), footer.RowGroups; r.avro != "" {
		// The columns say enough without it.
		if schema, err := rs.schemas.Get(r.avro); err == nil {
			hint = schema.Record
		}
	}
	if r.tree, err = newTree(footer.Schema, hint, rs.options.WrapElements); err != nil {
		return nil, err
	}
	r.columns = make([]columnReader, len(r.tree.columns))
	return r, nil
}

// Excerpt returns a file that holds only r, with the columns of the one that r was read from.
func (rs *Readers) Excerpt(in record.Input, r record.Record) ([]byte, error) {
	from, err := rs.open(in)
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	file := newFileWriter(&content, from.tree, from.avro, WriteOptions{})
	if err := file.write(&r); err != nil {
		return nil, err
	}
	err = file.close()
	return content.Bytes(), err
}

func (r *reader) Next() (record.Record, error) {
	for r.err == nil && r.left == 0 {
		r.err = r.nextGroup()
	}
	if r.err != nil {
		return record.Record{}, r.err
	}
	r.arena.Next(r.bytes)
	r.left, r.values, r.bytes = r.left-1, 0, 0
	values, err := r.fields(r.tree.root, 0)
	for i := 0; err == nil && r.left == 0 && i < len(r.columns); i++ {
		if c := &r.columns[i]; c.left > 0 {
			err = inColumn(c.column, damaged("it has more values than there are rows"))
		}
	}
	if r.err = err; err != nil {
		return record.Record{}, err
	}
	return record.Record{Schema: r.tree.root.typ.Schema, Values: values}, nil
}

func (r *reader) nextGroup() error {
	if len(r.groups) == 0 {
		return io.EOF
	}
	group := &r.groups[0]
	switch r.groups = r.groups[1:]; {
	case group.NumRows < 0 || len(group.Columns) != len(r.columns):
		return damaged("a row group does not match the schema")
	case group.NumRows > 0 && len(r.columns) == 0:
		return errors.New("the Parquet file has rows, but no columns")
	}
	r.source.open = 0
	for i := range r.columns {
		r.columns[i] = columnReader{column: r.tree.columns[i], source: &r.source}
	}
	for i := range r.columns {
		c, chunk := &r.columns[i], &group.Columns[i]
		if group.NumRows == 0 && chunk.MetaData.NumValues == 0 {
			continue
		} else if group.NumRows == 0 {
			return inColumn(c.column, damaged("it has %d values in a row group without rows", chunk.MetaData.NumValues))
		}
		if err := c.start(chunk); err != nil {
			return inColumn(c.column, err)
		}
	}
	r.left = group.NumRows
	return nil
}

func (r *reader) Schema() (*record.Schema, error) { return r.tree.root.typ.Schema, nil }

func (r *reader) Close() error {
	r.err, r.columns = fs.ErrClosed, nil
	return nil
}
