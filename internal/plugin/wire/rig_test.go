package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/sdk/record"
)

func readerOf(w *Writer) *Reader {
	return &Reader{head: slices.Clone(w.head[headerSize:]), body: slices.Clone(w.body)}
}

// engine has one key of state, and no room for content.
type engine struct{ txn.Host }

func (engine) State(string) []byte                 { return nil }
func (engine) StateUnder(string) map[string][]byte { return map[string][]byte{"s/k": {1, '7'}} }

func (engine) CreateContent() (flowfile.ContentID, io.WriteCloser, error) {
	return 0, nil, errors.ErrUnsupported
}

func (engine) OpenContent(flowfile.ContentID) (store.ContentReader, error) {
	return nil, errors.ErrUnsupported
}

// sampleBatch begins a call with three inputs.
func sampleBatch() (*Original, *Writer) {
	tx := txn.New(&txn.Shared{Store: 9, Contents: engine{}}, txn.NewEnv(engine{}))
	shared := new(flowfile.NewLayer(nil, []flowfile.Attribute{{Name: "topic", Value: "orders"}}))
	var inputs []*txn.File
	for i, content := range []flowfile.Content{{Data: []byte("first")}, {Data: []byte("second")}, {Extent: &flowfile.Extent{File: 3, Offset: 10, Size: 500}}} {
		inputs = append(inputs, tx.Input(&flowfile.FlowFile{
			ID: flowfile.ID(9000 + i), Root: 9000, Entered: 1000, LineageStart: 999, Content: content,
			Attributes: new(flowfile.NewLayer(shared, []flowfile.Attribute{{Name: "offset", Value: fmt.Sprint(i)}})),
			Origins:    []record.Origin{{Stream: "orders", Key: []byte("k"), Offset: int64(i)}},
		}, uint64(50+i)))
	}
	request := NewWriter()
	return Send(request, tx, inputs, Habits{}), request
}

// sampleCall does a little of everything to the sample batch.
func sampleCall() (request, result *Writer) {
	_, request = sampleBatch()
	m := Receive(nil, readerOf(request), nil)
	first, second, third := m.Inputs[0], m.Inputs[1], m.Inputs[2]
	first.Set("a", "b")
	first.SetContent([]byte("new content"))
	first.SetAddress("there")
	first.Route("success")
	made := []*txn.File{first.Fork(), second.Fork(), third.Fork(), m.Tx.Join(m.Inputs)}
	for _, f := range made[:3] {
		f.Slice(1, 2)
	}
	made[0].Penalize()
	made[0].Fail(errors.New("no"))
	made[1].Remove([]string{"topic"})
	made[1].SetOrigins([]record.Origin{{Delete: true}})
	made[2].Drop()
	for _, f := range made {
		f.Working().Entered = 2000
	}
	second.Hold("bin")
	m.Tx.SetState("s/l", m.Tx.State("s/k"))
	m.Tx.AddNote([]byte("1"))
	m.Tx.Count("records", 2)
	result = NewWriter()
	m.WriteResult(result, nil)
	return request, result
}

// sampleRecord has a value of each kind, and a schema that holds itself.
func sampleRecord() record.Record {
	schema := &record.Schema{Name: "n", Namespace: "ns", Avro: "{}", ID: record.SchemaID{Name: "id", Branch: "b", Version: 1, Number: 2, NameNumber: 3}}
	moment := time.Date(1, 2, 3, 4, 5, 6, 7, time.UTC)
	values := []record.Value{
		{}, record.Missing(), record.Bool(true), record.Int(math.MinInt64), record.Float(math.Copysign(0, -1), 32), record.Decimal("1.10e400"),
		record.String("\xff"), record.Bytes([]byte{}), record.Date(moment), record.Time(time.Hour), record.DateTime(moment), record.Instant(moment),
		record.Array([]record.Value{record.Int(1)}), record.Map([]record.Entry{{Key: "k", Value: record.Nested(nil)}}),
		record.Nested(&record.Record{Schema: schema, Values: []record.Value{{}}}),
	}
	schema.Fields = []record.Field{{Name: "f", Aliases: []string{"g"}, Nullable: true, Default: record.Nested(&record.Record{Schema: &record.Schema{}}), Type: record.Type{
		Kind: record.KindChoice, Choices: []record.Type{
			{Kind: record.KindArray, Element: &record.Type{Kind: record.KindRecord, Schema: schema}},
			{Kind: record.KindDecimal, Precision: 5, Scale: -2, Symbols: []string{"s"}},
		},
	}}}
	return record.Record{Schema: schema, Values: values, JSON: []byte("{}"), Origin: &record.Origin{Stream: "s", Offset: 1, Partition: 2}}
}

// everything is each service at once.
type everything struct {
	record.Output
	left int
}

func (*everything) NewReader(_ context.Context, in record.Input) (record.Reader, error) {
	_, err := io.ReadAll(in.Open())
	return &everything{left: 2}, err
}

func (s *everything) Next() (record.Record, error) {
	s.left--
	return []record.Record{{}, sampleRecord(), {}}[s.left+1], []error{io.EOF, nil, &record.BadError{Content: []byte("c"), Err: io.ErrShortBuffer}}[s.left+1]
}

func (*everything) Schema() (*record.Schema, error) { return &record.Schema{Name: "all"}, nil }
func (*everything) Close() error                    { return nil }

func (*everything) Excerpt(_ context.Context, in record.Input, _ record.Record) ([]byte, error) {
	return in.Data, nil
}

func (*everything) NewWriter(_ context.Context, out record.Output) (record.Writer, error) {
	_, err := out.Schema()
	return counter{out}, err
}

func (*everything) RequiredKeys() []string { return nil }

func (*everything) Lookup(_ context.Context, coordinates []record.Entry, attributes record.Attributes) (record.Value, bool, error) {
	_, found := attributes.Lookup("a")
	return coordinates[0].Value, found, nil
}

func (*everything) ReadSchemaReference(context.Context, record.Attributes, []byte) (record.SchemaID, int, error) {
	return record.SchemaID{Number: 7}, 5, nil
}

func (*everything) WriteSchemaReference(context.Context, record.SchemaID) ([]byte, []record.Attribute, error) {
	return []byte{0}, []record.Attribute{{Name: "n", Value: "v"}}, nil
}

// counter writes a dot for each record.
type counter struct{ record.Output }

func (c counter) Write(record.Record) error {
	_, err := c.To.Write([]byte("."))
	return err
}

func (counter) Close() ([]record.Attribute, error) {
	return []record.Attribute{{Name: "mime.type", Value: "dots"}}, nil
}

// tap records each frame that is written.
type tap struct {
	net.Conn
	mu      sync.Mutex
	written bytes.Buffer
}

func (t *tap) Write(p []byte) (int, error) {
	t.mu.Lock()
	t.written.Write(p)
	t.mu.Unlock()
	return t.Conn.Write(p)
}

func (t *tap) frames() (all []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for stream := bytes.NewReader(t.written.Bytes()); ; {
		start := t.written.Len() - stream.Len()
		if _, err := new(Link).receive(stream); err != nil {
			return all
		}
		all = append(all, fmt.Sprintf("%x", t.written.Bytes()[start:t.written.Len()-stream.Len()]))
	}
}

// connect returns a stand-in, on a plug-in's side, for a service of Weir's.
func connect(t *testing.T, service any) (all standIn, asked, answered *tap) {
	a, b := net.Pipe()
	asked, answered = &tap{Conn: a}, &tap{Conn: b}
	plugin := NewLink(asked, Side{})
	weir := NewLink(answered, Side{Wary: true, Serve: func(talk *Talk, op Op, in *Reader, out *Writer) error {
		return ServeService(talk, op, in, out, func(uint64) (any, error) { return service, nil })
	}})
	go plugin.Listen()
	go weir.Listen()
	t.Cleanup(func() { weir.Break(io.EOF) })
	s := &Service{Offers: ^Offers(0), Reach: func(context.Context) (*Link, uint64, error) { return plugin, 1, nil }}
	whole, err := s.As(reflect.TypeFor[interface {
		record.ReaderService
		record.WriterService
	}]())
	all, ok := whole.(standIn)
	if !ok {
		t.Fatal(err)
	}
	return all, asked, answered
}

// sampleTalks uses each service once, and returns the frames of both sides.
func sampleTalks(t *testing.T) string {
	s, asked, answered := connect(t, new(everything))
	ctx, attributes := context.Background(), &flowfile.FlowFile{}
	reader, err := s.NewReader(ctx, record.Input{Large: io.NewSectionReader(strings.NewReader("large"), 0, 5)})
	if err != nil {
		t.Fatal(err)
	}
	writer, err := s.NewWriter(ctx, record.Output{To: io.Discard, Attributes: attributes, Schema: reader.Schema, Single: true})
	if err != nil {
		t.Fatal(err)
	}
	_ = writer.Write(record.Record{})
	_, _ = writer.Close()
	_ = reader.Close()
	_, _ = s.Excerpt(ctx, record.Input{Data: []byte("small")}, record.Record{})
	_, _, _ = s.Lookup(ctx, []record.Entry{{Key: "k", Value: record.Int(1)}}, attributes)
	_, _, _ = s.ReadSchemaReference(ctx, nil, []byte{1})
	_, _, _ = s.WriteSchemaReference(ctx, record.SchemaID{Name: "n"})
	// The service has none of these, so only the requests are samples.
	_, _ = s.Schema(ctx, record.SchemaID{Version: 1})
	_, _, _ = s.Get(ctx, "k")
	_ = s.Put(ctx, "k", []byte("v"))
	_, _, _ = s.PutIfAbsent(ctx, "k", []byte("v"))
	_, _ = s.CompareAndSwap(ctx, "k", []byte("o"), []byte("v"))
	_, _ = s.Remove(ctx, "k")
	answers := answered.frames()
	return "asks: " + strings.Join(asked.frames(), "\nasks: ") + "\nanswers: " + strings.Join(answers[:len(answers)-6], "\nanswers: ") + "\n"
}
