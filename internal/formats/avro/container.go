package avro

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/sdk/record"
)

const (
	magic     = "Obj\x01"
	schemaKey = "avro.schema"
	codecKey  = "avro.codec"
	syncBytes = 16
)

// header starts a container file. Blocks follow it: a count of datums, their compressed bytes, and the sync marker.
type header struct {
	schema string
	codec  *Codec
	sync   [syncBytes]byte
	// metadata is every key and value that was read. Of these, the schema and the codec are written from the fields above.
	metadata []record.Attribute
}

// newHeader takes its marker from the schema and not from chance, so that the same records give the same bytes.
func newHeader(schema *Schema, codec *Codec) header {
	sum := sha256.Sum256([]byte(schema.Record.Avro))
	return header{schema: schema.Record.Avro, codec: codec, sync: [syncBytes]byte(sum[:])}
}

func (h *header) append(dst []byte) []byte {
	more := slices.DeleteFunc(slices.Clone(h.metadata), func(entry record.Attribute) bool {
		return entry.Name == schemaKey || entry.Name == codecKey
	})
	dst = binary.AppendVarint(append(dst, magic...), int64(2+len(more)))
	dst = appendSized(appendSized(dst, schemaKey), h.schema)
	dst = appendSized(appendSized(dst, codecKey), h.codec.name)
	for _, entry := range more {
		dst = appendSized(appendSized(dst, entry.Name), entry.Value)
	}
	return append(append(dst, 0), h.sync[:]...)
}

func (h *header) appendBlock(dst []byte, count int, datums []byte) ([]byte, error) {
	packed, err := h.codec.compress(datums)
	if err != nil {
		return dst, fmt.Errorf("compress an Avro block with %s: %w", h.codec.name, err)
	}
	return append(appendSized(binary.AppendVarint(dst, int64(count)), packed), h.sync[:]...), nil
}

// containerOf returns a container file that holds one datum.
func containerOf(schema *Schema, datum []byte) []byte {
	h := newHeader(schema, &nullCodec)
	content, _ := h.appendBlock(h.append(nil), 1, datum) // the null codec cannot fail
	return content
}

// startsContainer tells a container file from a bare datum, which may start with the same four bytes.
func startsContainer(data []byte) bool {
	return bytes.HasPrefix(data, []byte(magic)) && bytes.Contains(data, []byte("avro."))
}

func (d *decoder) header() (h header) {
	d.take(int64(len(magic)))
	codec := nullCodec.name
	for n := d.blockCount(); n > 0; n = d.blockCount() {
		for ; n > 0 && d.err == nil; n-- {
			key, value := formats.Share(d.bytes()), formats.Share(d.bytes())
			if key == schemaKey {
				h.schema = value
			} else if key == codecKey && value != "" {
				codec = value
			}
			h.metadata = append(h.metadata, record.Attribute{Name: key, Value: value})
			d.count++
		}
	}
	copy(h.sync[:], d.take(syncBytes))
	var err error
	if h.codec, err = codecNamed(codec); err != nil {
		d.fail(err)
	} else if h.schema == "" {
		d.fail(errors.New("it has no schema"))
	}
	return h
}

// block returns the count of the next block's datums, and their compressed bytes.
func (d *decoder) block(h *header) (count int64, packed []byte) {
	count, packed = d.long(), d.bytes()
	if sync := d.take(syncBytes); !bytes.Equal(sync, h.sync[:]) {
		d.fail(errors.New("the block does not end with the file's sync marker"))
	}
	return count, packed
}
