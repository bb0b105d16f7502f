package jolt

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/json"
	"github.com/weirflow/weir/internal/lang/jolt"
	"github.com/weirflow/weir/sdk"
)

// JoltTransformJSON reshapes a JSON document by a Jolt spec.
//
// Keys keep their order, and numbers their digits. The JSON may have comments.
type JoltTransformJSON struct {
	Specs
	// Where the JSON is. FLOW_FILE is the content as one document, which is held in memory. JSON_LINES is a document on
	// each line of the content, which streams. ATTRIBUTE changes an attribute and leaves the content alone.
	Source string `prop:"JSON Source" default:"FLOW_FILE" values:"FLOW_FILE|ATTRIBUTE|JSON_LINES"`
	// The attribute that holds the JSON, and gets the result.
	Attribute string `prop:"JSON Source Attribute" when:"JSON Source=ATTRIBUTE"`
	// Give each key a line of its own.
	Pretty bool `prop:"Pretty Print" was:"pretty_print" default:"false" when:"JSON Source=FLOW_FILE|ATTRIBUTE"`
	// The longest string that the document may hold.
	MaxString sdk.Size `prop:"Max String Length" default:"20 MB"`
	// Write every character beyond ASCII as an escape such as \u00E9.
	ASCII bool `prop:"Retain Unicode Escape Sequences" default:"false"`

	// The reshaped FlowFiles.
	Success sdk.Rel
	// FlowFiles that are not JSON, or that the spec fails on, as they came.
	Failure sdk.Rel

	documents *json.Documents
	style     convert.JSONStyle
}

func (p *JoltTransformJSON) Validate() error {
	p.documents = json.NewDocuments(int(min(p.MaxString, math.MaxInt32)))
	p.style = convert.JSONStyle{Pretty: p.Pretty, Scientific: true}
	return p.validate()
}

func (p *JoltTransformJSON) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	spec, err := p.specFor(f)
	if err != nil {
		return p.Failure, err
	}
	switch p.Source {
	case "ATTRIBUTE":
		err = p.reshapeAttribute(spec, f)
	case "JSON_LINES":
		err = f.Write(func(w io.Writer) error { return p.reshapeLines(ctx, spec, w, f) })
		f.Set(attrMIMEType, "application/jsonl")
	default:
		err = p.reshapeContent(spec, f)
		f.Set(attrMIMEType, "application/json")
	}
	if err != nil {
		return p.Failure, err
	}
	return p.Success, nil
}

func (p *JoltTransformJSON) reshapeAttribute(spec *jolt.Spec, f *sdk.File) error {
	result, err := p.reshape(nil, spec, []byte(f.Get(p.Attribute)))
	if err != nil {
		return fmt.Errorf("the attribute %q: %w", p.Attribute, err)
	}
	f.Set(p.Attribute, string(result))
	return nil
}

func (p *JoltTransformJSON) reshapeContent(spec *jolt.Spec, f *sdk.File) error {
	content, err := f.Bytes()
	if err != nil {
		return err
	}
	if content, err = (charset.Charset{}).DecodeFile(content); err != nil {
		return err
	}
	result, err := p.reshape(make([]byte, 0, min(len(content), formats.MaxPooled)), spec, content)
	if errors.Is(err, json.ErrSeveralDocuments) {
		return fmt.Errorf("%w; for a document on each line, set JSON Source to JSON_LINES", err)
	} else if err != nil {
		return err
	}
	f.SetContent(result)
	return nil
}

func (p *JoltTransformJSON) reshapeLines(ctx context.Context, spec *jolt.Spec, w io.Writer, f *sdk.File) (err error) {
	const block = 64 << 10
	lines := bufio.NewScanner(charset.Charset{}.NewFileReader(f.Content()))
	lines.Buffer(make([]byte, min(f.Size()+1, block)), formats.MaxHeld)
	var out []byte
	number := 0
	for lines.Scan() {
		// Values share the bytes of their text, which must never change. A lone CR ends a line too.
		for line := range bytes.SplitSeq(bytes.Clone(lines.Bytes()), []byte{'\r'}) {
			if number++; len(bytes.TrimSpace(line)) == 0 {
				continue
			}
			if out, err = p.reshape(out, spec, line); err != nil {
				return fmt.Errorf("line %d: %s", number, strings.TrimPrefix(err.Error(), "line 1, "))
			}
			out = append(out, '\n')
		}
		if len(out) >= block {
			if _, err := w.Write(out); err != nil || ctx.Err() != nil {
				return errors.Join(err, ctx.Err())
			}
			out = out[:0]
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than the limit of %s", number+1, sdk.Size(formats.MaxHeld))
	}
	_, err = w.Write(out)
	return errors.Join(lines.Err(), err)
}

func (p *JoltTransformJSON) reshape(dst []byte, spec *jolt.Spec, document []byte) ([]byte, error) {
	value, err := p.documents.Read(document)
	if err != nil {
		return nil, err
	}
	if value, err = spec.Apply(value); err != nil {
		return nil, fmt.Errorf("apply the spec: %w", err)
	}
	if !p.ASCII {
		return p.style.Append(dst, value)
	}
	text, err := p.style.Append(nil, value)
	return appendASCII(dst, text), err
}

// appendASCII need not look for strings, since JSON has nothing beyond ASCII outside them.
func appendASCII(dst, text []byte) []byte {
	for _, r := range string(text) {
		if r < utf8.RuneSelf {
			dst = append(dst, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(make([]uint16, 0, 2), r) {
			dst = fmt.Appendf(dst, `\u%04X`, unit)
		}
	}
	return dst
}
