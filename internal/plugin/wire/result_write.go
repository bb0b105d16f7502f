package wire

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/txn"
)

// A result is parts, then a summary, then the summary's length in four bytes. A Transform has a part for each FlowFile, so
// that the engine can judge one before it sees the next. Any other call has one.

// What is said of a FlowFile in a result. What it has in common with the input that it is, or comes from, is left out.
const (
	fateBits = 3 // routed, failed or dropped; else undecided or held

	isChanged = 1 << (iota + 1)
	hasAttributes
	hasNewContent
	hasContent
	hasRelationship // other than the last one's
	hasForks
	hasOrigins
	hasAddress
	hasNewAddress // other than the last one's
	hasError
	isPenalized
)

// fates are numbered by their places here.
var fates = [fateBits + 1]txn.Fate{txn.Undecided, txn.Routed, txn.Failed, txn.Dropped}

// The ways to say what a FlowFile's content is.
const (
	contentSent    = iota
	contentInInput // a part of an input's inline content
	contentInLast  // a part of the last that was sent, as with forks
	contentInFile
)

const (
	// fullResult is the size at which a Transform's call ends early, and the rest of its batch takes another.
	fullResult = 16 << 20
	// maxSentContent is the inline content in one result. More goes to a content file.
	maxSentContent = 64 << 20
)

type resultWriter struct {
	fileCodec
	relationship, address string
	returned              string
	sent                  []byte
}

// WriteTransformed adds what a Transform returned, and did to f since mark. It tells whether there is room for more.
func (m *Mirror) WriteTransformed(w *Writer, f *txn.File, mark txn.Mark, relationship string, err error) (room bool) {
	w.Uint(bit(relationship != m.result.returned, 1) | bit(err != nil, 2))
	if relationship != m.result.returned {
		m.result.returned = relationship
		w.Text(relationship)
	}
	if err != nil {
		w.Error(err)
	} else {
		m.writeFile(w, f, f.Base())
		m.writeChanges(w, mark)
	}
	return w.Size() < fullResult
}

// WriteResult adds all that a call did, the error that it returned, and the summary.
func (m *Mirror) WriteResult(w *Writer, err error) {
	for _, f := range slices.Concat(m.Inputs, m.released) {
		m.writeFile(w, f, f.Base())
	}
	m.writeChanges(w, txn.Mark{})
	holds := m.Tx.Holds()
	w.Count(len(holds))
	for _, hold := range holds {
		w.Uint(hold.File.Entry()).Text(hold.Bin)
	}
	m.WriteSummary(w.Error(err))
}

// WriteSummary ends a result with what no undo takes back.
func (m *Mirror) WriteSummary(w *Writer) {
	start, changes := len(w.head), m.Tx.Changes()
	w.Uint(uint64(cmp.Or(m.Tx.LastID(), m.lastID))).Bool(m.dataUsed).Error(changes.Broken).Bool(!changes.Wake.IsZero())
	if !changes.Wake.IsZero() {
		w.Int(int64(time.Until(changes.Wake)))
	}
	keys, prefixes := m.Tx.StateRead()
	w.Texts(slices.Compact(slices.Sorted(slices.Values(keys)))).Texts(prefixes)
	w.head = binary.LittleEndian.AppendUint32(w.head, uint32(len(w.head)-start))
}

func (m *Mirror) writeChanges(w *Writer, mark txn.Mark) {
	changed := m.Tx.Mark() != mark
	if w.Bool(changed); !changed {
		return
	}
	c := m.Tx.Since(mark)
	w.Count(len(c.Roots))
	for _, f := range c.Roots {
		w.Count(len(f.Joined()))
		var before flowfile.ID
		for _, id := range f.Joined() {
			w.Int(int64(id - before))
			before = id
		}
		m.writeFile(w, f, &flowfile.FlowFile{})
	}
	w.Count(len(c.State))
	for _, change := range c.State {
		w.Text(change.Key).Bytes(change.Value)
	}
	w.Count(len(c.Notes))
	for _, note := range c.Notes {
		w.Bytes(note)
	}
	w.Count(len(c.Counts))
	for _, count := range c.Counts {
		w.Text(count.Name).Int(count.Delta)
	}
}

func (m *Mirror) writeFile(w *Writer, f *txn.File, base *flowfile.FlowFile) {
	last, now := &m.result, f.Working()
	fate, relationship, err := f.Outcome()
	marks := uint64(max(slices.Index(fates[:], fate), 0)) | bit(f.Changed(), isChanged) | bit(f.ContentChanged(), hasNewContent) |
		bit(now.Attributes != base.Attributes, hasAttributes) | bit(!same(now.Origins, base.Origins), hasOrigins) |
		bit(now.Content.Extent != base.Content.Extent || !same(now.Content.Data, base.Content.Data), hasContent) |
		bit(relationship != last.relationship, hasRelationship) | bit(err != nil, hasError) | bit(f.Penalized(), isPenalized) |
		bit(f.Address() != "", hasAddress) | bit(f.Address() != "" && f.Address() != last.address, hasNewAddress) | bit(f.FirstChild() != nil, hasForks)
	if w.Uint(marks); f.Base() == nil {
		last.writeNumbers(w, now)
	}
	if marks&hasAttributes != 0 {
		last.writeLayers(w, now.Attributes, base.Attributes)
	}
	if marks&hasContent != 0 {
		m.writeContent(w, now.Content)
	}
	if marks&hasOrigins != 0 {
		last.writeOrigins(w, now.Origins)
	}
	if marks&hasRelationship != 0 {
		last.relationship = relationship
		w.Text(relationship)
	}
	if marks&hasNewAddress != 0 {
		last.address = f.Address()
		w.Text(last.address)
	}
	if err != nil {
		w.Error(err)
	}
	for child := f.FirstChild(); child != nil; child = child.Sibling() {
		m.writeFile(w, child, base)
		w.Bool(child.Sibling() != nil)
	}
}

func (m *Mirror) writeContent(w *Writer, content flowfile.Content) {
	data := content.Data
	for i, lot := range m.lots {
		if offset, ok := within(data, lot); ok {
			w.Uint(contentInInput).Count(i).Count(offset).Count(len(data))
			return
		}
	}
	if offset, ok := within(data, m.result.sent); ok {
		w.Uint(contentInLast).Count(offset).Count(len(data))
		return
	}
	if len(data) > 0 && len(w.body)+len(data) > maxSentContent {
		content = m.Tx.Pack(data)
	}
	if content.Extent != nil {
		writeExtent(w.Uint(contentInFile), content.Extent)
		return
	}
	m.result.sent = content.Data
	w.Uint(contentSent).content(content.Data)
}
