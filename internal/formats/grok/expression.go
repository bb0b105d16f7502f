package grok

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/weirflow/weir/internal/lang/java"
)

const (
	// maxExpandedBytes is that of java.CompileRegex, and ends an expansion that doubles at each level.
	maxExpandedBytes = 64 << 10
	maxPatternDepth  = 64
)

// expression is one compiled Grok expression.
type expression struct {
	regex    *java.Regex
	captures []capture
}

// capture is a group whose text goes to a field.
type capture struct {
	field      string
	conversion conversion
	inner      bool // it lies within a pattern that has a field itself
	group      int
	place      int // of the field, among those of the Parser
}

// token finds a reference, the name of a group, or an escape, behind which neither starts.
var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`%\{(\w+)(?::([^{}=]+))?(?:=([^{}]+))?\}|\(\?<([A-Za-z_@\[][^<>()\s]*)>|\\k<([^<>]+)>|\\Q.*?(?:\\E|$)|\\.`)
})

// expander writes the references of an expression out.
type expander struct {
	library  Library
	inline   map[string]string // what %{NAME=pattern} defined
	within   []string
	regex    strings.Builder
	captures []capture
}

func compile(text string, library Library) (*expression, error) {
	x := expander{library: library, inline: map[string]string{}}
	if err := x.expand(text, false); err != nil {
		return nil, err
	}
	regex, err := java.CompileRegex(x.regex.String())
	if err != nil {
		return nil, fmt.Errorf("with its patterns written out, it is the %w", err)
	}
	names := regex.GroupNames()
	for i := range x.captures {
		x.captures[i].group = slices.Index(names, groupName(i))
	}
	// One that stands in a comment or a class of characters is no group.
	return &expression{regex, slices.DeleteFunc(x.captures, func(c capture) bool { return c.group < 0 })}, nil
}

// groupName stands in for a field's name, which may have characters that Java forbids, and may occur twice.
func groupName(capture int) string { return "g" + strconv.Itoa(capture) }

func (x *expander) expand(text string, inner bool) error {
	copied := 0
	for _, at := range token().FindAllStringSubmatchIndex(text, -1) {
		part := func(n int) string { return text[max(at[2*n], 0):max(at[2*n+1], 0)] }
		x.regex.WriteString(text[copied:at[0]])
		copied = at[1]
		var err error
		switch pattern, group, backwards := part(1), part(4), part(5); {
		case pattern != "":
			err = x.reference(pattern, part(2), part(3), inner)
		case group != "":
			err = x.open(group, inner)
		case backwards != "":
			err = x.backReference(backwards)
		default:
			x.regex.WriteString(part(0))
		}
		if err != nil {
			return err
		}
	}
	if x.regex.WriteString(text[copied:]); x.regex.Len() > maxExpandedBytes {
		return fmt.Errorf("with its patterns written out, it is longer than the limit of %d KB", maxExpandedBytes>>10)
	}
	return nil
}

func (x *expander) reference(name, field, definition string, inner bool) (err error) {
	if slices.Contains(x.within, name) {
		return fmt.Errorf("the pattern %s contains itself", name)
	}
	if len(x.within) == maxPatternDepth {
		return fmt.Errorf("patterns nest deeper than the limit of %d", maxPatternDepth)
	}
	if definition != "" {
		x.inline[name] = definition
	}
	pattern, defined := x.inline[name]
	if !defined {
		if pattern, err = x.library.find(name); err != nil {
			return err
		}
	}
	if field == "" || field == "UNWANTED" {
		x.regex.WriteString("(?:")
	} else if err := x.open(field, inner); err != nil {
		return err
	}
	x.within = append(x.within, name)
	err = x.expand(pattern, inner || field != "")
	x.within = x.within[:len(x.within)-1]
	x.regex.WriteString(")")
	return err
}

// open starts the group of a field, which is written as name, name:type or name:date:pattern.
func (x *expander) open(field string, inner bool) (err error) {
	c := capture{field: field, inner: inner}
	if at := strings.IndexAny(field, ":;"); at >= 0 {
		if c.conversion, err = parseConversion(field[at+1:]); err != nil {
			return fmt.Errorf("the field %s: %w", field[:at], err)
		}
		c.field = field[:at]
	}
	if c.field = strings.TrimSpace(c.field); c.field == "" {
		return errors.New("a field has no name")
	}
	if c.field == RawField || c.field == StackTraceField {
		return fmt.Errorf("the reader fills the field %s itself; choose another name", c.field)
	}
	x.regex.WriteString("(?<" + groupName(len(x.captures)) + ">")
	x.captures = append(x.captures, c)
	return nil
}

func (x *expander) backReference(field string) error {
	for i, c := range slices.Backward(x.captures) {
		if c.field == field {
			x.regex.WriteString(`\k<` + groupName(i) + ">")
			return nil
		}
	}
	return fmt.Errorf(`\k<%s> names no field before it`, field)
}
