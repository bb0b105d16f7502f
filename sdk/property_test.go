package sdk_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

type expressions struct {
	Wait  sdk.Expr[time.Duration] `prop:"Wait,optional" max:"1 min"`
	Query sdk.Expr[string]        `prop:"Query,optional"`

	Success, Failure sdk.Rel
}

func (p *expressions) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	wait, err := p.Wait.Eval(f)
	if err != nil {
		return p.Failure, err
	}
	query, err := p.Query.EvalQuoted(f, func(data string) string { return "<" + data + ">" })
	_, constant := p.Wait.Constant()
	f.SetContent(fmt.Appendf(nil, "%v set=%v constant=%v %q %v", wait, p.Wait.IsSet(), constant, query, p.Query.References()))
	return p.Success, err
}

func TestAnExpressionIsParsedAndLimitedForEachFlowFile(t *testing.T) {
	r := sdktest.Start(t, sdk.Transform[expressions](), sdktest.Props{"Wait": "${n} sec", "Query": "a = ${n}"})
	result := r.Put("", "n", "5").Put("", "n", "61").Put("", "n", "5").Put("", "n", "6").Run().Want("success",
		`5s set=true constant=false "a = <5>" [n]`, `5s set=true constant=false "a = <5>" [n]`, `6s set=true constant=false "a = <6>" [n]`)
	if reason := result.One("failure").Reason; reason != `evaluate "Wait": 61 sec is above the most allowed, 1 min` {
		t.Errorf("reason = %q", reason)
	}
}

func TestAConstantExpressionIsCheckedBeforeTheStart(t *testing.T) {
	component := sdk.Transform[expressions]()
	sdktest.Start(t, component).Put("").Run().Want("success", `0s set=false constant=true "" []`)
	sdktest.Start(t, component, sdktest.Props{"Wait": "1 sec"}).Put("").Run().Want("success", `1s set=true constant=true "" []`)
	if _, err := sdktest.Check(component, sdktest.Props{"Wait": "soon"}); err == nil {
		t.Error("a constant that is no period was accepted")
	}
}

// careless shows its secret in every way that it can.
type careless struct {
	Token   sdk.Secret `prop:"Token"`
	Headers sdk.Dynamic[sdk.Secret]

	Success, Failure sdk.Rel
}

func (p *careless) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	asJSON, _ := json.Marshal(p)
	private := struct{ secret sdk.Secret }{p.Token}
	f.SetContent(fmt.Appendf(asJSON, "%v %+v %#v %s %q %x %+v", p, p, p, p.Token, p.Token, p.Token, private))
	f.Tx().Env().Log().Info("sent "+p.Token.Reveal(), "header", p.Headers[0].Value.Reveal())
	f.Fail(fmt.Errorf("%q was refused", p.Token.Reveal()))
	return sdk.Rel{}, nil
}

func TestASecretNeverShows(t *testing.T) {
	r := sdktest.Start(t, sdk.Transform[careless](), sdktest.Props{"Token": "hunter2", "X-Key": "hunter3"})
	failed := r.Put("").Run().One("failure")
	if all := failed.Content + failed.Reason + r.Log(); strings.Contains(all, "hunter") || failed.Reason != `"********" was refused` {
		t.Errorf("it shows in: %s", all)
	}
}
