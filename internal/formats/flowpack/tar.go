package flowpack

import (
	"archive/tar"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/weirflow/weir/sdk/record"
)

const (
	attributesEntry = "flowfile.attributes"
	contentEntry    = "flowfile.content"

	// Java refuses properties without this exact document type.
	prolog = xml.Header + `<!DOCTYPE properties SYSTEM "http://java.sun.com/dtd/properties.dtd">` + "\n"
	// maxXML has room for the most attributes with every byte escaped.
	maxXML = 6*MaxAttributeBytes + 32*MaxAttributes
)

type properties struct {
	XMLName xml.Name   `xml:"properties"`
	Entries []property `xml:"entry"`
}

type property struct {
	Name  string `xml:"key,attr"`
	Value string `xml:",chardata"`
}

func fitsXML(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
	})
}

func writeTar(w io.Writer, e Entry) error {
	var list properties
	for _, a := range e.Attributes {
		list.Entries = append(list.Entries, property(a))
	}
	text := bytes.NewBufferString(prolog)
	if err := xml.NewEncoder(text).Encode(list); err != nil {
		return err
	}
	archive := tar.NewWriter(w)
	add := func(name string, e Entry) error {
		if err := archive.WriteHeader(&tar.Header{Name: name, Size: e.Size, Mode: 0o644}); err != nil {
			return err
		}
		return copyContent(archive, e)
	}
	if err := add(attributesEntry, Entry{Size: int64(text.Len()), Content: text}); err != nil {
		return err
	}
	if err := add(contentEntry, e); err != nil {
		return err
	}
	return archive.Close()
}

type tarReader struct {
	from    io.Reader
	archive *tar.Reader
	done    bool
}

func newTarReader(r io.Reader) *tarReader { return &tarReader{from: r, archive: tar.NewReader(r)} }

func (r *tarReader) Next() (Entry, error) {
	read := r.only
	if r.done {
		read = r.end
	}
	r.done = true
	e, err := read()
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("read a FlowFile package of version 1: %w", err)
	}
	return e, err
}

func (r *tarReader) only() (e Entry, err error) {
	size, err := r.open(attributesEntry)
	if err != nil {
		return e, err
	}
	if size > maxXML {
		return e, errTooManyAttributes
	}
	var list properties
	if err := xml.NewDecoder(r.archive).Decode(&list); err != nil {
		return e, unexpected(err)
	}
	for _, p := range list.Entries {
		e.Attributes = append(e.Attributes, record.Attribute(p))
	}
	if err := V1.Check(e.Attributes); err != nil {
		return e, err
	}
	e.Size, err = r.open(contentEntry)
	e.Content = r.archive
	return e, err
}

func (r *tarReader) open(name string) (size int64, err error) {
	header, err := r.archive.Next()
	if err != nil {
		return 0, unexpected(err)
	}
	if header.Name != name || header.Typeflag != tar.TypeReg {
		return 0, fmt.Errorf("it has the entry %.100q in place of the file %q", header.Name, name)
	}
	return header.Size, nil
}

// end refuses anything but padding after the FlowFile, which would otherwise be lost in silence.
func (r *tarReader) end() (Entry, error) {
	errMore := errors.New("more follows its one FlowFile")
	if _, err := r.archive.Next(); err == nil {
		return Entry{}, errMore
	} else if !errors.Is(err, io.EOF) {
		return Entry{}, err
	}
	for block := make([]byte, 4096); ; {
		n, err := r.from.Read(block)
		if len(bytes.Trim(block[:n], "\x00")) > 0 {
			return Entry{}, errMore
		} else if err != nil {
			return Entry{}, err
		}
	}
}
