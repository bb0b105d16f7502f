package merge

import (
	"container/list"
	"context"
	"time"

	"github.com/weirflow/weir/sdk"
)

const (
	// linger lets the rest of a burst join a bin that has reached its minimums.
	linger = 10 * time.Millisecond

	// What a held FlowFile is taken to cost beside its content: itself with its attributes, and each origin.
	fileOverhead   = 512
	originOverhead = 80
)

// bin is what is known of the FlowFiles that the engine holds under one name.
type bin struct {
	name   string
	since  time.Time
	files  int
	bytes  int64
	memory int64

	records  int    // of MergeRecord
	schema   string // likewise; empty while no record has a declared one
	expected int    // fragments in all, or 0 while that is not known
	indexes  map[int]bool

	byAge, byReadiness *list.Element
}

// merger is the part of a processor that fills and merges bins.
type merger interface {
	// offer holds or fails f. It may close bins.
	offer(c *call, f *sdk.File) error
	// merge returns the FlowFile that it made of files, if any, and those of them that went into it.
	merge(c *call, files []*sdk.File, why reason) (merged *sdk.File, parts []*sdk.File, err error)
}

// bins is one step's open bins. A name has at most one, which is what keeps its FlowFiles in order.
// Nothing here looks at all bins for one FlowFile: what may be due next is at the front of a list.
type bins struct {
	*Binning
	maxBins   int
	maxMemory int64

	byName     map[string]*bin
	byAge      list.List
	ready      list.List // those that have reached their minimums, in that order
	readySince time.Time
	files      int
	memory     int64
	unsure     bool // the engine may have undone the last call
	warned     bool
}

// call is one transaction's work on the bins.
type call struct {
	*bins
	ctx    context.Context
	tx     *sdk.Tx
	merger merger
	now    time.Time
}

func (bs *bins) process(ctx context.Context, tx *sdk.Tx, files []*sdk.File, m merger) error {
	c := &call{bins: bs, ctx: ctx, tx: tx, merger: m, now: time.Now()}
	queueIsDry := len(files) == 0
	if bs.unsure {
		files = append(c.reconcile(), files...)
	}
	bs.unsure = true
	before := bs.files
	for _, f := range files {
		if err := m.offer(c, f); err != nil {
			return err
		}
	}
	if err := c.closeDue(queueIsDry); err != nil {
		return err
	}
	bs.unsure = bs.files != before+len(files) // a call that only holds is never undone
	c.askToWake()
	return nil
}

// reconcile empties all bins if the engine took back some holds, and returns their FlowFiles to be offered again.
func (c *call) reconcile() (again []*sdk.File) {
	held, files := c.tx.Bins(), 0
	for _, b := range held {
		files += b.Count
	}
	if files == c.files {
		return nil
	}
	for _, b := range held {
		again = append(again, c.tx.Release(b.Name)...)
	}
	*c.bins = bins{Binning: c.Binning, maxBins: c.maxBins, maxMemory: c.maxMemory, warned: c.warned}
	return again
}

// hold puts f in the named bin, which it opens if need be.
func (c *call) hold(name string, f *sdk.File) *bin {
	b := c.byName[name]
	if b == nil {
		if c.byName == nil {
			c.byName = map[string]*bin{}
		}
		b = &bin{name: name, since: c.now}
		c.byName[name], b.byAge = b, c.byAge.PushBack(b)
	}
	f.Hold(name)
	memory := int64(fileOverhead + len(f.Input().Data) + len(f.Origins())*originOverhead)
	b.files, b.bytes, b.memory = b.files+1, b.bytes+f.Size(), b.memory+memory
	c.files, c.memory = c.files+1, c.memory+memory
	return b
}

// markReady lets b leave as soon as no input waits.
func (c *call) markReady(b *bin) {
	if b.byReadiness != nil {
		return
	}
	if c.ready.Len() == 0 {
		c.readySince = c.now
	}
	b.byReadiness = c.ready.PushBack(b)
}

// release forgets b, and returns its FlowFiles.
func (c *call) release(b *bin) []*sdk.File {
	delete(c.byName, b.name)
	c.byAge.Remove(b.byAge)
	if b.byReadiness != nil {
		c.ready.Remove(b.byReadiness)
	}
	c.files, c.memory = c.files-b.files, c.memory-b.memory
	return c.tx.Release(b.name)
}

// closeDue runs after a batch and not within it, so that more keys than bins still make merges of some size.
func (c *call) closeDue(queueIsDry bool) error {
	for c.byAge.Len() > 0 {
		b, why := c.due(queueIsDry)
		if b == nil {
			break
		}
		if err := c.close(b, why); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) due(queueIsDry bool) (*bin, reason) {
	oldest := c.byAge.Front().Value.(*bin)
	crowded, heavy := len(c.byName) > c.maxBins, c.memory > c.maxMemory
	switch {
	case c.ready.Len() > 0 && (queueIsDry || crowded || heavy || c.tx.Flushing()):
		return c.ready.Front().Value.(*bin), minimumsReached
	case c.MaxAge > 0 && c.now.Sub(oldest.since) >= c.MaxAge:
		return oldest, tooOld
	case crowded:
		return oldest, tooManyBins
	case heavy:
		c.warnOfMemory()
		return oldest, tooMuchMemory
	case c.tx.Flushing():
		return oldest, endOfInput
	}
	return nil, reason{}
}

func (c *call) warnOfMemory() {
	if !c.warned && !c.defragments() {
		c.tx.Env().Log().Warn(`bins are merged before they reach their minimum; raise "Maximum Bin Memory" for larger ones`,
			"limit", sdk.Size(c.maxMemory), "bins", len(c.byName))
	}
	c.warned = true
}

func (c *call) askToWake() {
	if c.ready.Len() > 0 {
		c.tx.WakeAfter(linger - time.Since(c.readySince))
	}
	if oldest := c.byAge.Front(); oldest != nil && c.MaxAge > 0 {
		c.tx.WakeAfter(c.MaxAge - time.Since(oldest.Value.(*bin).since))
	}
}
