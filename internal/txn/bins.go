package txn

import (
	"cmp"
	"slices"
	"time"

	"github.com/weirflow/weir/internal/flowfile"
)

// Bin describes inputs that a step holds between transactions. They count as still in their queues.
type Bin struct {
	Name  string
	Count int
	Bytes int64
	Since time.Time
}

// HeldEntry is one FlowFile in a bin.
type HeldEntry struct {
	File  *flowfile.FlowFile
	Entry uint64
}

type bins struct {
	kept    map[string]*keptBin
	changes map[string]*binChange // of the open transaction
	holds   uint32
}

type keptBin struct {
	Bin
	entries []HeldEntry
}

type binChange struct {
	Bin          // as the transaction sees it
	emptied bool // what was kept before has been released
	added   []hold
}

// hold is one call of Hold. A later one on the same File outdates it.
type hold struct {
	file   *File
	number uint32
}

func (h hold) stands() bool { return h.file.fate == Held && h.file.hold == h.number }

func (b *bins) change(name string) *binChange {
	c := b.changes[name]
	if c == nil {
		c = &binChange{Bin: Bin{Name: name}}
		if kept := b.kept[name]; kept != nil {
			c.Bin = kept.Bin
		}
		if b.changes == nil {
			b.changes = map[string]*binChange{}
		}
		b.changes[name] = c
	}
	return c
}

// ForgetBins takes back the transaction's holds and releases.
func (tx *Tx) ForgetBins() {
	clear(tx.bins.changes)
	tx.released = nil
}

// Hold puts an input in a bin, as it came, and returns the bin as it then stands. Its forks go their own ways.
func (f *File) Hold(name string) Bin {
	if f.base == nil {
		panic("only an input can be held")
	}
	first, last := f.firstChild, f.lastChild
	f.Undo()
	f.firstChild, f.lastChild = first, last
	f.tx.bins.holds++
	f.fate, f.hold = Held, f.tx.bins.holds
	c := f.tx.bins.change(name)
	if c.Count == 0 {
		c.Since = time.Now()
	}
	c.Count, c.Bytes, c.added = c.Count+1, c.Bytes+f.Size(), append(c.added, hold{f, f.hold})
	return c.Bin
}

// Compact readies an input that stays in a bin for a long wait.
func (f *File) Compact() { f.base = f.base.Compact() }

// Bins returns the bins that hold anything, oldest first.
func (tx *Tx) Bins() []Bin {
	var all []Bin
	for name, kept := range tx.bins.kept {
		if tx.bins.changes[name] == nil {
			all = append(all, kept.Bin)
		}
	}
	for _, c := range tx.bins.changes {
		if c.Count > 0 {
			all = append(all, c.Bin)
		}
	}
	slices.SortFunc(all, func(a, b Bin) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Name, b.Name)) })
	return all
}

// Release empties a bin, and returns its FlowFiles as inputs of this transaction, in the order they were held.
func (tx *Tx) Release(name string) []*File {
	c := tx.bins.change(name)
	files := make([]*File, 0, c.Count)
	if kept := tx.bins.kept[name]; kept != nil && !c.emptied {
		if tx.remote != nil {
			files = tx.remote.Release(name)
		}
		for _, held := range kept.entries {
			files = append(files, tx.Input(held.File, held.Entry))
		}
		tx.released = append(tx.released, files...)
	}
	for _, h := range c.added {
		if h.stands() {
			h.file.fate = Undecided
			files = append(files, h.file)
		}
	}
	*c = binChange{Bin: Bin{Name: name}, emptied: true}
	return files
}

// CommitBins makes this transaction's holds and releases last.
func (tx *Tx) CommitBins() {
	for name, c := range tx.bins.changes {
		kept := tx.bins.kept[name]
		if kept == nil || c.emptied {
			kept = &keptBin{Bin: Bin{Name: name, Since: c.Since}}
		}
		for _, h := range c.added {
			if f := h.file; h.stands() {
				kept.entries = append(kept.entries, HeldEntry{f.base, f.entry})
				kept.Count, kept.Bytes = kept.Count+1, kept.Bytes+f.Size()
			}
		}
		if kept.Count == 0 {
			delete(tx.bins.kept, name)
			continue
		}
		if tx.bins.kept == nil {
			tx.bins.kept = map[string]*keptBin{}
		}
		tx.bins.kept[name] = kept
	}
	clear(tx.bins.changes)
}

// EmptyBins returns all that is held, for the engine to put back in its queues.
func (tx *Tx) EmptyBins() []HeldEntry {
	var all []HeldEntry
	for _, kept := range tx.bins.kept {
		all = append(all, kept.entries...)
	}
	tx.bins = bins{}
	return all
}

// Holding tells whether any bin held anything when the transaction began.
func (tx *Tx) Holding() bool { return len(tx.bins.kept) > 0 }

// UndoBins takes back the transaction's holds. What it released stays released, for the engine to settle.
func (tx *Tx) UndoBins() {
	for _, c := range tx.bins.changes {
		c.added = nil
	}
}
