package xml

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// maxPlaces bounds the fields of an inferred schema, at all depths together.
const maxPlaces = 10_000

var errTooManyPlaces = fmt.Errorf("the records have more than the limit of %d different fields; give a schema, with a map where names vary", maxPlaces)

// survey infers the schema of all records of some content. XML shows neither types nor lists, so one record cannot.
type survey struct {
	options      *ReadOptions
	contentField string

	root   place
	tags   int // 1 while all records have root's name
	places int
	visit  int
}

// place gathers what stands under one name, in one parent.
type place struct {
	name    string
	members []*place
	byName  map[string]*place
	list    bool
	visit   int // the parent element that it was last seen in

	kind         record.Kind // of all its texts
	whole, scale int         // the most digits on each side of the point
	textAt       int         // how many members there were when it first had text
}

func (s *survey) add(t *tree) error {
	if t.err != nil {
		return nil
	}
	if name := t.nodes[0].name; s.tags == 0 || name != s.root.name {
		s.root.name = name
		s.tags++
	}
	return s.observe(&s.root, t, 0)
}

func (s *survey) observe(p *place, t *tree, at int) error {
	s.visit++
	visit, likely := s.visit, 0
	for i := range t.members(at) {
		member := s.member(p, t.nodes[i].name, likely)
		if s.places > maxPlaces {
			return errTooManyPlaces
		}
		// An attribute beside an element of its name makes no list: that record is refused.
		if member.list = member.list || member.visit == visit; !t.nodes[i].attribute {
			member.visit = visit
		}
		if err := s.observe(member, t, i); err != nil {
			return err
		}
		likely++
	}
	if text, ok := t.content(at); ok {
		p.addText(text, &s.options.Formats)
	}
	return nil
}

func (s *survey) member(p *place, name string, likely int) *place {
	if likely < len(p.members) && p.members[likely].name == name {
		return p.members[likely]
	}
	member := p.byName[name]
	if member == nil {
		if p.byName == nil {
			p.byName = map[string]*place{}
		}
		member = &place{name: name}
		p.members, p.byName[name] = append(p.members, member), member
		s.places++
	}
	return member
}

func (p *place) addText(text string, formats *convert.Formats) {
	if text = trim(text); text == "" || p.kind == record.KindString {
		return
	}
	if p.kind == record.KindNull {
		p.textAt = len(p.members)
	}
	v := literal(text, formats)
	if kind := v.Kind(); isNumber(kind) {
		whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
		p.whole, p.scale = max(p.whole, len(whole)), max(p.scale, len(fraction))
	}
	p.widen(v.Kind())
}

func (p *place) widen(kind record.Kind) {
	switch {
	case p.kind == record.KindNull || p.kind == kind:
		p.kind = kind
	case isNumber(p.kind) && isNumber(kind):
		p.kind = record.KindDecimal
	default:
		p.kind = record.KindString
	}
}

func isNumber(kind record.Kind) bool { return kind == record.KindInt || kind == record.KindDecimal }

func (s *survey) schema() *record.Schema {
	schema := s.record(&s.root, "")
	if s.tags == 1 {
		schema.Name = s.root.name
	}
	return schema
}

func (s *survey) record(p *place, path string) *record.Schema {
	members := p.members
	if p.kind != record.KindNull {
		text := p.byName[s.contentField]
		if text == nil {
			text = &place{name: s.contentField}
			members = slices.Insert(slices.Clone(members), p.textAt, text)
		}
		text.whole, text.scale = max(text.whole, p.whole), max(text.scale, p.scale)
		text.widen(p.kind)
	}
	schema := &record.Schema{Fields: make([]record.Field, len(members))}
	for i, member := range members {
		schema.Fields[i] = record.Field{Name: member.name, Type: s.typeOf(member, path+"/"+member.name), Nullable: true}
	}
	return schema
}

func (s *survey) typeOf(p *place, path string) record.Type {
	t := record.Type{Kind: p.kind}
	switch {
	case len(p.members) > 0:
		t = record.Type{Kind: record.KindRecord, Schema: s.record(p, path)}
	case p.kind == record.KindNull:
		t.Kind = record.KindString
	case p.kind == record.KindInt:
		t.Precision = 64
	case p.kind == record.KindDecimal:
		t.Precision, t.Scale = p.whole+p.scale, p.scale
		t = s.options.Formats.Inferred(t)
	}
	if p.list || slices.ContainsFunc(s.options.Lists, func(end string) bool { return strings.HasSuffix(path, "/"+end) }) {
		return record.Type{Kind: record.KindArray, Element: &t}
	}
	return t
}
