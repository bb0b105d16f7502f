package grok

import (
	"bytes"
	"io"
	"strings"

	"github.com/weirflow/weir/internal/formats"
)

// lines cuts text at LF, CRLF and CR.
type lines struct {
	window formats.Window
	pos    int
	number int
}

// next returns a line without its end, or io.EOF.
func (l *lines) next() (string, error) {
	for {
		rest := l.window.Data[l.pos:]
		end := bytes.IndexAny(rest, "\r\n")
		if l.window.More() && (end < 0 || end == len(rest)-1 && rest[end] == '\r') {
			if err := l.window.Slide(l.pos); err != nil {
				return "", err
			}
			l.pos = 0
			continue
		}
		switch {
		case len(rest) == 0:
			return "", io.EOF
		case end < 0:
			end = len(rest)
		case bytes.HasPrefix(rest[end:], []byte("\r\n")):
			l.pos += len("\r\n")
		default:
			l.pos++
		}
		l.pos += end
		l.number++
		return strings.TrimPrefix(formats.Share(rest[:end]), "\uFEFF"), nil // files that were joined have marks between them
	}
}
