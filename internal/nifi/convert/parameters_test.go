package convert

import (
	"maps"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
)

func values(name string, inherits []string, pairs ...string) nifi.Context {
	c := nifi.Context{Name: name, Inherits: inherits}
	for _, p := range entries(pairs...) {
		p.Sensitive = strings.Contains(p.Name, "password")
		c.Parameters = append(c.Parameters, nifi.Parameter{Property: p})
	}
	return c
}

// using is a group with one step, which has a value.
func using(name, context, value string, groups ...nifi.Group) nifi.Group {
	return nifi.Group{Part: part(name), Context: context, Processors: []nifi.Processor{tagger(name+"-tag", value)}, Groups: groups}
}

// tags returns the value that each step gets when the flow is compiled.
func (c converted) tags(overrides map[string]string) map[string]string {
	c.t.Helper()
	compiled, problems := flow.Compile(c.Flow, flow.Options{Catalog: builtins(), Host: true, Parameters: overrides})
	if problems.Errors() > 0 {
		c.t.Fatalf("%v\n%s", problems, c.yaml)
	}
	tags := map[string]string{}
	for _, step := range compiled.Steps {
		for _, p := range step.Config.Properties {
			if template, err := step.Config.Compile(p.Text); err == nil && p.Name == "tag" {
				tags[step.Name], _ = template.Eval(nil)
			}
		}
	}
	return tags
}

func (c converted) gives(overrides, want map[string]string) converted {
	c.t.Helper()
	if got := c.tags(overrides); !maps.Equal(got, want) {
		c.t.Errorf("got %v, want %v\n%s", got, want, c.yaml)
	}
	return c
}

func TestEachGroupSeesTheParametersThatItSawInNiFi(t *testing.T) {
	const both = "#{host} #{'time zone'}"
	from := definition(nifi.Group{Groups: []nifi.Group{using("a", "eu", both, using("b", "base", both, using("c", "eu", both))), using("d", "base", both)}})
	from.Contexts = []nifi.Context{
		values("base", nil, "host", "one", "time zone", "UTC"), values("other", nil, "host", "three", "time zone", "never"),
		values("eu", []string{"base", "other"}, "host", "two"),
	}
	c := convert(t, from).finds().notes(`context "other" is left out`).
		gives(nil, map[string]string{"a/a-tag": "two UTC", "a/b/b-tag": "one UTC", "a/b/c/c-tag": "two UTC", "d/d-tag": "one UTC"})
	if strings.Count(c.yaml, "time zone: UTC") != 1 {
		t.Errorf("a parameter with one meaning is declared more than once:\n%s", c.yaml)
	}
}

func TestAGroupDoesNotSeeItsParentsContext(t *testing.T) {
	from := definition(using("test", "base", "#{host}", using("a", "", "#{host}"), using("b", "", "#{host}")))
	from.Contexts = []nifi.Context{values("base", nil, "host", "one")}
	c := convert(t, from).finds(`need a/a-tag: parameter "host" is used`)
	if _, problems := flow.Compile(c.Flow, flow.Options{Catalog: builtins()}); problems.Errors() != 2 || c.Report.Needs[0].Parameter != "host" {
		t.Errorf("problems %v, needs %v", problems, c.Report.Needs)
	}
}

func TestHashesKeepTheirMeaning(t *testing.T) {
	old := definition(using("test", "", "#{a} ##{b} ${literal('#{c}')}"))
	old.Format, old.Version = nifi.Template, nifi.Version{Major: 1, Minor: 9}
	convert(t, old).finds().gives(nil, map[string]string{"test-tag": "#{a} ##{b} #{c}"})

	present := definition(using("test", "base", "##{a} ###{a} #{alias}"))
	present.Contexts = []nifi.Context{values("base", nil, "a", "1", "alias", "#{a}")}
	present.Contexts[0].Description = "For all\nsites."
	convert(t, present).finds().has("# base: For all sites. parameters:").notes("only refers to another").gives(nil, map[string]string{"test-tag": "#{a} #1 1"})
}

func TestSecretsOfOneNameStayApart(t *testing.T) {
	from := definition(nifi.Group{Groups: []nifi.Group{using("a", "Dev", "#{password}"), using("b", "Live", "${#{password}:toUpper()}")}})
	from.Contexts = []nifi.Context{values("Dev", nil, "password", "first-one"), values("Live", nil, "password", "second-one")}
	c := convert(t, from).finds().lacks("first-one", "second-one").has("password: {env: SECRET_PASSWORD}", "live.password: {env: LIVE_PASSWORD}")
	c.gives(c.Secrets, map[string]string{"a/a-tag": "first-one", "b/b-tag": "SECOND-ONE"})
}

func withPool(format nifi.Format, url string, more ...nifi.Property) *nifi.Flow {
	from := definition(nifi.Group{
		Services:   []nifi.Component{component("db", "DBCPConnectionPool", "Database Connection URL", url)},
		Processors: []nifi.Processor{ending(processor("query", "ExecuteSQL", "Database Connection Pooling Service", "db", "SQL Query", "SELECT 1"), "success", "failure")},
	})
	from.Format, from.Root.Services[0].Properties = format, append(from.Root.Services[0].Properties, more...)
	return from
}

func TestSecretsStayOutOfTheFile(t *testing.T) {
	const url = "jdbc:postgresql://db.example/shop"
	user := nifi.Property{Name: "Database User", Value: "app"}
	password := func(value string) nifi.Property {
		return nifi.Property{Name: "Password", Value: value, Sensitive: true, Unset: value == "", Encrypted: strings.HasPrefix(value, "enc{")}
	}
	for _, secret := range []string{"hunter22", "hunter#{2}2", "${hunter"} {
		c := convert(t, withPool(nifi.FlowXML, url, user, password(secret))).finds().lacks("hunter").has(`Password: "#{db.password}"`, "db.password: {env: DB_PASSWORD}")
		if !maps.Equal(c.Secrets, map[string]string{"db.password": secret}) {
			t.Errorf("secrets: %v", c.Secrets)
		}
	}
	c := convert(t, withPool(nifi.FlowXML, url+"?user=app&password=hunter22")).finds().lacks("hunter").has(`password=#{db.password}"`)
	c.SecretsInFiles(func(name string) string { return name + ".txt" })
	if p := c.Flow.Parameters[0]; p.File.Value != "db.password.txt" || p.Env.Value != "" {
		t.Errorf("in a file: %+v", p)
	}

	convert(t, withPool(nifi.FlowXML, url, user, password("enc{00ff}"))).finds("need db: is encrypted").lacks("00ff")
	convert(t, withPool(nifi.FlowXML, url, user, nifi.Property{Name: "Password"})).finds("need db: no value for the secret")
	convert(t, withPool(nifi.FlowXML, url, user, password(""))).finds().lacks("Password") // this format would hold one
	convert(t, withPool(nifi.Definition, url, password(""))).finds().lacks("Password")    // nor is there a user
	c = convert(t, withPool(nifi.Definition, url, user, password(""))).finds("need db: no value for the secret")
	c.SecretsSupplied()
	if p := c.Flow.Parameters[0]; p.Secret.Value != "true" || p.Env.Value != "" || c.Report.Needs[0].Parameter != p.Name.Value {
		t.Errorf("supplied: %+v for %v", p, c.Report.Needs)
	}
}

func TestAnUnmarkedPasswordBecomesASecretWhereOneMayStand(t *testing.T) {
	const url = "jdbc:postgresql://db.example/shop?password=hunter22"
	from := withPool(nifi.Definition, "#{url}")
	from.Root.Processors = append(from.Root.Processors, tagger("tag", "#{token}"))
	from.Root.Context, from.Contexts = "base", []nifi.Context{values("base", nil, "url", url, "token", "abcd")}
	if c := convert(t, from).finds().lacks("hunter22").has("token: abcd").notes("in plain text, as they were in NiFi: token"); c.Secrets["url"] != url {
		t.Errorf("secrets: %v", c.Secrets)
	}
}

func TestARequiredValueFromAnEmptyParameterIsANeed(t *testing.T) {
	for _, folder := range []string{"#{folder}", "${#{folder}}"} {
		from := definition(nifi.Group{Context: "base", Processors: []nifi.Processor{ending(processor("get", "GetFile", "Input Directory", folder), "success")}})
		from.Contexts = []nifi.Context{values("base", nil, "folder", "")}
		if c := convert(t, from).finds("need get: is required"); !t.Failed() && c.Report.Needs[0].Parameter != "folder" {
			t.Errorf("needs: %v", c.Report.Needs)
		}
	}
}

func TestAFindingDoesNotQuoteASecret(t *testing.T) {
	from := fed(ending(processor("split", "SplitText", "Line Split Count", "#{password}"), "splits"))
	from.Root.Context, from.Contexts = "base", []nifi.Context{values("base", nil, "password", "hunter22")}
	convert(t, from).finds("unsupported split: Line Split Count").lacks("hunter22")
}

func TestValuesThatNiFiKeptElsewhereAreNeeds(t *testing.T) {
	from := definition(using("test", "vault", "#{host} #{table} #{none}"))
	from.Contexts = []nifi.Context{values("vault", []string{"base"}), values("base", nil, "table", "/assets/t.csv", "none", "")}
	from.Contexts[0].Provider, from.Contexts[0].Parameters = "p", []nifi.Parameter{{Property: nifi.Property{Name: "host", Unset: true}}}
	from.Contexts[1].Parameters[0].Assets, from.Contexts[1].Parameters[1].Unset = []string{"t.csv"}, true
	convert(t, from).finds("need test-tag: t.csv", "need test-tag: parameter provider").has(`none: ""`)
}
