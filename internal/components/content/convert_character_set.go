package content

import (
	"context"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/kit/streams"
	"github.com/weirflow/weir/sdk"
)

// ConvertCharacterSet writes text of any size in another character set.
//
// A byte-order mark is dropped. UTF-16 is written big-endian, with a mark.
type ConvertCharacterSet struct {
	// The encoding that the content has, such as windows-1252.
	Input sdk.Expr[charset.Charset] `prop:"Input Character Set"`
	// The encoding that it gets.
	Output sdk.Expr[charset.Charset] `prop:"Output Character Set"`
	// What to do about bytes that mean nothing in the input, and characters that the output lacks: send the FlowFile to the
	// error queue, or write a question mark, as NiFi does.
	Unconvertible string `prop:"Unconvertible Characters" values:"fail|replace" default:"fail"`

	// FlowFiles with their new content.
	Success sdk.Rel
}

func (p *ConvertCharacterSet) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	from, err := p.Input.Eval(f)
	if err != nil {
		return sdk.Rel{}, err
	}
	to, err := p.Output.Eval(f)
	if err != nil {
		return sdk.Rel{}, err
	}
	var text io.Reader
	if content := streams.Open(ctx, f); p.Unconvertible == "fail" {
		text = transform.NewReader(from.NewStrictReader(content), encoding.UTF8Validator)
	} else {
		text = transform.NewReader(withoutMark(from, content), questionMarks(to))
	}
	err = f.Write(func(w io.Writer) error { return streams.CopyAndClose(to.NewWriter(w), text) })
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = errors.New("the content has bytes that are not valid in UTF-8; set the Input Character Set to the one that it has")
	}
	return p.Success, err
}

// withoutMark decodes leniently. The second reader drops a mark that the first has decoded, as UTF-16LE does.
func withoutMark(set charset.Charset, content io.Reader) io.Reader {
	return charset.Charset{}.NewFileReader(set.NewReader(content))
}

// questionMarks replaces what could not be read, and what a character set lacks.
func questionMarks(set charset.Charset) transform.Transformer {
	has := map[rune]bool{utf8.RuneError: false}
	return runes.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return r
		}
		found, known := has[r]
		if !known {
			_, err := set.Encode([]byte(string(r)))
			found = err == nil
			has[r] = found
		}
		if !found {
			return '?'
		}
		return r
	})
}
