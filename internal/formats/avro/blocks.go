package avro

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

// Container is a container file as far as it can be known without decoding a record. That is enough to join files.
type Container struct {
	// Metadata is the header's entries, without Avro's own.
	Metadata map[string]string
	Records  int

	header header
}

// Inspect reads a container file's header, and checks that whole blocks follow it.
func Inspect(in record.Input) (*Container, error) {
	p, err := openContainer(in)
	if err != nil {
		return nil, err
	}
	c := &Container{Metadata: map[string]string{}, header: p.file}
	for _, entry := range p.file.metadata {
		if !strings.HasPrefix(entry.Name, "avro.") {
			c.Metadata[strings.Clone(entry.Name)] = strings.Clone(entry.Value)
		}
	}
	return c, p.eachBlock(func(count int64, _ []byte) error {
		if count < 0 || count > int64(math.MaxInt-c.Records) {
			return fmt.Errorf("a block cannot hold %d records", count)
		}
		c.Records += int(count)
		return nil
	})
}

// openContainer reads the header.
func openContainer(in record.Input) (*parser, error) {
	window, err := firstWindow(in)
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(window.Data, []byte(magic)) {
		return nil, fmt.Errorf("the content is not an Avro container file%s", hint(window.Data))
	}
	p := &parser{scan: scan{window: window}}
	if err := p.parse(func() { p.file = p.header() }); err != nil {
		return nil, fmt.Errorf("read the header of the Avro file: %w", err)
	}
	return p, nil
}

func (p *parser) eachBlock(visit func(count int64, packed []byte) error) error {
	for number := 1; ; number++ {
		var count int64
		var packed []byte
		err := p.more()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = p.parse(func() { count, packed = p.block(&p.file) })
		}
		if err == nil {
			err = visit(count, packed)
		}
		if err != nil {
			return fmt.Errorf("block %d of the Avro file: %w", number, err)
		}
	}
}

// SameSchema tells whether two files have one schema, apart from its layout and its documentation.
func (c *Container) SameSchema(other *Container) bool {
	if c.header.schema == other.header.schema {
		return true
	}
	var a, b any
	return json.Unmarshal([]byte(c.header.schema), &a) == nil && json.Unmarshal([]byte(other.header.schema), &b) == nil &&
		reflect.DeepEqual(withoutDocs(a), withoutDocs(b))
}

func withoutDocs(schema any) any {
	switch schema := schema.(type) {
	case map[string]any:
		delete(schema, "doc")
		for _, part := range schema {
			withoutDocs(part)
		}
	case []any:
		for _, part := range schema {
			withoutDocs(part)
		}
	}
	return schema
}

// WriteHeader starts a file with c's schema, codec and Metadata.
func (c *Container) WriteHeader(w io.Writer) error {
	h := c.header
	h.metadata = nil
	for _, key := range slices.Sorted(maps.Keys(c.Metadata)) {
		h.metadata = append(h.metadata, record.Attribute{Name: key, Value: c.Metadata[key]})
	}
	_, err := w.Write(h.append(nil))
	return err
}

// CopyBlocks adds the blocks of a file with the same schema to the one that WriteHeader started. Only those in another
// codec are compressed anew.
func (c *Container) CopyBlocks(w io.Writer, in record.Input) error {
	p, err := openContainer(in)
	if err != nil {
		return err
	}
	to, expand := c.header, p.file.codec.expand
	if to.codec == p.file.codec {
		to.codec, expand = &nullCodec, unchanged
	}
	var framed []byte
	return p.eachBlock(func(count int64, packed []byte) error {
		datums, err := expand(packed)
		if err == nil {
			framed, err = to.appendBlock(framed[:0], int(count), datums)
		}
		if err == nil {
			_, err = w.Write(framed)
		}
		return err
	})
}
