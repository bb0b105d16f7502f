package parquet

import (
	"iter"
	"math/bits"
)

// dictionary numbers the values of one column in one row group. Once it is full, or if it saves nothing on the first
// page, it is closed, and later pages are plain.
type dictionary struct {
	indexes map[string]int32
	values  []byte // plain
	count   int32
	closed  bool
}

func (d *dictionary) heldBytes() int {
	const perEntry = 48
	if d.closed {
		return len(d.values)
	}
	return 2*len(d.values) + perEntry*len(d.indexes)
}

// add returns the indexes of a page's values, which take plainBytes, or nil if the page must be plain.
func (d *dictionary) add(page iter.Seq[[]byte], plainBytes, maxBytes int) (indexes []int32) {
	if d.closed {
		return nil
	}
	if d.indexes == nil {
		d.indexes = map[string]int32{}
	}
	before := *d
	for value := range page {
		index, known := d.indexes[string(value)]
		if !known {
			index = d.count
			d.indexes[string(value)], d.values, d.count = index, append(d.values, value...), index+1
		}
		if indexes = append(indexes, index); len(d.values) > maxBytes {
			break
		}
	}
	savesNothing := before.count == 0 && len(d.values)+len(indexes)*bits.Len32(uint32(d.count))/8 >= plainBytes
	if len(d.values) > maxBytes || savesNothing {
		*d = dictionary{values: before.values, count: before.count, closed: true}
		return nil
	}
	return indexes
}
