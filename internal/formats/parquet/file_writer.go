package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/sdk/record"
)

// The sizes that apply where WriteOptions gives none.
const (
	DefaultRowGroupBytes   = 32 << 20
	DefaultPageBytes       = 1 << 20
	DefaultDictionaryBytes = 1 << 20
)

// maxRecordBytes, with a page of the largest size, stays within what the reader takes.
const maxRecordBytes = formats.MaxHeld / 2

var errNoFields = errors.New("the record has no fields, which Parquet cannot hold")

// fileWriter writes one file of a settled schema. It holds one row group.
type fileWriter struct {
	shredder
	to      io.Writer
	offset  int64
	root    *node
	options WriteOptions
	rows    int64 // of the open group
	footer  format.FileMetaData
	err     error
}

func newFileWriter(to io.Writer, t *tree, avroSchema string, options WriteOptions) *fileWriter {
	options.RowGroupBytes = cmp.Or(options.RowGroupBytes, DefaultRowGroupBytes)
	options.PageBytes = cmp.Or(options.PageBytes, DefaultPageBytes)
	w := &fileWriter{to: to, root: t.root, options: options, footer: format.FileMetaData{Version: 1, Schema: t.elements, CreatedBy: "weir"}}
	if options.Version2 {
		w.footer.Version = 2
	}
	if avroSchema != "" {
		w.footer.KeyValueMetadata = []format.KeyValue{{Key: avroSchemaKey, Value: avroSchema}, {Key: "writer.model.name", Value: "avro"}}
	}
	for _, c := range t.columns {
		w.columns = append(w.columns, columnWriter{column: c, options: &w.options})
		w.footer.ColumnOrders = append(w.footer.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	w.put([]byte(magic))
	return w
}

func (w *fileWriter) put(data []byte) {
	if w.err == nil {
		_, w.err = w.to.Write(data)
		w.offset += int64(len(data))
	}
}

func (w *fileWriter) write(r *record.Record) error {
	if w.err != nil {
		return w.err
	}
	if err := w.shred(r); err != nil {
		for i := range w.columns {
			w.columns[i].takeBack()
		}
		return &record.BadError{Err: err}
	}
	w.rows++
	held := 0
	for i := range w.columns {
		c := &w.columns[i]
		if c.keep(); c.pageBytes() >= w.options.PageBytes {
			w.err = cmp.Or(w.err, c.endPage())
		}
		held += c.heldBytes()
	}
	if held >= w.options.RowGroupBytes {
		w.endGroup()
	}
	return w.err
}

func (w *fileWriter) shred(r *record.Record) error {
	if len(w.columns) == 0 {
		return errNoFields
	}
	if err := w.fields(w.root, r, 0); err != nil {
		return err
	}
	size := 0
	for i := range w.columns {
		size += len(w.columns[i].values) - w.columns[i].goodValues
	}
	if size > maxRecordBytes {
		return fmt.Errorf("the record is larger than the limit of %d MB", maxRecordBytes>>20)
	}
	return nil
}

func (w *fileWriter) endGroup() {
	if w.rows == 0 {
		return
	}
	group := format.RowGroup{NumRows: w.rows, FileOffset: w.offset, Ordinal: int16(min(len(w.footer.RowGroups), math.MaxInt16))}
	for i := range w.columns {
		pages, meta, err := w.columns[i].endChunk(w.offset)
		w.err = cmp.Or(w.err, err)
		for _, page := range pages {
			w.put(page)
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
		group.TotalCompressedSize += meta.TotalCompressedSize
	}
	w.footer.RowGroups, w.footer.NumRows, w.rows = append(w.footer.RowGroups, group), w.footer.NumRows+w.rows, 0
	if len(w.footer.RowGroups)*len(w.columns) > maxEntries/4 {
		w.err = cmp.Or(w.err, fmt.Errorf("the file would have more than the limit of %d column chunks; raise the Row Group Size", maxEntries/4))
	}
}

func (w *fileWriter) close() error {
	w.endGroup()
	footer, err := marshal(&w.footer)
	w.err = cmp.Or(w.err, err)
	w.put(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
	return w.err
}
