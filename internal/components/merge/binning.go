package merge

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/weirflow/weir/sdk"
)

const (
	// Held content keeps the buffers that it came in alive, so the process pays several times this.
	defaultMemory = 48 << 20
	// Fragments cannot leave early, so they get more.
	defaultFragmentMemory = 512 << 20
)

// Binning is the settings that both merges have.
type Binning struct {
	// "Bin-Packing Algorithm" gathers FlowFiles up to limits of count, size and age. "Defragment" joins the parts of a
	// split, by fragment.identifier, fragment.index and fragment.count.
	Strategy string `prop:"Merge Strategy" was:"merge-strategy" default:"Bin-Packing Algorithm" values:"Bin-Packing Algorithm|Defragment"`
	// Keep the attributes that all inputs have with one value, or all on which no two inputs differ.
	Attributes sdk.Choice[attributeStrategy] `prop:"Attribute Strategy" default:"Keep Only Common Attributes"`
	// How long a bin may stay open. It is then merged even below its minimums; fragments that are not complete fail.
	MaxAge time.Duration `prop:"Max Bin Age,optional" was:"max-bin-age" min:"1 millis"`
	// The most memory that all bins take together. Past it the oldest is merged early; fragments that are not complete
	// fail. Unless set it is 48 MB or twice the minimum size of a bin, whichever is more, and 512 MB for fragments.
	MaxMemory sdk.Size `prop:"Maximum Bin Memory,optional" min:"1 KB"`

	// The merged FlowFiles.
	Merged sdk.Rel
	// The inputs that were merged, with the result's uuid in merge.uuid.
	Original sdk.Rel
	// What could not be merged, unchanged.
	Failure sdk.Rel
}

func (s *Binning) defragments() bool { return s.Strategy == "Defragment" }

func (s *Binning) newBins(maxBins int, minSize sdk.Size) *bins {
	memory := max(defaultMemory, 2*int64(minSize))
	if s.defragments() {
		memory = defaultFragmentMemory
	}
	return &bins{Binning: s, maxBins: maxBins, maxMemory: cmp.Or(int64(s.MaxMemory), memory)}
}

// ordered refuses a minimum above its maximum. A maximum of zero is not set.
func ordered[T int | sdk.Size](minName string, minimum T, maxName string, maximum T) error {
	if maximum > 0 && minimum > maximum {
		return sdk.Invalid(minName, "is %v, which is more than %q, %v", minimum, maxName, maximum)
	}
	return nil
}

// correlation returns the name of the bin for f's value of an attribute.
func correlation(f *sdk.File, attribute string) string {
	if attribute != "" {
		if value, set := f.Lookup(attribute); set {
			return value
		}
	}
	return "\x00not set"
}

// close merges b, or fails its FlowFiles. An error undoes the transaction, so that they are tried again.
func (c *call) close(b *bin, why reason) error {
	files := c.release(b)
	if c.defragments() {
		if err := c.assemble(b, files, why); err != nil {
			failAll(files, err)
			return nil
		}
	}
	merged, parts, err := c.merger.merge(c, files, why)
	if c.ctx.Err() != nil || sdk.IsTransient(err) || sdk.IsHalt(err) {
		return errors.Join(err, c.ctx.Err())
	}
	if err != nil {
		if merged != nil {
			merged.Drop()
		}
		failAll(parts, err)
		return nil
	}
	for _, f := range parts {
		f.Route(c.Original)
	}
	if merged == nil {
		return nil
	}
	merged.Set(attrCount, strconv.Itoa(len(parts)))
	merged.Set(attrAge, strconv.FormatInt(c.now.Sub(b.since).Milliseconds(), 10))
	merged.Route(c.Merged)
	uuid := merged.Get("uuid")
	for _, f := range parts {
		f.Set(attrUUID, uuid)
	}
	return nil
}

// join starts the FlowFile that parts become.
func (c *call) join(parts []*sdk.File) *sdk.File {
	merged := c.tx.Join(parts)
	merged.Set(attrFilename, merged.Get("uuid")) // or merges of one split file would all have its name
	merged.SetAll(c.Attributes.Value(parts))
	return merged
}

func failAll(files []*sdk.File, err error) {
	for _, f := range files {
		f.Fail(err)
	}
}
