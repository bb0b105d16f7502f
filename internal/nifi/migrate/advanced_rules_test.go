package migrate

import (
	"slices"
	"testing"
)

const twoRules = `<criteria>
    <flowFilePolicy>USE_ORIGINAL</flowFilePolicy>
    <rules>
        <actions><attribute>size</attribute><id>1</id><value>a &lt; b</value></actions>
        <actions><attribute>Delete Attributes Expression</attribute><id>2</id><value>tmp.*</value></actions>
        <comments>Sets ${size</comments>
        <conditions><expression> ${n:gt(1)}
</expression><id>3</id></conditions>
        <conditions><expression>${n:lt(9)}</expression><id>4</id></conditions>
        <id>5</id><name>large, or so</name>
    </rules>
    <rules><id>6</id><name>large or so</name></rules>
</criteria>`

func TestAdvancedRulesGoThereAndBack(t *testing.T) {
	c := component("processors.attributes.UpdateAttribute", "1.28.1", "size=small")
	c.Annotation = twoRules
	r := migrated(c)
	wantProperties(t, r, "Advanced Rules Policy=use-original", "size=small",
		"Rule large or so, about=Sets $${size", "Rule large or so, name=large, or so",
		"Rule large or so, when=${n:gt(1)}", "Rule large or so, when 2=${n:lt(9)}",
		"Rule large or so, set size=a < b", "Rule large or so, delete=tmp.*", "Rule large or so 2, name=large or so")
	if found := problems(r); found != nil {
		t.Errorf("Weir says %q", found)
	}

	c.Properties, c.Annotation = Annotation(r.Properties)
	if got := pairs(c.Properties); !slices.Equal(got, []string{"size=small"}) {
		t.Errorf("beside the rules stay %q", got)
	}
	wantProperties(t, migrated(c), pairs(r.Properties)...)
}

func TestRulesThatCannotBeReadAreKept(t *testing.T) {
	c := component("processors.attributes.UpdateAttribute", "1.28.1")
	c.Annotation = "<criteria><rules>"
	r := migrated(c)
	wantProperties(t, r, annotationProperty+"=<criteria><rules>")
	if r.Placeholder == "" || len(r.Needs) != 1 {
		t.Errorf("placeholder %q, needs %v", r.Placeholder, r.Needs)
	}
}
