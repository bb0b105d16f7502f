// Package txn is the working copy of one transaction: what a component reads and changes before the engine commits.
// The SDK's File, Tx and Env are these types with fewer methods.
package txn

import (
	"sync/atomic"
	"time"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store"
)

// Shared is what all transactions of one flow have in common.
type Shared struct {
	Store    flowfile.StoreID
	Contents store.Contents
	LastID   atomic.Uint64
}

// idsAtOnce keeps one step's ids in runs, which provenance stores almost for free.
const idsAtOnce = 4096

// Tx collects one transaction's changes. One goroutine uses it at a time, and Reset readies it for the next.
type Tx struct {
	shared *Shared
	env    *Env
	remote Remote // nil unless it mirrors a transaction of another process
	now    time.Time
	memory arena

	nextID, lastID flowfile.ID

	roots    []*File // those made from nothing or from several parents
	released []*File // those taken out of bins
	bins     bins
	state    stateEdits
	cached   Cached
	wishes   []Wish
	notes    [][]byte
	counts   []Count
	created  []flowfile.ContentID
	opened   map[flowfile.ContentID]store.ContentReader
	detached int64
	inline   int64 // bytes of new content that stay in memory
	buffered int64 // bytes that unfinished writes hold
	pack     *newFile
	growth   float64 // of the content in the last write, which the next is likely to repeat
	wake     time.Time
	flushing bool
	broken   error
}

// Count adds to one of the step's counters.
type Count struct {
	Name  string
	Delta int64
}

// New returns a transaction for the step that env describes.
func New(shared *Shared, env *Env) *Tx { return &Tx{shared: shared, env: env} }

// Begin starts a transaction. Flushing says that no more input will come.
func (tx *Tx) Begin(flushing bool) {
	tx.now, tx.flushing = time.Time{}, flushing
}

// Reset forgets the transaction, committed or not. Its Files must no longer be used.
func (tx *Tx) Reset() {
	tx.closePack()
	tx.closeContents()
	tx.memory.release()
	tx.ForgetBins()
	tx.cached.release()
	tx.wishes = nil
	tx.roots, tx.state, tx.notes, tx.counts, tx.created = nil, stateEdits{}, nil, nil, nil
	tx.detached, tx.inline, tx.wake, tx.broken = 0, 0, time.Time{}, nil
}

// Env returns the step's surroundings.
func (tx *Tx) Env() *Env { return tx.env }

// Input returns the working copy of a FlowFile that stands in a queue as entry.
func (tx *Tx) Input(base *flowfile.FlowFile, entry uint64) *File {
	f := tx.memory.file()
	f.tx, f.base, f.entry, f.now = tx, base, entry, *base
	return f
}

// Create makes a FlowFile that enters the flow here, from the outside address if there is one.
func (tx *Tx) Create(address string) *File {
	f, millis := tx.memory.file(), tx.millis()
	id := tx.newID()
	f.tx, f.address = tx, address
	f.now = flowfile.FlowFile{Store: tx.shared.Store, ID: id, Root: id, Entered: millis, LineageStart: millis}
	tx.roots = append(tx.roots, f)
	return f
}

// Join makes an empty FlowFile that descends from all of parents.
func (tx *Tx) Join(parents []*File) *File {
	f := tx.Create("")
	for _, parent := range parents {
		f.joined = append(f.joined, parent.now.ID)
		if parent.now.LineageStart <= f.now.LineageStart {
			f.now.Root, f.now.LineageStart = parent.now.Root, parent.now.LineageStart
		}
	}
	return f
}

// Clone returns a copy of f with its own id, for a second route.
func (tx *Tx) Clone(f *flowfile.FlowFile) *flowfile.FlowFile {
	clone := tx.memory.flowFile(f)
	clone.ID = tx.newID()
	return clone
}

func (tx *Tx) newID() flowfile.ID {
	if tx.nextID == tx.lastID {
		tx.takeIDs()
	}
	tx.nextID++
	return tx.nextID
}

func (tx *Tx) takeIDs() {
	if tx.remote != nil {
		tx.nextID, tx.lastID = tx.remote.IDs()
		return
	}
	tx.lastID = flowfile.ID(tx.shared.LastID.Add(idsAtOnce))
	tx.nextID = tx.lastID - idsAtOnce
}

// millis reads the clock once, at first need, since a poll may wait long before it makes anything.
func (tx *Tx) millis() int64 {
	if tx.now.IsZero() {
		tx.now = time.Now()
	}
	return tx.now.UnixMilli()
}

// AddNote saves a note for the step, to be handed back once this transaction is durable.
func (tx *Tx) AddNote(note []byte) { tx.notes = append(tx.notes, note) }

// Count adds to a counter of the step.
func (tx *Tx) Count(name string, delta int64) { tx.counts = append(tx.counts, Count{name, delta}) }

// WakeAfter asks for a call no later than d from now, even if no input arrives.
func (tx *Tx) WakeAfter(d time.Duration) {
	if at := time.Now().Add(d); tx.wake.IsZero() || at.Before(tx.wake) {
		tx.wake = at
	}
}

// Flushing tells whether no more input will come.
func (tx *Tx) Flushing() bool { return tx.flushing }

// Break records a fault that the component cannot see or mend, such as a full disk. The transaction will not commit.
func (tx *Tx) Break(err error) error {
	if tx.broken == nil {
		tx.broken = err
	}
	return err
}

// Mark is a point in a transaction.
type Mark struct{ roots, state, notes, counts, cached, wishes int }

// Mark returns the present point.
func (tx *Tx) Mark() Mark {
	return Mark{len(tx.roots), len(tx.state.changes), len(tx.notes), len(tx.counts), len(tx.cached.Changes), len(tx.wishes)}
}

// Undo takes back the new FlowFiles, state, notes, counts, cache entries and wishes since m. Each input is undone by itself.
func (tx *Tx) Undo(m Mark) {
	tx.roots, tx.notes, tx.counts = tx.roots[:m.roots], tx.notes[:m.notes], tx.counts[:m.counts]
	tx.state.undo(m.state)
	tx.cached.undo(m.cached)
	tx.wishes = tx.wishes[:m.wishes]
}

// Changes is what a transaction did, apart from its inputs.
type Changes struct {
	Released []*File
	Roots    []*File
	State    []StateChange
	Cache    CacheEdits
	Wishes   []Wish
	Notes    [][]byte
	Counts   []Count
	Contents []flowfile.ContentID // new content files, whether or not anything uses them
	Wake     time.Time
	Broken   error
}

// Changes returns what the transaction has done so far.
func (tx *Tx) Changes() Changes {
	tx.closePack()
	return Changes{
		Released: tx.released, Roots: tx.roots, State: tx.state.changes, Notes: tx.notes, Counts: tx.counts,
		Cache: tx.cached.CacheEdits, Wishes: tx.wishes, Contents: tx.created, Wake: tx.wake, Broken: tx.broken,
	}
}
