package sql

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/weirflow/weir/sdk"
)

// gather returns the FlowFiles that can run now, and holds the fragments of transactions that are not complete.
// A transaction takes the place of its last fragment.
func (p *PutSQL) gather(tx *sdk.Tx, files []*sdk.File) []item {
	items := make([]item, 0, len(files))
	for _, f := range files {
		text, id := "", ""
		if p.Fragments {
			text = f.Get(attrFragmentCount)
		}
		if text != "1" && text != "" {
			id = f.Get(attrFragmentID)
		}
		if id == "" {
			items = append(items, item{file: f})
		} else if count, err := strconv.Atoi(text); err != nil || count < 1 {
			items = append(items, item{file: f, refusal: fmt.Errorf("%s is %q, and must be a count", attrFragmentCount, text)})
		} else if f.Hold(id).Count >= count {
			fragments := tx.Release(id)
			items = appendUnit(items, fragments, order(fragments))
		}
	}
	for _, bin := range tx.Bins() {
		var refusal error
		if left := p.FragmentTimeout - time.Since(bin.Since); tx.Flushing() {
			refusal = errors.New("before the run ended")
		} else if p.FragmentTimeout > 0 && left <= 0 {
			refusal = fmt.Errorf("within the Transaction Timeout of %s", p.FragmentTimeout)
		} else {
			if p.FragmentTimeout > 0 {
				tx.WakeAfter(left)
			}
			break // the others are younger
		}
		fragments := tx.Release(bin.Name)
		items = appendUnit(items, fragments, fmt.Errorf("only %d of the transaction's %s fragments came %w",
			len(fragments), fragments[0].Get(attrFragmentCount), refusal))
	}
	return items
}

func appendUnit(items []item, files []*sdk.File, refusal error) []item {
	for i, f := range files {
		items = append(items, item{file: f, continues: i > 0, refusal: refusal})
	}
	return items
}

// order sorts a transaction's fragments, and checks that they are one whole.
func order(fragments []*sdk.File) error {
	indexes := make(map[*sdk.File]int, len(fragments))
	for _, f := range fragments {
		index, err := strconv.Atoi(f.Get(attrFragmentIndex))
		if indexes[f] = index; err != nil || index < 0 {
			return fmt.Errorf("a fragment of the transaction has %q for its %s", f.Get(attrFragmentIndex), attrFragmentIndex)
		}
		if count, _ := strconv.Atoi(f.Get(attrFragmentCount)); count != len(fragments) {
			return fmt.Errorf("the fragments of the transaction differ in %s", attrFragmentCount)
		}
	}
	slices.SortStableFunc(fragments, func(a, b *sdk.File) int { return cmp.Compare(indexes[a], indexes[b]) })
	for i := 1; i < len(fragments); i++ {
		if index := indexes[fragments[i]]; index == indexes[fragments[i-1]] {
			return fmt.Errorf("two fragments of the transaction have the %s %d", attrFragmentIndex, index)
		}
	}
	return nil
}
