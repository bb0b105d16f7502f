package text

import (
	"fmt"
	"io"
)

// maxPieces bounds memory, since all pieces of a FlowFile are made in one transaction.
const maxPieces = 2_000_000

// splitPlan is told the lines of one FlowFile, and works out where its pieces lie.
type splitPlan struct {
	settings *SplitText
	content  io.ReaderAt

	header       extent
	headerLines  int64
	headerEnding int64
	inBody       bool

	pieces      []splitBody
	filledLines int64

	// The piece that is being gathered.
	open    splitBody
	lines   int64
	textEnd int64 // of its last line that is not empty
}

// splitBody is the body of one piece.
type splitBody struct {
	extent
	filledLines int64
}

func (s *splitPlan) add(line extent, ending int64) error {
	if !s.inBody {
		if isHeader, err := s.addToHeader(line, ending); isHeader || err != nil {
			return err
		}
		s.inBody = true
	}
	limit := s.settings.MaxSize
	if s.lines > 0 && (s.lines == s.settings.Lines || limit != nil && s.header.size()+line.end-s.open.start > int64(*limit)) {
		if err := s.closePiece(); err != nil {
			return err
		}
	}
	if s.lines == 0 {
		s.open, s.textEnd = splitBody{extent: line}, line.start
	}
	s.open.end = line.end
	if s.lines++; line.size() > ending {
		s.open.filledLines++
		s.textEnd = line.end - ending
	}
	return nil
}

func (s *splitPlan) addToHeader(line extent, ending int64) (isHeader bool, err error) {
	if marker := s.settings.HeaderMarker; s.settings.HeaderLines > 0 {
		isHeader = s.headerLines < s.settings.HeaderLines
	} else if marker != "" && line.size() >= int64(len(marker)) {
		start := make([]byte, len(marker))
		if n, err := s.content.ReadAt(start, line.start); n < len(start) {
			return false, err
		}
		isHeader = string(start) == marker
	}
	if !isHeader {
		return false, nil
	}
	s.header.end, s.headerEnding = line.end, ending
	s.headerLines++
	if limit := s.settings.MaxSize; limit != nil && s.header.size() > int64(*limit) {
		return true, fmt.Errorf("the header alone is larger than the Maximum Fragment Size of %s", *limit)
	}
	return true, nil
}

func (s *splitPlan) closePiece() error {
	if s.lines = 0; s.settings.TrimEnd {
		s.open.end = s.textEnd
	}
	if s.open.size()+s.header.size() == 0 {
		return nil
	}
	if len(s.pieces) == maxPieces {
		return fmt.Errorf("the text would give more than the limit of %d pieces; split it in two steps", maxPieces)
	}
	s.pieces = append(s.pieces, s.open)
	s.filledLines += s.open.filledLines
	return nil
}

// finish closes the last piece. A text that is all header gives one piece, and an empty one gives none.
func (s *splitPlan) finish() error {
	if wanted := s.settings.HeaderLines; s.headerLines > 0 && s.headerLines < wanted {
		return fmt.Errorf("the Header Line Count is %d, and the text ends after line %d", wanted, s.headerLines)
	}
	return s.closePiece()
}

// headerOf returns the header of a piece, which loses its line ending where it is the end of that.
func (s *splitPlan) headerOf(p splitBody) extent {
	if p.size() == 0 && s.settings.TrimEnd {
		return extent{s.header.start, s.header.end - s.headerEnding}
	}
	return s.header
}
