package xml

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

var (
	errStrayText  = errors.New("there is text between the records; if the root element is the record, set Expect Records as Array to false")
	errSameName   = errors.New("an attribute and an element both have this name; set Attribute Prefix to tell them apart")
	errHasMembers = errors.New("it holds other elements, and the schema does not make it a record")
)

// builder gives a tree the values that a schema asks for.
type builder struct {
	formats  *convert.Formats
	layout   Layout
	inferred bool // the schema was made to fit, and numbers keep their digits

	tree  *tree
	count int
	arena formats.Arena
	links []int32 // for each node, the next one of the same field, or 0
	found []found // a stack: for each open record, an entry for each of its fields
}

// found is the nodes that belong to one field.
type found struct{ first, last, count int32 }

func (b *builder) build(t *tree, schema *record.Schema) (record.Record, error) {
	if t.err != nil {
		return record.Record{}, t.err
	}
	b.arena.Next(len(t.source.Body))
	b.tree, b.count, b.found = t, 0, b.found[:0]
	b.links = append(b.links[:0], make([]int32, len(t.nodes))...)
	if t.nodes[0].parent && !b.knowsMember(0, schema) && len(schema.Fields) > 0 && !b.placesText(0, schema) {
		return record.Record{}, fmt.Errorf("the schema has no field for anything in <%s>; see Expect Records as Array", t.nodes[0].name)
	}
	values, err := b.fields(0, schema)
	return record.Record{Schema: schema, Values: values}, err
}

// fieldOf returns the place of the field that a node belongs to, or -1.
func (b *builder) fieldOf(n *node, schema *record.Schema, finder *convert.Finder) int {
	at := finder.Index(n.name)
	if at < 0 {
		at = slices.IndexFunc(schema.Fields, func(f record.Field) bool { return slices.Contains(f.Aliases, n.name) })
	}
	if at < 0 && n.attribute && b.layout.AttributePrefix != "" { // a schema may leave the prefix out, as Avro has no @
		at = finder.Index(n.name[len(b.layout.AttributePrefix):])
	}
	return at
}

func (b *builder) knowsMember(at int, schema *record.Schema) bool {
	finder := convert.NewFinder(schema)
	for i := range b.tree.members(at) {
		if b.fieldOf(&b.tree.nodes[i], schema, &finder) >= 0 {
			return true
		}
	}
	return false
}

func (b *builder) placesText(at int, schema *record.Schema) bool {
	_, hasText := b.tree.content(at)
	return hasText && slices.ContainsFunc(schema.Fields, b.takesText)
}

func (b *builder) takesText(f record.Field) bool {
	return f.Name == b.layout.ContentField || slices.Contains(f.Aliases, b.layout.ContentField)
}

// gather sorts the members of a node by field, onto the stack.
func (b *builder) gather(at int, schema *record.Schema) error {
	base, finder, nodes := len(b.found), convert.NewFinder(schema), b.tree.nodes
	b.found = append(b.found, make([]found, len(schema.Fields))...)
	for i := range b.tree.members(at) {
		field := b.fieldOf(&nodes[i], schema, &finder)
		if field < 0 {
			continue
		}
		f := &b.found[base+field]
		if f.count > 0 && nodes[f.first].attribute && !nodes[i].attribute {
			if nodes[f.first].name == nodes[i].name {
				return convert.InField(nodes[i].name, errSameName)
			}
			*f = found{} // the attribute stood in only for want of an element
		}
		b.link(f, i)
	}
	return nil
}

func (b *builder) link(f *found, i int) {
	if f.count == 0 {
		f.first = int32(i)
	} else {
		b.links[f.last] = int32(i)
	}
	f.last, b.links[i] = int32(i), 0
	f.count++
}

func (b *builder) fields(at int, schema *record.Schema) ([]record.Value, error) {
	if b.count += len(schema.Fields); b.count > formats.MaxValues {
		return nil, formats.ErrTooManyValues
	}
	base := len(b.found)
	defer func() { b.found = b.found[:base] }()
	if err := b.gather(at, schema); err != nil {
		return nil, err
	}
	text, hasText := b.tree.content(at)
	values, used := b.arena.Values.Take(len(schema.Fields)), false
	for i := range schema.Fields {
		field, f := &schema.Fields[i], b.found[base+i]
		var err error
		switch isText := hasText && b.takesText(*field); {
		case isText && f.count > 0:
			err = errors.New("the element's text and one of its attributes or children both have this name; set Field Name for Content to another")
		case isText:
			values[i], err = b.text(text, &field.Type)
			used = true
		case f.count > 0:
			values[i], err = b.field(f, &field.Type)
			used = true
		case field.Default.Kind() != record.KindNull:
			values[i] = field.Default
		default:
			values[i] = record.Missing()
		}
		if err != nil {
			return nil, convert.InField(field.Name, err)
		}
	}
	if hasText && !used && !isBlank(text) {
		return nil, fmt.Errorf("the schema has no field %q for the text %s; see Field Name for Content",
			b.layout.ContentField, convert.Describe(record.String(text)))
	}
	return values, nil
}

// field returns the value of all the nodes of one name.
func (b *builder) field(f found, t *record.Type) (record.Value, error) {
	first := int(f.first)
	if t.Kind == record.KindChoice && f.count > 1 {
		t = choiceOf(t, record.KindArray)
	}
	switch {
	case t.Kind != record.KindArray && f.count > 1:
		return record.Value{}, fmt.Errorf("it occurs %d times, and the schema does not make it an array", f.count)
	case t.Kind != record.KindArray, f.count == 1 && b.wraps(first, t.Element):
		return b.value(first, t)
	}
	items, err := b.items(f, t.Element)
	if err == nil && f.count == 1 && items.Array()[0].Kind() == record.KindNull {
		return record.Value{}, nil
	}
	return items, err
}

// wraps tells <items><item/><item/></items>, where the schema has only the array, from one item of that array.
func (b *builder) wraps(at int, item *record.Type) bool {
	if _, hasText := b.tree.content(at); b.inferred || hasText || !b.tree.nodes[at].parent {
		return false
	}
	switch item.Kind {
	case record.KindRecord:
		return !b.knowsMember(at, item.Schema) && b.knowsMember(b.firstChild(at), item.Schema)
	case record.KindMap, record.KindArray, record.KindChoice:
		return false
	}
	return true
}

func (b *builder) firstChild(at int) int {
	for at++; b.tree.nodes[at].attribute; {
		at++
	}
	return at
}

func (b *builder) items(f found, t *record.Type) (record.Value, error) {
	items := b.arena.Values.Take(int(f.count))
	for n, i := 0, f.first; n < len(items); n, i = n+1, b.links[i] {
		var err error
		if items[n], err = b.value(int(i), t); err != nil {
			return record.Value{}, convert.InItem(n, err)
		}
	}
	return record.Array(items), nil
}

// value returns the value of one node.
func (b *builder) value(at int, t *record.Type) (record.Value, error) {
	n := &b.tree.nodes[at]
	text, hasText := b.tree.content(at)
	if !hasText && !b.tree.hasMembers(at) {
		return record.Value{}, nil
	}
	if t.Kind == record.KindChoice {
		t = b.choose(at, t)
	}
	switch {
	case t.Kind == record.KindRecord:
		values, err := b.fields(at, t.Schema)
		return b.arena.Nested(t.Schema, values), err
	case t.Kind == record.KindMap && !hasText:
		return b.entries(at, t.Element)
	case t.Kind == record.KindArray && !hasText:
		var children found
		for i := range b.tree.members(at) {
			if !b.tree.nodes[i].attribute {
				b.link(&children, i)
			}
		}
		return b.items(children, t.Element)
	case !hasText && n.parent:
		return record.Value{}, errHasMembers
	case !hasText:
		return record.Value{}, nil
	case n.parent && t.Kind == record.KindString: // running text, whose marked words belong to it
		text = trim(b.tree.text[n.from:n.to])
	}
	return b.text(text, t)
}

// choose returns the record or map that suits a node with members best, or else all the choices.
func (b *builder) choose(at int, t *record.Type) *record.Type {
	best, most := choiceOf(t, record.KindMap), 0
	if !b.tree.hasMembers(at) {
		return t
	}
	for c := range t.Choices {
		choice, known := &t.Choices[c], 0
		if choice.Kind != record.KindRecord {
			continue
		}
		finder := convert.NewFinder(choice.Schema)
		for i := range b.tree.members(at) {
			if b.fieldOf(&b.tree.nodes[i], choice.Schema, &finder) >= 0 {
				known++
			}
		}
		if known > most {
			best, most = choice, known
		}
	}
	return best
}

func choiceOf(t *record.Type, kind record.Kind) *record.Type {
	if i := slices.IndexFunc(t.Choices, func(c record.Type) bool { return c.Kind == kind }); i >= 0 {
		return &t.Choices[i]
	}
	return t
}

func (b *builder) entries(at int, t *record.Type) (record.Value, error) {
	var entries []record.Entry
	byKey := map[string]*found{}
	for i := range b.tree.members(at) {
		key := b.tree.nodes[i].name
		if byKey[key] == nil {
			byKey[key], entries = new(found), append(entries, record.Entry{Key: key})
		}
		b.link(byKey[key], i)
	}
	for i := range entries {
		var err error
		if entries[i].Value, err = b.field(*byKey[entries[i].Key], t); err != nil {
			return record.Value{}, convert.InField(entries[i].Key, err)
		}
	}
	return record.Map(entries), nil
}

// text converts a text. Bytes are Base64, as in XML Schema.
func (b *builder) text(text string, t *record.Type) (record.Value, error) {
	switch {
	case t.Kind == record.KindString:
	case isBlank(text):
		return record.Value{}, nil
	case t.Kind == record.KindArray:
		item, err := b.text(text, t.Element)
		return record.Array([]record.Value{item}), err
	case t.Kind == record.KindRecord && b.inferred:
		return record.Value{}, errors.New("the element's text has the name of other elements; set Field Name for Content to another")
	case t.Kind == record.KindDecimal && b.inferred:
		return record.Decimal(trim(text)), nil
	case t.Kind == record.KindBytes:
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
		if err != nil {
			return record.Value{}, fmt.Errorf("%s is not Base64", convert.Describe(record.String(text)))
		}
		return record.Bytes(data), nil
	case !b.inferred && b.formats.DecimalMark == "," && strings.Contains(text, "."): // which is then no decimal point
	case t.Kind == record.KindChoice, b.inferred:
		if v := literal(trim(text), b.formats); v.Kind() != record.KindString && convert.Fits(v, t) {
			return v, nil
		}
	case t.Kind == record.KindInt: // the short way for what is usual
		if v := literal(text, &convert.Formats{}); v.Kind() == record.KindInt {
			return b.formats.To(v, t)
		}
	}
	return b.formats.To(record.String(text), t)
}
