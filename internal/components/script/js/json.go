package js

import (
	"fmt"

	"github.com/dop251/goja"
)

const maxJSONDepth = 1000

// guardJSON bounds the nesting that JSON.parse takes, since goja's parser recurses until the process dies. It also
// lets JSON.stringify write a BigInt, which it would refuse, as its digits.
func (r *Runtime) guardJSON() {
	json := r.vm.Get("JSON").(*goja.Object)
	parse, _ := goja.AssertFunction(json.Get("parse"))
	r.define(json, "parse", func(c Call) any {
		text := c.Value(0).ToString()
		if jsonDepth(text.String()) > maxJSONDepth {
			return fmt.Errorf("the JSON nests deeper than the limit of %d levels", maxJSONDepth)
		}
		return c.pass(parse(json, text, c.Value(1)))
	})
	r.define(r.prototype("BigInt"), "toJSON", func(c Call) any { return r.rawJSON(c, c.this.String()) })
}

func (r *Runtime) rawJSON(c Call, digits string) Value {
	raw, ok := goja.AssertFunction(r.vm.Get("JSON").ToObject(r.vm).Get("rawJSON"))
	if !ok {
		return r.vm.ToValue(digits)
	}
	return c.pass(raw(goja.Undefined(), r.vm.ToValue(digits)))
}

func jsonDepth(text string) (deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			depth++
			deepest = max(deepest, depth)
		case c == ']' || c == '}':
			depth--
		}
	}
	return deepest
}
