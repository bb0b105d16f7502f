package export

import (
	"strings"

	"github.com/weirflow/weir/internal/kit/ruleset"
	"github.com/weirflow/weir/internal/lang/expr"
	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/nifi/migrate"
)

// advancedRules moves UpdateAttribute's rules to where NiFi's advanced view keeps them.
func advancedRules(c *component) {
	if c.value(ruleset.Policy) == "" {
		return
	}
	rules := []nifi.Property{{Name: ruleset.Policy, Value: c.value(ruleset.Policy)}}
	for _, p := range c.settings {
		if _, isRule := ruleset.Parse(p.name); isRule {
			c.replaceVariables(p)
			c.matchSensitivity(p)
			// In a rule, NiFi reads a parameter only within an expression.
			p.value, _ = expr.Substitute(p.value, false, func(name string) (string, bool) { return "${#{'" + name + "'}}", true })
			rules, p.taken = append(rules, nifi.Property{Name: p.name, Value: p.value}), true
		}
	}
	c.take(ruleset.Policy)
	_, c.result.Annotation = migrate.Annotation(rules)
}

// jsonIntoAttributes lets an object or an array into an attribute, which NiFi's auto-detect does not.
func jsonIntoAttributes(c *component) {
	if strings.EqualFold(c.value("Destination"), "flowfile-attribute") && strings.EqualFold(c.value("Return Type"), "auto-detect") {
		c.set("Return Type", "json")
	}
}
