package content

import (
	"context"
	"io"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/kit/streams"
	"github.com/weirflow/weir/sdk"
)

// EncodeContent writes content of any size as Base64, Base32 or hexadecimal text, or reads that back.
//
// Decoding passes over white space, and needs no padding. It takes the URL-safe form of Base64, and the other two in
// either case.
type EncodeContent struct {
	// Which way to go.
	Mode string `prop:"Mode" values:"Encode|Decode" default:"Encode"`
	// The alphabet. hex is written in capitals.
	Encoding sdk.Choice[alphabet] `prop:"Encoding" default:"base64"`
	// Whether the text is broken into lines, each with an ending.
	Lines string `prop:"Line Output Mode" values:"SINGLE_LINE|MULTIPLE_LINES" default:"SINGLE_LINE" when:"Mode=Encode;Encoding=base64|base32"`
	// The longest line. It is rounded down to a multiple of 4, or of 8 for base32. If that is 0, there is one line.
	LineLength sdk.Expr[int] `prop:"Encoded Line Length" default:"76" min:"0" when:"Line Output Mode=MULTIPLE_LINES"`
	// What ends each line. E-mail wants CRLF.
	LineEnding string `prop:"Line Ending" values:"LF|CRLF" default:"LF" when:"Line Output Mode=MULTIPLE_LINES"`

	// FlowFiles with their new content.
	Success sdk.Rel
	// FlowFiles that are not in the Encoding.
	Failure sdk.Rel
}

func (p *EncodeContent) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	digits, content := p.Encoding.Value, streams.Open(ctx, f)
	if p.Mode == "Decode" {
		if mark, _ := streams.Head(f, 1); len(mark) > 0 && mark[0] >= 0xef { // an editor's, and no digit
			content = charset.Charset{}.NewFileReader(content)
		}
		return p.Success, f.Write(func(w io.Writer) error {
			return streams.CopyAndClose(&decoder{alphabet: digits, name: p.Encoding.Name, to: w}, content)
		})
	}
	e := &encoder{alphabet: digits, lineEnding: "\n"}
	if p.Lines == "MULTIPLE_LINES" {
		length, err := p.LineLength.Eval(f)
		if err != nil {
			return p.Failure, err
		}
		if e.lineLength = max(length, 0) / digits.groupDigits * digits.groupDigits; p.LineEnding == "CRLF" {
			e.lineEnding = "\r\n"
		}
	}
	return p.Success, f.Write(func(w io.Writer) error {
		e.to = w
		return streams.CopyAndClose(e, content)
	})
}
