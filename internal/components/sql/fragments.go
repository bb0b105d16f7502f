package sql

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/sdk"
)

// gather appends to items the FlowFiles that can run now, and holds the fragments of transactions that are not complete.
// A transaction takes the place of its last fragment.
func (p *PutSQL) gather(tx *sdk.Tx, files []*sdk.File, items []item) []item {
	items = slices.Grow(items, len(files))
	for _, f := range files {
		text, id := "", ""
		if p.Fragments {
			text = f.Get(fragment.Count)
		}
		if text != "1" && text != "" {
			id = f.Get(fragment.ID)
		}
		if id == "" {
			items = append(items, item{file: f, waitsFrom: never})
		} else if count, err := strconv.Atoi(text); err != nil || count < 1 {
			items = appendUnit(items, []*sdk.File{f}, fmt.Errorf("%s is %q, and must be a count", fragment.Count, text))
		} else if f.Hold(id).Count >= count {
			fragments := tx.Release(id)
			items = appendUnit(items, fragments, order(fragments))
		}
	}
	for _, bin := range tx.Bins() {
		var refusal error
		if tx.Flushing() {
			refusal = errors.New("before the run ended")
		} else if p.FragmentTimeout > 0 && time.Since(bin.Since) >= p.FragmentTimeout {
			refusal = fmt.Errorf("within the Transaction Timeout of %s", p.FragmentTimeout)
		} else {
			p.await(tx, bin)
			break // the others are younger
		}
		fragments := tx.Release(bin.Name)
		items = appendUnit(items, fragments, fmt.Errorf("only %d of the transaction's %s fragments came %w",
			len(fragments), fragments[0].Get(fragment.Count), refusal))
	}
	return items
}

// longWait is when a transaction without a timeout starts to look stuck.
const longWait = time.Minute

// await asks to be called when the oldest transaction is due, or else says from time to time that it waits.
func (p *PutSQL) await(tx *sdk.Tx, oldest sdk.Bin) {
	if p.FragmentTimeout > 0 {
		tx.WakeAfter(p.FragmentTimeout - time.Since(oldest.Since))
		return
	}
	if time.Since(oldest.Since) >= longWait && time.Since(p.lastWarning) >= longWait {
		p.lastWarning = time.Now()
		tx.Env().Log().Warn("a transaction still lacks fragments; if some were filtered out, set Support Fragmented Transactions to false",
			fragment.ID, oldest.Name, "held", oldest.Count, "for", time.Since(oldest.Since).Round(time.Second))
	}
	tx.WakeAfter(longWait)
}

func appendUnit(items []item, files []*sdk.File, refusal error) []item {
	for i, f := range files {
		items = append(items, item{file: f, continues: i > 0, waitsFrom: never, refusal: refusal})
	}
	return items
}

// order sorts a transaction's fragments, and checks that they are one whole.
func order(fragments []*sdk.File) error {
	indexes := make(map[*sdk.File]int, len(fragments))
	for _, f := range fragments {
		index, err := strconv.Atoi(f.Get(fragment.Index))
		if indexes[f] = index; err != nil || index < 0 {
			return fmt.Errorf("a fragment of the transaction has %q for its %s", f.Get(fragment.Index), fragment.Index)
		}
		if count, _ := strconv.Atoi(f.Get(fragment.Count)); count != len(fragments) {
			return fmt.Errorf("the fragments of the transaction differ in %s", fragment.Count)
		}
	}
	slices.SortStableFunc(fragments, func(a, b *sdk.File) int { return cmp.Compare(indexes[a], indexes[b]) })
	for i := 1; i < len(fragments); i++ {
		if index := indexes[fragments[i]]; index == indexes[fragments[i-1]] {
			return fmt.Errorf("two fragments of the transaction have the %s %d", fragment.Index, index)
		}
	}
	return nil
}
