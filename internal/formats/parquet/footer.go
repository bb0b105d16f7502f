// Package parquet reads and writes records as Parquet files.
//
// github.com/parquet-go/parquet-go gives the file's structures, their Thrift form and the encoders. Pages are decoded
// and records assembled here, value by value, since that library allocates whatever a damaged file claims, and its
// schemas can neither keep the order of fields nor spell the older lists.
package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/format"
)

const (
	magic = "PAR1"
	// avroSchemaKey is where Java's writer leaves the Avro schema. Its first releases used olderAvroSchemaKey.
	avroSchemaKey      = "parquet.avro.schema"
	olderAvroSchemaKey = "avro.schema"

	maxFooterBytes = 64 << 20
	maxColumns     = 10_000
	// maxNesting counts a list or map as the two levels that it takes. It keeps a level within a byte.
	maxNesting = 200
)

var errEncrypted = errors.New("the Parquet file is encrypted, which Weir cannot read")

func damaged(format string, args ...any) error {
	return fmt.Errorf("the Parquet file is damaged: "+format, args...)
}

// readAt returns new memory, which values may share.
func readAt(file *io.SectionReader, offset, size int64) ([]byte, error) {
	if offset < 0 || size < 0 || size > file.Size()-offset {
		return nil, damaged("%d bytes at offset %d lie outside it", size, offset)
	}
	data := make([]byte, size)
	if n, err := file.ReadAt(data, offset); n < len(data) {
		if errors.Is(err, io.EOF) {
			return nil, io.ErrUnexpectedEOF
		}
		return nil, err
	}
	return data, nil
}

func readFooter(file *io.SectionReader) (*format.FileMetaData, error) {
	const tailBytes = 8
	head, err := readAt(file, 0, min(file.Size(), int64(len(magic))))
	switch {
	case err != nil:
		return nil, err
	case string(head) == "PARE":
		return nil, errEncrypted
	case string(head) != magic:
		return nil, fmt.Errorf("the content is not a Parquet file: it starts with %q, and not with %s", head, magic)
	}
	tail, err := readAt(file, max(file.Size()-tailBytes, 0), min(file.Size(), tailBytes))
	if err != nil {
		return nil, err
	}
	if len(tail) < tailBytes || string(tail[4:]) != magic {
		return nil, errors.New("the Parquet file has no footer at its end, so it is cut short or still being written")
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	if size > maxFooterBytes && size < file.Size() {
		return nil, fmt.Errorf("the Parquet file's footer is larger than the limit of %d MB", maxFooterBytes>>20)
	}
	data, err := readAt(file, file.Size()-tailBytes-size, size)
	if err != nil {
		return nil, err
	}
	footer := new(format.FileMetaData)
	if _, err := unmarshal(data, footer); errors.Is(err, errTooManyEntries) {
		return nil, err
	} else if err != nil {
		return nil, damaged("its footer cannot be read: %s", err.Error()) // not wrapped, as it may be io.EOF
	}
	if footer.EncryptionAlgorithm.Value != nil {
		return nil, errEncrypted
	}
	return footer, nil
}

func avroText(footer *format.FileMetaData) string {
	for _, entry := range footer.KeyValueMetadata {
		if entry.Key == avroSchemaKey || entry.Key == olderAvroSchemaKey {
			return entry.Value
		}
	}
	return ""
}
