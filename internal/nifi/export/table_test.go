package export_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/nifi/export"
)

func TestEachComponentHasARowThatNamesOnlyItsProperties(t *testing.T) {
	for _, c := range components().All() {
		row, known := export.TypeOf(c.Name)
		if !known || (row.Class == "") != (row.Bundle == "") || (row.Class == "") == (row.Instead == "") {
			t.Errorf("%s needs a row in table.go, with a class and its bundle or with what NiFi has instead", c.Name)
		}
		for _, name := range slices.Concat(row.Own, slices.Collect(maps.Keys(row.Defaults)), slices.Collect(maps.Keys(row.Lacks))) {
			if p := c.Property(name); p == nil || p.Name != name {
				t.Errorf("the row of %s names %q, which is not the present name of one of its properties", c.Name, name)
			}
		}
	}
}

type factsOfProperty struct {
	Name, Only string
	Default    string
	Values     []string
	Sensitive  bool
}

type facts struct {
	Classes, In, Relationships []string
	Properties                 []factsOfProperty
	Dynamic                    bool
}

// translated lists the values that an export says in another way, or reports by a rule of its own.
var translated = []string{
	"confluent-encoded", "hwx-content-encoded-schema", "hwx-schema-ref-attributes", "schema-name-property", "Use Configured Values",
	"Metadata From Record", "org.apache.nifi.processors.kafka.pubsub.Partitioners.RoundRobinPartitioner",
}

func TestTheRowsAgreeWithNiFi(t *testing.T) {
	if _, err := os.Stat(shared + "nifi-components"); err != nil {
		t.Skip("the facts about NiFi's components are not at hand")
	}
	for _, c := range components().All() {
		row, _ := export.TypeOf(c.Name)
		var f facts
		for _, folder := range []string{"testdata/facts/", shared + "nifi-components/"} { // the first has what the second lacks
			if data, err := os.ReadFile(folder + cmp.Or(row.Class[strings.LastIndex(row.Class, ".")+1:], c.Name) + ".json"); err == nil {
				if err := json.Unmarshal(data, &f); err != nil {
					t.Fatal(err)
				}
			}
		}
		if has := slices.Contains(f.In, export.Release); has != (row.Class != "") || has && f.Classes[0] != row.FullClass() {
			t.Errorf("%s is exported as %q, and NiFi has %q in %q", c.Name, row.FullClass(), f.Classes, f.In)
		} else if !has && strings.Join(f.Classes[:min(len(f.Classes), 1)], "") != strings.TrimSuffix("org.apache.nifi."+row.Was, "org.apache.nifi.") {
			t.Errorf("%s was %q, and not %q", c.Name, f.Classes, row.Was)
		} else if has {
			agree(t, c, row, f)
		}
	}
}

func agree(t *testing.T, c *decl.Component, row export.Type, f facts) {
	t.Helper()
	if f.Dynamic && c.Dynamic == nil && len(row.Own) > 0 {
		t.Errorf("%s: NiFi would take %q for user-named properties", c.Name, row.Own)
	}
	for _, p := range c.Properties {
		key := cmp.Or(row.Keys[p.Name], p.Name)
		at := slices.IndexFunc(f.Properties, func(q factsOfProperty) bool { return q.Name == key && cmp.Or(q.Only, export.Release) == export.Release })
		if lacking := slices.Contains(row.Own, p.Name) || slices.Contains(row.Older, p.Name); lacking != (at < 0) {
			t.Errorf("%s: the row is wrong about whether NiFi has %q", c.Name, key)
		}
		if at < 0 || p.Unsupported != "" {
			continue
		}
		q := f.Properties[at]
		_, written := row.Defaults[p.Name]
		if p.Default != "" && p.Default != q.Default && !written && c.Name+p.Name != "ConsumeKafkaRecordMax Uncommitted Time" {
			t.Errorf("%s: %q is %q by default, and %q in NiFi", c.Name, key, p.Default, q.Default)
		}
		if q.Sensitive != (c.Secrecy(p.Name) == decl.Secret) {
			t.Errorf("%s: %q is sensitive in only one of the two", c.Name, key)
		}
		for _, value := range p.Values {
			if q.Values != nil && !slices.Contains(translated, value) && slices.Contains(q.Values, value) == slices.Contains(row.Lacks[p.Name], value) {
				t.Errorf("%s: the row is wrong about whether %q can be %s", c.Name, key, value)
			}
		}
	}
	for _, r := range c.Relationships {
		if !slices.ContainsFunc(append(r.OlderNames, r.Name), func(name string) bool { return slices.Contains(f.Relationships, name) }) {
			t.Errorf("%s: NiFi has no relationship %q", c.Name, r.Name)
		}
	}
}
