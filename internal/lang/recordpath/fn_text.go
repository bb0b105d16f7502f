package recordpath

import (
	"cmp"
	"math"
	"strings"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

func textsOf(a, b record.Value) (string, string, error) {
	first, errA := textOf(a)
	second, errB := textOf(b)
	return first, second, cmp.Or(errA, errB)
}

// wholeNumber reads an index or a length. One past 32 bits means the same as the largest within them.
func wholeNumber(v record.Value) (int, bool) {
	n, ok := toNumber(v)
	if !ok {
		return 0, false
	}
	return int(min(max(java.ToLong(asFloat(n)), math.MinInt32), math.MaxInt32)), true
}

// substring counts from the end for an index below zero: -1 lies after the last character.
func substring(subject record.Value, with options) (record.Value, error) {
	text, err := textOf(subject)
	start, okStart := wholeNumber(with[0])
	end, okEnd := wholeNumber(with[1])
	length := java.Length(text)
	if start < 0 {
		start += length + 1
	}
	if end < 0 {
		end += length + 1
	}
	part, inRange := java.Substring(text, start, min(end, length))
	if !okStart || !okEnd || !inRange {
		part = ""
	}
	return record.String(part), err
}

func before(text string, at, _ int) string     { return text[:at] }
func after(text string, at, length int) string { return text[at+length:] }

func cuts(find func(text, wanted string) int, side func(text string, at, length int) string) *function {
	return mapping(2, 2, skipNulls, func(subject record.Value, with options) (record.Value, error) {
		text, wanted, err := textsOf(subject, with[0])
		if at := find(text, wanted); wanted != "" && at >= 0 {
			return record.String(side(text, at, len(wanted))), err
		}
		return subject, err
	})
}

func replace(subject record.Value, with options) (record.Value, error) {
	if isNull(with[0]) || isNull(with[1]) {
		return subject, nil
	}
	text, err := textOf(subject)
	if err != nil {
		return subject, err
	}
	old, replacement, err := textsOf(with[0], with[1])
	if growth := len(replacement) - len(old); growth > 0 && len(text)+growth*strings.Count(text, old) > java.MaxTextBytes {
		return subject, java.ErrTextTooLong
	}
	return record.String(strings.ReplaceAll(text, old, replacement)), err
}

func replaceRegex(subject record.Value, regex *java.Regex, with options) (record.Value, error) {
	text, replacement, err := textsOf(subject, with[1])
	if err != nil || regex == nil || isNull(with[1]) {
		return subject, err
	}
	text, err = regex.ReplaceAll(text, replacement)
	return record.String(text), err
}

// changesText takes null as empty, as NiFi does.
func changesText(change func(string) string) *function {
	return mapping(1, 1, keepNulls, func(subject record.Value, _ options) (record.Value, error) {
		text, err := textOf(subject)
		return record.String(change(text)), err
	})
}

func pads(attach func(text, padding string) string) *function {
	return mapping(2, 3, keepNulls, func(subject record.Value, with options) (record.Value, error) {
		length, ok := wholeNumber(with[0])
		if !ok {
			return record.String(""), nil
		}
		text, unit, err := textsOf(subject, with[1])
		if err != nil || isNull(subject) {
			return subject, err
		}
		unit = cmp.Or(unit, "_")
		lacking, width := max(length-java.Length(text), 0), java.Length(unit)
		if lacking/width*len(unit) > java.MaxTextBytes {
			return subject, java.ErrTextTooLong
		}
		part, _ := java.Substring(unit, 0, lacking%width)
		return record.String(attach(text, strings.Repeat(unit, lacking/width)+part)), nil
	})
}

// joiner builds one text of many values. It spells null out, as NiFi does.
type joiner struct {
	x         *run
	separator string
	flatten   bool
	text      []byte
	started   bool
}

func (j *joiner) add(v record.Value) (err error) {
	if j.flatten && v.Kind() == record.KindArray {
		for _, item := range v.Array() {
			if err := j.add(item); err != nil {
				return err
			}
		}
		return nil
	}
	size := len(j.text)
	if j.started {
		j.text = append(j.text, j.separator...)
	}
	j.started = true
	if j.text, err = plain.AppendText(j.text, spellNull(v)); err != nil {
		return err
	}
	return j.x.build(len(j.text) - size)
}

func spellNull(v record.Value) record.Value {
	if isNull(v) {
		return record.String("null")
	}
	return v
}

func (j *joiner) give(s scope, c *call, args []node) error {
	base := len(j.x.stack)
	if err := pushAll(j.x, s, args); err != nil {
		return err
	}
	size := 0
	for i := base; i < len(j.x.stack); i++ {
		size += cmp.Or(len(j.x.stack[i].Value.Text()), 8) + len(j.separator)
	}
	j.text = make([]byte, 0, min(size, formats.MaxPooled))
	for i := base; i < len(j.x.stack); i++ {
		if err := j.add(j.x.stack[i].Value); err != nil {
			return err
		}
	}
	c.give(j.x, base, record.String(formats.Share(j.text)))
	return nil
}

func concat(x *run, s scope, c *call) error { return (&joiner{x: x}).give(s, c, c.args) }

func join(x *run, s scope, c *call) error {
	first, _, err := x.first(c.args[0], s)
	if err != nil {
		return err
	}
	separator, err := textOf(first.Value)
	if err != nil {
		return err
	}
	return (&joiner{x: x, separator: separator, flatten: true}).give(s, c, c.args[1:])
}
