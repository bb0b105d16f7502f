// Package format reads NiFi's files into a nifi.Flow, and writes one as a flow definition.
//
// XML, JSON and YAML are parsed into one kind of tree. One reader walks it, with a dialect that says what the file
// calls each thing. What the reader never asked for is listed in the flow's Extras.
package format

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/textfile"
	"github.com/weirflow/weir/internal/units"
)

// Limits on what is read. Anything past one is refused with an error that names it.
const (
	MaxSize   = 128 << 20 // bytes, before gzip is undone and after
	MaxDepth  = 200       // levels of XML or JSON, of which a process group takes up to two
	MaxValues = 4_000_000
	MaxParts  = 50_000 // groups, processors, services, ports, funnels and connections
	// MaxEncrypted bounds the work of the old algorithms, which derive a key for each value.
	MaxEncrypted = 20_000
)

const (
	inParts  = "download its groups from NiFi as flow definitions, and import each"
	accepted = "Weir imports flow definitions, Registry snapshots, XML templates, flow.xml(.gz), flow.json(.gz) and MiNiFi's config.yml"
)

var errUnrelated = errors.New("this is not a NiFi flow; " + accepted)

// Read reads any of NiFi's files, and tells them apart by their content.
func Read(data []byte) (*nifi.Flow, error) {
	text, err := unpack(data)
	if err != nil {
		return nil, err
	}
	switch start := strings.TrimSpace(text); {
	case start == "":
		return nil, errors.New("the file is empty")
	case start[0] == '<':
		return readXML(text)
	case isWeir(text) && isGzip(data):
		return nil, errors.New("this is one of Weir's own files, compressed; unpack it")
	case isWeir(text):
		return nil, errors.New("this is one of Weir's own files, and needs no import")
	case start[0] == '{':
		return readJSON(text)
	case minifiKey.MatchString(text):
		root, err := parseYAML(text)
		if err != nil {
			return nil, err
		}
		return readMiNiFi(root)
	}
	return nil, stranger(text)
}

// unpack returns a file's text.
func unpack(data []byte) (string, error) {
	if len(data) > MaxSize {
		return "", fmt.Errorf("the file is larger than the limit of %s; %s", units.Size(MaxSize), inParts)
	}
	if isGzip(data) {
		var err error
		switch data, err = gunzip(data); {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return "", errors.New("the gzip file is cut off; copy or download it again")
		case err != nil:
			return "", fmt.Errorf("the gzip file is damaged (%w); copy or download it again", err)
		case len(data) > MaxSize:
			return "", fmt.Errorf("unpacked, the file is larger than the limit of %s; %s", units.Size(MaxSize), inParts)
		}
	}
	if err := binary(data); err != nil {
		return "", err
	}
	text, err := textfile.Decode(data)
	if bad, ok := errors.AsType[*textfile.EncodingError](err); ok {
		if !looksLikeNiFi(string(data[:min(len(data), sniffed)])) {
			return "", fmt.Errorf("this is not UTF-8 text, and so not a NiFi flow; %s", accepted)
		}
		if endsMidCharacter(data) {
			return "", cutOff(string(data))
		}
		return "", errorAt(bad.Line, "%v", bad)
	}
	return text, err
}

func endsMidCharacter(data []byte) bool {
	last := len(data) - 1
	for last > 0 && !utf8.RuneStart(data[last]) {
		last--
	}
	return !utf8.FullRune(data[last:]) && utf8.Valid(data[:last])
}

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte{0x1f, 0x8b}) }

func gunzip(data []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, MaxSize+1))
}
