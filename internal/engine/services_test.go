package engine_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/sdk"
)

// relay is a service that stands in for the script that it refers to, and has one of its own for opening and closing.
type relay struct {
	Script  interface{ self() *script } `prop:"Script"`
	Own     interface{ self() *script } `prop:"Own"`
	Version int                         `prop:"Version" default:"1"`
}

func (s *relay) self() *script                                { return s.Script.self() }
func (s *relay) Open(ctx context.Context, env *sdk.Env) error { return s.Own.self().open(ctx, env) }
func (s *relay) Close(ctx context.Context) error              { return s.Own.self().close(ctx) }
func (s *relay) Verify(context.Context) error                 { return errors.New("no answer") }

func (s *relay) Validate() error {
	if s.Version == 13 {
		panic("unlucky")
	}
	return nil
}

// relay puts a service between a step and its script, and returns its settings.
func (r *rig) relay(id, step string, own *script) *decl.Config {
	uses := r.step(step).Services
	r.plan.Services = append(r.plan.Services, plan.Service{Unit: plan.Unit{ID: id + "/own"}, Provided: own}, plan.Service{Unit: plan.Unit{
		ID: id, Component: decl.Handle(sdk.Service[relay]()).Component(),
		Config:   decl.Config{Properties: []decl.Value{{Name: "Script", Text: "script"}, {Name: "Own", Text: "own"}}},
		Services: map[string]string{"script": uses["script"], "own": id + "/own"},
	}})
	uses["script"] = id
	return r.serviceConfig(id)
}

func (r *rig) serviceConfig(id string) *decl.Config {
	for i := range r.plan.Services {
		if r.plan.Services[i].ID == id {
			return &r.plan.Services[i].Config
		}
	}
	return nil
}

func TestAServiceOpensOnceBeforeItsUsersAndClosesAfterThem(t *testing.T) {
	withRig(t, func(r *rig) {
		var events list[string]
		r.transform("a", (&script{}).watch("user", &events))
		r.relay("tls", "a", (&script{}).watch("tls", &events))
		r.relay("pool", "a", (&script{}).watch("pool", &events))
		r.transform("b", &script{}).Services["script"] = "pool"
		r.finish()
		holds(r, "events", events.all(), "open tls", "open pool", "open user", "open user", "close user", "close user", "close pool", "close tls")
	})
}

func TestChangingAServiceRestartsOnlyWhatUsesIt(t *testing.T) {
	withRig(t, func(r *rig) {
		var events list[string]
		r.transform("bystander", (&script{}).watch("bystander", &events))
		r.transform("user", (&script{}).watch("user", &events))
		r.relay("tls", "user", (&script{}).watch("tls", &events))
		r.relay("pool", "user", (&script{}).watch("pool", &events))
		r.start()
		config := r.serviceConfig("tls")
		config.Properties = append(config.Properties, decl.Value{Name: "Version", Text: "2"})
		r.apply()
		r.pass(0)
		holds(r, "events after the start", events.all()[4:], "close user", "close pool", "close tls", "open tls", "open pool", "open user")
	})
}

func TestAServiceThatIsDownIsWaitedForAndOneThatIsWrongStopsTheFlow(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a")
		out, own, start := r.sink("out"), (&script{}).watch("pool", &list[string]{}), time.Now()
		r.chain("in", "out")
		r.relay("pool", "out", own)
		own.open = func(context.Context, *sdk.Env) error { return errors.New("wrong password") }
		r.mustFail(r.tryFinish(), "out: service pool: wrong password")
		own.open = func(context.Context, *sdk.Env) error {
			if time.Since(start) < 30*time.Second {
				return errDown
			}
			return nil
		}
		r.finish()
		holds(r, "delivered", out.all(), "a")
	})
}

func TestAPanicWhileAComponentIsBuiltRefusesThePlan(t *testing.T) {
	withRig(t, func(r *rig) {
		r.sink("out")
		config := r.relay("pool", "out", &script{})
		config.Properties = append(config.Properties, decl.Value{Name: "Version", Text: "13"})
		r.mustFail(r.tryApply(false), "unlucky")
	})
}

func TestVerifyOpensServicesAndNoProcessor(t *testing.T) {
	withRig(t, func(r *rig) {
		var events list[string]
		r.sink("out").watch("out", &events)
		r.relay("pool", "out", (&script{}).watch("pool", &events))
		results, err := engine.Verify(r.Context(), &r.plan, slog.New(slog.DiscardHandler))
		r.must(err)
		same(r, "results", brief(results), "[{pool no answer}]")
		holds(r, "events", events.all(), "open pool", "close pool")
	})
}
