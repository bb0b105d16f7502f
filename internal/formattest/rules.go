package formattest

import (
	"bufio"
	"bytes"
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
)

var rules = []struct {
	name      string
	check     func(*testing.T, Format)
	ofWriters bool
}{
	{"RoundTripAndExcerpt", roundTripAndExcerpt, false},
	{"RecordsOutliveTheReaderAndCrossItsBuffers", recordsOutliveTheReaderAndCrossItsBuffers, false},
	{"SchemaFitsEveryRecord", schemaFitsEveryRecord, false},
	{"CutContentInventsNothing", cutContentInventsNothing, false},
	{"DamagedContentReadsAlikeInMemoryAndStreamed", damagedContentReadsAlikeInMemoryAndStreamed, false},
	{"ABadRecordLeavesNoTrace", aBadRecordLeavesNoTrace, true},
	{"AFailingDiskIsNotTheEnd", aFailingDiskIsNotTheEnd, false},
	{"AFailedWriteIsReported", aFailedWriteIsReported, true},
	{"ServicesAreShared", servicesAreShared, false},
	{"MemoryDoesNotFollowTheSize", memoryDoesNotFollowTheSize, false},
	{"MemoryDoesNotFollowTheCountOfMessages", memoryDoesNotFollowTheCountOfMessages, false},
}

func roundTripAndExcerpt(t *testing.T, f Format) {
	rapid.Check(t, func(t *rapid.T) {
		schema := f.Schema(t)
		records := f.Records(t, schema)
		content := f.write(schema, records...)
		for _, in := range []record.Input{InMemory(content), Streamed(content)} {
			got := f.read(schema, in)
			f.wantRecords(t, got, records...)
			in.Attributes = schemaAttribute{schema}
			for i, r := range got.Records {
				excerpt := must(f.Reader.Excerpt(t.Context(), in, r))
				f.wantRecords(t, f.read(schema, record.Input{Data: excerpt}), records[i])
			}
		}
	})
}

func recordsOutliveTheReaderAndCrossItsBuffers(t *testing.T, f Format) {
	records := slices.Concat(f.Samples(4000), []record.Record{f.Sample(-1, strings.Repeat("long.", 200_000))}, f.Samples(3))
	content := f.write(f.SampleSchema(), records...)
	in := InMemory(content)
	results := []Outcome{f.read(f.SampleSchema(), Streamed(content)), f.read(f.SampleSchema(), in)}
	f.read(f.SampleSchema(), InMemory(f.write(f.SampleSchema(), f.Sample(7, "\tanother use of the same memory"))))
	for _, got := range results {
		f.wantRecords(t, got, records...)
	}
	if string(in.Data) != content {
		t.Error("the reader changed its input")
	}
}

func schemaFitsEveryRecord(t *testing.T, f Format) {
	rapid.Check(t, func(t *rapid.T) {
		schema := f.Schema(t)
		in := InMemory(f.write(schema, f.Records(t, schema)...))
		in.Attributes = schemaAttribute{schema}
		reader := must(f.Reader.NewReader(t.Context(), in))
		whole := must(reader.Schema())
		for r, err := reader.Next(); !errors.Is(err, io.EOF); r, err = reader.Next() {
			if err != nil || !convert.RecordFits(&r, whole) {
				t.Fatalf("%s does not fit %s: %v", Show(r), avro.Text(whole), err)
			}
		}
		must(0, reader.Close())
		if _, err := reader.Next(); err == nil || errors.Is(err, io.EOF) {
			t.Fatalf("after Close, Next gave %v", err)
		}
	})
}

// Content that is cut short gives the records before the cut, and an error unless the cut lies between two of them.
func cutContentInventsNothing(t *testing.T, f Format) {
	records := f.Samples(3)
	content := f.write(f.SampleSchema(), records...)
	for n := 1; n < len(content); n++ {
		for _, in := range []record.Input{InMemory(content[:n]), Streamed(content[:n])} {
			got := f.read(f.SampleSchema(), in)
			if f.Unframed && len(got.Records) > 0 {
				got.Records = got.Records[:len(got.Records)-1]
			}
			before := records[:len(got.Records)]
			f.wantRecords(t, Outcome{Records: got.Records}, before...)
			if !f.Unframed && got.Reasons() == "" && strings.TrimSuffix(content[:n], "\n") != strings.TrimSuffix(f.write(f.SampleSchema(), before...), "\n") {
				t.Fatalf("%q was read without an error", content[:n])
			}
		}
	}
}

func damagedContentReadsAlikeInMemoryAndStreamed(t *testing.T, f Format) {
	rapid.Check(t, func(t *rapid.T) {
		schema := f.Schema(t)
		content := []byte(f.write(schema, f.Record(t, schema), f.Record(t, schema)))
		for range rapid.IntRange(1, 3).Draw(t, "faults") {
			content[len(content)-1-rapid.IntRange(0, len(content)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		}
		a, b := f.read(schema, InMemory(string(content))), f.read(schema, Streamed(string(content)))
		if !slices.EqualFunc(a.Records, b.Records, func(a, b record.Record) bool { return convert.EqualRecords(&a, &b) }) ||
			len(a.Bad) != len(b.Bad) || (a.Err == nil) != (b.Err == nil) {
			t.Fatalf("in memory: %d records, %s\nstreamed: %d records, %s", len(a.Records), a.Reasons(), len(b.Records), b.Reasons())
		}
	})
}

func aBadRecordLeavesNoTrace(t *testing.T, f Format) {
	var content strings.Builder
	writer := f.open(&content, f.SampleSchema())
	for id := range 2 {
		err := writer.Write(f.Sample(9, "not UTF-8: \xff"))
		if _, bad := errors.AsType[*record.BadError](err); !bad {
			t.Fatalf("got %v, want a BadError", err)
		}
		if !strings.Contains(err.Error(), `field "note"`) {
			t.Errorf("%q does not name the field", err)
		}
		must(0, writer.Write(f.Sample(id, "good")))
	}
	if attributes := must(writer.Close()); len(attributes) == 0 || attributes[0].Name != "mime.type" {
		t.Errorf("got the attributes %v", attributes)
	}
	if want := f.write(f.SampleSchema(), f.Sample(0, "good"), f.Sample(1, "good")); content.String() != want {
		t.Errorf("got  %q\nwant %q", content.String(), want)
	}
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

func aFailingDiskIsNotTheEnd(t *testing.T, f Format) {
	disk := failingDisk{strings.NewReader(f.write(f.SampleSchema(), f.Samples(12_000)...))}
	got := f.read(f.SampleSchema(), record.Input{Large: io.NewSectionReader(disk, 0, disk.Size())})
	if !errors.Is(got.Err, errDisk) || len(got.Bad) > 0 {
		t.Errorf("reading gave %q", got.Reasons())
	}
	got = f.read(f.SampleSchema(), record.Input{Large: io.NewSectionReader(failingDisk{strings.NewReader("")}, 0, 100)})
	if !errors.Is(got.Err, errDisk) {
		t.Errorf("reading from the first byte gave %q", got.Reasons())
	}
}

func aFailedWriteIsReported(t *testing.T, f Format) {
	writer := f.open(failingDisk{}, f.SampleSchema())
	writeErr := writer.Write(f.Sample(1, "a"))
	if _, err := writer.Close(); !errors.Is(err, errDisk) {
		t.Errorf("writing gave %v, then %v", writeErr, err)
	}
}

func servicesAreShared(t *testing.T, f Format) {
	var workers sync.WaitGroup
	for worker := range 4 {
		workers.Go(func() {
			for id := range 50 {
				want := f.Sample(id, fmt.Sprint("worker\t", worker))
				got := f.read(f.SampleSchema(), InMemory(f.write(f.SampleSchema(), want)))
				if got.Reasons() != "" || len(got.Records) != 1 || !f.same(got.Records[0], want) {
					t.Errorf("got %s%s, want %s", Show(got.Records...), got.Reasons(), Show(want))
				}
			}
		})
	}
	workers.Wait()
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // a sync.Pool lets go only at the second collection
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func memoryDoesNotFollowTheSize(t *testing.T, f Format) {
	const allowed = 2 << 20
	for count, note := range map[int]string{30_000: strings.Repeat("x", 150), 60: strings.Repeat("x", 100<<10)} {
		file := must(os.Create(filepath.Join(t.TempDir(), "records")))
		// What one such record leaves behind, such as a regex's stack, does not follow the file's size.
		f.read(f.SampleSchema(), InMemory(f.write(f.SampleSchema(), f.Sample(0, note))))
		before := liveBytes()
		check := func(doing string, id int) {
			if id == count-1 && (doing == "reading" || !f.ReadOnly) {
				if grown := liveBytes() - before; grown > allowed {
					t.Errorf("%s %d records holds %d bytes", doing, count, grown)
				}
			}
		}
		buffered := bufio.NewWriter(file)
		writer := f.open(buffered, f.SampleSchema())
		for id := range count {
			must(0, writer.Write(f.Sample(id, note)))
			check("writing", id)
		}
		must(writer.Close())
		must(0, buffered.Flush())

		in := record.Input{Attributes: schemaAttribute{f.SampleSchema()}, Large: io.NewSectionReader(file, 0, must(file.Stat()).Size())}
		reader := must(f.Reader.NewReader(t.Context(), in))
		for id := range count {
			if r := must(reader.Next()); id%59 == 0 && !f.same(r, f.Sample(id, note)) {
				t.Fatalf("record %d is %.100s", id, Show(r))
			}
			check("reading", id)
		}
		must(0, errors.Join(reader.Close(), file.Close()))
	}
}

func memoryDoesNotFollowTheCountOfMessages(t *testing.T, f Format) {
	const count, allowedEach = 2000, 256
	message := []byte(f.write(f.SampleSchema(), f.Sample(1, strings.Repeat("x", 1000))))
	last := f.read(f.SampleSchema(), record.Input{Data: bytes.Clone(message)}) // what is set up once does not count
	before := liveBytes()
	for range count {
		last = f.read(f.SampleSchema(), record.Input{Data: bytes.Clone(message)})
	}
	if grown := liveBytes() - before; grown > count*allowedEach || len(last.Records) != 1 {
		t.Errorf("the last message gave %d records, and holds %d bytes", len(last.Records), grown)
	}
}
