package csv

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/table"
	"github.com/weirflow/weir/sdk/record"
)

const byteOrderMark = "\ufeff"

// Reading is how to read one content.
type Reading struct {
	Dialect Dialect
	Charset charset.Charset
	// Table is shared by all the contents that a service reads.
	Table *table.Options
	// FirstLine is where the table starts, or 0 to look for it.
	FirstLine int
	// Unwrap drops one more pair of quotes from around a value.
	Unwrap bool
}

// source is content as a table.
type source struct {
	Reading
	in        record.Input
	announced bool     // the first line names the separator
	unused    *scanner // the one that the dialect was found with
}

// Open starts to read. schema is nil if it comes from the content.
func (r Reading) Open(ctx context.Context, in record.Input, schema *record.Schema) (record.Reader, error) {
	s := &source{Reading: r, in: in}
	if err := s.findDialect(schema); err != nil {
		return nil, err
	}
	reader, err := table.NewReader(ctx, s, r.Table, table.Hints{Schema: schema, Pinned: r.FirstLine > 0, DecimalCommas: s.Dialect.Separator == ";"})
	if err != nil {
		return nil, err
	}
	return reader, nil
}

func (s *source) findDialect(schema *record.Schema) error {
	scanner := s.start()
	sample, _, err := scanner.peek(sampleBytes)
	if err != nil {
		return err
	}
	if err := checkIsText(sample); err != nil {
		return err
	}
	if separator, ok := announced(sample); ok && s.FirstLine != 1 {
		if s.Dialect.Separator != "" && s.Dialect.Separator != separator {
			return fmt.Errorf("line 1 says that the separator is %q, but the Value Separator or CSV Format says %q", separator, s.Dialect.Separator)
		}
		s.Dialect.Separator, s.announced = separator, true
		if err := s.Dialect.Check(); err != nil {
			return fmt.Errorf("line 1: %w", err)
		}
	}
	if err := scanner.skipLines(s.firstLine()); err != nil {
		return err
	}
	if s.unused = scanner; s.Dialect.Separator != "" {
		return nil
	}
	sample, whole, err := scanner.peek(sampleBytes)
	if err != nil {
		return err
	}
	fields := 0
	if schema != nil {
		fields = len(schema.Fields)
	}
	s.Dialect.Separator, err = findSeparator(sample, whole, s.Dialect, fields)
	return err
}

// checkIsText names the files that are most often taken for CSV.
func checkIsText(start []byte) error {
	switch {
	case bytes.HasPrefix(start, []byte("PK\x03\x04")), bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return errors.New("the content is a workbook or an archive, and not text; read it with ExcelReader, or unpack it")
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		return errors.New("the content is compressed with gzip; decompress it first")
	case len(start) >= 4 && (start[0] == 0 && start[2] == 0 || start[1] == 0 && start[3] == 0):
		return errors.New("the content looks like UTF-16 without a byte-order mark; set the Character Set to UTF-16LE or UTF-16BE")
	}
	return nil
}

func (s *source) firstLine() int {
	if s.announced {
		return max(s.FirstLine, 2)
	}
	return s.FirstLine
}

// start returns a scanner at the first byte. UTF-8 that is in memory is read in place.
func (s *source) start() *scanner {
	const leastFirstByteOfMark = 0xef
	content, size := s.in.Open(), int64(len(s.in.Data))
	if s.in.Large != nil {
		content, size = bufio.NewReaderSize(content, flushBytes), s.in.Large.Size() // the decoder asks for little at a time
	} else if s.Charset.IsUTF8() && (size == 0 || s.in.Data[0] < leastFirstByteOfMark) {
		return newScanner(formats.Window{Data: s.in.Data}, s.Dialect)
	}
	return newScanner(formats.Stream(s.Charset.NewStrictReader(content), size), s.Dialect)
}

func (s *source) Open() (table.Rows, error) {
	scanner := s.unused
	if s.unused = nil; scanner == nil {
		scanner = s.start()
	}
	scanner.parser = newParser(s.Dialect)
	scanner.unwrap = s.Unwrap
	return scanner, scanner.skipLines(s.firstLine())
}

func (s *source) Place(line int) string { return "line " + strconv.Itoa(line) }

// Excerpt keeps the header and the row as they were written.
func (s *source) Excerpt(header, row *table.Row) ([]byte, error) {
	var text []byte
	if header != nil {
		text = header.Text
	}
	return s.content(slices.Concat(text, row.Text), s.announced), nil
}

// content puts a table on the line where it is looked for, and into the character set.
func (r *Reading) content(text []byte, announce bool) []byte {
	above := bytes.Repeat([]byte("\n"), max(r.FirstLine-1, 0))
	if announce {
		above = append([]byte("sep="+r.Dialect.Separator+"\n"), above[min(len(above), 1):]...)
	}
	text = append(above, text...)
	if encoded, err := r.Charset.Encode(text); err == nil {
		return encoded
	}
	return append([]byte(byteOrderMark), text...) // the text came with a mark, which overrode the character set
}

// Excerpt returns content that holds only rec, and that r reads.
func (r Reading) Excerpt(rec record.Record) ([]byte, error) {
	writing := Writing{
		Dialect: r.Dialect, Formats: r.Table.Formats, DecimalMark: r.Table.DecimalMark, Header: r.Table.Header != table.HeaderAbsent,
	}
	writing.Dialect.Separator = cmp.Or(r.Dialect.Separator, ",")
	var text bytes.Buffer
	w, err := writing.Open(record.Output{To: &text}, rec.Schema)
	if err == nil {
		err = w.Write(rec)
		_, closeErr := w.Close()
		err = errors.Join(err, closeErr)
	}
	return r.content(text.Bytes(), false), err
}
