package text

import (
	"slices"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// recordOrigins returns the origins of the records in f's content. Its tombstones have no line, so they are counted as
// skipped.
func recordOrigins(f *sdk.File) []record.Origin {
	origins := f.Origins()
	if isTombstone := func(o record.Origin) bool { return o.Delete }; slices.ContainsFunc(origins, isTombstone) {
		origins = slices.DeleteFunc(slices.Clone(origins), isTombstone)
		f.Tx().Count(sdk.CountTombstonesSkipped, int64(len(f.Origins())-len(origins)))
	}
	return origins
}
