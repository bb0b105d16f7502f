package txn

import (
	"cmp"
	"io"
	"slices"

	"github.com/weirflow/weir/internal/flowfile"
)

// A plug-in's component works on a mirror of the engine's transaction. This file has what it takes to set one up, to read
// off what was done to it, and to do the same to the original.

// Remote is the original, as its mirror sees it.
type Remote interface {
	stateReader
	// IDs lends the ids above after, through last.
	IDs() (after, last flowfile.ID)
	// Release returns what was in a bin before the transaction, as inputs of the mirror.
	Release(bin string) []*File
	// NeedData is called before inline content is read, which need not have arrived until then.
	NeedData()
}

type stateReader interface {
	State(key string) []byte
	StateUnder(prefix string) map[string][]byte
}

// NewMirror returns a mirror whose bins stand as given.
func NewMirror(shared *Shared, env *Env, remote Remote, bins []Bin) *Tx {
	tx := &Tx{shared: shared, env: env, remote: remote}
	tx.bins.kept = make(map[string]*keptBin, len(bins))
	for _, bin := range bins {
		tx.bins.kept[bin.Name] = &keptBin{Bin: bin}
	}
	return tx
}

func (tx *Tx) committed() stateReader {
	if tx.remote != nil {
		return tx.remote
	}
	return tx.env.host
}

func (tx *Tx) needData() {
	if tx.remote != nil {
		tx.remote.NeedData()
	}
}

// Store returns the id of the data folder.
func (tx *Tx) Store() flowfile.StoreID { return tx.shared.Store }

// LendIDs gives away the ids above after, through last.
func (tx *Tx) LendIDs() (after, last flowfile.ID) {
	if tx.nextID == tx.lastID {
		tx.takeIDs()
	}
	after, tx.nextID = tx.nextID, tx.lastID
	return after, tx.lastID
}

// ReturnIDs takes back the last loan's ids above after.
func (tx *Tx) ReturnIDs(after flowfile.ID) { tx.nextID = after }

// LastID returns the newest id that the transaction has given to a FlowFile.
func (tx *Tx) LastID() flowfile.ID { return tx.nextID }

// Since returns the new FlowFiles, state, notes and counts since m, and the wish to be woken.
func (tx *Tx) Since(m Mark) Changes {
	return Changes{Roots: tx.roots[m.roots:], State: tx.state.changes[m.state:], Notes: tx.notes[m.notes:], Counts: tx.counts[m.counts:], Wake: tx.wake}
}

// StateRead returns the keys and prefixes that the transaction has read.
func (tx *Tx) StateRead() (keys, prefixes []string) { return tx.state.readKeys, tx.state.readPrefixes }

// AddStateRead counts keys and prefixes as read.
func (tx *Tx) AddStateRead(keys, prefixes []string) {
	tx.state.readKeys, tx.state.readPrefixes = append(tx.state.readKeys, keys...), append(tx.state.readPrefixes, prefixes...)
}

// Hold is an input that a transaction has put in a bin.
type Hold struct {
	File *File
	Bin  string
}

// Holds returns the holds that stand, in the order they were made.
func (tx *Tx) Holds() (all []Hold) {
	for name, c := range tx.bins.changes {
		for _, h := range c.added {
			if h.stands() {
				all = append(all, Hold{h.file, name})
			}
		}
	}
	slices.SortFunc(all, func(a, b Hold) int { return cmp.Compare(a.File.hold, b.File.hold) })
	return all
}

// Keep places finished content of at most MaxInline, in memory while the transaction has room.
func (tx *Tx) Keep(data []byte) flowfile.Content { return tx.keep(data) }

// Pack places finished content in a content file.
func (tx *Tx) Pack(data []byte) flowfile.Content { return tx.packAway(data) }

// ReadContent reads a content file.
func (tx *Tx) ReadContent(id flowfile.ContentID) io.ReaderAt { return contentFile{tx, id} }

// CreateContent begins a content file, without a buffer. It must be closed before the commit.
func (tx *Tx) CreateContent() (flowfile.ContentID, io.WriteCloser, error) {
	f, err := tx.newFile(1)
	if err != nil {
		return 0, nil, err
	}
	return f.id, closingFile{f}, nil
}

type closingFile struct{ *newFile }

func (f closingFile) Close() error { return f.close() }

// Working returns the FlowFile as it now stands, to be read or overwritten.
func (f *File) Working() *flowfile.FlowFile {
	f.seal()
	return &f.now
}

// SetChanged sets what Changed and ContentChanged tell.
func (f *File) SetChanged(changed, content bool) { f.changed, f.newContent = changed, content }

// Adopt adds a FlowFile that a mirror made: a fork of parent, or else one that descends from joined, if from any.
func (tx *Tx) Adopt(parent *File, joined []flowfile.ID) *File {
	f := tx.memory.file()
	f.tx, f.joined, f.now.Store = tx, joined, tx.shared.Store
	if parent == nil {
		tx.roots = append(tx.roots, f)
	} else {
		parent.addChild(f)
	}
	return f
}
