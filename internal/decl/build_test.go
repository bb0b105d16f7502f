package decl_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/sdk"
)

type shape int

func (shape) Options() map[string]shape { return map[string]shape{"Triangle": 3, "Square": 4} }

type peer struct{}

func (*peer) String() string { return "peer" }

type common struct {
	Wait time.Duration `prop:"Wait" default:"1 sec" max:"1 hour"`
}

type settings struct {
	common
	Name     string            `prop:"Name" was:"old-name|Older Name"`
	Count    int               `prop:"Count" default:"10" min:"1" max:"100"`
	Ratio    *float64          `prop:"Ratio,optional"`
	Fast     bool              `prop:"Fast" default:"false"`
	Limit    sdk.Size          `prop:"Limit" default:"1 MB" min:"1 KB"`
	Suffix   string            `prop:"Suffix" default:"!"`
	Home     string            `prop:"Home,optional,env"`
	Mode     string            `prop:"Mode" default:"plain" values:"plain|secure"`
	User     string            `prop:"User" when:"Mode=secure"`
	Password sdk.Secret        `prop:"Password,optional" when:"User"`
	Shape    sdk.Choice[shape] `prop:"Shape" default:"Square"`
	Port     sdk.Expr[int]     `prop:"Port,optional" max:"65535"`
	Peer     fmt.Stringer      `prop:"Peer,optional"`
	Keytab   sdk.Unsupported   `prop:"Keytab" why:"there is no Kerberos"`
}

func (s *settings) Validate() error {
	switch s.Name {
	case "doubtful":
		return errors.Join(sdk.Warning("Name", "is odd"), sdk.Invalid("Count", "is wrong with %s", s.Password.Reveal()))
	case "fatal":
		panic("oh")
	}
	return nil
}

func build[T any](pairs ...string) (value *T, in *decl.Instance, problems []string) {
	config := decl.Config{Parameters: map[string]string{"n": "7", "none": ""}, Variables: map[string]string{"region": "eu"}}
	for pair := range slices.Chunk(pairs, 2) {
		config.Properties = append(config.Properties, decl.Value{Name: pair[0], Text: pair[1]})
	}
	in, found := describe[T]().Build(config, func(name string) (any, error) {
		if service, ok := map[string]any{"peer": &peer{}, "other": &common{}}[name]; ok {
			return service, nil
		}
		return nil, errors.New("no such service")
	})
	for _, p := range found {
		problems = append(problems, map[bool]string{true: "warning: "}[p.Warning]+p.Error())
	}
	return in.Value.(*T), in, problems
}

func TestDefaults(t *testing.T) {
	got, _, problems := build[settings]("Name", "a")
	want := &settings{
		common: common{time.Second}, Name: "a", Count: 10, Limit: 1 << 20, Suffix: "!", Mode: "plain",
		Shape: sdk.Choice[shape]{Name: "Square", Value: 4},
	}
	if problems != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %q", got, problems)
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	got, in, problems := build[settings]("Older Name", " a ", "count", " #{n} ", "Ratio", "0.5", "Fast", "TRUE", "Limit", "2kb",
		"Wait", "", "Suffix", "", "Home", "/srv/${region}", "Mode", "Secure ", "User", "${u}", "Password", "s3cret#{n}",
		"Shape", "triangle", "Peer", "peer", "Keytab", "#{none}")
	if problems != nil {
		t.Fatal(problems)
	}
	for _, c := range [][2]any{
		{got.Name, " a "}, {got.Count, 7}, {*got.Ratio, 0.5}, {got.Fast, true}, {got.Limit, sdk.Size(2048)}, {got.Wait, time.Second},
		{got.Suffix, ""}, {got.Home, "/srv/eu"}, {got.Mode, "secure"}, {got.User, "${u}"}, {got.Password.Reveal(), "s3cret7"},
		{got.Shape.Value, shape(3)}, {got.Peer.String(), "peer"}, {strings.Join(in.Secrets, ","), "s3cret7"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %v, want %v", c[0], c[1])
		}
	}
}

func TestProblems(t *testing.T) {
	for _, c := range []struct{ given, want []string }{
		{[]string{"Name", "#{none}"}, []string{`"Name" is required`}},
		{[]string{"Name", "#{gone}"}, []string{"gone"}},
		{[]string{"Name", "a", "old-name", "b"}, []string{`"old-name" is the same property as "Name"`}},
		{[]string{"Name", "a", "Cuont", "1"}, []string{`did you mean "Count"?`}},
		{[]string{"Count", "0", "Limit", "1 B", "Wait", "2 hours"}, []string{
			"2 hours is above the most allowed, 1 hour", `"Name" is required`, "0 is below the least allowed, 1", "1 B is below",
		}},
		{[]string{"Name", "a", "Count", "1.5", "Ratio", "Inf", "Fast", "yes"}, []string{"not a whole number", "not a number", "not true or false"}},
		{[]string{"Name", "a", "Mode", "secur"}, []string{`did you mean "secure"?`}},
		{[]string{"Name", "a", "Mode", "secure"}, []string{`"User" is required`}},
		{[]string{"Name", "a", "User", "u", "Password", "p"}, []string{
			`warning: "User" has no effect unless "Mode" is secure`, `warning: "Password" has no effect unless "Mode" is secure`,
		}},
		{[]string{"Name", "a", "User", "", "Password", "#{none}"}, nil},
		{[]string{"Name", "a", "Port", "70000"}, []string{"above the most allowed"}},
		{[]string{"Name", "a", "Port", "${a:nothing()}"}, []string{`"Port" is not valid`}},
		{[]string{"Name", "a", "Peer", "other"}, []string{`service "other" is a common, which is not a Stringer`}},
		{[]string{"Name", "a", "Peer", "nobody"}, []string{"no such service"}},
		{[]string{"Name", "a", "Keytab", "k"}, []string{`"Keytab" is not supported: there is no Kerberos`}},
		{[]string{"old-name", "doubtful", "Mode", "secure", "User", "u", "Password", "s3cret"}, []string{
			`warning: "old-name" is odd`, `"Count" is wrong with ********`,
		}},
		{[]string{"Name", "fatal"}, []string{"panicked while checking its settings: oh"}},
	} {
		if _, _, got := build[settings](c.given...); !slices.EqualFunc(got, c.want, strings.Contains) {
			t.Errorf("%q:\n got %q\nwant %q", c.given, got, c.want)
		}
	}
}

type router struct {
	Mode    string `prop:"Mode" values:"each|all"`
	Rules   sdk.Dynamic[int]
	Matched sdk.Rel `when:"Mode=all" was:"match"`
}

func (r *router) Routes() (routes []sdk.Rel) {
	for _, rule := range r.Rules {
		routes = append(routes, sdk.NewRel(rule.Name))
	}
	return routes
}

func TestUserNamedProperties(t *testing.T) {
	got, in, problems := build[router]("z", "1", "Mode", "each", "mode", "2")
	if want := (sdk.Dynamic[int]{{Name: "z", Value: 1}, {Name: "mode", Value: 2}}); problems != nil || !slices.Equal(got.Rules, want) {
		t.Errorf("got %v, %q", got.Rules, problems)
	}
	if r, ok := in.Relationship("z"); !ok || r.Role != decl.Data {
		t.Errorf("the rule's relationship is %+v", r)
	}
	if r, ok := in.Relationship("match"); !ok || r.Name != "matched" || !r.Inactive {
		t.Errorf("the unused relationship is %+v", r)
	}
	if _, _, problems := build[router]("Moed", "1"); len(problems) != 1 || !strings.Contains(problems[0], `is "Moed" a misspelling`) {
		t.Errorf("got %q", problems)
	}
}

func TestARouteOfTheSettingsIsActiveEvenIfItWasDeclared(t *testing.T) {
	_, in, _ := build[router]("Mode", "each", "matched", "1")
	if len(in.Relationships) != 1 || in.Relationships[0].Inactive {
		t.Errorf("got %+v", in.Relationships)
	}
}
