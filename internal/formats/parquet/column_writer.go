package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// columnWriter gathers one column of one row group. The open page stays plain, so that a bad record is taken back by
// cutting it short, and is encoded only when it ends.
type columnWriter struct {
	*column
	options *WriteOptions

	repetitions, definitions []uint8
	values                   []byte
	goodEntries, goodValues  int // the lengths after the last good record

	pages      [][]byte // with their headers
	dictionary dictionary
	bounds     bounds
	meta       format.ColumnMetaData
}

func (c *columnWriter) addLevels(repetition, definition uint8) {
	c.repetitions, c.definitions = append(c.repetitions, repetition), append(c.definitions, definition)
}

func (c *columnWriter) keep() { c.goodEntries, c.goodValues = len(c.definitions), len(c.values) }

func (c *columnWriter) takeBack() {
	c.repetitions, c.definitions, c.values = c.repetitions[:c.goodEntries], c.definitions[:c.goodEntries], c.values[:c.goodValues]
}

func (c *columnWriter) pageBytes() int { return 2*len(c.definitions) + len(c.values) }

// heldBytes is about the memory that the column takes.
func (c *columnWriter) heldBytes() int {
	return c.pageBytes() + int(c.meta.TotalCompressedSize) + c.dictionary.heldBytes()
}

// eachValue yields the open page's values as they are stored, so those of varying size behind their lengths.
func (c *columnWriter) eachValue(yield func([]byte) bool) {
	for rest := c.values; len(rest) > 0; {
		size := c.width
		if size == 0 {
			size = 4 + int(binary.LittleEndian.Uint32(rest))
		}
		if !yield(rest[:size]) {
			return
		}
		rest = rest[size:]
	}
}

func (c *columnWriter) encodeValues() (format.Encoding, []byte, error) {
	if c.physical == format.Boolean {
		packed := make([]byte, (len(c.values)+7)/8)
		for i, b := range c.values {
			packed[i/8] |= b << (i % 8)
		}
		return format.Plain, packed, nil
	}
	if c.options.DictionaryBytes == 0 || len(c.values) == 0 {
		return format.Plain, c.values, nil
	}
	indexes := c.dictionary.add(c.eachValue, len(c.values), c.options.DictionaryBytes)
	if indexes == nil {
		return format.Plain, c.values, nil
	}
	encoded, err := new(rle.DictionaryEncoding).EncodeInt32(nil, indexes)
	if c.options.Version2 {
		return format.RLEDictionary, encoded, err
	}
	return plainDictionary, encoded, err
}

// appendLevels appends nothing for a column that has only one level.
func (c *columnWriter) appendLevels(dst, levels []uint8, most uint8) ([]byte, error) {
	if most == 0 {
		return dst, nil
	}
	encoded, err := (&rle.Encoding{BitWidth: bits.Len8(most)}).EncodeLevels(nil, levels)
	if !c.options.Version2 {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(len(encoded)))
	}
	return append(dst, encoded...), err
}

func (c *columnWriter) endPage() error {
	entries := len(c.definitions)
	if entries == 0 {
		return nil
	}
	repetitions, err := c.appendLevels(nil, c.repetitions, c.repeats)
	if err != nil {
		return err
	}
	levels, err := c.appendLevels(repetitions, c.definitions, c.defined)
	if err != nil {
		return err
	}
	encoding, values, err := c.encodeValues()
	if err != nil {
		return err
	}
	nulls := entries - bytes.Count(c.definitions, []byte{c.defined})
	statistics := format.Statistics{NullCount: int64(nulls)}
	var page []byte
	if c.options.Version2 {
		page, err = c.frame(format.PageHeader{Type: format.DataPageV2, DataPageHeaderV2: thrift.New(format.DataPageHeaderV2{
			NumValues: int32(entries), NumNulls: int32(nulls), NumRows: int32(bytes.Count(c.repetitions, []byte{0})), Encoding: encoding,
			RepetitionLevelsByteLength: int32(len(repetitions)), DefinitionLevelsByteLength: int32(len(levels) - len(repetitions)),
			Statistics: statistics,
		})}, levels, values)
	} else {
		page, err = c.frame(format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(entries), Encoding: encoding, RepetitionLevelEncoding: format.RLE, DefinitionLevelEncoding: format.RLE,
			Statistics: statistics,
		})}, nil, append(levels, values...))
	}
	c.bounds.add(c.column, c.eachValue)
	c.pages, c.meta.Encoding = append(c.pages, page), append(c.meta.Encoding, format.RLE, encoding)
	c.meta.NumValues += int64(entries)
	c.meta.Statistics.NullCount += int64(nulls)
	c.goodEntries, c.goodValues = 0, 0
	c.takeBack()
	return err
}

// frame returns a page behind its header: first what stays as it is, then what is compressed.
func (c *columnWriter) frame(header format.PageHeader, asItIs, data []byte) ([]byte, error) {
	size := len(asItIs) + len(data)
	stored, err := c.options.Codec.compress(asItIs, data)
	if err != nil {
		return nil, err
	}
	header.UncompressedPageSize, header.CompressedPageSize, header.CRC = int32(size), int32(len(stored)), int32(crc32.ChecksumIEEE(stored))
	head, err := marshal(&header)
	c.meta.TotalUncompressedSize += int64(len(head) + size)
	c.meta.TotalCompressedSize += int64(len(head) + len(stored))
	return slices.Concat(head, stored), err
}

// endChunk returns the pages, and their description for a place in the file. The column is then empty again.
func (c *columnWriter) endChunk(offset int64) (pages [][]byte, meta format.ColumnMetaData, err error) {
	if err := c.endPage(); err != nil {
		return nil, meta, err
	}
	c.meta.DataPageOffset = offset
	if c.dictionary.count > 0 {
		header := format.DictionaryPageHeader{NumValues: c.dictionary.count, Encoding: plainDictionary}
		if c.options.Version2 {
			header.Encoding = format.Plain
		}
		page, err := c.frame(format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(header)}, nil, c.dictionary.values)
		if err != nil {
			return nil, meta, err
		}
		c.pages, c.meta.Encoding = slices.Insert(c.pages, 0, page), append(c.meta.Encoding, header.Encoding)
		c.meta.DictionaryPageOffset, c.meta.DataPageOffset = offset, offset+int64(len(page))
	}
	pages, meta = c.pages, c.meta
	meta.Type, meta.PathInSchema, meta.Codec = c.physical, c.path, format.CompressionCodec(c.options.Codec)
	slices.Sort(meta.Encoding)
	meta.Encoding = slices.Clone(slices.Compact(meta.Encoding))
	meta.Statistics.MinValue, meta.Statistics.MaxValue = c.bounds.result(c.column)
	*c = columnWriter{column: c.column, options: c.options}
	return pages, meta, nil
}
