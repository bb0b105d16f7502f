package xml

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

const (
	// maxEntityBytes bounds the text of a document's entities together, with those inside them written out.
	maxEntityBytes = 1 << 20
	maxEntityName  = 255
	maxEntityDepth = 16
)

var errEntityBomb = fmt.Errorf("the entities of the DOCTYPE expand past the limit of %d MB, plus the size of the document so far", maxEntityBytes>>20)

// entities are those that a DOCTYPE declares in place, as text. Nothing outside the document is ever read.
type entities struct {
	declared map[string]string
	text     map[string]string // of those that can be used
	refused  map[string]string // why the others cannot
	size     int
	expanded int64
}

var (
	// The last alternatives step over quoted text, in which a declaration would be none.
	entityDeclaration = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<!ENTITY\s+([^\s%]+)\s+("[^"]*"|'[^']*')?|"[^"]*"|'[^']*'`)
	})
	entityReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`&([^\s&;#]+);`) })
)

func parseEntities(doctype []byte) (*entities, error) {
	if len(doctype) > maxEntityBytes {
		return nil, fmt.Errorf("the DOCTYPE is longer than the limit of %d MB", maxEntityBytes>>20)
	}
	e := &entities{declared: map[string]string{}, text: map[string]string{}, refused: map[string]string{}}
	var names []string
	for _, found := range entityDeclaration().FindAllStringSubmatch(string(doctype), -1) {
		if _, known := e.declared[found[1]]; found[1] != "" && !known { // the first declaration counts
			e.declared[found[1]], names = found[2], append(names, found[1])
		}
	}
	for _, name := range names {
		if err := e.resolve(name, 0); err != nil {
			return nil, err
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	return e, nil
}

// resolve puts a declared entity into text or refused.
func (e *entities) resolve(name string, depth int) error {
	quoted, declared := e.declared[name]
	if _, done := e.text[name]; done || !declared || e.refused[name] != "" {
		return nil
	}
	switch {
	case depth > maxEntityDepth:
		return fmt.Errorf("the entity &%s; contains itself, or lies deeper than the limit of %d entities", name, maxEntityDepth)
	case quoted == "":
		e.refused[name] = "lies outside the document, and no outside entity is read"
		return nil
	case len(name) > maxEntityName:
		e.refused[name] = fmt.Sprintf("has a name longer than the limit of %d bytes", maxEntityName)
		return nil
	}
	value := quoted[1 : len(quoted)-1]
	e.size += len(value)
	for _, found := range entityReference().FindAllStringSubmatch(value, -1) {
		if err := e.resolve(found[1], depth+1); err != nil {
			return err
		}
		if e.size += len(e.text[found[1]]); e.size > maxEntityBytes {
			return errEntityBomb
		}
	}
	decoder := xml.NewDecoder(strings.NewReader(value + "<end/>"))
	decoder.Entity = e.text
	token, _ := decoder.RawToken()
	if text, _ := token.(xml.CharData); value == "" || text != nil && !hasMarkup(value) {
		e.text[name] = string(text)
	} else {
		e.refused[name] = "holds markup or an entity that cannot be read, and only entities of plain text are expanded"
	}
	return nil
}

// hasMarkup also counts the references to < and &, since XML reads an entity's text a second time where it is used.
func hasMarkup(value string) bool { return markup().MatchString(value) }

var markup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<|%\S+;|&#(0*(38|60)|x0*(26|3[Cc]));`) })

// charge is called before the decoder sees a semicolon, and counts the entity that this may end.
func (e *entities) charge(before []byte, offset int64) error {
	before = before[max(0, len(before)-maxEntityName-1):]
	if at := bytes.LastIndexByte(before, '&'); at >= 0 {
		if e.expanded += int64(len(e.text[string(before[at+1:])])); e.expanded > maxEntityBytes+offset {
			return errEntityBomb
		}
	}
	return nil
}
