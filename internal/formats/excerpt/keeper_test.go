package excerpt

import (
	"errors"
	"io"
	"strconv"
	"testing"

	"github.com/weirflow/weir/sdk/record"
)

// parities gives records that are only 0 and 1, from the texts "0", "1", "2" and so on.
type parities struct{ read, count int }

var schema = &record.Schema{Fields: []record.Field{{Name: "odd"}}}

func (p *parities) Next() (record.Record, error) {
	if p.read == p.count {
		return record.Record{}, io.EOF
	}
	p.read++
	return record.Record{Schema: schema, Values: []record.Value{record.Int(int64(p.read-1) % 2)}}, nil
}

func (p *parities) Text() Text                    { return Text{"<", strconv.Itoa(p.read - 1), ">"} }
func (*parities) Schema() (*record.Schema, error) { return schema, nil }
func (*parities) Close() error                    { return nil }

func TestFindTellsEqualRecordsApartWhileItRemembers(t *testing.T) {
	const count = 50_000
	for _, c := range []struct {
		in    record.Input
		early string
	}{{record.Input{}, "<3>"}, {record.Input{Large: new(io.SectionReader)}, "<1>"}} {
		var keeper Keeper
		var records []record.Record
		reader := keeper.Watch(&parities{count: count}, c.in)
		for r, err := reader.Next(); !errors.Is(err, io.EOF); r, err = reader.Next() {
			records = append(records, r)
		}
		want := func(r record.Record, text string) {
			t.Helper()
			if got, err := keeper.Find(r, func() (Reader, error) { return &parities{count: count}, nil }); string(got) != text || (err != nil) != (text == "") {
				t.Errorf("got %s, %v, want %s", got, err, text)
			}
		}
		want(records[3], c.early)
		want(records[count-100], "<49900>")
		want(record.Record{Schema: schema, Values: []record.Value{record.Int(2)}}, "")
		_ = reader.Close()
		want(records[count-100], "<0>")
	}
}
