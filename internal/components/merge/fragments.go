package merge

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/sdk"
)

const (
	absent = -1
)

// offerFragment holds f with the others of its split, and merges them once all are there.
func (c *call) offerFragment(f *sdk.File, needsIndex bool) error {
	id := f.Get(fragment.ID)
	index, indexErr := numberIn(f, fragment.Index, 0)
	count, countErr := numberIn(f, fragment.Count, 1)
	b := c.byName[id]
	switch err := cmp.Or(indexErr, countErr); {
	case id == "":
		f.Fail(fmt.Errorf("it is no fragment, as it has no %s", fragment.ID))
		return nil
	case err != nil:
		f.Fail(err)
		return nil
	case index == absent && needsIndex:
		f.Fail(fmt.Errorf("the fragment has no %s", fragment.Index))
		return nil
	case b != nil && index != absent && b.indexes[index]:
		f.Fail(fmt.Errorf("fragment %d of %.100q came twice; the first is kept", index, id))
		return nil
	}

	b = c.hold(id, f)
	if b.indexes == nil {
		b.indexes = map[int]bool{}
	}
	b.indexes[index] = true
	if count != absent && b.expected != 0 && count != b.expected {
		failAll(c.release(b), fmt.Errorf("the fragments of %.100q differ in %s: %d and %d", id, fragment.Count, b.expected, count))
		return nil
	}
	if b.expected = max(b.expected, count); b.expected != 0 && b.files >= b.expected {
		return c.close(b, maxCountReached)
	}
	return nil
}

func numberIn(f *sdk.File, attribute string, least int) (int, error) {
	text := strings.TrimSpace(f.Get(attribute))
	if text == "" {
		return absent, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least {
		return absent, fmt.Errorf("%s is %.100q, and must be a whole number from %d", attribute, text, least)
	}
	return n, nil
}

// assemble sorts the fragments of b, or says why they are not one whole.
func (c *call) assemble(b *bin, files []*sdk.File, why reason) error {
	switch {
	case b.expected == 0:
		return fmt.Errorf("none of the %d fragments of %.100q that came %s has a %s", b.files, b.name, c.deadline(why), fragment.Count)
	case b.files < b.expected:
		return fmt.Errorf("only %d of the %d fragments of %.100q came %s", b.files, b.expected, b.name, c.deadline(why))
	case b.files > b.expected:
		return fmt.Errorf("%d fragments of %.100q came, and %s is %d", b.files, b.name, fragment.Count, b.expected)
	case b.indexes[absent]:
		return nil
	}
	indexes := make(map[*sdk.File]int, len(files))
	for _, f := range files {
		indexes[f], _ = numberIn(f, fragment.Index, 0) // it was checked on arrival
	}
	slices.SortFunc(files, func(a, b *sdk.File) int { return cmp.Compare(indexes[a], indexes[b]) })
	return nil
}

func (c *call) deadline(why reason) string {
	switch why {
	case tooOld:
		return fmt.Sprintf(`within the "Max Bin Age" of %v`, c.MaxAge)
	case tooManyBins:
		return fmt.Sprintf(`before more splits were open than the "Maximum Number of Bins", %d`, c.maxBins)
	case tooMuchMemory:
		return fmt.Sprintf(`before the bins passed the "Maximum Bin Memory" of %v`, sdk.Size(c.maxMemory))
	}
	return "before the input ended"
}
