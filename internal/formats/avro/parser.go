package avro

import (
	"errors"
	"fmt"
	"io"

	"github.com/weirflow/weir/internal/formats"
)

// parser finds the datums of some content. It is the working memory of one open reader.
type parser struct {
	decoder
	scan
}

// scan is how far a parser has come in its content.
type scan struct {
	window  formats.Window
	pos     int     // in window.Data
	written *Schema // what the datums were written with
	// conform says that records must be brought from the written schema into the reader's.
	conform bool
	records int64
	ended   error

	file   header // of a container file; bare datums have no codec
	datums []byte // what is left of the block
	left   int64  // the datums in that
}

// parse runs read on the content from p.pos, again with more of it while it ends early, and moves past what it took.
func (p *parser) parse(read func()) error {
	for {
		p.reset(p.window.Data[p.pos:])
		if read(); p.err == nil {
			p.pos = len(p.window.Data) - len(p.data)
			return nil
		}
		if !p.window.More() || !errors.Is(p.err, errShort) {
			return p.err
		}
		if err := p.slide(); err != nil {
			return err
		}
	}
}

// openContainer reads the header of a container file.
func (p *parser) openContainer(schemas *Cache) error {
	err := p.parse(func() { p.file = p.header() })
	if err == nil {
		p.written, err = schemas.Get(p.file.schema)
	}
	if err != nil {
		return fmt.Errorf("read the header of the Avro file: %w", err)
	}
	return nil
}

func (p *parser) slide() error {
	err := p.window.Slide(p.pos)
	p.pos = 0
	return err
}

// more returns io.EOF at the end of the content.
func (p *parser) more() error {
	for p.pos == len(p.window.Data) {
		if !p.window.More() {
			return io.EOF
		}
		if err := p.slide(); err != nil {
			return err
		}
	}
	return nil
}

// next has read decode the next datum, and returns its bytes. read may be run again with more of the content.
func (p *parser) next(read func()) (datum []byte, err error) {
	switch {
	case p.ended != nil:
	case p.file.codec == nil:
		datum, p.ended = p.nextBare(read)
	default:
		datum, p.ended = p.nextInBlock(read)
	}
	if p.ended == nil {
		p.records++
	}
	return datum, p.ended
}

func (p *parser) nextBare(read func()) (datum []byte, err error) {
	if err := p.more(); err != nil {
		return nil, err
	}
	err = p.parse(func() {
		rest := p.data
		read()
		if datum = rest[:len(rest)-len(p.data)]; len(datum) == 0 {
			p.fail(errors.New("there is data, yet a record of this schema takes none"))
		}
	})
	if err != nil {
		return nil, fmt.Errorf("the content does not fit the Avro schema: record %d: %w%s", p.records+1, err, hint(p.window.Data))
	}
	return datum, nil
}

func (p *parser) nextInBlock(read func()) (datum []byte, err error) {
	for err == nil && p.left == 0 {
		err = p.nextBlock()
	}
	if err == io.EOF { //nolint:errorlint // only more gives the true end
		return nil, err
	}
	if err == nil {
		p.reset(p.datums)
		read()
		err = p.err
	}
	if err != nil {
		return nil, fmt.Errorf("the Avro file cannot be read past record %d: %w", p.records, err)
	}
	datum = p.datums[:len(p.datums)-len(p.data)]
	p.datums, p.left = p.data, p.left-1
	return datum, nil
}

func (p *parser) nextBlock() (err error) {
	if len(p.datums) > 0 {
		return fmt.Errorf("%d bytes follow the last record of a block", len(p.datums))
	}
	if err := p.more(); err != nil {
		return err
	}
	var packed []byte
	if err := p.parse(func() { p.left, packed = p.block(&p.file) }); err != nil {
		return err
	}
	if p.datums, err = p.file.codec.expand(packed); err != nil {
		//nolint:errorlint // a codec's io.EOF must not pass for the end of the records
		return fmt.Errorf("expand a block with %s: %v", p.file.codec.name, err)
	}
	if p.left < 0 || p.left > int64(len(p.datums))+maxEmptyItems {
		return fmt.Errorf("a block of %d bytes cannot hold %d records", len(p.datums), p.left)
	}
	return nil
}
