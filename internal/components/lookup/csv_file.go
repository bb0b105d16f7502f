package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/csv"
	"github.com/weirflow/weir/internal/formats/table"
	"github.com/weirflow/weir/internal/kit/csvformat"
	"github.com/weirflow/weir/internal/kit/lookups"
	"github.com/weirflow/weir/sdk/record"
)

// csvFile is what the two CSV services share.
type csvFile struct {
	lookups.ByKey
	// The file. It has a header, and is kept in memory.
	File string `prop:"CSV File,env" was:"csv-file"`
	// The file's layout. With "default", the separator is worked out and values lose their padding.
	Format string `prop:"CSV Format" was:"csv-format" default:"default" values:"default|custom|rfc-4180|RFC4180|excel|tdf|mysql|informix-unload|informix-unload-csv"`
	// The file's encoding, unless it starts with a byte-order mark.
	Charset charset.Charset `prop:"Character Set,env" default:"UTF-8"`
	// The line of the header, from 1. If it is not set, the header is looked for under any title.
	StartingRow int `prop:"Starting Row,optional" min:"1"`
	// The column that must equal the key.
	KeyColumn string `prop:"Lookup Key Column,env" was:"lookup-key-column"`
	// Take the last of the rows that have one key, with a warning. Otherwise such a file is refused.
	IgnoreDuplicates bool `prop:"Ignore Duplicates" was:"ignore-duplicates" default:"true"`
	csvformat.Marks
	// Which values the file has in quotes. All are read alike, so any of these will do.
	QuoteMode string `prop:"Quote Mode" default:"MINIMAL" values:"ALL|MINIMAL|NON_NUMERIC|NONE" when:"CSV Format=custom"`

	rows watched[csvRows]
}

type csvRows map[string]record.Value

// rowResult gives what a lookup finds of a row.
type rowResult func(row []record.Value) record.Value

// resultMaker is given the header, and the place of the key in it.
type resultMaker func(header *record.Schema, key int) (rowResult, error)

func (c *csvFile) Validate() error { return c.Check(c.Format) }

func (c *csvFile) open(log *slog.Logger, maker resultMaker) error {
	format := c.Format
	if format == "default" {
		format = "custom" // whose defaults also drop the padding that people type
	}
	dialect, err := c.Dialect(format, "", "", nil)
	if err != nil {
		return err
	}
	return c.rows.open(log, c.File, func(data []byte) (*csvRows, error) {
		options := &table.Options{Header: table.HeaderPresent, AllText: true}
		reading := csv.Reading{Dialect: dialect, Charset: c.Charset, Table: options, FirstLine: c.StartingRow}
		reader, err := reading.Open(context.Background(), record.Input{Data: data}, nil)
		if err != nil {
			return nil, err
		}
		defer reader.Close() //nolint:errcheck // it was only read
		return c.index(log, reader, maker)
	})
}

// index refuses a file with any bad row, since that row's key would silently not be found.
func (c *csvFile) index(log *slog.Logger, reader record.Reader, maker resultMaker) (*csvRows, error) {
	header, err := reader.Schema()
	if err != nil {
		return nil, err
	}
	keyColumn, err := columnIn(header, "Lookup Key Column", c.KeyColumn)
	if err != nil {
		return nil, err
	}
	result, err := maker(header, keyColumn)
	if err != nil {
		return nil, err
	}
	rows, doubled, firstDoubled := csvRows{}, 0, ""
	for number := 1; ; number++ {
		row, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		key := strings.TrimSpace(row.Values[keyColumn].Text())
		switch _, taken := rows[key]; {
		case key == "":
			return nil, fmt.Errorf("row %d under the header has no %q", number, c.KeyColumn)
		case taken && !c.IgnoreDuplicates:
			return nil, fmt.Errorf(`the key %.100q comes again in row %d under the header, and "Ignore Duplicates" is false`, key, number)
		case taken:
			doubled, firstDoubled = doubled+1, cmp.Or(firstDoubled, key)
		}
		rows[key] = result(row.Values)
	}
	if doubled > 0 {
		log.Warn("keys come more than once, so the last row of each counts", "file", c.File, "rows", doubled, "first", firstDoubled)
	} else if len(rows) == 0 {
		log.Warn("the file has no rows, so nothing will be found", "file", c.File)
	}
	return &rows, nil
}

// columnIn finds a column by its exact name, or else without regard to case and padding.
func columnIn(header *record.Schema, property, name string) (int, error) {
	names := make([]string, len(header.Fields))
	for i := range names {
		names[i] = header.Fields[i].Name
	}
	place := slices.Index(names, name)
	if place < 0 {
		place = slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(strings.TrimSpace(other), strings.TrimSpace(name)) })
	}
	if place < 0 {
		return 0, fmt.Errorf("%q is %q, and the header has only %.60q", property, name, names[:min(len(names), 30)])
	}
	return place, nil
}

func (c *csvFile) Lookup(_ context.Context, coordinates []record.Entry, _ record.Attributes) (record.Value, bool, error) {
	key, err := lookups.KeyText(coordinates)
	value, found := (*c.rows.current.Load())[strings.TrimSpace(key)]
	return value, found, err
}

func (c *csvFile) Close(context.Context) error {
	c.rows.close()
	return nil
}
