// Package avro reads and writes records as Avro container files and bare datums, and reads Avro schemas for every
// format.
//
// github.com/twmb/avro parses and checks schemas and has the common codecs. Datums are read and written here,
// straight from and to record values, since that library's generic form costs a map for each record.
package avro

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/twmb/avro"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// Schema is a compiled Avro schema. It is safe for concurrent use.
type Schema struct {
	// Record is the same schema in Weir's terms.
	Record *record.Schema
	// Type, Name and Canonical are set only by ParseAny. A type without a name goes by its Type. Canonical is the Parsing
	// Canonical Form, of which fingerprints are taken.
	Type, Name string
	Canonical  []byte

	root *node
}

// wire is how a value is laid out in a datum.
type wire uint8

const (
	wireNull wire = iota
	wireBoolean
	wireInt
	wireLong
	wireFloat
	wireDouble
	wireBytes
	wireString
	wireFixed
	wireEnum
	wireArray
	wireMap
	wireRecord
	wireUnion
)

// node is one type of a schema.
type node struct {
	wire wire
	typ  record.Type
	size int     // of a fixed
	kids []*node // a record's fields, a union's branches, or the one element of an array or map

	choices []int // the branches of a union that are not null, in the order of typ.Choices
	null    int   // the null branch of a union, or -1
}

func compile(top *avro.SchemaNode, text string) (*Schema, error) {
	c := compiler{named: map[string]*node{}}
	root, err := c.compile(top, "", 0)
	if err != nil {
		return nil, err
	}
	for _, d := range c.defaults {
		d.resolve()
	}
	schema := &Schema{root: root}
	if root.wire == wireRecord {
		schema.Record = root.typ.Schema
		schema.Record.Avro, schema.Record.ID.Name = text, schema.Record.Name
	}
	return schema, nil
}

type compiler struct {
	named    map[string]*node
	defaults []pendingDefault
}

func (c *compiler) compile(s *avro.SchemaNode, namespace string, depth int) (*node, error) {
	if depth > 2*formats.MaxDepth { // a nullable level is a union and a type
		return nil, fmt.Errorf("the Avro schema nests deeper than the limit of %d levels", formats.MaxDepth)
	}
	n := &node{size: s.Size}
	switch s.Type {
	case "record", "error":
		return n, c.record(n, s, depth)
	case "union":
		return n, c.union(n, s, namespace, depth)
	case "array", "map":
		n.wire, n.typ.Kind = wireArray, record.KindArray
		inner := s.Items
		if s.Type == "map" {
			n.wire, n.typ.Kind, inner = wireMap, record.KindMap, s.Values
		}
		element, err := c.compile(inner, namespace, depth+1)
		if err == nil {
			n.kids, n.typ.Element = []*node{element}, &element.typ
		}
		return n, err
	case "enum":
		n.wire, n.typ = wireEnum, record.Type{Kind: record.KindString, Symbols: s.Symbols}
		c.define(s, n)
		return n, nil
	case "fixed":
		n.wire, n.typ.Kind = wireFixed, record.KindBytes
		c.define(s, n)
	default:
		var primitive bool
		if n.wire, n.typ, primitive = primitiveType(s.Type); !primitive {
			if n = cmp.Or(c.named[namespace+"."+s.Type], c.named[s.Type]); n == nil {
				return nil, fmt.Errorf("the Avro schema names the unknown type %q", s.Type)
			}
			return n, nil
		}
	}
	return n, n.applyLogicalType(s)
}

// define makes a named type known, and returns the two parts of its name.
func (c *compiler) define(s *avro.SchemaNode, n *node) (namespace, name string) {
	namespace, name = s.Namespace, s.Name
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		namespace, name = name[:dot], name[dot+1:]
	}
	c.named[namespace+"."+name] = n
	if namespace == "" {
		c.named[name] = n
	}
	return namespace, name
}

func (c *compiler) record(n *node, s *avro.SchemaNode, depth int) error {
	schema := &record.Schema{Fields: make([]record.Field, len(s.Fields))}
	n.wire, n.typ = wireRecord, record.Type{Kind: record.KindRecord, Schema: schema}
	schema.Namespace, schema.Name = c.define(s, n)
	for i := range s.Fields {
		field := &s.Fields[i]
		kid, err := c.compile(&field.Type, schema.Namespace, depth+1)
		if err != nil {
			return convert.InField(field.Name, err)
		}
		n.kids = append(n.kids, kid)
		schema.Fields[i] = record.Field{Name: field.Name, Aliases: field.Aliases, Type: kid.typ, Nullable: kid.nullable()}
		c.defaults = append(c.defaults, pendingDefault{field, kid, &schema.Fields[i]})
	}
	return nil
}

func (c *compiler) union(n *node, s *avro.SchemaNode, namespace string, depth int) error {
	n.wire, n.null, n.typ.Kind = wireUnion, -1, record.KindChoice
	for i := range s.Branches {
		branch, err := c.compile(&s.Branches[i], namespace, depth+1)
		if err != nil {
			return err
		}
		if n.kids = append(n.kids, branch); branch.wire == wireNull {
			n.null = i
		} else {
			n.choices, n.typ.Choices = append(n.choices, i), append(n.typ.Choices, branch.typ)
		}
	}
	switch len(n.choices) {
	case 0:
		n.typ = record.Type{}
	case 1:
		n.typ = n.typ.Choices[0]
	}
	return nil
}

func (n *node) nullable() bool { return n.wire == wireNull || n.wire == wireUnion && n.null >= 0 }

func primitiveType(name string) (wire, record.Type, bool) {
	switch name {
	case "boolean":
		return wireBoolean, record.Type{Kind: record.KindBool}, true
	case "int":
		return wireInt, record.Type{Kind: record.KindInt, Precision: 32}, true
	case "long":
		return wireLong, record.Type{Kind: record.KindInt, Precision: 64}, true
	case "float":
		return wireFloat, record.Type{Kind: record.KindFloat, Precision: 32}, true
	case "double":
		return wireDouble, record.Type{Kind: record.KindFloat, Precision: 64}, true
	case "bytes":
		return wireBytes, record.Type{Kind: record.KindBytes}, true
	case "string":
		return wireString, record.Type{Kind: record.KindString}, true
	}
	return wireNull, record.Type{}, name == "null"
}
