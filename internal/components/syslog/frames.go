package syslog

import (
	"bytes"
	"errors"
	"strconv"
)

// maxCountDigits allows a counted message of up to 1 GB.
const maxCountDigits = 9

// A framer splits a TCP stream in either way of RFC 6587. The stream's first bytes decide which: "12 <" starts messages that
// each follow their length, and all else those that end at the delimiter.
type framer struct {
	delimiter []byte
	limit     int // the longest message; a longer one comes in damaged pieces

	decided, counted bool
	owed             int  // what is left of a counted message
	cut              bool // the present message has been given in part
	damaged          bool // the last token is no whole message
	// interrupted tells whether the stream's end is not the sender's own, so that a last message may lack its end.
	interrupted func() bool
}

// bufferSize is what a bufio.Scanner needs for split.
func (f *framer) bufferSize() int { return f.limit + len(f.delimiter) + maxCountDigits + len(" <") }

// split is a bufio.SplitFunc that drops only what frames the messages. A token may be empty.
func (f *framer) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	switch {
	case len(data) == 0:
		return 0, nil, nil
	case f.owed > 0:
		return f.splitCounted(data, atEOF)
	case f.counted && (data[0] == '\n' || data[0] == '\r'): // some senders both count and end their lines
		return 1, data[:0], nil
	case f.counted || !f.decided:
		count, size, err := leadingCount(data)
		if errors.Is(err, errShort) && !atEOF {
			return 0, nil, nil
		}
		f.cut = f.counted && err != nil // what follows a wrong count is no message's start
		if f.decided, f.counted = true, err == nil; f.counted {
			f.owed = count
			return size, data[:0], nil
		}
	}
	return f.splitDelimited(data, atEOF)
}

var (
	errShort   = errors.New("more is needed to tell")
	errNoCount = errors.New("it starts with no count")
)

// leadingCount returns the count that data starts with, and its size with the space behind it.
func leadingCount(data []byte) (count, size int, err error) {
	for size < min(len(data), maxCountDigits) && isDigit(data[size]) {
		size++
	}
	switch rest := data[size:]; {
	case size == 0 || data[0] == '0':
		return 0, 0, errNoCount
	case len(rest) == 0 || string(rest) == " ":
		return 0, 0, errShort
	case !bytes.HasPrefix(rest, []byte(" <")):
		return 0, 0, errNoCount
	}
	count, err = strconv.Atoi(string(data[:size]))
	return count, size + 1, err
}

func (f *framer) splitCounted(data []byte, atEOF bool) (int, []byte, error) {
	size := min(f.owed, f.limit)
	if len(data) < size && !atEOF {
		return 0, nil, nil
	}
	size = min(size, len(data))
	f.owed -= size
	f.damaged, f.cut = f.cut || f.owed > 0, f.owed > 0
	return size, data[:size], nil
}

func (f *framer) splitDelimited(data []byte, atEOF bool) (int, []byte, error) {
	switch end := bytes.Index(data, f.delimiter); {
	case end >= 0 && end <= f.limit:
		f.damaged, f.cut = f.cut, false
		return end + len(f.delimiter), data[:end], nil
	case len(data) >= f.limit+len(f.delimiter) || atEOF && len(data) > f.limit:
		f.damaged, f.cut = true, true
		return f.limit, data[:f.limit], nil
	case atEOF:
		f.damaged = f.cut || f.interrupted()
		return len(data), data, nil
	}
	return 0, nil, nil
}
