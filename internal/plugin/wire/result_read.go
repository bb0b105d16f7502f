package wire

import (
	"bytes"
	"encoding/binary"
	"time"
	"unsafe"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/txn"
)

type resultReader struct {
	*Reader
	fileCodec
	relationship, address string
	returned              string
	sent                  flowfile.Content
}

// fileCost is the memory of a new FlowFile: its working copy, and the one that is queued.
const fileCost = unsafe.Sizeof(txn.File{}) + unsafe.Sizeof(flowfile.FlowFile{})

// ReadSummary begins to take over a result. Here and in what follows, r.Err tells whether it was sound; if not, the
// caller must undo what was taken.
func (o *Original) ReadSummary(r *Reader) {
	o.result.Reader = r
	end := len(r.head) - 4
	if end < 0 || int64(binary.LittleEndian.Uint32(r.head[end:])) > int64(end) {
		r.Refuse("a result has no summary")
		return
	}
	start := end - int(binary.LittleEndian.Uint32(r.head[end:]))
	parts := r.head[:start]
	r.head = r.head[start:end]
	lastID, dataUsed, broken := flowfile.ID(r.Uint()), r.Bool(), r.Error()
	wakes, wake := r.Bool(), time.Duration(0)
	if wakes {
		wake = time.Duration(r.Int())
	}
	keys, prefixes := r.Texts(), r.Texts()
	loan := &o.loans[len(o.loans)-1]
	if lastID < loan.after || lastID > loan.last {
		r.Refuse("it gives back ids that were not lent")
	}
	if r.err != nil {
		return
	}
	if loan.after < loan.last {
		o.tx.ReturnIDs(lastID)
	}
	r.head, loan.last = parts, lastID
	o.tx.AddStateRead(keys, prefixes)
	if len(o.lots[0].files) > 0 {
		o.Habits.IgnoresContent = !dataUsed
	}
	if wakes {
		o.tx.WakeAfter(wake)
	}
	if broken != nil {
		_ = o.tx.Break(&txn.HaltError{Err: broken}) // a fault of the store has broken it already
	}
}

// More tells whether the result has another FlowFile's part.
func (o *Original) More() bool { return len(o.result.head) > 0 }

// ReadTransformed does to f what the Transform did, and returns what that returned.
func (o *Original) ReadTransformed(f *txn.File) (relationship string, err error) {
	r := &o.result
	marks := r.Uint()
	if marks&1 != 0 {
		r.returned = r.OwnText()
	}
	if marks&2 != 0 {
		return r.returned, r.Error()
	}
	o.readFile(f, f.Base(), 0)
	o.readChanges()
	return r.returned, nil
}

// ReadResult does all that a call did, and returns the error that it returned.
func (o *Original) ReadResult(r *Reader) error {
	o.ReadSummary(r)
	for _, f := range o.inputs {
		o.readFile(f, f.Base(), 0)
	}
	o.readChanges()
	o.readHolds()
	return r.Error()
}

func (o *Original) readHolds() {
	r := &o.result
	count := r.Count(0)
	if count == 0 {
		return
	}
	byEntry := make(map[uint64]*txn.File, len(o.inputs))
	for _, f := range o.inputs {
		byEntry[f.Entry()] = f
	}
	for range count {
		entry, bin := r.Uint(), r.OwnText()
		if byEntry[entry] == nil {
			r.Refuse("it holds what is not an input")
			return
		}
		byEntry[entry].Hold(bin)
		delete(byEntry, entry)
	}
}

func (o *Original) readChanges() {
	r := &o.result
	if !r.Bool() {
		return
	}
	const cost = 96
	for n := r.Count(fileCost); n > 0 && r.err == nil; n-- {
		var id flowfile.ID
		joined := ReadList(r.Reader, func() flowfile.ID {
			id += flowfile.ID(r.Int())
			return id
		})
		o.readFile(o.tx.Adopt(nil, joined), &flowfile.FlowFile{}, 0)
	}
	for n := r.Count(cost); n > 0 && r.err == nil; n-- {
		o.tx.SetState(r.OwnText(), bytes.Clone(r.Bytes()))
	}
	for n := r.Count(cost); n > 0 && r.err == nil; n-- {
		o.tx.AddNote(bytes.Clone(r.Bytes()))
	}
	for n := r.Count(cost); n > 0 && r.err == nil; n-- {
		o.tx.Count(r.OwnText(), r.Int())
	}
}

func (o *Original) readFile(f *txn.File, base *flowfile.FlowFile, depth int) {
	r, now := &o.result, f.Working()
	marks := r.Uint()
	if f.Base() == nil {
		now.Attributes, now.Content, now.Origins = base.Attributes, base.Content, base.Origins
		if r.readNumbers(r.Reader, now); !o.claim(now.ID) {
			r.Refuse("a FlowFile has an id that was not lent, or is taken")
		}
	}
	if marks&hasAttributes != 0 {
		now.Attributes = r.readLayers(r.Reader, base.Attributes)
	}
	if marks&hasContent != 0 {
		now.Content = o.readFileContent()
	}
	if marks&hasOrigins != 0 {
		now.Origins = r.readOrigins(r.Reader)
	}
	f.SetChanged(marks&isChanged != 0, marks&hasNewContent != 0)
	r.readOutcome(f, marks)
	for more := marks&hasForks != 0; more && r.spend(int64(fileCost)); more = r.Bool() {
		if depth == maxNesting {
			r.Refuse("forks are nested more than %d deep", maxNesting)
			return
		}
		o.readFile(o.tx.Adopt(f, nil), base, depth+1)
	}
}

func (r *resultReader) readOutcome(f *txn.File, marks uint64) {
	if marks&hasRelationship != 0 {
		r.relationship = r.OwnText()
	}
	if marks&hasNewAddress != 0 {
		r.address = r.Text()
	}
	if marks&hasAddress != 0 {
		f.SetAddress(r.address)
	}
	if marks&isPenalized != 0 {
		f.Penalize()
	}
	var err error
	if marks&hasError != 0 {
		err = r.Error()
	}
	switch fates[marks&fateBits] {
	case txn.Routed:
		f.Route(r.relationship)
	case txn.Failed:
		f.Route(r.relationship)
		f.Fail(err)
	case txn.Dropped:
		f.Drop()
	default:
	}
}

func (o *Original) readFileContent() flowfile.Content {
	r := &o.result
	switch r.Uint() {
	case contentSent:
		if data := r.content(); len(data) <= txn.MaxInline {
			r.sent = o.tx.Keep(data)
			return r.sent
		}
	case contentInInput:
		lot := &o.lots[r.upTo(int64(len(o.lots)-1))]
		if data, ok := lot.find(r.upTo(1<<61), r.upTo(1<<61)); ok {
			return flowfile.Content{Data: data}
		}
	case contentInLast:
		offset := r.upTo(r.sent.Size())
		return r.sent.Slice(offset, r.upTo(r.sent.Size()-offset))
	case contentInFile:
		if extent := readExtent(r.Reader); extent.Offset+extent.Size <= o.ends[extent.File] && o.ends[extent.File] > 0 {
			return flowfile.Content{Extent: extent}
		}
	}
	r.Refuse("a FlowFile has content that the call neither got nor wrote")
	return flowfile.Content{}
}
