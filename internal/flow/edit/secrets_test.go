package edit

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/flow"
)

func service(typeName, property, value string) string {
	return fmt.Sprintf("services: {db: {type: %s, properties: {%q: %q}}}\n", typeName, property, value)
}

func TestWhatIsLiftedFromAProperty(t *testing.T) {
	for _, c := range []struct{ typeName, property, value, want, secrets string }{
		{"Database", "Password", "hunter22", "#{db.password}", "db.password=hunter22"},
		{"Database", "db-word", " two\nlines ", "#{db.password}", "db.password= two\nlines "},
		{"Database", "Password", "", "", ""},
		{"Database", "Password", "#{p}", "#{p}", "p=plain"},
		{"Database", "Password", "a###{p}b##{c}", "#{db.password}#{p}#{db.password-2}", "db.password=a# db.password-2=b#{c} p=plain"},
		{"Database", "Password", "${VARIABLE}", "${VARIABLE}", ""},
		{"Database", "Password", "${a:append(${b})}", "${a:append(${b})}", ""},
		{"Database", "Password", "${literal('hunter22')}", "#{db.password}", "db.password=hunter22"},
		{"Database", "Password", "a${b:(}", "#{db.password}", "db.password=a${b:(}"},
		{"Database", "Pasword", "hunter22", "#{db.pasword}", "db.pasword=hunter22"},
		{"Database", "SENSITIVE.x", "hunter22", "#{db.x}", "db.x=hunter22"},
		{"Database", "sslpassword", "hunter22", "#{db.sslpassword}", "db.sslpassword=hunter22"},
		{"Database", "allowCleartextPasswords", "true", "true", ""},
		{"Database", "Connection URL", "x://u:p%40s@s@h/db", "x://u:#{db.url-password}@h/db", "db.url-password=p%40s@s"},
		{"Database", "Connection URL", "x://u:#{p}@h:#{port}/db", "x://u:#{p}@h:#{port}/db", "p=plain"},
		{"Database", "Connection URL", "x://h:#{port}/db?user=a@b&password=c", "x://h:#{port}/db?user=a@b&password=#{db.url-password}", "db.url-password=c"},
		{"Database", "Connection URL", "x://h;password={a;b};keyStorePassword=c", "x://h;password={#{db.url-password}};keyStorePassword=#{db.url-password-2}", "db.url-password=a;b db.url-password-2=c"},
		{"Database", "Connection URL", "jdbc:oracle:thin:scott/tiger@h:1521/s", "jdbc:oracle:thin:scott/#{db.url-password}@h:1521/s", "db.url-password=tiger"},
		{"Database", "Connection URL", "x://u:two words@h/db", "x://u:#{db.url-password}@h/db", "db.url-password=two words"},
		{"Database", "Connection URL", "#{url}", "#{url}", ""},
		{"Registry", "Any Header", "hunter22", "#{db.any-header}", "db.any-header=hunter22"},
		{"Registry", "Authorization", "Bearer #{p}", "Bearer #{p}", "p=plain"},
		{"Registry", "Authorization", "Bearer hunter22", "#{db.authorization}", "db.authorization=Bearer hunter22"},
		{"Registry", "Any Header", "Bearer #{p}", "#{db.any-header}#{p}", "db.any-header=Bearer  p=plain"},
		{"Databse", "Password", "hunter22", "#{db.password}", "db.password=hunter22"},
		{"Databse", "Client Secret", "hunter22", "#{db.client-secret}", "db.client-secret=hunter22"},
		{"Databse", "Password File", "a.txt", "a.txt", ""},
		{"Databse", "Where", "x://u:hunter22@h", "x://u:#{db.url-password}@h", "db.url-password=hunter22"},
		{"PutSQL", "api key", "${a}", "#{db.api-key}", "db.api-key=${a}"},
		{"PutSQL", "Text", "UPDATE users SET password=NULL", "UPDATE users SET password=NULL", ""},
		{"Sort", "password", "${a}b", "${a}b", ""},
	} {
		f := parse(t, "parameters: {p: plain, port: 1, url: 'x://h'}\n"+service(c.typeName, c.property, c.value))
		lifted, byName := LiftSecrets(f, components()), map[string]string{}
		for key, value := range lifted {
			byName[key.Name] = value
		}
		got := strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(byName), "map["), "]"), ":", "=")
		if value := f.Services[0].Properties[0].Value; value != c.want || got != strings.ReplaceAll(c.secrets, ":", "=") {
			t.Errorf("%s %q became %q with %s", c.property, c.value, value, got)
		}
		if again := LiftSecrets(f, components()); again != nil || (lifted == nil) != (c.secrets == "") {
			t.Errorf("%s %q gave %v, and then %v", c.property, c.value, lifted, again)
		}
	}
}

func TestWhatIsLiftedFromParameters(t *testing.T) {
	s := store(t, `
parameters:
  marked: {secret: true, value: one}
  fallback: {env: PASSWORD, value: two}
  empty: {env: PASSWORD, value: ""}
  open: {env: HOST, secret: false, value: localhost}
  url: x://u:three@h
  unused: x://u:four@h
  sample: x://u:data@h
services: {db: {type: Database, properties: {Connection URL: "#{url}"}}}
processors: {p: {type: PutSQL, properties: {Text: "#{sample}"}}}
`)
	want := map[SecretKey]string{{"", "marked"}: "one", {"", "fallback"}: "two", {"", "url"}: "x://u:three@h", {"", "unused"}: "x://u:four@h"}
	if !maps.Equal(s.secrets, want) {
		t.Errorf("got %v from\n%s", s.secrets, written(s.Flow))
	}
}

func TestALiftedFlowRunsWithItsSecretsOnTheCommandLine(t *testing.T) {
	s, overrides := store(t, shop), map[string]string{}
	for key, value := range s.secrets {
		overrides[key.Name] = value
	}
	values := func(f *flow.Flow, overrides map[string]string) (all []string) {
		compiled, problems := flow.Compile(f, flow.Options{Catalog: components(), Parameters: overrides})
		if compiled == nil {
			t.Fatal(problems)
		}
		for _, service := range compiled.Services {
			for _, p := range service.Config.Properties {
				value, _ := service.Config.Substitute(p.Text)
				all = append(all, value)
			}
		}
		return all
	}
	if want, got := values(parse(t, shop), nil), values(s.Flow, overrides); len(overrides) != 7 || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %q with %v", got, overrides)
	}
}

func TestNothingShowsASecret(t *testing.T) {
	f := parse(t, shop)
	extracted, _ := Extract(f, components(), "clean")
	copied, _ := Copy(f, components(), []string{"audit", "store"})
	shown, _ := json.Marshal([]any{Describe(f, components(), everywhere), Uses(f, components()), written(extracted), written(copied), written(store(t, shop).Flow)})
	for _, secret := range store(t, shop).secrets {
		if strings.Contains(string(shown), secret) {
			t.Errorf("%s shows", secret)
		}
	}
	if written(f) != written(parse(t, shop)) {
		t.Error("looking at a flow changed it")
	}
}

func TestANewPasswordChangesNoText(t *testing.T) {
	s := store(t, service("Database", "db-word", "one")).edit(t, `{"op": "rename", "id": "service:db", "name": "pool"}
		{"op": "set", "id": "service:db", "properties": [{"name": "Connection URL", "value": "x://u:two@h"}]}`)
	set := func(password, url string) stored {
		return s.edit(t, fmt.Sprintf(`{"op": "set", "id": "service:db", "properties": [{"name": "Password", "value": %q}, {"name": "Connection URL", "value": %q}]}`, password, url))
	}
	retyped := func(password, url string) stored {
		return s.change(t, func(f *flow.Flow, _ map[SecretKey]string) {
			*f = *parse(t, written(f))
			f.Services[0].Properties[0].Value, f.Services[0].Properties[1].Value = password, url
		})
	}
	for _, change := range []func(string, string) stored{set, retyped} {
		for values, want := range map[[2]string]string{
			{"three", "x://u:four@h"}:        "map[{ db.password}:three { db.url-password}:four]",
			{"********", "x://u:********@h"}: "map[{ db.password}:one { db.url-password}:two]",
		} {
			if after := change(values[0], values[1]); written(after.Flow) != written(s.Flow) || fmt.Sprint(after.secrets) != want {
				t.Errorf("%q gave %v and\n%s", values, after.secrets, written(after.Flow))
			}
		}
		if after := change("", "x://h"); len(after.secrets)+len(after.Parameters) > 0 {
			t.Errorf("%v are left in\n%s", after.secrets, written(after.Flow))
		}
	}
}

func TestTypingIntoOnePartLeavesAnothersSecret(t *testing.T) {
	s := store(t, service("Database", "Password", "one")).edit(t, `
		{"op": "rename", "id": "service:db", "name": "old"}
		{"op": "add-service", "type": "Database", "name": "db", "properties": [{"name": "Password", "value": "two"}]}
		{"op": "add-service", "type": "Database", "name": "sharing", "properties": [{"name": "Password", "value": "#{db.password}"}]}
		{"op": "set", "id": "service:db", "properties": [{"name": "Password", "value": "three"}]}`)
	if want := "0 errors\nservice:db Password=three\nservice:db-2 Password=two\nservice:sharing Password=one"; s.behaviour(t) != want {
		t.Errorf("got %s", s.behaviour(t))
	}
}

func TestASecretIsClearedAndNeverBecomesPlain(t *testing.T) {
	s := store(t, "parameters: {p: {secret: true, value: hunter22}}")
	for ops, want := range map[string]int{
		`{"op": "set-secret", "name": "p", "value": "********"}`:                                       1,
		`{"op": "set-parameter", "name": "p", "description": "Kept"}`:                                  1,
		`{"op": "clear-secret", "name": "p"}`:                                                          0,
		`{"op": "set-parameter", "name": "p", "secret": false}`:                                        0,
		`{"op": "remove-parameter", "name": "p"} {"op": "set-parameter", "name": "p", "secret": true}`: 0,
	} {
		if after := s.edit(t, ops); strings.Count(fmt.Sprint(after.secrets, written(after.Flow)), "hunter22") != want {
			t.Errorf("%s left %v", ops, after.secrets)
		}
	}
}

func TestUsedParametersAreDeclaredWhereTheyAreOffered(t *testing.T) {
	f := parse(t, `
settings: {checkpoint: "#{a}"}
groups: {g: {processors: {p: {type: PutSQL, workers: "#{b}", properties: {Text: "#{a}#{c}"}}}}}
`)
	offer := func(groups []string, name string) (string, bool, bool) {
		return strings.Join(groups, ""), name == "b", name != "c"
	}
	if !DeclareUsed(f, offer) || DeclareUsed(f, offer) || len(f.Parameters) != 1 || len(f.Groups[0].Parameters) != 2 || fmt.Sprint(SecretKeys(f)) != "[{g b}]" {
		t.Errorf("got\n%s", written(f))
	}
}
