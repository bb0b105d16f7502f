package parquet

import (
	"errors"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// tree is a file's schema in terms of records. The reader assembles by it, and the writer takes apart by it.
type tree struct {
	elements []format.SchemaElement
	root     *node
	columns  []*column
}

// node is a value of a record. typ.Kind says which: a record, array, map or choice has kids, and any other a column.
type node struct {
	name     string
	typ      record.Type
	asHinted bool // typ is that of the Avro schema
	optional bool
	// defined is the definition level of a value that is not null. An array or map with items has one more.
	defined uint8
	// repeats is the repetition level of each item of an array or map but its first.
	repeats    uint8
	kids       []*node // fields, choices, an array's element, or a map's key and value
	column     *column
	first, end int // the columns at and below it
}

// element is a SchemaElement with its children.
type element struct {
	*format.SchemaElement
	kids []element
}

func (e element) is(repetition format.FieldRepetitionType) bool {
	return e.RepetitionType.V == repetition
}

func (e element) isGroup() bool { return len(e.kids) > 0 || !e.Type.Valid }

func (e element) converted(types ...deprecated.ConvertedType) bool {
	return e.ConvertedType.Valid && slices.Contains(types, e.ConvertedType.V)
}

var (
	errTooDeep        = fmt.Errorf("the schema nests deeper than the limit of %d levels", maxNesting)
	errTooManyColumns = fmt.Errorf("the schema has more than the limit of %d columns", maxColumns)
)

// nest takes one element and all below it from the front of a flat list.
func nest(list *[]format.SchemaElement, depth int) (e element, err error) {
	if len(*list) == 0 {
		return e, damaged("its schema ends too early")
	}
	if depth > maxNesting {
		return e, errTooDeep
	}
	e.SchemaElement, *list = &(*list)[0], (*list)[1:]
	for range e.NumChildren.V {
		kid, err := nest(list, depth+1)
		if err != nil {
			return e, err
		}
		e.kids = append(e.kids, kid)
	}
	return e, nil
}

// newTree reads a schema. hint is the Avro schema that the file was written from, or nil. It adds what Parquet cannot
// say, such as unions and defaults, wherever it agrees with the columns. Without it, wrapElements reads the items of a
// three-level list as records of one field.
func newTree(elements []format.SchemaElement, hint *record.Schema, wrapElements bool) (*tree, error) {
	rest := elements
	root, err := nest(&rest, 0)
	if err != nil {
		return nil, err
	}
	if len(rest) > 0 {
		return nil, damaged("its schema has elements that belong to no group")
	}
	b := treeBuilder{tree: &tree{elements: elements}, wrapElements: wrapElements && hint == nil}
	b.root = &node{}
	if err := b.group(b.root, root, position{}, &record.Type{Kind: record.KindRecord, Schema: hint}); err != nil {
		return nil, err
	}
	if b.root.end = len(b.columns); !b.root.asHinted {
		b.root.typ.Schema.Name = root.Name
		if root.Name == "" {
			b.root.typ.Schema.Name = "schema"
		}
	}
	return b.tree, nil
}

type treeBuilder struct {
	*tree
	wrapElements bool
}

type position struct {
	path             []string
	defined, repeats uint8
}

func (p position) enter(e element) position {
	p.path = append(slices.Clip(p.path), e.Name)
	if !e.is(format.Required) {
		p.defined++
	}
	if e.is(format.Repeated) {
		p.repeats++
	}
	return p
}

func hinted(hint *record.Type, kind record.Kind) *record.Type {
	if hint != nil && hint.Kind == kind {
		return hint.Element
	}
	return nil
}

// field builds e as a member of a group. One that is repeated is a list of itself.
func (b *treeBuilder) field(e element, parent position, hint *record.Type) (n *node, err error) {
	switch at := parent.enter(e); {
	case e.is(format.Repeated):
		n = &node{name: e.Name, defined: parent.defined, first: len(b.columns)}
		var item *node
		if item, err = b.value(e, at, hinted(hint, record.KindArray)); err == nil {
			n.setItems(record.KindArray, at, item)
			n.end = len(b.columns)
		}
	case e.is(format.Optional), e.is(format.Required):
		if n, err = b.value(e, at, hint); err == nil {
			n.optional = e.is(format.Optional)
		}
	default:
		err = damaged("it is neither required, optional nor repeated")
	}
	if err != nil && !errors.Is(err, errTooManyColumns) {
		err = convert.InField(e.Name, err)
	}
	return n, err
}

func (n *node) setItems(kind record.Kind, items position, kids ...*node) {
	last := kids[len(kids)-1]
	n.typ, n.asHinted = record.Type{Kind: kind, Element: &last.typ}, last.asHinted
	n.repeats, n.kids = items.repeats, kids
}

// value builds one value of e, whatever its repetition.
func (b *treeBuilder) value(e element, at position, hint *record.Type) (n *node, err error) {
	n = &node{name: e.Name, defined: at.defined, first: len(b.columns)}
	_, isList := e.LogicalType.Value.(*format.ListType)
	_, isMap := e.LogicalType.Value.(*format.MapType)
	isList, isMap = isList || e.converted(deprecated.List), isMap || e.converted(deprecated.Map, deprecated.MapKeyValue)
	repeats := len(e.kids) == 1 && e.kids[0].is(format.Repeated)
	switch {
	case !e.isGroup():
		err = b.leaf(n, e, at, hint)
	case len(e.kids) == 0:
		err = damaged("it is a group without fields")
	case repeats && isMap && len(e.kids[0].kids) == 2:
		err = b.entries(n, e.kids[0], at.enter(e.kids[0]), hint)
	case repeats && (isList || isMap):
		err = b.list(n, e, at.enter(e.kids[0]), hinted(hint, record.KindArray))
	case isUnion(e, hint):
		err = b.union(n, e, at, hint)
	default:
		err = b.group(n, e, at, hint)
	}
	n.end = len(b.columns)
	return n, err
}

func (b *treeBuilder) leaf(n *node, e element, at position, hint *record.Type) (err error) {
	if len(b.columns) == maxColumns {
		return errTooManyColumns
	}
	if n.column, err = newColumn(e, at); err != nil {
		return err
	}
	n.asHinted = n.column.adopt(hint)
	n.typ, b.columns = n.column.typ, append(b.columns, n.column)
	return nil
}

// list follows the format's rules for telling its three levels from the two of older writers.
func (b *treeBuilder) list(n *node, e element, items position, hint *record.Type) (err error) {
	repeated := e.kids[0]
	twoLevels := len(repeated.kids) != 1 || repeated.kids[0].is(format.Repeated) || repeated.Name == "array" || repeated.Name == e.Name+"_tuple"
	var item *node
	if twoLevels || b.wrapElements {
		item, err = b.value(repeated, items, hint)
	} else {
		item, err = b.field(repeated.kids[0], items, hint)
	}
	if err == nil {
		n.setItems(record.KindArray, items, item)
	}
	return err
}

func (b *treeBuilder) entries(n *node, pair element, items position, hint *record.Type) error {
	key, err := b.field(pair.kids[0], items, nil)
	if err != nil {
		return err
	}
	value, err := b.field(pair.kids[1], items, hinted(hint, record.KindMap))
	if err == nil {
		n.setItems(record.KindMap, items, key, value)
	}
	return err
}

func memberName(i int) string { return fmt.Sprint("member", i) }

// isUnion tells whether e is how Java's writer lays out a union: a group with an optional member for each choice.
func isUnion(e element, hint *record.Type) bool {
	if hint == nil || hint.Kind != record.KindChoice || len(hint.Choices) != len(e.kids) {
		return false
	}
	for i, kid := range e.kids {
		if kid.Name != memberName(i) || !kid.is(format.Optional) {
			return false
		}
	}
	return true
}

func (b *treeBuilder) union(n *node, e element, at position, hint *record.Type) error {
	n.typ.Kind, n.asHinted = record.KindChoice, true
	for i, member := range e.kids {
		kid, err := b.field(member, at, &hint.Choices[i])
		if err != nil {
			return err
		}
		n.kids, n.typ.Choices, n.asHinted = append(n.kids, kid), append(n.typ.Choices, kid.typ), n.asHinted && kid.asHinted
	}
	return nil
}

func (b *treeBuilder) group(n *node, e element, at position, hint *record.Type) error {
	var given *record.Schema
	if hint != nil {
		given = hint.Schema
	}
	finder, own, seen := convert.NewFinder(given), &record.Schema{}, map[string]bool{}
	n.asHinted = given != nil && len(given.Fields) == len(e.kids)
	for i, member := range e.kids {
		if seen[member.Name] {
			return fmt.Errorf("two columns are named %q", member.Name)
		}
		seen[member.Name] = true
		var field record.Field
		var fieldHint *record.Type
		place := finder.Index(member.Name)
		if place >= 0 {
			field, fieldHint = given.Fields[place], &given.Fields[place].Type
		}
		kid, err := b.field(member, at, fieldHint)
		if err != nil {
			return err
		}
		field.Name, field.Type, field.Nullable = kid.name, kid.typ, kid.optional // its aliases and default still hold
		n.kids, own.Fields = append(n.kids, kid), append(own.Fields, field)
		n.asHinted = n.asHinted && place == i && kid.asHinted && (given.Fields[i].Nullable || !kid.optional)
	}
	if n.typ = (record.Type{Kind: record.KindRecord, Schema: own}); n.asHinted {
		n.typ.Schema = given
	}
	return nil
}
