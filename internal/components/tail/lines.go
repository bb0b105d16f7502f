package tail

import (
	"bytes"

	"github.com/weirflow/weir/internal/lang/java"
)

// wholeLines returns the length of the lines in data that have ended. A last CR may yet be followed by an LF.
func wholeLines(data []byte) int {
	end := bytes.LastIndexByte(data, '\n') + 1
	return end + bytes.LastIndexByte(data[end:max(end, len(data)-1)], '\r') + 1
}

// wholeMessages returns the length of the lines before the last one that begins a message.
func wholeMessages(lines []byte, start *java.Regex) (int, error) {
	for end := len(lines); end > 0; {
		text := bytes.TrimSuffix(bytes.TrimSuffix(lines[:end], []byte("\n")), []byte("\r"))
		end = bytes.LastIndexAny(text, "\r\n") + 1
		line := text[end:]
		if end == 0 {
			break
		}
		if match, err := start.FindSubmatchIndex(string(line)); err != nil || match != nil && match[0] == 0 {
			return end, err
		}
	}
	return 0, nil
}

// holeIn returns the length of the NULs that data begins with. Truncating a file leaves them when its writer goes on
// at its old offset. Fewer than four may be text.
func holeIn(data []byte) int {
	if size := len(data) - len(bytes.TrimLeft(data, "\x00")); size >= 4 {
		return size
	}
	return 0
}
