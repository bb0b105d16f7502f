package avro

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/weirflow/weir/sdk/record"
)

// Datums walks Avro content for the processors that work on it as it is, and need no records. Its schema may be of
// any type.
type Datums struct{ parser parser }

// OpenDatums starts on a container file, whose schema goes through schemas. Given bare, the content may also be bare
// datums of that schema.
func OpenDatums(in record.Input, schemas *Cache, bare *Schema) (d *Datums, err error) {
	d = new(Datums)
	p := &d.parser
	if p.window, err = firstWindow(in); err != nil {
		return nil, err
	}
	switch data := p.window.Data; {
	case len(data) == 0:
		return nil, errors.New("the content is empty")
	case bare != nil && !startsContainer(data):
		p.written = bare
		return d, nil
	case !bytes.HasPrefix(data, []byte(magic)):
		return nil, fmt.Errorf("the content is not an Avro container file%s", hint(data))
	}
	return d, p.openContainer(schemas)
}

// Schema returns what the datums were written with.
func (d *Datums) Schema() *Schema { return d.parser.written }

// Metadata returns all of a container file's header, in order. A value need not be text.
func (d *Datums) Metadata() []record.Attribute { return d.parser.file.metadata }

// Next returns the bytes of the next datum, or io.EOF. They never change.
func (d *Datums) Next() ([]byte, error) {
	p := &d.parser
	datum, err := p.next(func() { p.value(p.written.root, 0) })
	p.arena.Next(len(datum))
	return datum, err
}

// AppendJSON appends the next datum as Java's Avro library prints it, or returns io.EOF.
func (d *Datums) AppendJSON(dst []byte) (text []byte, err error) {
	p := &d.parser
	datum, err := p.next(func() { text = p.appendJSON(dst, p.written.root, 0) })
	p.arena.Next(len(datum))
	if err == nil && p.invalid != nil {
		err = fmt.Errorf("record %d: %w", p.records, p.invalid)
	}
	if err != nil {
		return dst, err
	}
	return text, nil
}

// Packer puts datums into container files that have the schema and the codec of the one they came from.
type Packer struct {
	file   header
	head   []byte
	datums []byte
	count  int
	framed []byte
}

// Packer returns one for the container file that d walks. withMetadata passes on the rest of its header too.
func (d *Datums) Packer(withMetadata bool) *Packer {
	file := d.parser.file
	if !withMetadata {
		file.metadata = nil
	}
	return &Packer{file: file, head: file.append(nil)}
}

// Begin starts a file.
func (p *Packer) Begin(to io.Writer) error {
	_, err := to.Write(p.head)
	return err
}

// Add adds a datum to the file.
func (p *Packer) Add(to io.Writer, datum []byte) error {
	if len(p.datums)+len(datum) > blockBytes || p.count == maxEmptyItems {
		if err := p.Flush(to); err != nil {
			return err
		}
	}
	p.datums, p.count = append(p.datums, datum...), p.count+1
	return nil
}

// Flush ends a block, after which the file is complete.
func (p *Packer) Flush(to io.Writer) (err error) {
	if p.count == 0 {
		return nil
	}
	if p.framed, err = p.file.appendBlock(p.framed[:0], p.count, p.datums); err == nil {
		_, err = to.Write(p.framed)
	}
	p.datums, p.count = p.datums[:0], 0
	return err
}
