// Package ruleset spells UpdateAttribute's advanced rules as user-named properties, such as "Rule large, set size".
package ruleset

import (
	"regexp"
	"strconv"
	"strings"
)

// Policy is the property that switches rules on. Without it, a property with a rule's name sets an attribute.
const Policy = "Advanced Rules Policy"

// The values of Policy.
const (
	UseClone    = "use-clone"
	UseOriginal = "use-original"
)

// Part is what one property gives a rule.
type Part string

// The parts.
const (
	When   Part = "when"
	Set    Part = "set"
	Delete Part = "delete"
	Name   Part = "name" // for UpdateAttribute.matchedRule, in place of the label
	About  Part = "about"
)

// Key is the name of a rule's property.
type Key struct {
	Label string // which has no comma
	Part  Part
	// Detail is the attribute to set, or a number that tells conditions apart.
	Detail string
}

var keyForm = regexp.MustCompile(`(?s)^Rule ([^,]+), (?:(when)(?: (\d+))?|(set) (.+)|(delete|name|about))$`)

// Parse reads a property's name, and tells whether it is part of a rule.
func Parse(property string) (Key, bool) {
	m := keyForm.FindStringSubmatch(property)
	if m == nil {
		return Key{}, false
	}
	return Key{Label: m[1], Part: Part(m[2] + m[4] + m[6]), Detail: m[3] + m[5]}, true
}

// Resembles tells whether a name was probably meant as part of a rule.
func Resembles(property string) bool {
	return strings.HasPrefix(strings.ToLower(property), "rule ") && strings.Contains(property, ",")
}

// Condition returns the key of a rule's condition, counted from 0.
func Condition(label string, index int) Key {
	if index == 0 {
		return Key{Label: label, Part: When}
	}
	return Key{label, When, strconv.Itoa(index + 1)}
}

func (k Key) String() string {
	if k.Detail == "" {
		return "Rule " + k.Label + ", " + string(k.Part)
	}
	return "Rule " + k.Label + ", " + string(k.Part) + " " + k.Detail
}
