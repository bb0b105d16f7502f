package merge

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/json"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// framing is what delimiters make of inputs that are JSON. Of other text nothing is certain, since its reader may take
// a line for a header, a comment or the rest of the line before.
type framing uint8

const (
	notJSON framing = iota
	jsonArray
	jsonLines
	jsonInARow
)

func (c *concatenation) framingOf(parts []*sdk.File) framing {
	are := func(header, demarcator, footer string) bool {
		return string(trim(c.header)) == header && string(trim(c.demarcator)) == demarcator && string(trim(c.footer)) == footer
	}
	switch {
	case are("[", ",", "]"):
		return jsonArray
	case !are("", "", "") || !slices.ContainsFunc(parts, func(f *sdk.File) bool { return opens(firstByte(f.Input())) }):
		return notJSON
	case bytes.HasSuffix(c.demarcator, newline):
		return jsonLines
	}
	return jsonInARow
}

var newline = []byte("\n")

func trim(text []byte) []byte { return bytes.Trim(text, " \t\r\n") }

func opens(c byte) bool { return c == '{' || c == '[' }

// firstByte returns 0 if there is none.
func firstByte(in record.Input) byte {
	if len(in.Data) > 0 {
		return in.Data[0]
	}
	var first [1]byte
	_, _ = in.Open().Read(first[:])
	return first[0]
}

// records tells how many records, good or bad, a JSON reader will find of one input, if that is certain.
//
// A reader gets past a fault at the next line that can start a record. So a fault stays within its input only if that
// has a line to itself, and if no input starts with a space or with what may continue a record.
func (f framing) records(in record.Input) (count int, certain bool) {
	text, first := trim(in.Data), firstByte(in)
	ownLine := f == jsonLines && in.Large == nil && !bytes.Contains(text, newline)
	switch {
	case f == notJSON:
		return 0, false
	case f == jsonArray: // any fault in an array fails all of it
		return 1, isOneObject(text)
	case in.Large == nil && len(text) == 0:
		return 0, true
	case first <= ' ' || first > '~' || strings.IndexByte(`}],"`, first) >= 0:
		return 0, false
	case ownLine && isOneObject(text):
		return 1, true
	}
	// A lone { takes the next lines with it, and a } too many may complete an earlier input.
	return readJSON(in, ownLine && first != '[' && text[len(text)-1] != '{' && !closesOuter(text))
}

// isOneObject tells whether text opens an object and does not close it before its last byte.
func isOneObject(text []byte) bool {
	last := len(text) - 1
	if last < 1 || text[0] != '{' || text[last] != '}' {
		return false
	}
	return bytes.IndexByte(text, '}') == last || !closesOuter(text[1:last])
}

// closesOuter tells whether text closes an object that it did not open.
func closesOuter(text []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth >= 0; i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{':
			depth++
		case c == '}':
			depth--
		}
	}
	return depth < 0
}

var jsonReaders = sync.OnceValue(func() *json.Readers {
	return json.NewReaders(json.ReadOptions{MaxRecordBytes: formats.MaxHeld, MaxStringBytes: formats.MaxHeld})
})

func readJSON(in record.Input, badCounts bool) (count int, certain bool) {
	reader := jsonReaders().Open(in, nil)
	defer reader.Close() //nolint:errcheck // it was only read
	for ; ; count++ {
		_, err := reader.Next()
		if _, bad := errors.AsType[*record.BadError](err); err != nil && (!bad || !badCounts) {
			return count, errors.Is(err, io.EOF)
		}
	}
}
