package tail

import (
	"path/filepath"
	"slices"
)

// maxUnseen is how many finished generations are remembered without a file. One may come back compressed.
const maxUnseen = 16

// likeness is how sure it is that a file is a generation, from the surest down.
type likeness int

const (
	untouched likeness = iota
	sameInode
	sameContent
)

func (t *trail) is(f *file, p position, l likeness) (bool, error) {
	switch {
	case l == untouched && f.stamp == p.stamp && (f.unpacked != nil || p.Offset == 0):
		return true, nil
	case l == untouched && f.stamp == p.stamp, l == sameInode && f.Inode == p.Inode, l == sameContent && t.mayBeCopy(f.path):
		return f.holds(p)
	}
	return false, nil
}

// match finds each generation's file, or nil, and returns the files that are left. Since two generations may read the
// same, a file goes to one alone, and the surest matches are made first.
func (t *trail) match(generations []position, files []*file) (found, left []*file, err error) {
	found, left = make([]*file, len(generations)), slices.Clone(files)
	for l := untouched; l <= sameContent; l++ {
		for g, p := range slices.Backward(generations) {
			for i := 0; i < len(left) && found[g] == nil; i++ {
				if is, err := t.is(left[i], p, l); err != nil {
					return nil, nil, err
				} else if is {
					found[g] = left[i]
					left = slices.Delete(left, i, i+1)
				}
			}
		}
	}
	return found, left, nil
}

// shortCopy finds the copy of a truncated file that lacks its last lines, which were read just before the truncation.
func (t *trail) shortCopy(files []*file) (*file, error) {
	for _, f := range files {
		if f.unpacked == nil && f.Size < t.current.Offset && t.mayBeCopy(f.path) {
			if begins, err := f.beginsAs(t.current); begins || err != nil {
				return f, err
			}
		}
	}
	return nil, nil
}

// isUnread tells whether a file that matched no generation is one that was rolled before it was ever seen.
func (t *trail) isUnread(f, live *file) (bool, error) {
	if !t.isRolled(f.path) || f.Size == 0 || t.tails(f.path) {
		return false, nil
	}
	if filepath.Ext(f.path) == ".zip" {
		t.warn("%s is not read, since it is a ZIP archive", f.path)
		return false, nil
	}
	if f.unpacked == nil && live != nil {
		end, err := f.end()
		if err != nil {
			return false, err
		}
		if copied, err := live.holds(end); copied || err != nil { // the truncation is yet to come
			return false, err
		}
	}
	taken, err := t.isOthers(f)
	return !taken, err
}

// isOthers tells whether a file is a generation of another tailed file, as when the names to tail match rolled ones.
func (t *trail) isOthers(f *file) (bool, error) {
	for _, other := range t.trails {
		if other == t || filepath.Dir(other.path) != filepath.Dir(t.path) {
			continue
		}
		other.load()
		for _, p := range append([]position{other.current}, other.past...) {
			if f.Inode == p.Inode || other.mayBeCopy(f.path) {
				if holds, err := f.holds(p); holds || err != nil {
					return holds, err
				}
			}
		}
	}
	return false, nil
}

// forget drops the oldest generations that have no file.
func forget(past []position, found []*file) (kept []position) {
	unseen := 0
	for i, p := range slices.Backward(past) {
		if found[i] == nil {
			unseen++
		}
		if found[i] != nil || unseen <= maxUnseen {
			kept = append(kept, p)
		}
	}
	slices.Reverse(kept)
	return kept
}
