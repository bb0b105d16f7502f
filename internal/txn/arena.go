package txn

import (
	"sync"

	"github.com/weirflow/weir/internal/flowfile"
)

// arena allocates in slabs, since one allocation for each FlowFile at each hop would outweigh the hop itself.
// Slabs start small and double, so a trickle wastes little.
type arena struct {
	pages []*page // working copies, used again after the transaction
	used  int

	flowFiles  []flowfile.FlowFile
	layers     []flowfile.Layer
	attributes []flowfile.Attribute
}

const (
	pageSize = 32
	maxSlab  = 128
	// maxSlabContent keeps large FlowFiles out of slabs, where any neighbour that lives on would keep them alive.
	maxSlabContent = 8 << 10
)

type page [pageSize]File

var sparePages = sync.Pool{New: func() any { return new(page) }}

func (a *arena) file() *File {
	if a.used == len(a.pages)*pageSize {
		a.pages = append(a.pages, sparePages.Get().(*page))
	}
	a.used++
	return &a.pages[len(a.pages)-1][(a.used-1)%pageSize]
}

func (a *arena) release() {
	for i, p := range a.pages {
		clear(p[:min(pageSize, a.used-i*pageSize)])
		sparePages.Put(p)
	}
	*a = arena{}
}

func (a *arena) flowFile(f *flowfile.FlowFile) *flowfile.FlowFile {
	if len(f.Content.Data) > maxSlabContent {
		return new(*f)
	}
	return place(&a.flowFiles, f)
}

func (a *arena) layer(l flowfile.Layer) *flowfile.Layer { return place(&a.layers, &l) }

func place[T any](slab *[]T, value *T) *T {
	if len(*slab) == cap(*slab) {
		*slab = make([]T, 0, min(2*cap(*slab)+1, maxSlab))
	}
	*slab = append(*slab, *value)
	return &(*slab)[len(*slab)-1]
}

// push appends to a list that lives in the slab. It grows in place while it is the last list there, as it is when
// a step edits one FlowFile after another.
func (a *arena) push(list []flowfile.Attribute, next flowfile.Attribute) []flowfile.Attribute {
	n, end := len(list), len(a.attributes)
	last := n > 0 && end > 0 && &list[n-1] == &a.attributes[end-1]
	if !last || end == cap(a.attributes) {
		if cap(a.attributes)-end <= n {
			a.attributes = make([]flowfile.Attribute, 0, max(min(2*cap(a.attributes), 8*maxSlab), 2*n+4))
		}
		a.attributes = append(a.attributes, list...)
	}
	a.attributes = append(a.attributes, next)
	end = len(a.attributes)
	return a.attributes[end-n-1 : end : end]
}
