package migrate

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weirflow/weir/internal/nifi"
)

// facts is what ../shared/nifi-components says of one component.
type facts struct {
	Type       string
	Classes    []string
	In         []string
	Properties []struct {
		Name, Default, Only string
		OldName             string          `json:"name_1x"`
		OldDefault          json.RawMessage `json:"default_1x"`
	}
}

// sharedFacts returns those of the components that Weir has.
func sharedFacts(t *testing.T) (all []facts) {
	files, _ := filepath.Glob("../../../../shared/nifi-components/*.json")
	if len(files) == 0 {
		t.Skip("../shared/nifi-components is absent")
	}
	for _, file := range files {
		var f facts
		data, err := os.ReadFile(file)
		if err := cmp.Or(err, json.Unmarshal(data, &f)); err != nil {
			t.Fatal(err)
		}
		if _, err := builtins().Find(f.Type); err == nil || families().classes[f.Type].becomes != "" {
			all = append(all, f)
		}
	}
	return all
}

// leftToWeir are NiFi's defaults that an import does not write out, and why the result is the same or is noted.
var leftToWeir = map[string]string{
	"AWSCredentialsProviderControllerService/Use Default Credentials": "NiFi takes it as true where no other credentials are set",

	"CSVReader/Treat First Line as Header":        "NiFi takes it as true with its default strategy",
	"CSVRecordSetWriter/Value Separator":          "a writer takes a comma",
	"ExcelReader/Input File Type":                 "the content tells",
	"PutDatabaseRecord/Maximum Batch Size":        "it changes only the speed",
	"PutSQL/Batch Size":                           "it changes only the speed",
	"PublishKafkaRecord/Record Metadata Strategy": "it is another spelling",
}

// A component whose file gives every default, and one whose file gives none, must both run with those of their version.
func TestEachVersionsDefaultsHold(t *testing.T) {
	for _, f := range sharedFacts(t) {
		for _, class := range f.Classes {
			for _, version := range f.In {
				checkDefaults(t, f, &nifi.Component{Class: class, Bundle: nifi.Bundle{Version: version}})
			}
		}
	}
}

func checkDefaults(t *testing.T, f facts, c *nifi.Component) {
	bare := migrated(c)
	if bare.Declared == nil {
		t.Errorf("%s is not recognised", c.Class)
		return
	}
	for _, p := range f.Properties {
		if p.Only != "" && p.Only != c.Bundle.Version {
			continue
		}
		key, value := p.Name, p.Default
		if c.Bundle.Version < "2" {
			if key = cmp.Or(p.OldName, key); p.OldDefault != nil {
				value = ""
				_ = json.Unmarshal(p.OldDefault, &value) // null leaves it empty
			}
		}
		c.Properties = append(c.Properties, nifi.Property{Name: key, Value: value, Unset: value == ""})
		declared := bare.Declared.Property(key)
		if value == "" || declared == nil || leftToWeir[bare.Type+"/"+declared.Name] != "" || f.Type == "GetKafka" {
			continue
		}
		if (&job{Result: bare}).unmet(declared.When) != nil {
			continue
		}
		got := declared.Default
		if i := slices.IndexFunc(bare.Properties, func(p nifi.Property) bool { return p.Name == declared.Name }); i >= 0 {
			got = bare.Properties[i].Value
		}
		if !same(declared, got, value) {
			t.Errorf("%s %s: %q is %q, want %q", f.Type, c.Bundle.Version, key, got, value)
		}
	}
	full := migrated(c)
	for _, p := range full.Properties {
		if full.Declared.Property(p.Name) == nil && p.Name != "client.id" {
			t.Errorf("%s %s: %q is not migrated", f.Type, c.Bundle.Version, p.Name)
		}
	}
	if len(full.Notes) != len(bare.Notes) || len(full.Unsupported) != len(bare.Unsupported) {
		t.Errorf("%s %s: defaults alone give %v and %v", f.Type, c.Bundle.Version, full.Notes, full.Unsupported)
	}
}
