package wire

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/txn"
)

// Habits is what earlier calls have shown of a component, so that a call brings what it will need and no more.
type Habits struct {
	// IgnoresContent leaves inline content behind until it is asked for.
	IgnoresContent bool
	// AsksForState is set once the state is too large to be sent whole, or if there is none.
	AsksForState bool
}

const (
	maxSentState   = 32 << 10
	maxOpenContent = 10_000
	maxLoans       = 1 << 16
)

// Original is the engine's transaction during one call of a plug-in. It answers the mirror, and takes over its result.
type Original struct {
	Habits Habits

	tx     *txn.Tx
	inputs []*txn.File // those of the call, then those that it released
	lots   []lot       // one for each list of inputs
	loans  []loan
	ends   map[flowfile.ContentID]int64 // how far the mirror may use each content file
	open   map[flowfile.ContentID]io.WriteCloser

	result resultReader
}

// lot is inputs that crossed together. Their inline content lies end to end in the mirror.
type lot struct {
	files  []*txn.File
	starts []int // worked out at first need
}

// loan is a range of ids that the mirror may give to FlowFiles, once each.
type loan struct {
	after, last flowfile.ID
	used        []bool
}

// Send writes what a mirror of tx starts from.
func Send(w *Writer, tx *txn.Tx, inputs []*txn.File, habits Habits) *Original {
	return send(w, tx, inputs, habits, true)
}

func send(w *Writer, tx *txn.Tx, inputs []*txn.File, habits Habits, withIDs bool) *Original {
	o := &Original{Habits: habits, tx: tx, ends: map[flowfile.ContentID]int64{}}
	w.Uint(uint64(tx.Store())).Bool(tx.Flushing())
	if withIDs {
		o.lend(w)
	} else {
		o.loans = []loan{{}}
		w.Uint(0).Uint(0)
	}
	bins := tx.Bins()
	w.Count(len(bins))
	for _, bin := range bins {
		w.Text(bin.Name).Count(bin.Count).Int(bin.Bytes).Int(bin.Since.UnixNano())
	}
	o.sendState(w)
	o.sendInputs(w, inputs, !habits.IgnoresContent)
	return o
}

func (o *Original) lend(w *Writer) {
	after, last := o.tx.LendIDs()
	o.loans = append(o.loans, loan{after: after, last: last})
	w.Uint(uint64(after)).Uint(uint64(last))
}

func (o *Original) sendState(w *Writer) {
	var state map[string][]byte
	if !o.Habits.AsksForState {
		size := 0
		state = o.tx.PeekStateUnder("")
		for key, value := range state {
			size += len(key) + len(value) + 32
		}
		o.Habits.AsksForState = size > maxSentState
	}
	if w.Bool(!o.Habits.AsksForState); !o.Habits.AsksForState {
		writeState(w, state)
	}
}

func writeState(w *Writer, state map[string][]byte) {
	w.Count(len(state))
	for _, key := range slices.Sorted(maps.Keys(state)) {
		w.Text(key).Bytes(state[key])
	}
}

func (o *Original) sendInputs(w *Writer, files []*txn.File, withData bool) {
	o.inputs, o.lots = append(slices.Clip(o.inputs), files...), append(o.lots, lot{files: files})
	size := 0
	for _, f := range files {
		size += len(f.Base().Content.Data)
	}
	w.Count(len(files)).Count(size).Bool(withData)
	var codec fileCodec
	var entry uint64
	for _, f := range files {
		base := f.Base()
		w.Int(int64(f.Entry() - entry))
		entry = f.Entry()
		codec.writeNumbers(w, base)
		codec.writeLayers(w, base.Attributes, nil)
		codec.writeOrigins(w, base.Origins)
		extent := base.Content.Extent
		if extent == nil {
			w.Count(len(base.Content.Data) + 1)
			continue
		}
		writeExtent(w.Count(0), extent)
		o.ends[extent.File] = max(o.ends[extent.File], extent.Offset+extent.Size)
	}
	if withData {
		sendData(w, files, size)
	}
}

func sendData(w *Writer, files []*txn.File, size int) {
	w.body = slices.Grow(w.body, size)
	for _, f := range files {
		w.body = append(w.body, f.Base().Content.Data...)
	}
}

// Serve answers the mirror.
func (o *Original) Serve(_ *Talk, op Op, in *Reader, out *Writer) error {
	switch op {
	case opState:
		out.Bytes(o.tx.State(in.OwnText()))
	case opStateUnder:
		writeState(out, o.tx.StateUnder(in.OwnText()))
	case opIDs:
		if len(o.loans) == maxLoans {
			in.Refuse("one call makes too many FlowFiles")
		}
		o.lend(out)
	case opRelease:
		o.sendInputs(out, o.tx.Release(in.OwnText()), true)
	case opData:
		sendData(out, o.lots[0].files, 0)
	case opReadContent:
		return o.readContent(in, out)
	case opCreateContent:
		return o.createContent(out)
	case opWriteContent, opCloseContent:
		return o.writeContent(in, op == opCloseContent)
	default:
		return Unknown(op)
	}
	return nil
}

func (o *Original) readContent(in *Reader, out *Writer) error {
	want := readExtent(in)
	size := min(want.Size, o.ends[want.File]-want.Offset, 4*chunk)
	if size <= 0 {
		return io.EOF
	}
	return readInto(out, o.tx.ReadContent(want.File), want.Offset, size)
}

// readInto answers with up to size bytes of content.
func readInto(out *Writer, from io.ReaderAt, offset, size int64) error {
	out.body = slices.Grow(out.body, int(size))
	n, err := from.ReadAt(out.body[:size], offset)
	if out.body = out.body[:n]; n > 0 && errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (o *Original) createContent(out *Writer) error {
	if len(o.open) == maxOpenContent {
		return errors.New("one call writes too many large FlowFiles at once")
	}
	id, file, err := o.tx.CreateContent()
	if err != nil {
		return err
	}
	if o.open == nil {
		o.open = map[flowfile.ContentID]io.WriteCloser{}
	}
	o.open[id] = file
	out.Uint(uint64(id))
	return nil
}

func (o *Original) writeContent(in *Reader, last bool) error {
	id := flowfile.ContentID(in.Uint())
	file := o.open[id]
	if file == nil {
		in.Refuse("it writes to content that it has not begun")
		return in.err
	}
	if last {
		delete(o.open, id)
		return file.Close()
	}
	n, err := file.Write(in.content())
	o.ends[id] += int64(n)
	return err
}

// Close ends the call. It must come before the result is taken over, and also if there is none.
func (o *Original) Close() {
	for _, file := range o.open {
		_ = file.Close() // a fault breaks the transaction
	}
	o.open = nil
}

// claim tells whether the mirror was free to give an id.
func (o *Original) claim(id flowfile.ID) bool {
	i, _ := slices.BinarySearchFunc(o.loans, id, func(l loan, id flowfile.ID) int { return cmp.Compare(l.last, id) })
	if i == len(o.loans) || id <= o.loans[i].after {
		return false
	}
	l := &o.loans[i]
	if l.used == nil {
		l.used = make([]bool, l.last-l.after)
	}
	taken := l.used[id-l.after-1]
	l.used[id-l.after-1] = true
	return !taken
}

// find returns a part of one input's inline content, by its place in the lot.
func (l *lot) find(offset, size int64) ([]byte, bool) {
	if l.starts == nil {
		start := 0
		for _, f := range l.files {
			l.starts, start = append(l.starts, start), start+len(f.Base().Content.Data)
		}
	}
	after, _ := slices.BinarySearch(l.starts, int(offset)+1)
	if after == 0 {
		return nil, false
	}
	data, offset := l.files[after-1].Base().Content.Data, offset-int64(l.starts[after-1])
	if offset+size > int64(len(data)) {
		return nil, false
	}
	return data[offset : offset+size : offset+size], true
}
