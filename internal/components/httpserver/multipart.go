package httpserver

import (
	"errors"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const (
	maxParts = 1000
	// maxAttributeBytes is for all the FlowFiles of one request, as their attributes stay in memory.
	maxAttributeBytes = 32 << 20
)

// mediaType returns a request's content type in lower case, without its parameters.
func mediaType(r *http.Request) string {
	name, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(name))
}

func isMultipart(r *http.Request) bool { return mediaType(r) == "multipart/form-data" }

// readParts makes a piece of each part of a form.
func (p *parcel) readParts(r *http.Request, body io.Reader) error {
	_, parameters, err := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if err != nil || parameters["boundary"] == "" {
		return refuse(http.StatusBadRequest, "the Content-Type names no boundary between the parts")
	}
	form, weight := multipart.NewReader(body, parameters["boundary"]), 0
	for {
		part, err := form.NextRawPart()
		if err == io.EOF { //nolint:errorlint // a form that is cut short gives a wrapped one
			break
		} else if err != nil {
			return err
		}
		at, err := p.add(part, -1)
		if err != nil {
			return err
		}
		p.pieces = append(p.pieces, piece{at, partAttributes(part, at.size, len(p.pieces)+1)})
		if weight += p.pieces[len(p.pieces)-1].attributes.weight(); len(p.pieces) > maxParts || weight > maxAttributeBytes {
			return refuse(http.StatusRequestEntityTooLarge, "a form may have at most %d parts, with %d MB of headers", maxParts, maxAttributeBytes>>20)
		}
	}
	if len(p.pieces) == 0 {
		return errors.New("the form has no parts")
	}
	p.shared.add("http.multipart.fragments.total.number", strconv.Itoa(len(p.pieces)))
	if _, err := io.Copy(io.Discard, body); err != nil { // a checksum comes at the end
		return err
	}
	return p.finish()
}

func partAttributes(part *multipart.Part, size int64, number int) (list attributes) {
	for _, name := range slices.Sorted(maps.Keys(part.Header)) {
		list.add("http.headers.multipart."+name, part.Header.Get(name))
	}
	list.add("http.multipart.size", strconv.FormatInt(size, 10))
	list.addIfSet("http.multipart.content.type", part.Header.Get("Content-Type"))
	list.addIfSet("http.multipart.name", part.FormName())
	list.addIfSet("http.multipart.filename", part.FileName())
	list.add("http.multipart.fragments.sequence.number", strconv.Itoa(number))
	return list
}

// weight is about the memory that the list takes.
func (list attributes) weight() (bytes int) {
	const each = 32
	for _, a := range list {
		bytes += each + len(a.Name) + len(a.Value)
	}
	return bytes
}
