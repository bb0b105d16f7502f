package elasticsearch

import (
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

// fieldPath leads through nested objects. An empty one leads to nothing.
type fieldPath []string

func parseFieldPath(text string, nested bool) (path fieldPath) {
	if !nested && text != "" {
		return fieldPath{text}
	}
	const separator = "\x00"
	text = strings.NewReplacer(`\\`, `\`, `\/`, "/", "/", separator).Replace(text)
	return strings.FieldsFunc(text, func(r rune) bool { return string(r) == separator })
}

func (p fieldPath) get(v record.Value) record.Value {
	if len(p) == 0 {
		return record.Value{}
	}
	for _, name := range p {
		v = field(v, name)
	}
	return v
}

// remove also takes out the objects that are left empty.
func (p fieldPath) remove(object record.Value) record.Value {
	if len(p) == 0 || !isObject(object) {
		return object
	}
	var rest record.Value
	if len(p) > 1 {
		inner := field(object, p[0])
		if !isObject(inner) {
			return object
		}
		if inner = p[1:].remove(inner); !isEmptyObject(inner) {
			rest = inner
		}
	}
	return withField(object, p[0], rest)
}
