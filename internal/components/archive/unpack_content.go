package archive

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/flowpack"
	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

const (
	maxEntries  = 500_000
	octetStream = "application/octet-stream"
)

// UnpackContent makes a FlowFile of each file in a ZIP or TAR archive, or in one of NiFi's FlowFile packages.
//
// An archive unpacks whole or fails whole, and may give 500,000 files. One with an entry that would leave its folder, as
// ../x does, fails, and an entry such as /etc/x loses its root. The files of a ZIP or TAR get the attributes by which
// MergeContent's Defragment finds them again. Those of a package get their own attributes back. For a .tar.gz, run
// CompressContent first.
type UnpackContent struct {
	// With "use mime.type attribute", a FlowFile whose type is no archive goes to success unchanged, and one without a
	// type fails.
	Format string `prop:"Packaging Format" values:"use mime.type attribute|tar|zip|flowfile-stream-v3|flowfile-stream-v2|flowfile-tar-v1" default:"use mime.type attribute"`
	// The encoding of names that the archive does not mark as UTF-8. Windows writes ZIP files in its own, such as IBM437,
	// IBM850 or GBK. A name that is not valid in it fails the archive.
	Names charset.Charset `prop:"Filename Character Set" default:"UTF-8"`
	// Takes only the files of a ZIP or TAR that have a match somewhere in their name, with its folders.
	Filter *java.Regex `prop:"File Filter" default:".*"`
	// Opens the entries of a ZIP file that are encrypted with ZipCrypto or AES.
	Password sdk.Secret `prop:"Password,optional" when:"Packaging Format=zip|use mime.type attribute"`
	// Without it, a ZIP file fails if it has an uncompressed entry whose size follows its data, as in NiFi.
	AllowDescriptors bool `prop:"Allow Stored Entries With Data Descriptor" was:"allow-stored-entries-wdd" default:"true" when:"Packaging Format=zip|use mime.type attribute"`
	Expansion

	// The files. path is the folder within the archive, or else "/".
	Success sdk.Rel
	// The archive, with fragment.count.
	Original sdk.Rel
	// Archives that are damaged, past a limit, or without a file to take.
	Failure sdk.Rel
}

func (p *UnpackContent) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	format := p.Format
	if format == byMIMEType {
		mimeType, ok := f.Lookup(attrMIMEType)
		if !ok {
			return p.Failure, errNoMIMEType
		}
		if format = packagingOf(mimeType); format == "" {
			return p.Success, nil
		}
	}
	u := &unpacking{UnpackContent: p, ctx: ctx, archive: f, room: p.allow(ctx, f)}
	if err := u.read(format); err != nil {
		return p.Failure, err
	}
	if len(u.files) == 0 {
		return p.Failure, errors.New("the archive has no files, or none that the File Filter takes")
	}
	if format == "zip" || format == "tar" {
		fragment.Number(f, u.files, withoutPackaging(f.Get(attrFilename)))
	} else {
		describePackage(f, u.files)
	}
	for _, file := range u.files {
		file.Route(p.Success)
	}
	return p.Original, nil
}

func packagingOf(mimeType string) string {
	mimeType, _, _ = strings.Cut(mimeType, ";")
	switch strings.ToLower(strings.TrimSpace(mimeType)) {
	case "application/zip", "application/x-zip-compressed":
		return "zip"
	case "application/x-tar", "application/tar", "application/x-gtar", "application/x-ustar":
		return "tar"
	case flowpack.V3.MIMEType():
		return "flowfile-stream-v3"
	case flowpack.V2.MIMEType():
		return "flowfile-stream-v2"
	case flowpack.V1.MIMEType():
		return "flowfile-tar-v1"
	}
	return ""
}

// withoutPackaging takes off the extension that MergeContent would add again.
func withoutPackaging(filename string) string {
	for _, extension := range [...]string{".zip", ".tar", ".pkg"} {
		if stem, ok := strings.CutSuffix(filename, extension); ok {
			return stem
		}
	}
	return filename
}

// unpacking is the work on one archive.
type unpacking struct {
	*UnpackContent
	ctx     context.Context
	archive *sdk.File
	room    *allowance
	files   []*sdk.File
}

func (u *unpacking) read(format string) error {
	switch format {
	case "zip":
		return u.readZip()
	case "tar":
		return u.readTar()
	case "flowfile-stream-v3":
		return u.readPackage(flowpack.V3)
	case "flowfile-stream-v2":
		return u.readPackage(flowpack.V2)
	}
	return u.readPackage(flowpack.V1)
}

// add makes one more file, which so far has the archive's content.
func (u *unpacking) add() (*sdk.File, error) {
	if len(u.files) == maxEntries {
		return nil, fmt.Errorf("the archive has more than the limit of %d files", maxEntries)
	}
	file := u.archive.Fork()
	file.Set(attrMIMEType, octetStream)
	u.files = append(u.files, file)
	return file, nil
}

// addNamed is add for an entry of a ZIP or TAR. It returns nil if the File Filter does not take it.
func (u *unpacking) addNamed(name, afterFolder string) (*sdk.File, error) {
	if taken, err := u.Filter.Find(name); !taken {
		return nil, err
	}
	folder, filename, err := placeOf(name)
	if err != nil {
		return nil, err
	}
	file, err := u.add()
	if err != nil {
		return nil, err
	}
	file.Set(attrFilename, filename)
	if folder == "" {
		file.Set(attrPath, "/")
	} else {
		file.Set(attrPath, folder+afterFolder)
	}
	return file, nil
}

func entryError(name string, err error) error { return fmt.Errorf("unpack %.200q: %w", name, err) }
