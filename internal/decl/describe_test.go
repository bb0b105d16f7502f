package decl_test

import (
	"context"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/sdk"
)

func describe[T any]() *decl.Component { return decl.Handle(sdk.Service[T]()).Component() }

type wrongOpen struct{}

func (*wrongOpen) Open(context.Context) error { return nil }

type wrongDurable struct{}

func (*wrongDurable) Durable(context.Context, string) error { return nil }

func TestMistakesInADeclarationAreNamed(t *testing.T) {
	for want, c := range map[string]*decl.Component{
		"is not a struct": describe[string](),
		`unknown tag "fallback"`: describe[struct {
			A int `prop:"A" fallback:"1"`
		}](),
		`unknown flag "optinal"`: describe[struct {
			A int `prop:"A,optinal"`
		}](),
		"needs a prop tag": describe[struct{ A int }](),
		"must be exported": describe[struct {
			a int `prop:"A"`
		}](),
		"cannot be a []string": describe[struct {
			A []string `prop:"A"`
		}](),
		`default: "x" is not a whole number`: describe[struct {
			A int `prop:"A" default:"x"`
		}](),
		"default: 0 is below": describe[struct {
			A int `prop:"A" default:"0" min:"1"`
		}](),
		`limit: "1" is not a period`: describe[struct {
			A time.Duration `prop:"A" min:"1"`
		}](),
		`limit: "many" is not a whole number`: describe[struct {
			A *int `prop:"A" default:"1" max:"many"`
		}](),
		"only a number, period or size has limits": describe[struct {
			A string `prop:"A" max:"10"`
		}](),
		`property name "A" is empty or used twice`: describe[struct {
			A int `prop:"A"`
			B int `prop:"B" was:"A"`
		}](),
		`"Mood" is set names an unknown`: describe[struct {
			A int `prop:"A" when:"Mood"`
		}](),
		`"Mode" is c names an unknown`: describe[struct {
			Mode string  `prop:"Mode" values:"a|b"`
			Out  sdk.Rel `when:"Mode=c"`
		}](),
		`"A" depends on itself`: describe[struct {
			A int `prop:"A" when:"B"`
			B int `prop:"B" when:"A"`
		}](),
		`the tag "prop" does not go with a relationship`: describe[struct {
			Out sdk.Rel `prop:"out"`
		}](),
		`the tag "version" does not go with a property`: describe[struct {
			A int `prop:"A" version:"2"`
		}](),
		`the tag "default" does not go with a Dynamic`: describe[struct {
			A sdk.Dynamic[string] `default:"x"`
		}](),
		"only one Dynamic": describe[struct{ A, B sdk.Dynamic[string] }](),
		`relationship name "success" is empty or used twice`: describe[struct {
			Success sdk.Rel
			Other   sdk.Rel `was:"success"`
		}](),
		"needs a state tag": describe[struct{ S sdk.State[int] }](),
		`state name "s" is empty or used twice`: describe[struct {
			A sdk.State[int]    `state:"s"`
			B sdk.State[string] `state:"s"`
		}](),
		"version must be a whole number from 1": describe[struct {
			A sdk.State[int] `state:"s" version:"0"`
		}](),
		"has a why tag": describe[struct {
			A sdk.Unsupported `prop:"A"`
		}](),
		"an expression cannot give a sdk.Secret": describe[struct {
			A sdk.Expr[sdk.Secret] `prop:"A"`
		}](),
		"an expression cannot give a *int": describe[struct {
			A sdk.Expr[*int] `prop:"A"`
		}](),
		"lacks the signature of a opener": describe[wrongOpen](),
		"want Durable":                    describe[wrongDurable](),
	} {
		if c.Err == nil || !strings.Contains(c.Err.Error(), want) {
			t.Errorf("got %v, want %s", c.Err, want)
		}
		if _, problems := c.Build(decl.Config{}, nil); decl.Invalid(problems) == nil {
			t.Errorf("a component was built although it %s", want)
		}
	}
}

type sink struct {
	Success, Failure, Retry, Original, Matched sdk.Rel

	Unparsed sdk.Rel `rel:"parse.failure,failure"`
	Extra    sdk.Rel `rel:"more, or less,optional"`
}

func (*sink) Send(context.Context, *sdk.Tx, []*sdk.File) error { return nil }

func TestRelationshipsHaveRoles(t *testing.T) {
	c := decl.Handle(sdk.Sink[sink]()).Component()
	got := map[string]decl.Role{}
	for _, r := range c.Relationships {
		got[r.Name] = r.Role
	}
	want := map[string]decl.Role{
		"success": decl.Optional, "failure": decl.Failure, "retry": decl.Retry, "original": decl.Optional,
		"matched": decl.Data, "parse.failure": decl.Failure, "more, or less": decl.Optional,
	}
	if c.Err != nil || !c.OutsideEffects || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, outside effects %v, error %v", got, c.OutsideEffects, c.Err)
	}
}

func TestPropertiesAreDescribed(t *testing.T) {
	c := describe[settings]()
	if c.Err != nil {
		t.Fatal(c.Err)
	}
	for name, want := range map[string]string{
		"Name": "text", "Count": "integer", "Ratio": "number", "Fast": "boolean", "Wait": "period", "Limit": "size",
		"Mode": "choice", "Shape": "choice", "Peer": "service", "Keytab": "unsupported", "Port": "integer",
	} {
		if got := c.Property(name).Type; got != want {
			t.Errorf("%s is a %s, want %s", name, got, want)
		}
	}
	if !c.Property("Name").Required || c.Property("Count").Required || !c.Property("Password").Sensitive {
		t.Error("wrong flags")
	}
	if c.Property("Port").Expression != decl.Attributes || c.Property("Home").Expression != decl.Environment {
		t.Error("wrong expression scopes")
	}
	if !describe[peer]().Offers(c.Property("Peer")) || c.Offers(c.Property("Peer")) {
		t.Error("the wrong services are offered")
	}
}
