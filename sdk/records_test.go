package sdk_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

// words is a record format with one word for each record. It cannot read "unreadable" or write "unwritable".
type words struct {
	rest []string
	to   io.Writer
}

func (*words) NewReader(_ context.Context, in record.Input) (record.Reader, error) {
	return wordReader{&words{rest: strings.Fields(string(in.Data))}}, nil
}

func (*words) Excerpt(_ context.Context, _ record.Input, r record.Record) ([]byte, error) {
	return []byte(r.Values[0].Text()), nil
}

func (*words) NewWriter(_ context.Context, out record.Output) (record.Writer, error) {
	return &words{to: out.To}, nil
}

func (w *words) Write(r record.Record) error {
	if r.Values[0].Text() == "unwritable" {
		return &record.BadError{Err: errors.New("cannot write it")}
	}
	_, err := io.WriteString(w.to, r.Values[0].Text()+" ")
	return err
}

func (*words) Close() ([]record.Attribute, error) {
	return []record.Attribute{{Name: "mime.type", Value: "text/words"}}, nil
}

type wordReader struct{ *words }

func (wordReader) Schema() (*record.Schema, error) { return &record.Schema{}, nil }
func (wordReader) Close() error                    { return nil }

func (r wordReader) Next() (record.Record, error) {
	if len(r.rest) == 0 {
		return record.Record{}, io.EOF
	}
	word := r.rest[0]
	if r.rest = r.rest[1:]; word == "unreadable" {
		return record.Record{}, &record.BadError{Content: []byte(word), Err: errors.New("cannot read it")}
	}
	return record.Record{Values: []record.Value{record.String(word)}}, nil
}

// copyRecords is a record step that filters out "unwanted" and rejects what it cannot read or write.
func copyRecords(p *scripted, f *sdk.File) (sdk.Rel, error) {
	ctx := context.Background()
	reader, err := f.ReadRecords(ctx, &words{})
	if err != nil {
		return p.Failure, err
	}
	return p.Success, f.WriteRecords(ctx, &words{}, reader.Schema, func(write func(record.Record) error) error {
		for {
			r, err := reader.Next()
			if errors.Is(err, io.EOF) {
				return nil
			} else if bad, ok := errors.AsType[*record.BadError](err); ok {
				f.Reject(bad.Content, r.Origin, err)
			} else if !r.Tombstone() && r.Values[0].Text() == "unwanted" {
				continue
			} else if err := write(r); err != nil {
				f.Reject([]byte(r.Values[0].Text()), r.Origin, err)
			}
		}
	})
}

func at(offset int) record.Origin {
	return record.Origin{Stream: "topic", Key: fmt.Append(nil, "key", offset), Offset: int64(offset)}
}

func tombstone(offset int) record.Origin {
	origin := at(offset)
	origin.Delete = true
	return origin
}

// spelledOut gives a sidecar one entry for each of count records and tombstones.
func spelledOut(origins []record.Origin, count int) []record.Origin {
	if len(origins) == 1 && !origins[0].Delete {
		return slices.Repeat(origins, count)
	}
	return origins
}

func wantOrigins(t *testing.T, got, want []record.Origin) {
	t.Helper()
	if len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
		t.Fatalf("the origins are %v, want %v", got, want)
	}
}

func TestEachRecordAndTombstoneKeepsItsOriginThroughARecordStep(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	r := transform(t, copyRecords)
	var kept, rejected []sdktest.File
	for range 300 {
		var in, out sdktest.File
		for i, offset := random.IntN(7), 0; i > 0; i-- {
			offset += random.IntN(2) // one message may hold several records
			word := []string{"a", "b", "c", "", "unwanted", "unreadable", "unwritable"}[random.IntN(7)]
			switch origin := at(offset); word {
			case "":
				in.Origins, out.Origins = append(in.Origins, tombstone(offset)), append(out.Origins, tombstone(offset))
				continue
			case "unreadable", "unwritable":
				rejected = append(rejected, sdktest.File{Content: word, Origins: []record.Origin{origin}})
			case "a", "b", "c":
				out.Content, out.Origins = out.Content+word+" ", append(out.Origins, origin)
			}
			in.Content, in.Origins = in.Content+word+" ", append(in.Origins, at(offset))
		}
		r.PutFile(in)
		kept = append(kept, out)
	}

	result := r.Run()
	for relationship, want := range map[string][]sdktest.File{"success": kept, "failure": rejected} {
		got := result.Files(relationship)
		if len(got) != len(want) {
			t.Fatalf("%d went to %s, want %d", len(got), relationship, len(want))
		}
		for i, f := range got {
			if count := fmt.Sprint(len(strings.Fields(want[i].Content))); f.Content != want[i].Content || f.Attributes["record.count"] != count {
				t.Fatalf("%s has %+v, want %+v", relationship, f, want[i])
			}
			wantOrigins(t, spelledOut(f.Origins, len(want[i].Origins)), want[i].Origins)
		}
	}
	if n := r.Counter(sdk.CountTombstonesSkipped); n != 0 {
		t.Errorf("%d tombstones count as skipped", n)
	}
}

func TestTheSidecarDoesNotGrowWithTheRecordsOfOneMessageOrOfNone(t *testing.T) {
	for _, origins := range [][]record.Origin{nil, {at(7)}} {
		f := transform(t, copyRecords).PutFile(sdktest.File{Content: "a b c", Origins: origins}).Run().One("success")
		wantOrigins(t, f.Origins, origins)
		if f.Attributes["mime.type"] != "text/words" {
			t.Errorf("the attributes are %v", f.Attributes)
		}
	}
}

func TestATombstoneOutlivesRecordsThatTheReaderDoesNotFind(t *testing.T) {
	in := sdktest.File{Content: "a", Origins: []record.Origin{at(1), at(2), tombstone(3)}}
	wantOrigins(t, transform(t, copyRecords).PutFile(in).Run().One("success").Origins, []record.Origin{at(1), tombstone(3)})
}

func TestAFailedWriteOfRecordsChangesNothing(t *testing.T) {
	in := sdktest.File{Content: "a", Origins: []record.Origin{at(1), tombstone(2)}}
	r := transform(t, func(p *scripted, f *sdk.File) (sdk.Rel, error) {
		f.Fail(f.WriteRecords(t.Context(), &words{}, nil, func(write func(record.Record) error) error {
			return errors.Join(write(record.Record{Values: []record.Value{record.String("b")}}), errors.New("no more"))
		}))
		return sdk.Rel{}, nil
	})
	f := r.PutFile(in).Run().Want("failure", "a").One("failure")
	wantOrigins(t, f.Origins, in.Origins)
	if _, set := f.Attributes["record.count"]; set || r.Counter(sdk.CountTombstonesSkipped) != 0 {
		t.Errorf("left %v, and %d tombstones skipped", f.Attributes, r.Counter(sdk.CountTombstonesSkipped))
	}
}

func TestARejectedTombstoneStaysOneAndCountsNoRecord(t *testing.T) {
	f := transform(t, func(p *scripted, f *sdk.File) (sdk.Rel, error) {
		f.Reject(nil, &f.Origins()[1], errors.New("no key column"))
		return p.Success, nil
	}).PutFile(sdktest.File{Content: "a", Origins: []record.Origin{at(1), tombstone(2)}}).Run().One("failure")
	wantOrigins(t, f.Origins, []record.Origin{tombstone(2)})
	if f.Attributes["record.count"] != "0" {
		t.Errorf("the attributes are %v", f.Attributes)
	}
}
