package parquet

import (
	"bytes"
	"cmp"
	"iter"
	"math"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weirflow/weir/sdk/record"
)

// maxBoundBytes keeps long texts out of the footer.
const maxBoundBytes = 256

// bounds finds a column's least and greatest value, by which query engines pass over row groups. A wrong one loses
// rows there, so in any doubt there is none.
type bounds struct {
	least, most []byte
	unknown     bool
}

func (b *bounds) add(c *column, values iter.Seq[[]byte]) {
	if b.unknown = b.unknown || c.physical == format.Int96; b.unknown {
		return
	}
	least, most := b.least, b.most
	for v := range values {
		if c.width == 0 {
			v = v[4:]
		}
		switch {
		case c.typ.Kind == record.KindFloat && math.IsNaN(c.float(v)):
			b.unknown = true
			return
		case least == nil:
			least, most = v, v
		case c.compare(v, least) < 0:
			least = v
		case c.compare(v, most) > 0:
			most = v
		}
	}
	if b.unknown = max(len(least), len(most)) > maxBoundBytes; !b.unknown {
		b.least, b.most = bytes.Clone(least), bytes.Clone(most)
	}
}

func (b *bounds) result(c *column) (least, most []byte) {
	if b.unknown || b.least == nil {
		return nil, nil
	}
	if c.typ.Kind == record.KindFloat { // the format wants a zero to bound both zeros
		if c.float(b.least) == 0 {
			b.least[c.width-1] = 0x80
		}
		if c.float(b.most) == 0 {
			b.most[c.width-1] = 0
		}
	}
	return b.least, b.most
}

func (c *column) compare(a, b []byte) int {
	switch {
	case c.unsigned:
		return cmp.Compare(uint64(c.integer(a)), uint64(c.integer(b)))
	case c.isInteger():
		return cmp.Compare(c.integer(a), c.integer(b))
	case c.typ.Kind == record.KindFloat:
		return cmp.Compare(c.float(a), c.float(b))
	case c.typ.Kind != record.KindDecimal:
		return bytes.Compare(a, b)
	}
	// Two's complement, of one size or in the fewest bytes: a longer one lies further from zero.
	signA, signB := int(int8(a[0])>>7|1), int(int8(b[0])>>7|1)
	return cmp.Or(cmp.Compare(signA, signB), signA*cmp.Compare(len(a), len(b)), bytes.Compare(a, b))
}
