package json

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/internal/lang/jsonstring"
)

// pathStyle is how the way to a value is written as one name.
type pathStyle struct {
	separator      string
	mode           string
	ignoreReserved bool
}

func (s pathStyle) dotted() bool { return s.mode == "dot notation" }

func (s pathStyle) withName(path, name []byte) ([]byte, error) {
	parted := !s.ignoreReserved && bytes.Contains(name, []byte(s.separator))
	switch {
	case parted && s.dotted():
		return nil, fmt.Errorf("the name %.100q has the Separator, which dot notation cannot write; choose another, or set Ignore Reserved Characters", name)
	case parted, !s.ignoreReserved && bytes.ContainsAny(name, "[]"), len(name) == 0 && !s.dotted():
		return fmt.Appendf(path, `["%s"]`, name), nil
	case len(path) > 0:
		path = append(path, s.separator...)
	}
	return append(path, name...), nil
}

func (s pathStyle) withIndex(path []byte, index int) []byte {
	if s.dotted() {
		return strconv.AppendInt(append(path, s.separator...), int64(index), 10)
	}
	return append(strconv.AppendInt(append(path, '['), int64(index), 10), ']')
}

type flattening struct {
	*cursor
	pathStyle
	out []byte
}

func flatten(document *cursor, style pathStyle) ([]byte, error) {
	f := flattening{document, style, make([]byte, 0, len(document.rest))}
	if err := f.value(0); err != nil {
		return nil, err
	}
	_, err := jsontext.NewDecoder(bytes.NewBuffer(f.out)).ReadValue()
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
		return nil, fmt.Errorf("two values would both get the name %.100q; choose another Separator", fault.JSONPointer.LastToken())
	}
	return f.out, err
}

// spreads tells whether the next value becomes several members.
func (f *flattening) spreads() bool {
	if !f.filled() || f.peek() == '{' {
		return f.filled()
	}
	return f.mode != "keep arrays" && (f.mode != "keep primitive arrays" || !f.holdsOnlyScalars())
}

// value writes the next value as one: an object of paths, an array that is kept, or a scalar.
func (f *flattening) value(depth int) error {
	switch {
	case depth > maxFlattenedDepth:
		return errTooDeep
	case !f.filled():
		f.out = append(f.out, f.scalar()...)
	case f.spreads():
		f.out = append(f.out, '{')
		if err := f.members(make([]byte, 0, 64), depth); err != nil {
			return err
		}
		f.out[len(f.out)-1] = '}' // over the last comma
	default:
		f.out = append(f.out, '[')
		for f.skip(); !f.closes(); f.out = append(f.out, ',') {
			if err := f.value(depth + 1); err != nil {
				return err
			}
		}
		f.out[len(f.out)-1] = ']'
	}
	return nil
}

// members writes what the next object or array holds, under names that start with path. Each ends with a comma.
func (f *flattening) members(path []byte, depth int) (err error) {
	isObject := f.peek() == '{'
	f.skip()
	for index := 0; !f.closes(); index++ {
		var longer []byte
		if !isObject {
			longer = f.withIndex(path, index)
		} else if longer, err = f.withName(path, f.name()); err != nil {
			return err
		}
		if err := f.member(longer, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (f *flattening) member(path []byte, depth int) (err error) {
	switch {
	case depth > maxFlattenedDepth:
		return errTooDeep
	case len(f.out) > maxFlattenedBytes:
		return errResultTooLarge
	case f.spreads():
		return f.members(path, depth)
	}
	if f.out, err = jsonstring.AppendQuoted(f.out, string(path)); err != nil {
		return err
	}
	f.out = append(f.out, ':')
	err = f.value(depth)
	f.out = append(f.out, ',')
	return err
}
