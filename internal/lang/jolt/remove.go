package jolt

import (
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

// removeRule is one key of a remove spec. Every rule that matches a key applies to it.
type removeRule struct {
	pattern  pattern
	index    int // in a list, or -1
	removes  bool
	children []removeRule
}

func compileRemove(spec source) operation {
	rules := compileRemoveRules(spec)
	return func(m *machine, input record.Value) record.Value { return m.remove(rules, input) }
}

func compileRemoveRules(spec source) (rules []removeRule) {
	for key, member := range spec.sides() {
		r := removeRule{pattern: rawPattern(key)}
		r.index, _ = parseIndex(key)
		if isObject(member.value) {
			r.children = compileRemoveRules(member)
		} else if r.removes = isText(member.value) && java.Trim(member.value.Text()) == ""; !r.removes {
			member.fail(`a remove takes "" or an object, and this is %s`, describe(member.value))
		}
		rules = append(rules, r)
	}
	return rules
}

func (m *machine) remove(rules []removeRule, v record.Value) record.Value {
	inList := isList(v)
	return m.rebuilt(v, func(position int, key string, child record.Value) (record.Value, bool) {
		m.spend(len(rules) / 8) // most are one comparison
		for i := range rules {
			r := &rules[i]
			switch {
			case inList && r.index != position && !r.pattern.isAny():
			case !inList && !r.pattern.matches(key):
			case r.removes:
				return null, false
			default:
				child = m.remove(r.children, child)
			}
		}
		return child, true
	})
}
