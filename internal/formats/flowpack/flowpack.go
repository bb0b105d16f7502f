// Package flowpack reads and writes NiFi's FlowFile packages, which carry attributes along with content.
//
// In version 2 each FlowFile is a count of attributes, their names and values, the content's size as 8 bytes, and the
// content. A count or length is 2 bytes, or 0xFFFF and then 4; all are big-endian. Version 3 starts each FlowFile with
// "NiFiFF3". Version 1 is a TAR file of one FlowFile: its attributes as Java's XML properties, then its content.
package flowpack

import (
	"fmt"
	"io"

	"github.com/weirflow/weir/sdk/record"
)

// Version is a form of package.
type Version int

const (
	V1 Version = iota + 1
	V2
	V3
)

// The limits on the attributes of one FlowFile. They hold for writing too, so that all that is written can be read.
const (
	MaxAttributes     = 100_000
	MaxAttributeBytes = 16 << 20
)

var errTooManyAttributes = fmt.Errorf("a packaged FlowFile may have at most %d attributes, of %d MB in all", MaxAttributes, MaxAttributeBytes>>20)

// Entry is one FlowFile of a package.
type Entry struct {
	Attributes []record.Attribute
	Size       int64
	Content    io.Reader
}

// MIMEType returns the type under which NiFi sends and expects the version.
func (v Version) MIMEType() string { return fmt.Sprintf("application/flowfile-v%d", v) }

// Check says why the version cannot carry these attributes.
func (v Version) Check(attributes []record.Attribute) error {
	size := 0
	for _, a := range attributes {
		if size += len(a.Name) + len(a.Value); v == V1 && !fitsXML(a.Name+" "+a.Value) {
			return fmt.Errorf("the attribute %.100q has a character that the XML of a version 1 package cannot hold", a.Name)
		}
	}
	if len(attributes) > MaxAttributes || size > MaxAttributeBytes {
		return errTooManyAttributes
	}
	return nil
}

// Write adds a FlowFile to a package. One of version 1 is then complete.
func (v Version) Write(w io.Writer, e Entry) error {
	if err := v.Check(e.Attributes); err != nil {
		return err
	}
	if v == V1 {
		return writeTar(w, e)
	}
	if _, err := w.Write(v.appendHead(nil, e)); err != nil {
		return err
	}
	return copyContent(w, e)
}

func copyContent(w io.Writer, e Entry) error {
	n, err := io.Copy(w, e.Content)
	if err == nil && n != e.Size {
		return fmt.Errorf("the content has %d bytes, and was said to have %d", n, e.Size)
	}
	return err
}

// Reader streams the FlowFiles of a package.
type Reader interface {
	// Next returns the next FlowFile, or io.EOF. Its Content can be read until the next call, and gives
	// io.ErrUnexpectedEOF if the package ends within it.
	Next() (Entry, error)
}

// NewReader starts to read a package.
func (v Version) NewReader(r io.Reader) Reader {
	if v == V1 {
		return newTarReader(r)
	}
	return newStreamReader(r, v)
}
