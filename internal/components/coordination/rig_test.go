package coordination

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/components/cache"
	"github.com/weirflow/weir/internal/components/merge"
	"github.com/weirflow/weir/internal/components/text"
	"github.com/weirflow/weir/internal/componenttest"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/internal/store/storetest"
	"github.com/weirflow/weir/sdk"
)

func TestCases(t *testing.T) { componenttest.Run(t, slices.Concat(Components(), cache.Components())) }

func component(name string) sdk.Component {
	all := slices.Concat(Components(), cache.Components(), merge.Components(), text.Components(),
		[]sdk.Component{sdk.Source[feed](), sdk.Sink[collect](), sdk.Transform[pass](), sdk.Service[lossy]()})
	return all[slices.IndexFunc(all, func(c sdk.Component) bool { return decl.Handle(c).Component().Name == name })]
}

// A rig is a whole flow, which begins with the step "in" and ends with "out". It outlasts crashes.
type rig struct {
	*testing.T
	plan   plan.Plan
	disk   *storetest.Disk
	engine *engine.Engine
	log    syncText
	start  time.Time

	takesOnlyWhatIsDue bool // so that a run can end before the script does

	commits, values, segments atomic.Int64 // written by checkpoints
	waits                     atomic.Int64 // saved times of first sleep
	crashAt                   atomic.Int64 // the commit that loses power; after the write if it is even
	calls                     atomic.Int64 // of pass

	mu      sync.Mutex
	script  []item
	arrived map[uint64]arrival // by delivery id, so each counts once however often it is sent
	order   []uint64
}

// An item goes to "a" or "b" once the rig is so old.
type item struct {
	at                       time.Duration
	route, content, key, tag string
}

type arrival struct {
	content    string
	at         time.Duration
	attributes map[string]string
}

type ends interface{ rig() *rig }

func (r *rig) rig() *rig { return r }

type feed struct {
	Rig  ends           `prop:"Rig"`
	Next sdk.State[int] `state:"next"`
	A    sdk.Rel        `rel:"a,optional"`
	B    sdk.Rel        `rel:"b,optional"`
}

func (p *feed) Poll(ctx context.Context, tx *sdk.Tx) error {
	r := p.Rig.rig()
	next, _ := p.Next.Get(tx, "")
	rest := time.Hour
	if next < len(r.script) {
		rest = r.script[next].at - time.Since(r.start)
	}
	if tx.Env().UntilIdle() && (next == len(r.script) || r.takesOnlyWhatIsDue && rest > 0) {
		return nil
	}
	select {
	case <-time.After(rest):
	case <-ctx.Done():
		return nil
	}
	for end := min(next+max(len(r.script)/50, 7), len(r.script)); next < end && r.script[next].at <= time.Since(r.start); next++ {
		it := r.script[next]
		f := tx.Receive("script", []byte(it.content))
		f.Set("key", it.key)
		f.Set("tag", it.tag)
		f.Set("priority", it.tag)
		f.Route(map[string]sdk.Rel{"a": p.A, "b": p.B}[it.route])
	}
	p.Next.Set(tx, "", next)
	return nil
}

// pass sets "via" to its id.
type pass struct {
	Rig     ends `prop:"Rig"`
	Success sdk.Rel
}

func (p *pass) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	p.Rig.rig().calls.Add(1)
	f.Set("via", f.Tx().Env().ID())
	return p.Success, nil
}

type collect struct {
	Rig     ends `prop:"Rig"`
	Success sdk.Rel
}

func (p *collect) Traits() sdk.Traits { return sdk.Traits{DurableInput: true} }

func (p *collect) Send(_ context.Context, _ *sdk.Tx, files []*sdk.File) error {
	r := p.Rig.rig()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range files {
		content, err := f.Bytes()
		if err != nil {
			return err
		}
		if _, again := r.arrived[f.DeliveryID()]; !again {
			r.order = append(r.order, f.DeliveryID())
			r.arrived[f.DeliveryID()] = arrival{string(content), time.Since(r.start), maps.Collect(f.Attributes())}
		}
	}
	return nil
}

func newRig(t *testing.T, seed uint64) *rig {
	r := &rig{T: t, disk: storetest.NewDisk(seed), arrived: map[uint64]arrival{}, start: time.Now()}
	r.plan.Services = []plan.Service{{Unit: plan.Unit{ID: "rig"}, Provided: r}}
	r.step("in", "feed", "Rig", "rig").step("out", "collect", "Rig", "rig")
	t.Cleanup(func() {
		if r.engine != nil {
			_ = r.engine.Close()
		}
		if t.Failed() {
			t.Logf("seed %d; the log ends:\n%s", seed, r.log.tail())
		}
	})
	return r
}

// unit takes properties as pairs of name and value.
func unit(id, typeName string, properties ...string) plan.Unit {
	u := plan.Unit{ID: id, Component: decl.Handle(component(typeName)).Component(), Services: map[string]string{}}
	for pair := range slices.Chunk(properties, 2) {
		u.Config.Properties = append(u.Config.Properties, decl.Value{Name: pair[0], Text: pair[1]})
		if u.Component.Property(pair[0]).Service != nil {
			u.Services[pair[1]] = pair[1]
		}
	}
	return u
}

func (r *rig) step(id, typeName string, properties ...string) *rig {
	r.plan.Steps = append(r.plan.Steps, plan.Step{Unit: unit(id, typeName, properties...), Retry: plan.Retry{Backoff: time.Millisecond, MaxBackoff: 5 * time.Millisecond}})
	return r
}

func (r *rig) service(id, typeName string, properties ...string) *rig {
	r.plan.Services = append(r.plan.Services, plan.Service{Unit: unit(id, typeName, properties...)})
	return r
}

// route takes wires as "step.relationship>step". One that ends in ">" leads to "out", with the relationship as "via".
func (r *rig) route(wires string) *rig {
	for wire := range strings.FieldsSeq(wires) {
		from, to, _ := strings.Cut(wire, ">")
		step, relationship, _ := strings.Cut(from, ".")
		if to == "" {
			to = step + ":" + relationship
			r.step(to, "pass", "Rig", "rig").route(to + ".success>out")
		}
		r.plan.Connections = append(r.plan.Connections, plan.Connection{From: step, Relationship: relationship, To: to})
	}
	return r
}

type watched struct {
	store.Store
	*rig
}

var errCrashed = errors.New("the test cut the power")

func (w watched) Commit(c *store.Checkpoint) error {
	w.values.Add(int64(len(c.Values)))
	for key, value := range c.Values {
		if strings.HasPrefix(key, "wait") {
			w.waits.Add(map[bool]int64{true: 1, false: -1}[value != nil])
		}
	}
	w.segments.Add(int64(len(c.Segments)))
	number := w.commits.Add(1)
	if number != w.crashAt.Load() {
		return w.Store.Commit(c)
	}
	if number%2 == 0 {
		_ = w.Store.Commit(c)
	}
	w.disk.Crash()
	return errCrashed
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// boot loses power if the folder is open, and opens it.
func (r *rig) boot() *rig {
	r.Helper()
	if r.engine != nil {
		r.disk.Crash()
		_ = r.engine.Close()
	}
	r.crashAt.Store(0)
	var err error
	r.engine, err = engine.Open(engine.Options{Log: slog.New(slog.NewTextHandler(&r.log, nil)), OpenStore: func() (store.Store, error) {
		s, err := r.disk.Open()
		return watched{s, r}, err
	}})
	r.must(err)
	r.must(r.apply(false))
	return r
}

func (r *rig) apply(discard bool) error {
	p := r.plan
	p.Steps, p.Services, p.Connections = slices.Clone(p.Steps), slices.Clone(p.Services), slices.Clone(p.Connections)
	return r.engine.Apply(r.Context(), &p, discard)
}

func (r *rig) untilIdle() error {
	ctx, cancel := context.WithTimeout(r.Context(), 100*time.Second)
	defer cancel()
	return errors.Join(r.engine.Run(ctx, engine.RunOptions{UntilIdle: true, NoRecovery: true}), ctx.Err())
}

// during runs the flow while do does.
func (r *rig) during(do func()) {
	r.Helper()
	ctx, stop := context.WithCancel(r.Context())
	ended := make(chan error)
	go func() { ended <- r.engine.Run(ctx, engine.RunOptions{NoRecovery: true}) }()
	defer func() {
		stop()
		r.must(<-ended)
	}()
	do()
}

func (r *rig) runFor(length time.Duration) *rig {
	r.Helper()
	r.during(func() { time.Sleep(length) })
	return r
}

func (r *rig) arrivals() (all []arrival) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, id := range r.order {
		all = append(all, r.arrived[id])
	}
	return all
}

// play takes a script of words. "x1" is a FlowFile to "a" with the key x and the tag 1, "X" one to "b" with the key x,
// and "+5s" the time of those that follow.
func (r *rig) play(script string) *rig {
	var at time.Duration
	for word := range strings.FieldsSeq(script) {
		if when, err := time.ParseDuration(word); err == nil {
			at = when
		} else if key := strings.ToLower(word[:1]); key == word[:1] {
			r.script = append(r.script, item{at, "a", word, key, word[1:]})
		} else {
			r.script = append(r.script, item{at, "b", word, key, word[1:]})
		}
	}
	return r
}

// want checks what came out, each as content@time, with the way that it came unless that is by success.
func (r *rig) want(want string) {
	r.Helper()
	var got []string
	for _, a := range r.arrivals() {
		_, via, _ := strings.Cut(a.attributes["via"], ":")
		got = append(got, fmt.Sprint(a.content, strings.TrimSuffix(":"+via, ":success"), "@", a.at.Round(time.Second)))
	}
	equal(r.T, strings.Join(got, " "), want)
}

func (r *rig) entries(id string) string {
	r.Helper()
	all, err := r.engine.CacheEntries(r.Context(), id)
	r.must(err)
	var keys []string
	for _, v := range all {
		keys = append(keys, v.Key)
	}
	return strings.Join(keys, " ")
}

type syncText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *syncText) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *syncText) tail() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()[max(s.text.Len()-2000, 0):]
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}
