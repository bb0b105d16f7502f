package folder

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/weirflow/weir/internal/catalog"
)

// admit puts to use each build that has loaded and clashes with none in use, and returns the components of all.
// Of two that clash the older file comes first, so that a restart chooses as the running server did.
func (f *Folder) admit() catalog.Plugins {
	waiting := slices.DeleteFunc(slices.Collect(maps.Values(f.files)), func(known *file) bool { return known.candidate == nil })
	slices.SortFunc(waiting, func(a, b *file) int {
		return cmp.Or(a.candidate.written.Compare(b.candidate.written), cmp.Compare(a.name, b.name))
	})
	for again := true; again; {
		again = false
		for _, known := range waiting {
			if known.candidate == nil {
				continue
			}
			if known.problem = f.clash(known); known.problem == nil {
				again = again || known.used != nil // its names may be what another waits for
				f.retire(known.used)
				known.used, known.candidate = known.candidate, nil
			}
		}
	}
	return f.inUse(nil)
}

func (f *Folder) clash(arriving *file) error {
	b := arriving.candidate
	for _, other := range f.files {
		if used := other.used; other != arriving && used != nil && used.Name() == b.Name() && catalog.CompareVersions(used.Version(), b.Version()) == 0 {
			return fmt.Errorf("%s %s is loaded already, from %s; raise its version, or overwrite that file", b.Name(), used.Version(), other.name)
		}
	}
	_, err := f.inUse(arriving).Admit(b.Components())
	return err
}

func (f *Folder) inUse(except *file) (all catalog.Plugins) {
	for _, known := range f.files {
		if known != except && known.used != nil {
			all, _ = all.Admit(known.used.Components()) // each was admitted beside the others
		}
	}
	return all
}
