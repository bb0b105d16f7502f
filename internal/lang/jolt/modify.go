package jolt

import (
	"slices"

	"github.com/weirflow/weir/sdk/record"
)

// A modify sees its own earlier changes through lookups. So each level that it changes becomes a draft: a copy that is
// changed in place, and that its parent's draft holds. Once the level is left, the draft is an ordinary value.

// rootLevel is the level whose value is the result. The one above only mirrors it.
const rootLevel = 1

// target is a child of the top level, which need not exist.
type target struct {
	key      string
	position int // or -1
	value    record.Value
	present  bool
}

// modifyChildren applies r's children to the value of the top level.
func (m *machine) modifyChildren(r *modifyRule) {
	given := sizeOf(m.top().value)
	if r.size > given {
		m.setDraft(len(m.levels)-1, record.Array(m.padded(m.top().value.Array(), r.size)))
	}
	// In a list, a define lets each item meet one rule. Otherwise the patterns run after the names, on all keys.
	oneRuleEach := r.mode == fillAbsent && r.needsList && len(r.computed) > 0
	for likely, i := 0, 0; !oneRuleEach && i < len(r.literal); i++ {
		child := r.literal[i]
		position := child.index
		if !r.needsList {
			position = m.find(m.top().value, child.pattern[0], likely)
			likely = position + 1
		}
		t := target{key: child.pattern[0], position: -1}
		if position >= 0 && position < sizeOf(m.top().value) {
			t = m.targetAt(position, given)
		}
		m.modify(child, t, len(m.groups))
	}
	for i := 0; len(r.computed) > 0 && i < sizeOf(m.top().value); i++ {
		t := m.targetAt(i, given)
		if !oneRuleEach || !m.modifyByFirst(r.literal, t) {
			m.modifyByFirst(r.computed, t)
		}
	}
}

// targetAt counts as absent a null that only pads a list past the items that it was given.
func (m *machine) targetAt(position, given int) target {
	parent := m.top().value
	key, v := childOf(parent, position)
	return target{key, position, v, position < given || !isNull(v) || !isList(parent)}
}

func (m *machine) modifyByFirst(rules []*modifyRule, t target) (matches bool) {
	firstGroup := len(m.groups)
	for _, r := range rules {
		m.spend(1)
		if m.groups, matches = r.pattern.match(m.groups, t.key); matches {
			m.modify(r, t, firstGroup)
			return true
		}
	}
	return false
}

func (m *machine) modify(r *modifyRule, t target, firstGroup int) {
	m.spend(1)
	parent := len(m.levels) - 1
	m.enter(t.value, t.key, firstGroup)
	m.top().position = t.position
	switch {
	case r.ifPresent && !t.present:
	case !r.hasChildren:
		allowed := r.mode.allows(t.value, t.present)
		if !allowed && !slices.ContainsFunc(r.choices, func(c call) bool { return c.cleans }) {
			break
		}
		if v, ok := m.choose(r.choices, t.present); ok && allowed {
			m.set(parent, t.position, t.key, v)
		}
	case !r.suits(t.value):
	case !isNull(t.value):
		m.modifyChildren(r)
	case r.mode.allows(t.value, t.present):
		if m.top().value = record.Map(nil); r.needsList {
			m.top().value = record.Array(nil)
		}
		m.top().position = m.set(parent, t.position, t.key, m.top().value)
		m.modifyChildren(r)
	}
	m.leave()
}

// set gives a level the child v, at a position or, with -1, under a new key. It returns the position.
func (m *machine) set(level, position int, key string, v record.Value) int {
	l := &m.levels[level]
	if isList(l.value) {
		if !l.isDraft {
			m.setDraft(level, record.Array(m.padded(l.value.Array(), 0)))
		}
		l.value.Array()[position] = v
		return position
	}
	if !l.isDraft {
		const room = 4
		m.spend(sizeOf(l.value))
		l.entries = objectOf(l.value).copyEntries(room)
		m.setDraft(level, record.Map(l.entries))
	}
	if position < 0 {
		m.reserve(1)
		position, l.entries = len(l.entries), append(l.entries, record.Entry{Key: key})
		m.setDraft(level, record.Map(l.entries))
	}
	l.entries[position].Value = v
	return position
}

func (m *machine) setDraft(level int, draft record.Value) {
	l := &m.levels[level]
	l.value, l.isDraft = draft, true
	if level == rootLevel {
		m.levels[0].value = draft
	} else {
		m.set(level-1, l.position, l.key, draft)
	}
}

// noteDraft is told each value that a lookup gives.
func (m *machine) noteDraft(v record.Value) {
	if sizeOf(v) > 0 {
		id := identityOf(v)
		m.sawDraft = m.sawDraft || slices.ContainsFunc(m.levels, func(l level) bool { return l.isDraft && identityOf(l.value) == id })
	}
}

// keep prepares a result to be stored. If it may hold a draft, the drafts end, and the next change copies them again.
func (m *machine) keep(v record.Value) {
	if sizeOf(v) == 0 {
		return
	}
	m.measure(v, len(m.levels)-rootLevel-1)
	for i := 0; m.sawDraft && i < len(m.levels); i++ {
		m.levels[i].isDraft = false
	}
}
