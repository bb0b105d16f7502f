package jolt

import "github.com/weirflow/weir/sdk/record"

// shiftChildren applies r's children to v, the value of the top level.
func (m *machine) shiftChildren(r *shiftRule, v record.Value) {
	for _, child := range r.special {
		m.shiftSpecial(child, v)
	}
	if !isList(v) && !isObject(v) {
		// A plain value is matched as a key that holds null, which is how a spec says "if".
		if len(r.literal)+len(r.computed) > 0 {
			if text, ok := scalarText(v); ok {
				m.shiftKey(r, r.byKey[text], text, null)
			}
		}
		return
	}
	if !r.contested {
		m.shiftLiterals(r, v)
	}
	if len(r.computed) == 0 {
		return
	}
	for i := range sizeOf(v) {
		key, child := childOf(v, i)
		var literal *shiftRule
		if r.contested {
			literal = r.byKey[key]
		}
		m.shiftKey(r, literal, key, child)
	}
}

func (m *machine) shiftLiterals(r *shiftRule, v record.Value) {
	m.spend(len(r.literal))
	likely := 0
	for _, child := range r.literal {
		if isList(v) {
			if items := v.Array(); child.index >= 0 && child.index < len(items) {
				m.shiftMatch(child, child.text, items[child.index], len(m.groups))
			}
		} else if i := m.find(v, child.text, likely); i >= 0 {
			likely = i + 1
			m.shiftMatch(child, child.text, objectOf(v).value(i), len(m.groups))
		}
	}
}

// shiftKey gives one key of the input to literal, or without that to the first computed child of r that matches it.
func (m *machine) shiftKey(r, literal *shiftRule, key string, v record.Value) {
	firstGroup := len(m.groups)
	if literal != nil {
		m.shiftMatch(literal, key, v, firstGroup)
		return
	}
	for _, child := range r.computed {
		m.spend(1)
		var matches bool
		if child.kind == patternKey {
			m.groups, matches = child.pattern.match(m.groups, key)
		} else {
			matches = m.expandKey(child) == key
		}
		if matches {
			m.shiftMatch(child, key, v, firstGroup)
			return
		}
	}
}

func (m *machine) expandKey(r *shiftRule) string {
	key, ok := m.expand(&r.template)
	if !ok {
		r.failOutOfRange()
	}
	return key
}

func (r *shiftRule) failOutOfRange() {
	r.at.fail("a reference counts more levels than lie above it, or more stars than that key has")
}

func (m *machine) shiftMatch(r *shiftRule, key string, v record.Value, firstGroup int) {
	m.enter(v, key, firstGroup)
	m.shiftBody(r, v)
	m.leave()
	m.levels[m.top().counter].matches++
}

func (m *machine) shiftSpecial(r *shiftRule, v record.Value) {
	data, l := v, *m.top() // @ stands for its parent a second time
	switch r.kind {
	case lookupKey:
		var result outcome
		if data, result = m.read(r.lookup); result == outOfRange {
			r.failOutOfRange()
		} else if result == notFound {
			return
		}
		if r.hasChildren {
			l.value = data
		}
	case nameKey, constantKey:
		key := r.text
		if r.kind == nameKey {
			key = m.expandKey(r)
		}
		l = level{value: v, key: key, firstGroup: l.endGroup, endGroup: l.endGroup, counter: len(m.levels)}
		if !r.hasChildren {
			data = record.String(key)
		}
	}
	m.levels = append(m.levels, l)
	m.shiftBody(r, data)
	m.leave()
	if r.hasChildren {
		m.levels[m.top().counter].matches++
	}
}

func (m *machine) shiftBody(r *shiftRule, v record.Value) {
	m.spend(1)
	if r.hasChildren {
		m.shiftChildren(r, v)
	}
	for _, path := range r.outputs {
		switch m.resolvePath(path) {
		case found:
			m.write(m.path, v)
		case outOfRange:
			r.failOutOfRange()
		}
	}
}

// resolvePath fills m.path. Nothing is written before all of it is known, so a path that fails leaves no trace.
func (m *machine) resolvePath(path []step) outcome {
	m.spend(len(path))
	m.path = m.path[:0]
	for i := range path {
		at, result := m.resolve(&path[i])
		if result != found {
			return result
		}
		m.path = append(m.path, at)
	}
	return found
}
