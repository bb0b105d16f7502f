package jolt

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/internal/formats/json"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

const maxWarnings = 10

// failure is the panic that leaves the recursion of a compiler or an operation. It never leaves the package.
type failure struct{ error }

func catch(err *error) {
	switch caught := recover().(type) {
	case nil:
	case failure:
		*err = caught.error
	default:
		panic(caught)
	}
}

type specFile struct {
	text     string
	warnings []string
	parts    int
}

// place is where a part of a spec stands.
type place struct {
	file   *specFile
	parent *place
	key    string
	isItem bool
}

// source is a part of a spec that is yet to be compiled.
type source struct {
	value record.Value
	*place
}

// members returns the parts of what must be an object.
func (s source) members() []source {
	if !isObject(s.value) {
		s.fail("the spec must be an object, and this is %s", describe(s.value))
	}
	o := objectOf(s.value)
	members := make([]source, o.size())
	for i := range members {
		members[i] = source{o.value(i), &place{file: s.file, parent: s.place, key: o.key(i)}}
	}
	return members
}

// count bounds the work of compiling: a|b compiles its value twice, so a short spec that nests them could ask for any.
func (p *place) count(parts int) {
	if p.file.parts += parts; p.file.parts > maxParts {
		p.fail("the spec has more than the limit of %d parts, counting each side of a |", maxParts)
	}
}

// countText counts one part, or for a long text several.
func (p *place) countText(bytes int) {
	const partBytes = 256
	p.count(1 + bytes/partBytes)
}

// sides yields each member of an object once for each side of the | in its key.
func (s source) sides() iter.Seq2[string, source] {
	return func(yield func(string, source) bool) {
		for _, member := range s.members() {
			for _, key := range alternatives(member.key) {
				if member.countText(len(key) + len(member.value.Text())); !yield(key, member) {
					return
				}
			}
		}
	}
}

func (s source) member(key string) (source, bool) {
	o := objectOf(s.value)
	if i := o.search(key, 0); i >= 0 {
		return source{o.value(i), &place{file: s.file, parent: s.place, key: key}}, true
	}
	return source{}, false
}

func (s source) items() []source {
	items := make([]source, len(s.value.Array()))
	for i, item := range s.value.Array() {
		items[i] = source{item, &place{file: s.file, parent: s.place, key: strconv.Itoa(i), isItem: true}}
		items[i].countText(len(item.Text()))
	}
	return items
}

// itemsOrSelf reads a value that may be given alone or as a list.
func (s source) itemsOrSelf() []source {
	if isList(s.value) {
		return s.items()
	}
	return []source{s}
}

func (p *place) fail(format string, args ...any) {
	panic(failure{fmt.Errorf("%s%s", p.prefix(), fmt.Sprintf(format, args...))})
}

func (p *place) warn(format string, args ...any) {
	if len(p.file.warnings) < maxWarnings {
		p.file.warnings = append(p.file.warnings, p.prefix()+fmt.Sprintf(format, args...))
	}
}

var plainKey = regexp.MustCompile(`^[\w*-]{1,40}$`)

// prefix starts a message, as in `line 3, at [0].spec.name: `.
func (p *place) prefix() string {
	var steps []*place
	for step := p; step.parent != nil; step = step.parent {
		steps = append(steps, step)
	}
	if len(steps) == 0 {
		return ""
	}
	slices.Reverse(steps)
	var path strings.Builder
	for _, step := range steps {
		switch {
		case step.isItem:
			path.WriteString("[" + step.key + "]")
		case plainKey.MatchString(step.key):
			path.WriteString("." + step.key)
		default:
			path.WriteString("." + java.Excerpt(step.key))
		}
	}
	return fmt.Sprintf("line %d, at %s: ", p.file.lineOf(steps), strings.TrimPrefix(path.String(), "."))
}

// lineOf reads the text again, so that only a message pays for its line.
func (f *specFile) lineOf(steps []*place) int {
	var wanted jsontext.Pointer
	for _, step := range steps {
		wanted = wanted.AppendToken(step.key)
	}
	text, _ := json.StripComments(f.text) // it has parsed once
	tokens := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true))
	for {
		if _, err := tokens.ReadToken(); err != nil || tokens.StackDepth() >= len(steps) && tokens.StackPointer() == wanted {
			return 1 + strings.Count(text[:tokens.InputOffset()], "\n")
		}
	}
}
