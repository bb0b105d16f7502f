package recordpath

import (
	"errors"
	"slices"
	"sync"

	"github.com/weirflow/weir/internal/formats/shape"
	"github.com/weirflow/weir/sdk/record"
)

func coalesce(x *run, s scope, c *call) error {
	for _, arg := range c.args {
		if f, _, err := x.first(arg, s); err != nil || !isNull(f.Value) {
			x.push(f)
			return err
		}
	}
	return nil
}

// replaceNull looks at its replacement only where it needs it.
func replaceNull(x *run, s scope, c *call) error {
	base := len(x.stack)
	if err := c.args[0].eval(x, s); err != nil {
		return err
	}
	for i := base; i < len(x.stack); i++ {
		if isNull(x.stack[i].Value) {
			replacement, _, err := x.first(c.args[1], s)
			if err != nil {
				return err
			}
			x.stack[i] = x.stack[i].with(replacement.Value, c.name)
		}
	}
	return nil
}

func count(x *run, s scope, c *call) error {
	base := len(x.stack)
	err := c.args[0].eval(x, s)
	c.give(x, base, record.Int(int64(len(x.stack)-base)))
	return err
}

func bindFieldName(args []node) (body, error) {
	if _, constant := args[0].(*literal); constant {
		return nil, errors.New("a literal has no name")
	}
	return func(x *run, s scope, c *call) error {
		base := len(x.stack)
		err := c.args[0].eval(x, s)
		for i := base; i < len(x.stack); i++ {
			x.stack[i] = x.stack[i].with(record.String(x.stack[i].Name), c.name)
		}
		return err
	}, nil
}

// anchored evaluates its second argument with each record of its first as the root, also those in an array.
func anchored(x *run, s scope, c *call) error {
	base := len(x.stack)
	if err := c.args[0].eval(x, s); err != nil {
		return err
	}
	at := func(root Field) error {
		if root.Value.Kind() != record.KindRecord {
			return nil
		}
		kept := x.keep(root)
		return c.args[1].eval(x, scope{kept, kept})
	}
	end := len(x.stack)
	for i := base; i < end; i++ {
		anchor := x.keep(x.stack[i])
		err := at(*anchor)
		for item := 0; item < len(anchor.Value.Array()) && err == nil; item++ {
			err = at(elementOf(anchor, item))
		}
		if err != nil {
			return err
		}
	}
	x.drop(base, end)
	return nil
}

func arrayOf(x *run, s scope, c *call) error {
	base := len(x.stack)
	if err := pushAll(x, s, c.args); err != nil || len(x.stack) == base {
		return err
	}
	items := make([]record.Value, len(x.stack)-base)
	for i := range items {
		items[i] = x.stack[base+i].Value
	}
	c.give(x, base, record.Array(items))
	return nil
}

// ofPairs declares a function of names and values. A name that occurs twice has its last value.
func ofPairs(build func([]record.Entry) (record.Value, error)) *function {
	run := func(x *run, s scope, c *call) error {
		entries := make([]record.Entry, 0, len(c.args)/2)
		for arg := 0; arg < len(c.args); arg += 2 {
			entry, err := c.pair(x, s, arg)
			if err != nil {
				return err
			}
			if i := slices.IndexFunc(entries, func(e record.Entry) bool { return e.Key == entry.Key }); i >= 0 {
				entries[i] = entry
			} else {
				entries = append(entries, entry)
			}
		}
		v, err := build(entries)
		x.push(Field{Name: c.name, Value: v})
		return err
	}
	return &function{most: unlimited, bind: func(args []node) (body, error) {
		if len(args)%2 != 0 {
			return nil, errors.New("takes a value for each name, so an even number of arguments")
		}
		return run, nil
	}}
}

func (c *call) pair(x *run, s scope, arg int) (entry record.Entry, err error) {
	name, err := c.required(x, s, arg)
	if err != nil {
		return entry, err
	}
	value, err := c.required(x, s, arg+1)
	if err != nil {
		return entry, err
	}
	key, err := textOf(spellNull(name.Value))
	return record.Entry{Key: key, Value: present(value.Value)}, err
}

// present makes a missing value a plain null, which a writer does not take for a field that was never set.
func present(v record.Value) record.Value {
	if isNull(v) {
		return record.Value{}
	}
	return v
}

func mapOf(entries []record.Entry) (record.Value, error) {
	for i := range entries {
		text, err := textOf(spellNull(entries[i].Value))
		if err != nil {
			return record.Value{}, err
		}
		entries[i].Value = record.String(text)
	}
	return record.Map(entries), nil
}

func recordOf(entries []record.Entry) (record.Value, error) {
	return record.Nested(RecordOf(entries)), nil
}

var shapes = sync.OnceValue(shape.NewCache)

// RecordOf returns a record of entries, or nil if a key occurs twice. Records of one shape share their schema.
func RecordOf(entries []record.Entry) *record.Record {
	names, values := make([]string, len(entries)), make([]record.Value, len(entries))
	for i, entry := range entries {
		names[i], values[i] = entry.Key, entry.Value
	}
	schema := shapes().Schema(names, values)
	if schema == nil {
		return nil
	}
	return &record.Record{Schema: schema, Values: values}
}
