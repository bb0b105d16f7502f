package elasticsearch

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// document is the text of one, or a tombstone.
type document struct {
	text   []byte
	origin *record.Origin
}

func (d document) isTombstone() bool { return d.origin != nil && d.origin.Delete }

// eachDocument visits the documents of a FlowFile, with its tombstones in their places among them.
func (plan *jsonPlan) eachDocument(f *sdk.File, visit func(document) error) error {
	origins := f.Origins()
	shared := len(origins) == 1 && !origins[0].Delete
	tombstones := func() error {
		for ; len(origins) > 0 && origins[0].Delete; origins = origins[1:] {
			if err := visit(document{origin: &origins[0]}); err != nil {
				return err
			}
		}
		return nil
	}
	onlyTombstones := f.Size() == 0 && len(origins) > 0 && !shared
	if err := tombstones(); err != nil || onlyTombstones {
		return err
	}
	return plan.eachText(f, func(text []byte) error {
		d := document{text: text}
		if len(origins) > 0 {
			if d.origin = &origins[0]; !shared {
				origins = origins[1:]
			}
		}
		if err := visit(d); err != nil {
			return err
		}
		return tombstones()
	})
}

func (plan *jsonPlan) eachText(f *sdk.File, visit func([]byte) error) error {
	switch plan.step.Format {
	case "NDJSON":
		return eachLine(plan.charset.NewFileReader(f.Content()), visit)
	case "JSON Array":
		return eachElement(plan.charset.NewFileReader(f.Content()), visit)
	}
	text, err := f.Bytes()
	if err == nil {
		text, err = plan.charset.DecodeFile(text)
	}
	if err != nil {
		return err
	}
	return visit(bytes.TrimSpace(text))
}

func eachLine(content io.Reader, visit func([]byte) error) error {
	lines := bufio.NewScanner(content)
	lines.Buffer(nil, formats.MaxHeld)
	for lines.Scan() {
		for line := range bytes.SplitSeq(lines.Bytes(), []byte("\r")) {
			if line = bytes.TrimSpace(line); len(line) == 0 {
				continue
			}
			if err := visit(bytes.Clone(line)); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return formats.ErrTooLarge
	}
	return lines.Err()
}

// eachElement reads one array, or several in a row.
func eachElement(content io.Reader, visit func([]byte) error) error {
	limited := &io.LimitedReader{R: content, N: formats.MaxHeld}
	d := jsontext.NewDecoder(limited, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		var element jsontext.Value
		var err error
		switch next := d.PeekKind(); {
		case d.StackDepth() == 0 && next != '[' && next != 0:
			return errors.New("the content is not a JSON array")
		case d.StackDepth() == 0 || next == ']':
			_, err = d.ReadToken()
		default:
			element, err = d.ReadValue()
		}
		switch {
		case err != nil && limited.N == 0:
			return formats.ErrTooLarge
		case err == io.EOF: //nolint:errorlint // one that is wrapped came too early
			return nil
		case err != nil:
			return fmt.Errorf("the content is not a JSON array: %w", err)
		case element != nil:
			limited.N, element = formats.MaxHeld, element.Clone()
			_ = element.Compact() // it was just read
			if err := visit(element); err != nil {
				return err
			}
		}
	}
}
