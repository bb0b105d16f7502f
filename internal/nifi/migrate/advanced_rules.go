package migrate

import (
	"cmp"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/kit/ruleset"
	"github.com/weirflow/weir/internal/nifi"
)

// criteria is UpdateAttribute's annotation data.
type criteria struct {
	XMLName xml.Name        `xml:"criteria"`
	Policy  string          `xml:"flowFilePolicy"`
	Rules   []*advancedRule `xml:"rules"`
}

type advancedRule struct {
	Actions    []ruleAction    `xml:"actions"`
	Comments   string          `xml:"comments,omitempty"`
	Conditions []ruleCondition `xml:"conditions"`
	ID         string          `xml:"id"`
	Name       string          `xml:"name"`
}

type ruleAction struct {
	Attribute string `xml:"attribute"`
	ID        string `xml:"id"`
	Value     string `xml:"value"`
}

type ruleCondition struct {
	Expression string `xml:"expression"`
	ID         string `xml:"id"`
}

const deleteAction = "Delete Attributes Expression"

// advancedRules turns the annotation data into properties.
func advancedRules(j *job) {
	data := j.component.Annotation
	if strings.TrimSpace(data) == "" {
		return
	}
	var all criteria
	if err := xml.Unmarshal([]byte(data), &all); err != nil {
		j.set(annotationProperty, asPlainText(data))
		j.need(annotationProperty, "the advanced rules cannot be read: %v", err)
		j.Placeholder = "write the advanced rules as properties, and remove " + annotationProperty
		return
	}
	if len(all.Rules) == 0 {
		return
	}
	j.set(ruleset.Policy, ruleset.UseClone)
	if strings.TrimSpace(all.Policy) == "USE_ORIGINAL" {
		j.set(ruleset.Policy, ruleset.UseOriginal)
	}
	uses := map[string]int{}
	for _, r := range all.Rules {
		j.Properties = append(j.Properties, r.properties(freeLabel(r.Name, uses))...)
	}
}

// freeLabel is a rule's name without commas and expressions, and with a number if another rule has it.
func freeLabel(name string, uses map[string]int) string {
	plain := cmp.Or(strings.Join(strings.Fields(strings.NewReplacer(",", " ", "${", "", "#{", "").Replace(name)), " "), "unnamed")
	label := plain
	for uses[label] > 0 {
		uses[plain]++
		label = fmt.Sprint(plain, " ", uses[plain])
	}
	uses[label]++
	return label
}

func (r *advancedRule) properties(label string) (all []nifi.Property) {
	places := map[ruleset.Key]int{}
	add := func(key ruleset.Key, value string) {
		if i, again := places[key]; again { // of two actions on one attribute, NiFi keeps one
			all[i].Value = value
			return
		}
		places[key], all = len(all), append(all, nifi.Property{Name: key.String(), Value: value})
	}
	if r.Comments != "" {
		add(ruleset.Key{Label: label, Part: ruleset.About}, asPlainText(r.Comments))
	}
	if r.Name != label || len(r.Conditions)+len(r.Actions) == 0 {
		add(ruleset.Key{Label: label, Part: ruleset.Name}, r.Name)
	}
	for i, c := range r.Conditions {
		add(ruleset.Condition(label, i), strings.TrimSpace(c.Expression))
	}
	for _, a := range r.Actions {
		if a.Attribute == deleteAction {
			add(ruleset.Key{Label: label, Part: ruleset.Delete}, a.Value)
		} else {
			add(ruleset.Key{Label: label, Part: ruleset.Set, Detail: cmp.Or(a.Attribute, " ")}, a.Value)
		}
	}
	return all
}

func asPlainText(text string) string {
	return strings.NewReplacer("${", "$${", "#{", "##{").Replace(text)
}

// Annotation takes the rules out of an UpdateAttribute's properties, and writes them as NiFi's annotation data.
func Annotation(properties []nifi.Property) (rest []nifi.Property, data string) {
	policy := slices.IndexFunc(properties, func(p nifi.Property) bool { return p.Name == ruleset.Policy && p.Value != "" })
	if policy < 0 {
		return properties, ""
	}
	all, byLabel := criteria{Policy: "USE_CLONE"}, map[string]*advancedRule{}
	if strings.EqualFold(strings.TrimSpace(properties[policy].Value), ruleset.UseOriginal) {
		all.Policy = "USE_ORIGINAL"
	}
	for i, p := range properties {
		key, isPart := ruleset.Parse(p.Name)
		if !isPart {
			if i != policy {
				rest = append(rest, p)
			}
			continue
		}
		r := byLabel[key.Label]
		if r == nil {
			r = &advancedRule{ID: idOf(key.Label), Name: key.Label}
			byLabel[key.Label], all.Rules = r, append(all.Rules, r)
		}
		r.add(key, p.Value)
	}
	if len(all.Rules) == 0 {
		return rest, ""
	}
	text, _ := xml.MarshalIndent(all, "", "    ") // it holds only strings
	return rest, string(text)
}

func (r *advancedRule) add(key ruleset.Key, value string) {
	switch id := idOf(key.String()); key.Part {
	case ruleset.When:
		r.Conditions = append(r.Conditions, ruleCondition{value, id})
	case ruleset.Set:
		r.Actions = append(r.Actions, ruleAction{key.Detail, id, value})
	case ruleset.Delete:
		r.Actions = append(r.Actions, ruleAction{deleteAction, id, value})
	case ruleset.Name:
		r.Name = value
	case ruleset.About:
		r.Comments = strings.NewReplacer("$${", "${", "##{", "#{").Replace(value)
	}
}

// idOf gives the same UUID each time, so that two exports can be compared.
func idOf(name string) string {
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// attributesSet lists the attributes that an UpdateAttribute sets, in a rule or not.
func (j *job) attributesSet() (names []string) {
	seen, hasRules := map[string]bool{}, j.is(ruleset.Policy)
	for _, p := range j.Properties {
		name := p.Name
		if key, isPart := ruleset.Parse(name); isPart && hasRules && key.Part == ruleset.Set {
			name = key.Detail
		} else if isPart && hasRules || p.Unset || j.Declared.Property(name) != nil {
			continue
		}
		if !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	return names
}
