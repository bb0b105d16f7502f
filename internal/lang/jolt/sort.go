package jolt

import (
	"slices"
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

// sortKeys orders the keys of every object. Those that start with ~ come first, and lists keep their order.
func sortKeys(m *machine, v record.Value) record.Value {
	v = m.rebuilt(v, func(_ int, _ string, child record.Value) (record.Value, bool) { return sortKeys(m, child), true })
	slices.SortFunc(v.Map(), func(a, b record.Entry) int { // the entries are a new copy
		switch first := strings.HasPrefix(a.Key, "~"); {
		case first == strings.HasPrefix(b.Key, "~"):
			return compareText(a.Key, b.Key)
		case first:
			return -1
		}
		return 1
	})
	return v
}
