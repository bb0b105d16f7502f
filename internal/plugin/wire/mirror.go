package wire

import (
	"fmt"
	"io"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/internal/txn"
)

// Mirror is a transaction in a plug-in. It is the engine's own code, so every operation does what it does there.
type Mirror struct {
	Tx     *txn.Tx
	Inputs []*txn.File // those of the call

	talk   *Talk
	mu     sync.Mutex // for a reader that the component has left with another goroutine
	closed bool

	shared     txn.Shared
	released   []*txn.File
	lots       [][]byte // the inline content of each list of inputs
	dataAbsent bool     // that of the call's inputs has yet to be fetched
	dataUsed   bool
	firstLoan  []flowfile.ID // until it is taken
	lastID     flowfile.ID   // as it was lent
	state      map[string][]byte
	wholeState bool

	result resultWriter
}

// Receive reads what Send wrote.
func Receive(t *Talk, r *Reader, env *txn.Env) *Mirror {
	m := &Mirror{talk: t, state: map[string][]byte{}}
	m.shared.Store, m.shared.Contents = flowfile.StoreID(r.Uint()), m
	flushing := r.Bool()
	m.firstLoan = []flowfile.ID{flowfile.ID(r.Uint()), flowfile.ID(r.Uint())}
	m.lastID = m.firstLoan[0]
	bins := ReadList(r, func() txn.Bin {
		return txn.Bin{Name: r.Text(), Count: int(r.Uint()), Bytes: r.Int(), Since: time.Unix(0, r.Int())}
	})
	if m.wholeState = r.Bool(); m.wholeState {
		m.state = readState(r)
	}
	m.Tx = txn.NewMirror(&m.shared, env, m, bins)
	m.Tx.Begin(flushing)
	m.Inputs = m.readInputs(r)
	return m
}

// Close forgets the transaction.
func (m *Mirror) Close() {
	m.Tx.Reset()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closed = true
}

func readState(r *Reader) map[string][]byte {
	state := map[string][]byte{}
	for range r.Count(0) {
		key := r.Text()
		state[key] = r.Bytes()
	}
	return state
}

func (m *Mirror) readInputs(r *Reader) []*txn.File {
	bases, size, data := make([]flowfile.FlowFile, r.Count(0)), r.Uint(), r.body
	if !r.Bool() {
		data, m.dataAbsent = make([]byte, size), size > 0
	}
	m.lots = append(m.lots, data)
	files := make([]*txn.File, len(bases))
	var codec fileCodec
	var entry uint64
	for i := range bases {
		base := &bases[i]
		entry += uint64(r.Int())
		codec.readNumbers(r, base)
		base.Store, base.Attributes, base.Origins = m.shared.Store, codec.readLayers(r, nil), codec.readOrigins(r)
		if size := r.Uint(); size == 0 {
			base.Content.Extent = readExtent(r)
		} else if size > 1 {
			base.Content.Data = r.take(&data, size-1)
		}
		files[i] = m.Tx.Input(base, entry)
	}
	return files
}

func (m *Mirror) ask(op Op, message *Writer) (*Reader, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, errEnded
	}
	return m.talk.Ask(op, message, nil)
}

// need is ask for what cannot fail while Weir is there.
func (m *Mirror) need(op Op, message *Writer) *Reader {
	answer, err := m.ask(op, message)
	if err != nil {
		panic(fmt.Sprint("reach the transaction: ", err))
	}
	return answer
}

// State returns a value as it was before the call.
func (m *Mirror) State(key string) []byte {
	value, known := m.state[key]
	if !known && !m.wholeState {
		value = m.need(opState, NewWriter().Text(key)).Bytes()
		m.state[key] = value
	}
	return value
}

// StateUnder returns values as they were before the call.
func (m *Mirror) StateUnder(prefix string) map[string][]byte {
	if !m.wholeState {
		return readState(m.need(opStateUnder, NewWriter().Text(prefix)))
	}
	values := maps.Clone(m.state)
	maps.DeleteFunc(values, func(key string, _ []byte) bool { return !strings.HasPrefix(key, prefix) })
	return values
}

// IDs borrows ids for new FlowFiles.
func (m *Mirror) IDs() (after, last flowfile.ID) {
	if first := m.firstLoan; first != nil && first[0] < first[1] {
		m.firstLoan = nil
		return first[0], first[1]
	}
	answer := m.need(opIDs, NewWriter())
	return flowfile.ID(answer.Uint()), flowfile.ID(answer.Uint())
}

// Release fetches what was held in a bin. The bins are the engine's, so they outlive the plug-in.
func (m *Mirror) Release(bin string) []*txn.File {
	files := m.readInputs(m.need(opRelease, NewWriter().Text(bin)))
	m.released = append(m.released, files...)
	return files
}

// NeedData fetches the inline content of the call's inputs, if that was left behind.
func (m *Mirror) NeedData() {
	if m.dataUsed = true; m.dataAbsent {
		copy(m.lots[0], m.need(opData, NewWriter()).body)
		m.dataAbsent = false
	}
}

// OpenContent reads one of Weir's content files.
func (m *Mirror) OpenContent(id flowfile.ContentID) (store.ContentReader, error) {
	return &remoteReader{fetch: func(offset, size int64) (*Reader, error) {
		message := NewWriter()
		writeExtent(message, &flowfile.Extent{File: id, Offset: offset, Size: size})
		return m.ask(opReadContent, message)
	}}, nil
}

// CreateContent writes a content file of Weir's.
func (m *Mirror) CreateContent() (flowfile.ContentID, io.WriteCloser, error) {
	answer, err := m.ask(opCreateContent, NewWriter())
	if err != nil {
		return 0, nil, err
	}
	id := answer.Uint()
	return flowfile.ContentID(id), remoteFile{m, id}, nil
}

type remoteFile struct {
	mirror *Mirror
	id     uint64
}

func (f remoteFile) Write(p []byte) (int, error) {
	return writeChunks(p, func(part []byte) error {
		_, err := f.mirror.ask(opWriteContent, NewWriter().Uint(f.id).content(part))
		return err
	})
}

func (f remoteFile) Close() error {
	_, err := f.mirror.ask(opCloseContent, NewWriter().Uint(f.id))
	return err
}
