package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/weirflow/weir/internal/formats/flowpack"
	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/sdk"
)

const (
	firstInNewBin = "First in New Bin"
	lastInBin     = "Last in Bin"

	formatPackageV1 = "FlowFile Tar, v1"
)

// MergeContent makes one FlowFile of many: their contents in a row, an Avro file, an archive or a FlowFile package.
//
// A bin is merged when it is full, when it has reached its minimums and no input waits, or when it is too old.
// FlowFiles of one correlation value stay in order. Bins survive a restart.
type MergeContent struct {
	Binning
	// What to make of a bin.
	Format string `prop:"Merge Format" default:"Binary Concatenation" values:"Binary Concatenation|Avro|ZIP|TAR|FlowFile Stream, v3|FlowFile Stream, v2|FlowFile Tar, v1"`
	// The name of an attribute. FlowFiles share a bin only if they have the same value of it.
	Correlation sdk.Expr[string] `prop:"Correlation Attribute Name,optional" when:"Merge Strategy=Bin-Packing Algorithm"`
	// The fewest FlowFiles that a bin waits for.
	MinEntries int `prop:"Minimum Number of Entries" default:"1" min:"1" when:"Merge Strategy=Bin-Packing Algorithm"`
	// The most FlowFiles in a bin.
	MaxEntries int `prop:"Maximum Number of Entries" default:"1000" min:"1" when:"Merge Strategy=Bin-Packing Algorithm"`
	// The least content that a bin waits for.
	MinSize sdk.Size `prop:"Minimum Group Size" default:"0 B" when:"Merge Strategy=Bin-Packing Algorithm"`
	// The most content in a bin. A FlowFile that is larger is merged alone.
	MaxSize sdk.Size `prop:"Maximum Group Size,optional" min:"1 B" when:"Merge Strategy=Bin-Packing Algorithm"`
	// A condition. A FlowFile that meets it closes its bin.
	Terminates sdk.Expr[bool] `prop:"Bin Termination Check,optional" when:"Merge Strategy=Bin-Packing Algorithm"`
	// Where that FlowFile goes: at the end of the bin that it closes, at the start of the next, or in one of its own.
	Insertion string `prop:"FlowFile Insertion Strategy" default:"Last in Bin" values:"Last in Bin|First in New Bin|Isolated" when:"Bin Termination Check"`
	// The most bins that stay open. Past it the oldest is merged early; fragments that are not complete fail.
	MaxBins int `prop:"Maximum Number of Bins" was:"Maximum number of Bins" default:"5" min:"1"`

	Delimiters
	// What to do with the metadata in Avro headers. The first file's is kept, unless it is ignored. "Keep Only Common
	// Metadata" fails a file that has another value for one of those keys, and "Do Not Merge Uncommon Metadata" also
	// one that has a further key.
	Metadata string `prop:"Metadata Strategy" was:"mergecontent-metadata-strategy" default:"Do Not Merge Uncommon Metadata" values:"Use First Metadata|Keep Only Common Metadata|Ignore Metadata|Do Not Merge Uncommon Metadata" when:"Merge Format=Avro"`
	// From 0, which only stores, to 9.
	Level int `prop:"Compression Level" default:"1" min:"0" max:"9" when:"Merge Format=ZIP"`
	// Put each entry in the folder that its path attribute names.
	KeepPath bool `prop:"Keep Path" default:"false" when:"Merge Format=TAR|ZIP"`
	// An entry's time of modification, in ISO 8601. If it is empty, that is the time of the merge.
	Modified sdk.Expr[string] `prop:"Tar Modified Time" default:"${file.lastModifiedTime}" when:"Merge Format=TAR"`

	bins *bins
}

func (p *MergeContent) Validate() error {
	var problem error
	if p.Format == formatPackageV1 && (p.MaxEntries != 1 || p.defragments()) {
		problem = sdk.Invalid("Merge Format", `%q holds one FlowFile, and a reader would lose the rest; `+
			`pack bins with a "Maximum Number of Entries" of 1, or use "FlowFile Stream, v3"`, p.Format)
	}
	return errors.Join(problem,
		ordered("Minimum Number of Entries", p.MinEntries, "Maximum Number of Entries", p.MaxEntries),
		ordered("Minimum Group Size", p.MinSize, "Maximum Group Size", p.MaxSize))
}

func (p *MergeContent) Open(context.Context, *sdk.Env) error {
	p.bins = p.newBins(p.MaxBins, p.MinSize)
	return p.checkFiles()
}

func (p *MergeContent) Process(ctx context.Context, tx *sdk.Tx, files []*sdk.File) error {
	return p.bins.process(ctx, tx, files, p)
}

func (p *MergeContent) offer(c *call, f *sdk.File) error {
	if p.defragments() {
		return c.offerFragment(f, true)
	}
	attribute, nameErr := p.Correlation.Eval(f)
	terminates, checkErr := p.Terminates.Eval(f)
	if err := cmp.Or(nameErr, checkErr); err != nil {
		f.Fail(err)
		return nil
	}
	name, maxSize := correlation(f, attribute), int64(p.MaxSize)

	var err error
	switch open := c.byName[name]; {
	case open == nil:
	case terminates && p.Insertion != lastInBin:
		err = c.close(open, terminated)
	case maxSize > 0 && open.bytes+f.Size() > maxSize:
		err = c.close(open, maxBytesReached)
	}
	if err != nil {
		return err
	}

	switch b := c.hold(name, f); {
	case terminates && p.Insertion != firstInNewBin:
		return c.close(b, terminated)
	case maxSize > 0 && b.bytes >= maxSize:
		return c.close(b, maxBytesReached)
	case b.files >= p.MaxEntries:
		return c.close(b, maxCountReached)
	case b.files >= p.MinEntries && b.bytes >= int64(p.MinSize):
		c.markReady(b)
	}
	return nil
}

func (p *MergeContent) merge(c *call, files []*sdk.File, why reason) (merged *sdk.File, parts []*sdk.File, err error) {
	format := p.newFormat(c)
	parts = make([]*sdk.File, 0, len(files))
	for _, f := range files {
		switch err := format.add(f); {
		case err == nil:
			parts = append(parts, f)
		case p.defragments():
			return nil, files, fmt.Errorf("fragment %s cannot be merged: %w", f.Get(fragment.Index), err)
		default:
			f.Fail(err)
		}
	}
	if len(parts) == 0 {
		return nil, nil, nil
	}

	merged = c.join(parts)
	if err := format.write(merged, parts); err != nil {
		return merged, parts, fmt.Errorf("merge %d FlowFiles: %w", len(parts), err)
	}
	carryOrigins(merged, parts, format.records)
	mimeType, extension := format.describe(parts)
	merged.Set(attrFilename, filenameOf(merged, parts)+extension)
	merged.Set(attrMIMEType, mimeType)
	merged.Set(attrReason, why.code)
	return merged, parts, nil
}

func filenameOf(merged *sdk.File, parts []*sdk.File) string {
	if len(parts) == 1 {
		return parts[0].Get(attrFilename)
	}
	return cmp.Or(parts[0].Get("segment.original.filename"), merged.Get("uuid"))
}

// format makes the content of one merge.
type format interface {
	// add is called for each FlowFile in turn, and says why it cannot follow those added before.
	add(f *sdk.File) error
	// write gives merged the content of the parts, which are those that were added.
	write(merged *sdk.File, parts []*sdk.File) error
	// records tells how many records a reader of that content will find of parts[i], if that is certain.
	records(i int, part *sdk.File) (count int, certain bool)
	describe(parts []*sdk.File) (mimeType, extension string)
}

func (p *MergeContent) newFormat(c *call) format {
	switch p.Format {
	case "Avro":
		return &avroFile{strategy: p.Metadata}
	case "ZIP":
		return &zipArchive{keepPath: p.KeepPath, level: p.Level, now: c.now, taken: map[string]bool{}}
	case "TAR":
		return &tarArchive{keepPath: p.KeepPath, modified: p.Modified, now: c.now}
	case "FlowFile Stream, v3":
		return flowPackage{version: flowpack.V3}
	case "FlowFile Stream, v2":
		return flowPackage{version: flowpack.V2}
	case formatPackageV1:
		return flowPackage{version: flowpack.V1}
	}
	return &concatenation{Delimiters: &p.Delimiters}
}
