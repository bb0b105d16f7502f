package grok

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

// The fields that every message has.
const (
	StackTraceField = "stackTrace"
	RawField        = "_raw"
)

// Parser is compiled expressions, which are tried in order. It is safe for concurrent use.
type Parser struct {
	expressions []*expression
	// Schema has the fields that the expressions name, then StackTraceField and RawField.
	Schema *record.Schema
	// all is Schema, and after it the inner fields, which only a given schema can ask for.
	all *record.Schema
}

// Compile compiles the expressions of a text, one on each line.
func Compile(text string, library Library) (*Parser, error) {
	p := &Parser{all: new(record.Schema)}
	for _, line := range Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		e, err := compile(line, library)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", java.Excerpt(line), err)
		}
		p.expressions = append(p.expressions, e)
	}
	if len(p.expressions) == 0 {
		return nil, errors.New("there is no expression")
	}
	p.addFields(false)
	p.addField(StackTraceField, nil)
	p.addField(RawField, nil)
	p.Schema = &record.Schema{Fields: slices.Clip(p.all.Fields)}
	for _, e := range p.expressions {
		e.captures = slices.DeleteFunc(e.captures, func(c capture) bool { return c.inner && place(p.Schema, c.field) >= 0 })
	}
	p.addFields(true)
	return p, nil
}

func place(schema *record.Schema, field string) int {
	finder := convert.NewFinder(schema)
	return finder.Index(field)
}

func (p *Parser) addFields(inner bool) {
	for _, e := range p.expressions {
		for i := range e.captures {
			if c := &e.captures[i]; c.inner == inner {
				c.place = p.addField(c.field, c.conversion.to)
			}
		}
	}
}

// addField returns the place of a field. One that has several types is text.
func (p *Parser) addField(name string, t *record.Type) int {
	text := record.Type{Kind: record.KindString}
	if t == nil {
		t = &text
	}
	at := place(p.all, name)
	if at < 0 {
		p.all.Fields = append(p.all.Fields, record.Field{Name: name, Type: *t, Nullable: true})
		return len(p.all.Fields) - 1
	}
	if field := &p.all.Fields[at]; field.Type.Kind != t.Kind {
		field.Type = text
	}
	return at
}

// match is a line, and where the groups of the expression that it fits lie in it.
type match struct {
	expression *expression // nil if it fits none
	subject    string
	groups     []int
}

var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*[mK]") })

// match gives a line that fits nothing a second try without what a terminal does not show: colour codes, and space at
// its end. Otherwise it would pass for the rest of the message before it.
func (p *Parser) match(line string) (match, error) {
	m, err := p.matchExactly(line)
	if err != nil || m.expression != nil {
		return m, err
	}
	shown := line
	if strings.Contains(line, "\x1b") {
		shown = colourCode().ReplaceAllString(line, "")
	}
	if shown = strings.TrimRight(shown, " \t"); shown == line || shown == "" {
		return m, nil
	}
	return p.matchExactly(shown)
}

func (p *Parser) matchExactly(line string) (match, error) {
	for _, e := range p.expressions {
		if groups, err := e.regex.FindSubmatchIndex(line); err != nil {
			return match{}, errors.Unwrap(err) // without the expression written out
		} else if groups != nil {
			return match{e, line, groups}, nil
		}
	}
	return match{}, nil
}

// fill puts what a line's groups matched into values, one for each of all. A field that several groups matched is a
// list. It returns the place of the field that matched last, or -1.
func (m match) fill(values []record.Value) (last int, err error) {
	last = -1
	if m.expression == nil {
		return last, nil
	}
	for i := range m.expression.captures {
		c := &m.expression.captures[i]
		from, to := m.groups[2*c.group], m.groups[2*c.group+1]
		if from < 0 {
			continue
		}
		v, err := c.conversion.value(m.subject[from:to])
		if err != nil {
			return last, convert.InField(c.field, err)
		}
		switch earlier := values[c.place]; earlier.Kind() {
		case record.KindNull:
		case record.KindArray:
			v = record.Array(append(earlier.Array(), v))
		default:
			v = record.Array([]record.Value{earlier, v})
		}
		if values[c.place] = v; !c.inner {
			last = c.place
		}
	}
	return last, nil
}
