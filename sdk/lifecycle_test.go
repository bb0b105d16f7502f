package sdk_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// diary notes each call, and gives the faults that the test has planned for it.
type diary struct {
	mu     sync.Mutex
	calls  []string
	faults map[string]error
}

func (d *diary) note(call string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.calls = append(d.calls, call)
	defer delete(d.faults, call)
	return d.faults[call]
}

type noter interface{ note(string) error }

type notingService struct {
	Diary noter `prop:"Diary"`
}

func (s *notingService) note(call string) error               { return s.Diary.note(call) }
func (s *notingService) Open(context.Context, *sdk.Env) error { return s.note("connect") }
func (s *notingService) Close(context.Context) error          { return s.note("disconnect") }

type notingSink struct {
	Service noter `prop:"Service"`
}

func (p *notingSink) Open(context.Context, *sdk.Env) error { return p.Service.note("open") }
func (p *notingSink) Verify(context.Context) error         { return p.Service.note("verify") }
func (p *notingSink) Close(context.Context) error          { return p.Service.note("close") }

func (p *notingSink) Send(context.Context, *sdk.Tx, []*sdk.File) error { return p.Service.note("send") }

func startNoting(t *testing.T, d *diary) *sdktest.Runner {
	service := sdktest.Service(sdk.Service[notingService](), sdktest.Props{"Diary": d})
	return sdktest.Start(t, sdk.Sink[notingSink](), sdktest.Props{"Service": service})
}

func TestTheOrderOfAComponentsLife(t *testing.T) {
	down := errors.New("down")
	for _, c := range []struct {
		faults map[string]error
		want   string
		stops  bool
	}{
		{nil, "connect open send close disconnect", false},
		{map[string]error{"open": sdk.Transient(down)}, "connect open open send close disconnect", false},
		{map[string]error{"send": sdk.Transient(down)}, "connect open send send close disconnect", false},
		{map[string]error{"open": down}, "connect open disconnect", true},
		{map[string]error{"connect": down}, "connect", true},
	} {
		d := &diary{faults: c.faults}
		_, err := startNoting(t, d).Put("a").Try()
		if got := strings.Join(d.calls, " "); got != c.want || errors.Is(err, down) != c.stops {
			t.Errorf("got %q and %v, want %q", got, err, c.want)
		}
	}
}

func TestVerifyOpensServicesAndNotTheProcessor(t *testing.T) {
	d := &diary{faults: map[string]error{"verify": errors.New("no table")}}
	err := startNoting(t, d).Verify()
	if got := strings.Join(d.calls, " "); got != "connect verify disconnect" || err == nil {
		t.Errorf("got %q and %v", got, err)
	}
}

// listener makes a FlowFile outside its calls, as a server would for a request.
type listener struct{ Success sdk.Rel }

func (p *listener) Poll(context.Context, *sdk.Tx) error { return nil }

func (p *listener) Open(ctx context.Context, env *sdk.Env) error {
	for _, fault := range []error{errors.New("refused"), nil} {
		err := env.Update(ctx, func(tx *sdk.Tx) error {
			tx.Receive("request", []byte(env.ID())).Route(p.Success)
			return fault
		})
		if !errors.Is(err, fault) {
			return errors.New("the update did not end as its function did")
		}
	}
	return env.Sync(ctx)
}

func TestAnUpdateCommitsUnlessItFails(t *testing.T) {
	sdktest.Start(t, sdk.Source[listener]()).Run().Want("success", "subject")
}

// versatile has the method of every kind. Each says which was called.
type versatile struct{ Success sdk.Rel }

func (p *versatile) say(method string, files ...*sdk.File) error {
	for _, f := range files {
		f.SetContent([]byte(method))
		f.Route(p.Success)
	}
	return nil
}

func (p *versatile) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	return p.Success, p.say("Transform", f)
}

func (p *versatile) Send(_ context.Context, _ *sdk.Tx, files []*sdk.File) error {
	return p.say("Send", files...)
}

func (p *versatile) Process(_ context.Context, _ *sdk.Tx, files []*sdk.File) error {
	return p.say("Process", files...)
}

func TestOnlyTheMethodOfTheDeclaredKindIsCalled(t *testing.T) {
	for method, c := range map[string]sdk.Component{
		"Transform": sdk.Transform[versatile](), "Send": sdk.Sink[versatile](), "Process": sdk.Processor[versatile](),
	} {
		sdktest.Start(t, c).Put("").Run().Want("success", method)
	}
}

func TestAHaltIsKnownThroughWrappingAndIsNeverTransient(t *testing.T) {
	cause := errors.New("gap")
	halt := sdk.Transient(errors.Join(sdk.Halt(cause)))
	if !sdk.IsHalt(halt) || sdk.IsTransient(halt) || sdk.IsHalt(sdk.Transient(cause)) || sdk.IsHalt(sdk.Halt(nil)) {
		t.Error("a halt is mistaken")
	}
}
