package xml

import (
	"encoding/base64"
	"fmt"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// maxTags bounds the names that an encoder remembers the tags of.
const maxTags = 1000

// encoder turns values into elements.
type encoder struct {
	*WriteOptions
	repertoire *repertoire
	tags       map[string]string // of the names that are not plain

	text    []byte
	depth   int
	begun   bool // whether the output has anything in it
	scratch []byte
}

// mark is a state of an encoder that it can go back to.
type mark struct {
	length, depth int
	begun         bool
}

func (e *encoder) mark() mark { return mark{len(e.text), e.depth, e.begun} }

func (e *encoder) rewind(to mark) { e.text, e.depth, e.begun = e.text[:to.length], to.depth, to.begun }

func (e *encoder) line() {
	if e.Pretty && e.begun {
		e.text = append(e.text, '\n')
		for range e.depth {
			e.text = append(e.text, "  "...)
		}
	}
}

func (e *encoder) start(tag string) {
	e.line()
	e.text = append(append(append(e.text, '<'), tag...), '>')
	e.depth, e.begun = e.depth+1, true
}

func (e *encoder) end(tag string, parent bool) {
	if e.depth--; parent {
		e.line()
	}
	e.text = append(append(append(e.text, "</"...), tag...), '>')
}

// tag returns the name that XML can hold for a field or key.
func (e *encoder) tag(name string) (string, error) {
	if isPlainName(name) {
		return name, nil
	}
	if tag, known := e.tags[name]; known {
		return tag, nil
	}
	tag := legalName(name)
	if _, err := e.Charset.Encode([]byte(tag)); err != nil {
		return "", fmt.Errorf("the name cannot be written: %w", err)
	}
	if e.tags == nil || len(e.tags) == maxTags {
		e.tags = map[string]string{}
	}
	e.tags[name] = tag
	return tag, nil
}

// record writes a whole record. Its element stays even if it is empty, so that no record is lost.
func (e *encoder) record(name string, r *record.Record) error {
	tag, err := e.tag(name)
	if err != nil {
		return fmt.Errorf("the schema's name %q: %w", name, err)
	}
	return e.parent(tag, true, func() error { return e.fields(r) })
}

// parent writes an element around what children writes. An empty one is as good as null, unless it must stay.
func (e *encoder) parent(tag string, stays bool, children func() error) error {
	if e.depth >= formats.MaxDepth-1 {
		return formats.ErrTooDeep
	}
	before := e.mark()
	e.start(tag)
	inside := len(e.text)
	if err := children(); err != nil {
		return err
	}
	if empty := len(e.text) == inside; empty && !stays && e.Suppress == convert.SuppressNulls {
		e.rewind(before)
	} else {
		e.end(tag, !empty)
	}
	return nil
}

func (e *encoder) fields(r *record.Record) error {
	return e.members(len(r.Values), func(i int) (string, record.Value) { return r.Schema.Fields[i].Name, r.Values[i] })
}

func (e *encoder) members(count int, at func(int) (string, record.Value)) error {
	renamed := false
	for i := range count {
		name, v := at(i)
		tag, err := e.tag(name)
		if renamed = renamed || tag != name; err == nil {
			err = e.member(tag, v)
		}
		if err != nil {
			return convert.InField(name, err)
		}
	}
	if !renamed {
		return nil
	}
	// Two names with one tag would be read back as a list.
	names := make(map[string]string, count)
	for i := range count {
		name, _ := at(i)
		tag, _ := e.tag(name)
		if other, taken := names[tag]; taken {
			return fmt.Errorf("the fields %q and %q would both be written as <%s>; rename one", other, name, tag)
		}
		names[tag] = name
	}
	return nil
}

// member writes a field or entry, which is several elements if it is a list without a wrapper.
func (e *encoder) member(tag string, v record.Value) error {
	switch {
	case v.Kind() != record.KindArray || e.Wrapping == TagForItems:
		return e.element(tag, v)
	case e.Wrapping == TagForWrapper:
		return e.parent(e.ListTag, false, func() error { return e.items(tag, v.Array()) })
	}
	return e.items(tag, v.Array())
}

func (e *encoder) items(tag string, items []record.Value) error {
	write := e.element // a list in a list needs an element to keep its bounds
	if e.Wrapping == TagForWrapper {
		write = e.member
	}
	for i, item := range items {
		if err := write(tag, item); err != nil {
			return convert.InItem(i, err)
		}
	}
	return nil
}

// element writes a value as one element, or as none if it is suppressed.
func (e *encoder) element(tag string, v record.Value) (err error) {
	switch v.Kind() {
	case record.KindRecord:
		return e.parent(tag, false, func() error { return e.fields(v.Record()) })
	case record.KindMap:
		return e.parent(tag, false, func() error {
			return e.members(len(v.Map()), func(i int) (string, record.Value) { return v.Map()[i].Key, v.Map()[i].Value })
		})
	case record.KindArray:
		item := tag
		if e.Wrapping == TagForItems {
			item = e.ListTag
		}
		return e.parent(tag, false, func() error { return e.items(item, v.Array()) })
	case record.KindNull:
		if e.Suppress == convert.SuppressNulls || e.Suppress == convert.SuppressMissing && v.Missing() {
			return nil
		}
	}
	e.start(tag)
	switch v.Kind() {
	case record.KindBytes:
		e.text = base64.StdEncoding.AppendEncode(e.text, v.Bytes())
	case record.KindString:
		e.text, err = appendText(e.text, v.Text(), false, e.repertoire)
	default:
		if e.scratch, err = e.Formats.AppendText(e.scratch[:0], v); err == nil {
			e.text, err = appendText(e.text, formats.Share(e.scratch), false, e.repertoire)
		}
	}
	e.end(tag, false)
	return err
}
