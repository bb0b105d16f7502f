package merge

import (
	"bytes"
	"slices"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// recordCounter tells how many records a reader of the merge will find of parts[i], if that is certain.
type recordCounter func(i int, part *sdk.File) (count int, certain bool)

// carryOrigins gives merged the origins of its parts. One that is out of step would give a record another's key, so
// in any doubt there are none, and the tombstones are counted as skipped.
func carryOrigins(merged *sdk.File, parts []*sdk.File, records recordCounter) {
	if !slices.ContainsFunc(parts, func(f *sdk.File) bool { return len(f.Origins()) > 0 }) {
		return
	}
	if fromOneMessage(parts) {
		merged.SetOrigins(parts[0].Origins())
		return
	}
	if origins, inStep := joinOrigins(parts, records); inStep {
		merged.SetOrigins(withOwnKeys(origins))
		return
	}
	skipped := 0
	for _, f := range parts {
		skipped += tombstonesIn(f.Origins())
	}
	if skipped > 0 {
		merged.Tx().Count(sdk.CountTombstonesSkipped, int64(skipped))
	}
}

func fromOneMessage(parts []*sdk.File) bool {
	first := parts[0].Origins()
	return standsForAll(first) && !slices.ContainsFunc(parts[1:], func(f *sdk.File) bool {
		return !slices.EqualFunc(f.Origins(), first, func(a, b record.Origin) bool {
			return a.Offset == b.Offset && a.Partition == b.Partition && a.Stream == b.Stream && !a.Delete && bytes.Equal(a.Key, b.Key)
		})
	})
}

func joinOrigins(parts []*sdk.File, records recordCounter) (joined []record.Origin, inStep bool) {
	joined = make([]record.Origin, 0, len(parts))
	for i, f := range parts {
		count, certain := records(i, f)
		switch own := f.Origins(); {
		case !certain || count > maxOrigins-len(joined):
			return nil, false
		case len(own) == 0:
			joined = append(joined, make([]record.Origin, count)...)
		case standsForAll(own):
			for range count {
				joined = append(joined, own[0])
			}
		case len(own)-tombstonesIn(own) == count:
			joined = append(joined, own...)
		default:
			return nil, false
		}
	}
	return joined, true
}

// withOwnKeys copies the keys, each of which would keep its part's content in memory for as long as the merge.
func withOwnKeys(origins []record.Origin) []record.Origin {
	var copied []byte
	for i := range origins {
		if key := origins[i].Key; len(key) > 0 {
			if !bytes.Equal(key, copied) {
				copied = bytes.Clone(key)
			}
			origins[i].Key = copied
		} else if key != nil {
			origins[i].Key = []byte{}
		}
	}
	return origins
}

// maxOrigins keeps a huge input from making a sidecar that follows its size.
const maxOrigins = 1 << 20

func standsForAll(origins []record.Origin) bool { return len(origins) == 1 && !origins[0].Delete }

func tombstonesIn(origins []record.Origin) (count int) {
	for i := range origins {
		if origins[i].Delete {
			count++
		}
	}
	return count
}

// isTombstone tells whether f is nothing but deletes.
func isTombstone(f *sdk.File) bool {
	origins := f.Origins()
	return f.Size() == 0 && len(origins) > 0 && tombstonesIn(origins) == len(origins)
}

// opaque is embedded by the formats that no record reader reads.
type opaque struct{}

func (opaque) records(int, *sdk.File) (int, bool) { return 0, false }
