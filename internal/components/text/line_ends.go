package text

import (
	"bytes"
	"context"
	"io"

	"github.com/weirflow/weir/sdk/record"
)

// lineEnds walks the lines of a block. It keeps the next CR and the next LF, so each byte is searched once for either,
// however rare one of them is.
type lineEnds struct {
	block          []byte
	at             int
	nextCR, nextLF int
}

func newLineEnds(block []byte) lineEnds { return lineEnds{block: block, nextCR: -1, nextLF: -1} }

func (l *lineEnds) more() bool { return l.at < len(l.block) }

// line returns the next line with its ending, and the length of that: 0 if the block ends first.
func (l *lineEnds) line() (line []byte, ending int) {
	if l.nextLF < l.at {
		l.nextLF = l.find('\n')
	}
	if l.nextCR < l.at {
		l.nextCR = l.find('\r')
	}
	end := min(l.nextLF, l.nextCR)
	switch {
	case end == len(l.block):
	case l.nextLF == end+1 && l.nextLF < len(l.block):
		ending = 2
	default:
		ending = 1
	}
	line, l.at = l.block[l.at:end+ending], end+ending
	return line, ending
}

func (l *lineEnds) find(c byte) int {
	if i := bytes.IndexByte(l.block[l.at:], c); i >= 0 {
		return l.at + i
	}
	return len(l.block)
}

// extent is a part of some content.
type extent struct{ start, end int64 }

func (e extent) size() int64 { return e.end - e.start }

func sectionOf(in record.Input) *io.SectionReader {
	if in.Large != nil {
		return in.Large
	}
	return io.NewSectionReader(bytes.NewReader(in.Data), 0, int64(len(in.Data)))
}

const scanBlock = 256 << 10

// locateLines calls visit for each line after start, with its extent and the length of its ending. It holds no line,
// so they may have any length.
func locateLines(ctx context.Context, in record.Input, start int64, visit func(line extent, ending int64) error) error {
	size := sectionOf(in).Size()
	var buffer []byte
	if in.Large != nil {
		buffer = make([]byte, min(size, scanBlock))
	}
	for at := start; at < size && ctx.Err() == nil; {
		var block []byte
		if in.Large == nil {
			block = in.Data[at:]
		} else {
			block = buffer[:min(size-at, scanBlock)]
			if n, err := in.Large.ReadAt(block, at); n < len(block) {
				return err
			}
			if at+int64(len(block)) < size {
				block = bytes.TrimSuffix(block, []byte{'\r'}) // its LF may be in the next block
			}
		}
		for ends := newLineEnds(block); ends.more(); {
			line, ending := ends.line()
			if at += int64(len(line)); ending == 0 && at < size {
				break
			}
			if err := visit(extent{start, at}, int64(ending)); err != nil {
				return err
			}
			start = at
		}
	}
	return ctx.Err()
}
