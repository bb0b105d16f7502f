package content

import (
	"bufio"
	"context"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/kit/streams"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

const (
	attrLines       = "text.line.count"
	attrFilledLines = "text.line.nonempty.count"
	attrWords       = "text.word.count"
	attrCharacters  = "text.character.count"
)

// CountText counts the lines, words and characters of text of any size.
//
// Each count that is asked for becomes an attribute, and is added to the step's counters. A line ends with LF, CR or
// CRLF. A byte-order mark is not counted.
type CountText struct {
	// Sets text.line.count.
	Lines bool `prop:"Count Lines" was:"text-line-count" default:"true"`
	// Sets text.line.nonempty.count to the lines that have more than white space.
	FilledLines bool `prop:"Count Non-Empty Lines" was:"text-line-nonempty-count" default:"false"`
	// Sets text.word.count. Spaces, tabs and line endings part words.
	Words bool `prop:"Count Words" was:"text-word-count" default:"false"`
	// Sets text.character.count, without line endings. As in Java, most emoji count as two.
	Characters bool `prop:"Count Characters" was:"text-character-count" default:"false"`
	// Lets a hyphen, full stop or underscore part words too.
	SplitOnSymbols bool `prop:"Split Words on Symbols" was:"split-words-on-symbols" default:"false"`
	// The encoding of the content.
	Charset charset.Charset `prop:"Character Encoding" was:"character-encoding" default:"UTF-8"`

	Immediate sdk.Unsupported `prop:"Call Immediate Adjustment" was:"ajust-immediately" default:"false" why:"counters change together with the FlowFiles, so that each is counted once"`

	// FlowFiles with their counts.
	Success sdk.Rel
	// FlowFiles whose content cannot be read.
	Failure sdk.Rel
}

func (p *CountText) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	t := tally{splitOnSymbols: p.SplitOnSymbols}
	if err := p.read(ctx, f, &t); err != nil {
		return p.Failure, err
	}
	if t.inLine {
		t.lines++
	}
	report := func(wanted bool, attribute, counter string, n int64) {
		if wanted {
			f.Set(attribute, strconv.FormatInt(n, 10))
			f.Tx().Count(counter, n)
		}
	}
	report(p.Lines, attrLines, "Lines Counted", t.lines)
	report(p.FilledLines, attrFilledLines, "Lines (non-empty) Counted", t.filledLines)
	report(p.Words, attrWords, "Words Counted", t.words)
	report(p.Characters, attrCharacters, "Characters Counted", t.characters)
	return p.Success, nil
}

func (p *CountText) read(ctx context.Context, f *sdk.File, t *tally) error {
	if in := f.Input(); in.Large == nil {
		text, err := p.Charset.DecodeFile(in.Data)
		t.add(text)
		return err
	}
	blocks := bufio.NewScanner(p.Charset.NewFileReader(streams.Open(ctx, f)))
	for blocks.Split(wholeCharacters); blocks.Scan(); {
		t.add(blocks.Bytes())
	}
	return blocks.Err()
}

// wholeCharacters gives all the text that has been read, but for a character whose end is still to come.
func wholeCharacters(text []byte, atEOF bool) (int, []byte, error) {
	end := len(text)
	for i := max(end-utf8.UTFMax+1, 0); i < end && !atEOF; i++ {
		if !utf8.FullRune(text[i:]) {
			end = i
		}
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, text[:end], nil
}

type tally struct {
	splitOnSymbols bool

	lines, filledLines, words, characters int64
	inLine, lineFilled, inWord, afterCR   bool
}

func (t *tally) add(text []byte) {
	for _, r := range string(text) {
		if t.inWord && r > '.' && r < utf8.RuneSelf && r != '_' { // as most are
			t.characters++
			continue
		}
		afterCR := t.afterCR
		if t.afterCR = r == '\r'; r == '\n' || r == '\r' {
			if r == '\r' || !afterCR {
				t.lines++
			}
			t.inLine, t.lineFilled, t.inWord = false, false, false
			continue
		}
		t.inLine = true
		t.characters += int64(utf16.RuneLen(r))
		switch {
		case r == ' ' || r == '\t' || r == '\v' || r == '\f':
			t.inWord = false
		case (r < ' ' || r >= firstWideSpace) && java.IsBlank(string(r)): // it neither parts words nor makes one
		default:
			t.addVisible(r)
		}
	}
}

const firstWideSpace = '\u1680'

func (t *tally) addVisible(r rune) {
	if !t.lineFilled {
		t.lineFilled = true
		t.filledLines++
	}
	if t.splitOnSymbols && strings.ContainsRune("-._", r) {
		t.inWord = false
	} else if !t.inWord {
		t.inWord = true
		t.words++
	}
}
