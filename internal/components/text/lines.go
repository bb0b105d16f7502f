package text

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/weirflow/weir/sdk"
)

// lineChoice tells whether a line is to be changed.
type lineChoice func(first, last bool) bool

func (lineChoice) Options() map[string]lineChoice {
	return map[string]lineChoice{
		"All":               func(_, _ bool) bool { return true },
		"First-Line":        func(first, _ bool) bool { return first },
		"Last-Line":         func(_, last bool) bool { return last },
		"Except-First-Line": func(first, _ bool) bool { return !first },
		"Except-Last-Line":  func(_, last bool) bool { return !last },
	}
}

// lineEditor applies an edit to the chosen lines of one FlowFile.
type lineEditor struct {
	ctx    context.Context // the time limit of a search is for one line, and there may be any number
	change edit
	chosen lineChoice
	limit  sdk.Size
	seen   int
}

func (e *lineEditor) apply(text string) (string, error) {
	var out strings.Builder
	out.Grow(len(text))
	err := e.writeLines(&out, text, true, maxResult)
	return out.String(), err
}

func (e *lineEditor) stream(w io.Writer, r io.Reader) error {
	var atEnd bool
	blocks := bufio.NewScanner(r)
	blocks.Buffer(make([]byte, smallContent), int(min(e.limit, maxResult))+1)
	// A block is as many whole lines as have been read. The last byte is held back until the end, since it shows that
	// the line before it is not the last, and may be the CR of a CRLF.
	blocks.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		size := len(data)
		if atEnd = atEOF; !atEOF {
			size = wholeLines(data)
		}
		if size == 0 {
			return 0, nil, nil
		}
		return size, data[:size], nil
	})
	out := bufio.NewWriter(w)
	for blocks.Scan() {
		if err := e.writeLines(out, blocks.Text(), atEnd, math.MaxInt); err != nil {
			return err
		}
	}
	if errors.Is(blocks.Err(), bufio.ErrTooLong) {
		return e.tooLong(e.seen + 1)
	}
	return errors.Join(blocks.Err(), out.Flush())
}

// wholeLines returns the length of the lines in data that something follows.
func wholeLines(data []byte) int {
	end := len(data) - 1
	if bytes.HasSuffix(data, []byte("\r\n")) {
		end--
	}
	return bytes.LastIndexAny(data[:max(end, 0)], "\r\n") + 1
}

func (e *lineEditor) writeLines(w io.StringWriter, text string, atEnd bool, room int) error {
	for text != "" {
		line := firstLine(text)
		text = text[len(line):]
		e.seen++
		if sdk.Size(len(line)) > e.limit {
			return e.tooLong(e.seen)
		}
		if err := e.ctx.Err(); err != nil {
			return err
		}
		if e.chosen(e.seen == 1, atEnd && text == "") {
			var err error
			if line, err = e.change.apply(line); err != nil {
				return fmt.Errorf("line %d: %w", e.seen, err)
			}
		}
		if room -= len(line); room < 0 {
			return errTooLong
		}
		if _, err := w.WriteString(line); err != nil {
			return err
		}
	}
	return nil
}

func (e *lineEditor) tooLong(line int) error {
	return fmt.Errorf("line %d is longer than the Maximum Buffer Size of %s", line, min(e.limit, maxResult))
}

// firstLine returns the first line of text, with its ending.
func firstLine(text string) string {
	end := strings.IndexAny(text, "\r\n")
	switch {
	case end < 0:
		return text
	case strings.HasPrefix(text[end:], "\r\n"):
		return text[:end+2]
	default:
		return text[:end+1]
	}
}

func cutEnding(line string) (text, ending string) {
	text = strings.TrimRight(line, "\r\n")
	return text, line[len(text):]
}
