package recordstep_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

// sample writes every nth record, and notes in an attribute whether the next reader is offered them parsed.
type sample struct {
	Reader  record.ReaderService `prop:"Reader"`
	Writer  record.WriterService `prop:"Writer"`
	Every   int                  `prop:"Every"`
	Fork    bool                 `prop:"Fork"`
	Success sdk.Rel
	Failure sdk.Rel
}

type spy struct {
	record.ReaderService
	file *sdk.File
}

func (s spy) NewReader(ctx context.Context, in record.Input) (record.Reader, error) {
	if in.Parsed != nil {
		s.file.Set("kept", "yes")
	}
	return s.ReaderService.NewReader(ctx, in)
}

func (p *sample) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	seen := 0
	chosen := func() bool { seen++; return seen%p.Every == 0 }
	return recordstep.Run(ctx, f, p.Reader, func(pass *recordstep.Pass) (_ sdk.Rel, err error) {
		written := f
		if p.Fork {
			out := pass.Output(p.Writer, pass.Schema)
			written = out.File
			written.Route(p.Success)
			err = errors.Join(pass.Each(func(r record.Record) error {
				if !chosen() {
					return nil
				}
				return out.Write(r)
			}), out.Close())
		} else {
			_, err = pass.Rewrite(p.Writer, func(dst []record.Record, r record.Record) ([]record.Record, error) {
				if chosen() {
					dst = append(dst, r)
				}
				return dst, nil
			})
		}
		if err != nil {
			return p.Failure, err
		}
		reader, err := written.ReadRecords(ctx, spy{p.Reader, written})
		if err != nil {
			return p.Failure, err
		}
		return p.Success, reader.Close()
	})
}

// A kept record holds on to the input that it came from, and no budget counts that.
func TestRecordsAreKeptOnlyWhereTheyAreMuchOfASmallInput(t *testing.T) {
	line := `{"a":"` + strings.Repeat("x", 100_000) + "\"}\n"
	for _, c := range []struct {
		lines, every int
		kept         string
	}{{10, 1, "yes"}, {10, 2, "yes"}, {10, 10, ""}, {50, 2, ""}} {
		for _, fork := range []bool{false, true} {
			r := sdktest.Start(t, sdk.Transform[sample](), sdktest.Props{
				"Reader": sdktest.Service(sdk.Service[records.JsonTreeReader]()),
				"Writer": sdktest.Service(sdk.Service[records.JsonRecordSetWriter]()),
				"Every":  c.every, "Fork": fork,
			})
			files := r.Put(strings.Repeat(line, c.lines)).Run().Files("success")
			last := files[len(files)-1].Attributes
			if last["record.count"] != strconv.Itoa(c.lines/c.every) || last["kept"] != c.kept {
				t.Errorf("%+v, in a fork %v: got %v", c, fork, last)
			}
		}
	}
}
