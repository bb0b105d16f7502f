package records

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

// format is a writer, and a reader for what it writes. Both find the schema in the attribute avro.schema, if they ask.
type format struct {
	writer record.WriterService
	reader record.ReaderService
	// untyped says that the reader has no schema, so that a value comes back only as its text.
	untyped bool
}

// everyFormat runs one rule of the contract on all formats. A new format adds its line here.
func everyFormat(t *testing.T, rule func(*testing.T, format)) {
	text := sdktest.Props{"Schema Access Strategy": "schema-text-property"}
	lenient := sdktest.Props{"Parsing Strategy": "LENIENT"}
	for name, build := range map[string]func(*testing.T) format{
		"json array":    func(t *testing.T) format { return format{jsonWriter(t), jsonReader(t, text), false} },
		"json lines":    func(t *testing.T) format { return format{jsonWriter(t, lines, text), jsonReader(t, text), false} },
		"json inferred": func(t *testing.T) format { return format{jsonWriter(t, lines), jsonReader(t), true} },
		"json pretty": func(t *testing.T) format {
			pretty := sdktest.Props{"Pretty Print JSON": true, "Allow Scientific Notation": true}
			return format{jsonWriter(t, pretty), jsonReader(t, text, lenient), false}
		},
		"avro container": func(t *testing.T) format { return format{avroWriter(t), avroReader(t), false} },
		"avro snappy": func(t *testing.T) format {
			return format{avroWriter(t, text, sdktest.Props{"Compression Format": "SNAPPY"}), avroReader(t, text), false}
		},
		"avro bare": func(t *testing.T) format { return format{avroWriter(t, bare), avroReader(t, text), false} },
	} {
		t.Run(name, func(t *testing.T) { rule(t, build(t)) })
	}
}

type schemaAttribute struct{ *record.Schema }

func (a schemaAttribute) Lookup(name string) (string, bool) { return a.Avro, name == "avro.schema" }

func (f format) open(to io.Writer, schema *record.Schema) record.Writer {
	return must(f.writer.NewWriter(context.Background(), record.Output{
		To: to, Attributes: schemaAttribute{schema}, Schema: func() (*record.Schema, error) { return schema, nil },
	}))
}

func (f format) write(schema *record.Schema, records ...record.Record) string {
	var content strings.Builder
	writer := f.open(&content, schema)
	for _, r := range records {
		must(0, writer.Write(r))
	}
	must(writer.Close())
	return content.String()
}

func (f format) read(schema *record.Schema, in record.Input) outcome {
	in.Attributes = schemaAttribute{schema}
	return read(f.reader, in)
}

func (f format) wantRecords(t rapid.TB, got outcome, want ...record.Record) {
	t.Helper()
	same := func(a, b record.Record) bool {
		return showPlain(a) == showPlain(b) && (f.untyped || convert.EqualRecords(&a, &b))
	}
	if got.reasons() != "" || !slices.EqualFunc(got.records, want, same) {
		t.Fatalf("got  %.2000s\nwant %.2000s\n%s", show(got.records...), show(want...), got.reasons())
	}
}

func showPlain(r record.Record) string {
	return string(must(new(convert.JSONStyle).AppendRecord(nil, &r)))
}

var sampleSchema = must(avro.Parse(`{"type":"record","name":"sample","fields":[
	{"name":"id","type":"long"}, {"name":"note","type":"string"},
	{"name":"parts","type":{"type":"array","items":{"type":"record","name":"part","fields":[{"name":"n","type":"long"}]}}}]}`)).Record

func sample(id int, note string) record.Record {
	part := &record.Record{Schema: sampleSchema.Fields[2].Type.Element.Schema, Values: []record.Value{record.Int(int64(-id))}}
	parts := record.Array([]record.Value{record.Nested(part), record.Nested(part)})
	return record.Record{Schema: sampleSchema, Values: []record.Value{record.Int(int64(id)), record.String(note), parts}}
}

func samples(count int) (records []record.Record) {
	for id := range count {
		records = append(records, sample(id, strings.Repeat("é\"", id%50)))
	}
	return records
}

func TestContractRoundTripAndExcerpt(t *testing.T) {
	everyFormat(t, func(t *testing.T, f format) {
		rapid.Check(t, func(t *rapid.T) {
			schema := drawSchema(t)
			records := drawRecords(t, schema)
			content := f.write(schema, records...)
			for _, in := range []record.Input{inMemory(content), streamed(content)} {
				got := f.read(schema, in)
				f.wantRecords(t, got, records...)
				in.Attributes = schemaAttribute{schema}
				for i, r := range got.records {
					excerpt := must(f.reader.Excerpt(t.Context(), in, r))
					f.wantRecords(t, f.read(schema, record.Input{Data: excerpt}), records[i])
				}
			}
		})
	})
}

func TestContractRecordsOutliveTheReaderAndCrossItsBuffers(t *testing.T) {
	records := slices.Concat(samples(4000), []record.Record{sample(-1, strings.Repeat("long ", 200_000))}, samples(3))
	everyFormat(t, func(t *testing.T, f format) {
		content := f.write(sampleSchema, records...)
		in := inMemory(content)
		results := []outcome{f.read(sampleSchema, streamed(content)), f.read(sampleSchema, in)}
		f.read(sampleSchema, inMemory(f.write(sampleSchema, sample(7, "\tanother use of the same memory"))))
		for _, got := range results {
			if got.reasons() != "" || show(got.records...) != show(records...) {
				t.Fatalf("got %d records unlike the %d written: %s", len(got.records), len(records), got.reasons())
			}
		}
		if string(in.Data) != content {
			t.Error("the reader changed its input")
		}
	})
}

func TestContractSchemaFitsEveryRecord(t *testing.T) {
	everyFormat(t, func(t *testing.T, f format) {
		rapid.Check(t, func(t *rapid.T) {
			schema := drawSchema(t)
			in := inMemory(f.write(schema, drawRecords(t, schema)...))
			in.Attributes = schemaAttribute{schema}
			reader := must(f.reader.NewReader(t.Context(), in))
			whole := must(reader.Schema())
			for r, err := reader.Next(); !errors.Is(err, io.EOF); r, err = reader.Next() {
				if err != nil || !convert.RecordFits(&r, whole) {
					t.Fatalf("%s does not fit %s: %v", show(r), avro.Text(whole), err)
				}
			}
			must(0, reader.Close())
			if _, err := reader.Next(); err == nil || errors.Is(err, io.EOF) {
				t.Fatalf("after Close, Next gave %v", err)
			}
		})
	})
}

// Content that is cut short gives the records before the cut, and an error unless the cut lies between two of them.
func TestContractCutContentInventsNothing(t *testing.T) {
	everyFormat(t, func(t *testing.T, f format) {
		records := samples(3)
		content := f.write(sampleSchema, records...)
		for n := 1; n < len(content); n++ {
			for _, in := range []record.Input{inMemory(content[:n]), streamed(content[:n])} {
				got := f.read(sampleSchema, in)
				before := records[:len(got.records)]
				f.wantRecords(t, outcome{records: got.records}, before...)
				if got.reasons() == "" && strings.TrimSuffix(content[:n], "\n") != strings.TrimSuffix(f.write(sampleSchema, before...), "\n") {
					t.Fatalf("%q was read without an error", content[:n])
				}
			}
		}
	})
}

func TestContractDamagedContentReadsAlikeInMemoryAndStreamed(t *testing.T) {
	everyFormat(t, func(t *testing.T, f format) {
		rapid.Check(t, func(t *rapid.T) {
			schema := drawSchema(t)
			content := []byte(f.write(schema, drawRecord(t, schema), drawRecord(t, schema)))
			for range rapid.IntRange(1, 3).Draw(t, "faults") {
				content[len(content)-1-rapid.IntRange(0, len(content)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
			}
			a, b := f.read(schema, inMemory(string(content))), f.read(schema, streamed(string(content)))
			if !slices.EqualFunc(a.records, b.records, func(a, b record.Record) bool { return convert.EqualRecords(&a, &b) }) ||
				len(a.bad) != len(b.bad) || (a.err == nil) != (b.err == nil) {
				t.Fatalf("in memory: %d records, %s\nstreamed: %d records, %s", len(a.records), a.reasons(), len(b.records), b.reasons())
			}
		})
	})
}

func TestContractABadRecordLeavesNoTrace(t *testing.T) {
	everyFormat(t, func(t *testing.T, f format) {
		var content strings.Builder
		writer := f.open(&content, sampleSchema)
		for id := range 2 {
			err := writer.Write(sample(9, "not UTF-8: \xff"))
			if _, bad := errors.AsType[*record.BadError](err); !bad {
				t.Fatalf("got %v, want a BadError", err)
			}
			wantWords(t, err.Error(), `field "note"`)
			must(0, writer.Write(sample(id, "good")))
		}
		if attributes := must(writer.Close()); len(attributes) == 0 || attributes[0].Name != "mime.type" {
			t.Errorf("got the attributes %v", attributes)
		}
		wantText(t, content.String(), f.write(sampleSchema, sample(0, "good"), sample(1, "good")))
	})
}

var errDisk = errors.New("the disk failed")

type failingDisk struct{ *strings.Reader }

func (failingDisk) Write([]byte) (int, error) { return 0, errDisk }

func (d failingDisk) ReadAt(p []byte, offset int64) (int, error) {
	if offset+int64(len(p)) > d.Size()*3/4 {
		return 0, errDisk
	}
	return d.Reader.ReadAt(p, offset)
}

func TestContractAFailingDiskIsNotTheEnd(t *testing.T) {
	everyFormat(t, func(t *testing.T, f format) {
		disk := failingDisk{strings.NewReader(f.write(sampleSchema, samples(30_000)...))}
		got := f.read(sampleSchema, record.Input{Large: io.NewSectionReader(disk, 0, disk.Size())})
		if !errors.Is(got.err, errDisk) || len(got.bad) > 0 {
			t.Errorf("reading gave %q", got.reasons())
		}
		got = f.read(sampleSchema, record.Input{Large: io.NewSectionReader(failingDisk{strings.NewReader("")}, 0, 100)})
		if !errors.Is(got.err, errDisk) {
			t.Errorf("reading from the first byte gave %q", got.reasons())
		}
		writer := f.open(disk, sampleSchema)
		writeErr := writer.Write(sample(1, "a"))
		if _, err := writer.Close(); !errors.Is(err, errDisk) {
			t.Errorf("writing gave %v, then %v", writeErr, err)
		}
	})
}

func TestContractServicesAreShared(t *testing.T) {
	everyFormat(t, func(t *testing.T, f format) {
		var workers sync.WaitGroup
		for worker := range 4 {
			workers.Go(func() {
				for id := range 200 {
					want := sample(id, fmt.Sprint("worker\n", worker))
					got := f.read(sampleSchema, inMemory(f.write(sampleSchema, want)))
					wantText(t, show(got.records...)+got.reasons(), show(want))
				}
			})
		}
		workers.Wait()
	})
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestContractMemoryDoesNotFollowTheSize(t *testing.T) {
	const allowed = 4 << 20
	everyFormat(t, func(t *testing.T, f format) {
		for count, note := range map[int]string{60_000: strings.Repeat("x", 150), 60: strings.Repeat("x", 200<<10)} {
			file := must(os.Create(filepath.Join(t.TempDir(), "records")))
			before := liveBytes()
			check := func(doing string, id int) {
				if id == count-1 {
					if grown := liveBytes() - before; grown > allowed {
						t.Errorf("%s %d records holds %d bytes", doing, count, grown)
					}
				}
			}
			buffered := bufio.NewWriter(file)
			writer := f.open(buffered, sampleSchema)
			for id := range count {
				must(0, writer.Write(sample(id, note)))
				check("writing", id)
			}
			must(writer.Close())
			must(0, buffered.Flush())

			in := record.Input{Attributes: schemaAttribute{sampleSchema}, Large: io.NewSectionReader(file, 0, must(file.Stat()).Size())}
			reader := must(f.reader.NewReader(t.Context(), in))
			for id := range count {
				if r := must(reader.Next()); r.Values[0].Int() != int64(id) {
					t.Fatalf("record %d is %.100s", id, show(r))
				}
				check("reading", id)
			}
			must(0, errors.Join(reader.Close(), file.Close()))
		}
	})
}

func TestContractMemoryDoesNotFollowTheCountOfMessages(t *testing.T) {
	everyFormat(t, func(t *testing.T, f format) {
		message := []byte(f.write(sampleSchema, sample(1, strings.Repeat("x", 1000))))
		before := liveBytes()
		var last outcome
		for range 8000 {
			last = f.read(sampleSchema, record.Input{Data: bytes.Clone(message)})
		}
		if grown := liveBytes() - before; grown > 2<<20 || len(last.records) != 1 {
			t.Errorf("the last message gave %d records, and holds %d bytes", len(last.records), grown)
		}
	})
}
