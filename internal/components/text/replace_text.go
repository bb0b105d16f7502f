package text

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"unsafe"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/sdk"
)

// ReplaceText changes the text of a FlowFile, whole or line by line: it replaces what a regular expression or a fixed
// text finds, adds text at either end, or fills in ${name} from attributes. Line by line, content of any size streams.
type ReplaceText struct {
	// What to do with the text, or with each line.
	//
	//   - Regex Replace and Literal Replace put the Replacement Value in place of each match of the Search Value.
	//   - Always Replace puts it in place of everything, and Prepend and Append add it. Line endings stay.
	//   - Surround adds the Text to Prepend and the Text to Append.
	//   - Substitute Variables replaces each ${name} or ${name:-default} in the content with that attribute, as it is.
	//     An unknown name without a default stays, and $${name} stands for ${name}.
	Strategy string `prop:"Replacement Strategy" default:"Regex Replace" values:"Prepend|Append|Surround|Regex Replace|Literal Replace|Always Replace|Substitute Variables"`
	// What to find: a Java regular expression, or fixed text. The result of a ${...} in it is always fixed text. A line
	// is searched with its line ending. The regular expression .* alone acts as Always Replace.
	Search sdk.Expr[string] `prop:"Search Value" was:"Regular Expression" default:"(?s)(^.*$)" when:"Replacement Strategy=Regex Replace|Literal Replace"`
	// The new text. With Regex Replace, $1 is what the first group matched, ${'$1':toUpper()} works on it, and a
	// backslash makes the next character plain. If a $ stands before anything but a digit, the whole value is plain
	// text. So is a reference to a group that does not exist, and the result of every ${...}.
	Replacement sdk.Expr[string] `prop:"Replacement Value" default:"$1" when:"Replacement Strategy=Regex Replace|Literal Replace|Always Replace|Prepend|Append"`
	// What a backslash in the result of a ${...} in the Replacement Value does. With escape, as in NiFi, it makes the next
	// character plain and is dropped, unless a $ stands before anything but a digit.
	Backslashes string `prop:"Backslashes In Results" default:"keep" values:"keep|escape" when:"Replacement Strategy=Regex Replace"`
	// What Surround adds at the start.
	Prefix sdk.Expr[string] `prop:"Text to Prepend,optional" when:"Replacement Strategy=Surround"`
	// What Surround adds at the end.
	Suffix sdk.Expr[string] `prop:"Text to Append,optional" when:"Replacement Strategy=Surround"`
	// The character set of the content, before and after. A FlowFile fails if the result has a character that the set
	// lacks. With UTF-8, a byte-order mark is dropped, and a file whose mark says UTF-16 is read as that.
	Charset charset.Charset `prop:"Character Set" default:"UTF-8"`
	// The longest line, or the longest entire text to search. A FlowFile with more fails.
	MaxBuffer sdk.Size `prop:"Maximum Buffer Size" default:"1 MB" min:"1 B"`
	// Whether to work on each line, or on the whole content at once. A line ends with LF, CR or CRLF.
	Mode string `prop:"Evaluation Mode" default:"Line-by-Line" values:"Line-by-Line|Entire text"`
	// Which lines to work on. The others stay as they are.
	Lines sdk.Choice[lineChoice] `prop:"Line-by-Line Evaluation Mode" default:"All" when:"Evaluation Mode=Line-by-Line"`

	// FlowFiles that were changed, and those with nothing to change.
	Success sdk.Rel
	// FlowFiles that could not be changed, as they came.
	Failure sdk.Rel

	entire      bool
	fixed       edit                    // set if every FlowFile gets the same edit
	lastPattern atomic.Pointer[pattern] // a Search Value with an expression mostly gives the same one again
}

// The strategies.
const (
	prepend             = "Prepend"
	appendText          = "Append"
	surround            = "Surround"
	regexReplace        = "Regex Replace"
	literalReplace      = "Literal Replace"
	alwaysReplace       = "Always Replace"
	substituteVariables = "Substitute Variables"
)

// smallContent is the size up to which working in memory beats setting up a stream.
const smallContent = 64 << 10

func (p *ReplaceText) Validate() error {
	p.entire = p.Mode == "Entire text"
	if p.Strategy == surround && !p.Prefix.IsSet() && !p.Suffix.IsSet() {
		return sdk.Invalid("Replacement Strategy", `Surround needs "Text to Prepend" or "Text to Append"`)
	}
	search, fixedSearch := p.Search.Constant()
	empties := p.entire && search == wholeText && p.Replacement.String() == ""
	if p.Strategy == regexReplace && (search == ".*" || empties) {
		p.Strategy = alwaysReplace
	}
	if p.Strategy == substituteVariables || !fixedSearch {
		return nil
	}
	var err error
	if isConstant(p.Replacement) && isConstant(p.Prefix) && isConstant(p.Suffix) {
		p.fixed, err = p.editFor(nil)
	} else if p.Strategy == regexReplace {
		_, err = p.compile(search)
	} else if p.Strategy == literalReplace && search == "" {
		err = errEmptySearch
	}
	if err != nil {
		return sdk.Invalid("Search Value", "is not valid: %v", err)
	}
	return nil
}

func isConstant(e sdk.Expr[string]) bool {
	_, constant := e.Constant()
	return constant
}

func (p *ReplaceText) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	if err := p.replace(ctx, f); err != nil {
		return p.Failure, err
	}
	return p.Success, nil
}

func (p *ReplaceText) replace(ctx context.Context, f *sdk.File) (err error) {
	change := p.fixed
	if change == nil {
		if change, err = p.editFor(f); err != nil {
			return err
		}
	}
	small := f.Size() <= smallContent
	if !p.entire {
		lines := lineEditor{ctx: ctx, change: change, chosen: p.Lines.Value, limit: p.MaxBuffer}
		if small {
			return p.inMemory(f, &lines)
		}
		return p.streaming(f, lines.stream)
	}
	switch change := change.(type) {
	case overwrite:
		data, err := p.encode(change.text)
		f.SetContent(data)
		return err
	case affixes:
		if !small {
			return p.streaming(f, change.stream)
		}
	default:
		if f.Size() > int64(p.MaxBuffer) {
			return fmt.Errorf("the content has %d bytes, more than the Maximum Buffer Size of %s", f.Size(), p.MaxBuffer)
		}
	}
	return p.inMemory(f, change)
}

// editFor evaluates the settings for one FlowFile, which is nil if they are constant.
func (p *ReplaceText) editFor(f *sdk.File) (edit, error) {
	switch p.Strategy {
	case substituteVariables:
		return variables{f}, nil
	case regexReplace:
		return p.regexEdit(f)
	case surround:
		prefix, prefixErr := p.Prefix.Eval(f)
		suffix, suffixErr := p.Suffix.Eval(f)
		return affixes{prefix: prefix, suffix: suffix, isLine: !p.entire}, errors.Join(prefixErr, suffixErr)
	}
	value, err := p.Replacement.Eval(f)
	if err != nil {
		return nil, err
	}
	switch p.Strategy {
	case prepend:
		return affixes{prefix: value}, nil
	case appendText:
		return affixes{suffix: value, isLine: !p.entire}, nil
	case alwaysReplace:
		return overwrite{value}, nil
	}
	search, err := p.Search.Eval(f)
	if err == nil && search == "" {
		err = errEmptySearch
	}
	return literal{search, value}, err
}

var errEmptySearch = errors.New("the text to search for is empty")

func (p *ReplaceText) inMemory(f *sdk.File, change edit) error {
	before, err := f.Bytes()
	if err != nil {
		return err
	}
	data, err := p.Charset.DecodeFile(before)
	if err != nil {
		return err
	}
	text, err := change.apply(unsafe.String(unsafe.SliceData(data), len(data))) // content never changes
	if err != nil {
		return err
	}
	after, err := p.encode(text)
	if err == nil && !bytes.Equal(after, before) { // content that stays keeps the origins of its records
		f.SetContent(after)
	}
	return err
}

func (p *ReplaceText) encode(text string) ([]byte, error) {
	return p.Charset.Encode(unsafe.Slice(unsafe.StringData(text), len(text)))
}

func (p *ReplaceText) streaming(f *sdk.File, change func(io.Writer, io.Reader) error) error {
	return f.Write(func(w io.Writer) error {
		encoded := p.Charset.NewWriter(w)
		if err := change(encoded, p.Charset.NewFileReader(f.Content())); err != nil {
			return err
		}
		return encoded.Close()
	})
}
