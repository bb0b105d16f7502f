package migrate

import (
	"slices"
	"strings"
)

// A rule is one row of a family.
type rule func(*job)

// A condition says whether a row applies.
type condition func(*job) bool

func when(holds condition, rules ...rule) rule {
	return func(j *job) {
		if holds(j) {
			j.apply(rules)
		}
	}
}

func not(holds condition) condition { return func(j *job) bool { return !holds(j) } }

// before holds for a component from an older NiFi than a release.
func before(major, minor int) condition {
	return func(j *job) bool { return j.version.Before(major, minor) }
}

// is holds if a property has one of the values, or any value if none is given.
func is(property string, values ...string) condition {
	return func(j *job) bool { return j.is(property, values...) }
}

// isAlways is like is, and holds only where no parameter or variable can change that. Use it before leaving something out.
func isAlways(property string, values ...string) condition {
	return func(j *job) bool { return !varies(j.text(property)) && j.is(property, values...) }
}

// isNever is the opposite of isAlways.
func isNever(property string, values ...string) condition {
	return func(j *job) bool { return !varies(j.text(property)) && !j.is(property, values...) }
}

// anySet holds if one of the properties has a value.
func anySet(properties ...string) condition {
	return func(j *job) bool {
		return slices.ContainsFunc(properties, func(name string) bool { return j.text(name) != "" })
	}
}

// allSet holds if each of the properties has a value.
func allSet(properties ...string) condition {
	return func(j *job) bool {
		return !slices.ContainsFunc(properties, func(name string) bool { return j.text(name) == "" })
	}
}

func fromCpp(j *job) bool { return j.cpp }

// otherwise writes what NiFi does, where the file leaves a property unset and Weir would do something else.
func otherwise(property, value string) rule {
	return func(j *job) {
		if j.Declared.Property(property) != nil && j.given(property) == nil {
			j.set(property, value)
		}
	}
}

// always writes a value, whatever the file has.
func always(property, value string) rule { return func(j *job) { j.set(property, value) } }

// renamed gives a key that Weir does not load its present name.
func renamed(key, property string) rule {
	return func(j *job) {
		if j.given(key) == nil {
			j.remove(key)
			return
		}
		j.remove(property)
		j.find(key).Name = property
	}
}

// changed replaces a property's older values, given in pairs with the present ones.
func changed(property string, pairs ...string) rule {
	return func(j *job) {
		for pair := range slices.Chunk(pairs, 2) {
			if p := j.given(property); p != nil && strings.EqualFold(j.value(property), pair[0]) {
				if p.Value = pair[1]; pair[1] == "" {
					j.remove(property)
				}
				return
			}
		}
	}
}

// usual leaves out a property with one of the values, for which Weir does the same without it.
func usual(property string, values ...string) rule {
	return func(j *job) {
		if p := j.given(property); p != nil && slices.ContainsFunc(values, func(v string) bool { return strings.EqualFold(v, p.Value) }) {
			j.remove(property)
		}
	}
}

// needless leaves out a property that cannot change the result. It says why, unless the value is a default.
func needless(property, why string, defaults ...string) rule {
	return func(j *job) {
		usual(property, append(defaults, "")...)(j)
		if p := j.given(property); p != nil && !j.ours[property] {
			if declared := j.Declared.Property(property); declared == nil || !isDefault(declared, *p) {
				j.note(property, "left out, since %s", why)
			}
		}
		j.remove(property)
	}
}

// differs notes a behaviour of NiFi's that no setting gives.
func differs(property, how string) rule { return func(j *job) { j.note(property, "%s", how) } }

// lacks reports what the file cannot hold, and the step needs.
func lacks(property, what string) rule { return func(j *job) { j.need(property, "%s", what) } }
