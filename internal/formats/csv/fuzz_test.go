package csv

import (
	standard "encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/table"
	"github.com/weirflow/weir/sdk/record"
)

var seeds = []string{
	"a,b\n1,\"x\n\"\"y\"\"\"\r\n", "sep=;\nT\n\na;b\n1,5;03/04/2025\n", "a\tb\n\\N\t\\\t\n", "a,b\n1,\"x\n2,y\n3,\"z\"",
	"#c\na||b~~§x§§§ ||\\§~~", "\xff\xfea\x00", "a,,a\n,,\n\"\",,\n1e5,(1 000.5),1 Mar 2024 1:00 pm\r",
}

var dialects = []Dialect{
	{Quote: `"`, Trim: true},
	{Separator: "\t", Escape: `\`, Null: `\N`, Dump: true},
	{Separator: "||", Quote: "§", Escape: `\`, Comment: "#", RowEnd: "~~", Null: "N"},
}

// Any content gives records that fit their schema, or errors.
func FuzzRead(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, d := range dialects {
			reader, err := Reading{Dialect: d, Table: &table.Options{}}.Open(t.Context(), record.Input{Data: []byte(content)}, nil)
			for err == nil {
				var r record.Record
				r, err = reader.Next()
				if _, bad := errors.AsType[*record.BadError](err); bad {
					if strings.Contains(err.Error(), `: field "`) && !strings.Contains(err.Error(), "is ambiguous") {
						t.Fatalf("a value does not fit the type that was inferred: %v", err)
					}
					err = nil
				}
				for i, v := range r.Values {
					if !convert.Fits(v, &r.Schema.Fields[i].Type) {
						t.Fatalf("%s does not fit %+v", convert.Describe(v), r.Schema.Fields[i].Type)
					}
				}
			}
		}
	})
}

type scanned struct {
	line  int
	cells string
	err   error
}

func scan(t *testing.T, window formats.Window, d Dialect) (all []scanned) {
	for s := newScanner(window, d); ; {
		row, err := s.Next()
		if errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatal(err)
		}
		var cells []string
		for _, cell := range row.Cells {
			cells = append(cells, cell.Text())
		}
		all = append(all, scanned{row.Number, strings.Join(cells, "\x1f"), row.Err})
	}
}

// Where the window ends makes no difference, and what encoding/csv reads is read alike.
func FuzzScan(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	plain := Dialect{Separator: ",", Quote: `"`}
	f.Fuzz(func(t *testing.T, content string) {
		for _, d := range append(dialects[1:len(dialects):len(dialects)], plain) {
			whole, sliding := scan(t, formats.Window{Data: []byte(content)}, d), scan(t, formats.Stream(strings.NewReader(content), 0), d)
			if !slices.Equal(whole, sliding) {
				t.Fatalf("whole: %+v\nsliding: %+v", whole, sliding)
			}
		}
		reference := standard.NewReader(strings.NewReader(content))
		reference.FieldsPerRecord = -1
		rows, err := reference.ReadAll()
		if err != nil || strings.Contains(content, "\r") { // which encoding/csv changes or keeps, where Weir does neither
			return
		}
		var got, want []string
		blank := func(row string) bool { return strings.TrimSpace(strings.ReplaceAll(row, "\x1f", "")) == "" }
		for _, row := range scan(t, formats.Window{Data: []byte(content)}, plain) {
			got = append(got, row.cells)
		}
		for _, row := range rows {
			want = append(want, strings.Join(row, "\x1f"))
		}
		if !slices.Equal(slices.DeleteFunc(got, blank), slices.DeleteFunc(want, blank)) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestStrayQuotesAreNotParsedAgainWithoutEnd(t *testing.T) {
	// Each odd line opens a quote, whether it is read from inside one or from outside.
	content := "a,b\n" + strings.Repeat("x\",\"y\n1,2\n", 20_000)
	s := newScanner(formats.Window{Data: []byte(content)}, Dialect{Separator: ",", Quote: `"`})
	kept := 0
	for row, err := s.Next(); err == nil; row, err = s.Next() {
		kept += len(row.Text)
	}
	if kept != len(content) || s.rescanned > 5*MaxRowBytes {
		t.Errorf("kept %d of %d bytes, and parsed %d again", kept, len(content), s.rescanned)
	}
}
