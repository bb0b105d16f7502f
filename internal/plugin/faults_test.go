//go:build unix

package plugin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/plugin/wire"
	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// moods does to its process what a text says. It leaves marks in a folder, which outlive the process.
type moods struct {
	Folder string `prop:"Folder"`
	OnOpen string `prop:"On Open,optional"`
}

func (m moods) Open(ctx context.Context, _ *sdk.Env) error { return m.obey(ctx, m.OnOpen) }

// first tells whether this is one of the first so many times.
func (m moods) first(times int, name string) bool {
	for i := range times {
		if mark, err := os.OpenFile(filepath.Join(m.Folder, name+strconv.Itoa(i)), os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			return mark.Close() == nil
		}
	}
	return false
}

// doomed says that this process is about to be killed.
var doomed atomic.Bool

func crash() {
	go panic("a goroutine gave up")
	select {}
}

func (m moods) obey(ctx context.Context, text string) error {
	if mood, once := strings.CutSuffix(text, " once"); once && m.first(1, mood) {
		text = mood
		if fuse, err := time.ParseDuration(strings.TrimPrefix(mood, "killed in ")); err == nil {
			doomed.Store(true)
			time.AfterFunc(fuse, func() { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL) })
		}
	}
	switch text {
	case "crash":
		crash()
	case "exit":
		os.Exit(0)
	case "freeze":
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		select {}
	case "hang":
		select {}
	case "await a kill":
		if doomed.Load() {
			select {}
		}
	case "slow":
		time.Sleep(200 * time.Millisecond)
	case "halt":
		return fmt.Errorf("wrapped: %w", sdk.Halt(errors.New("a gap")))
	case "pause":
		return sdk.Pause(errors.New("a table changed"))
	}
	return ctx.Err()
}

func (m moods) obeyFile(ctx context.Context, f *sdk.File) error {
	data, _ := f.Bytes()
	if string(data) == "lie" || string(data) == "lie once" && m.first(1, "lie") {
		(*txn.File)(f).Fork().Working().ID = 0 // which no loan has
	}
	return m.obey(ctx, string(data))
}

type Moody struct {
	moods
	// Fuses is how many of its processes end by themselves, soon after it opens.
	Fuses                   int `prop:"Fuses" default:"0"`
	Success, Retry, Failure sdk.Rel
}

func (p *Moody) Open(ctx context.Context, env *sdk.Env) error {
	if p.first(p.Fuses, "fuse") {
		if !p.first(2, "quick") && p.first(1, "slow") { // the life that has the last trial
			time.Sleep(time.Second)
		}
		time.AfterFunc(50*time.Millisecond, crash)
	}
	return p.moods.Open(ctx, env)
}

func (p *Moody) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	f.Tx().Count("done", 1)
	return p.Success, p.obeyFile(ctx, f)
}

type MoodySink struct {
	moods
	Success, Failure sdk.Rel
}

func (*MoodySink) Traits() sdk.Traits { return sdk.Traits{DurableInput: true} }

func (p *MoodySink) Send(ctx context.Context, tx *sdk.Tx, files []*sdk.File) (err error) {
	for _, f := range files {
		tx.Count("done", 1)
		f.Set("delivery", strconv.FormatUint(f.DeliveryID(), 10))
		err = errors.Join(err, p.obeyFile(ctx, f))
	}
	return err
}

func folder(t *testing.T) sdktest.Props { return sdktest.Props{"Folder": t.TempDir()} }

var patient = sdktest.GiveUp(time.Minute)

// putNumbers puts numbered FlowFiles, with some others among them, and returns all contents in order.
func putNumbers(r *sdktest.Runner, count int, others map[int]string) (all, numbers []string) {
	for i := range count {
		content, other := others[i]
		if !other {
			content = strconv.Itoa(i)
			numbers = append(numbers, content)
		}
		all = append(all, content)
		r.Put(content)
	}
	return all, numbers
}

func TestAFaultThatPassesLosesNothing(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		mood, fault string
		limits      Limits
	}{
		{"crash", "plug-in tests 1.2.3 crashed (exit status 2; panic: a goroutine gave up)", usualLimits},
		{"exit", "plug-in tests 1.2.3 crashed (exit status 0)", usualLimits},
		{"freeze", "plug-in tests 1.2.3 was ended, as it stopped answering for 4s", Limits{Call: time.Hour, Silence: 4 * time.Second}},
		{"hang", "plug-in tests 1.2.3 was ended, as a call did not return within 3s", Limits{Call: 3 * time.Second, Silence: time.Minute}},
	} {
		t.Run(c.mood, func(t *testing.T) {
			t.Parallel()
			p := load(t, "tests", c.limits)
			r := sdktest.Start(t, p.find("Moody"), folder(t), patient)
			all, _ := putNumbers(r, 100, map[int]string{40: c.mood + " once"})
			r.Run().Want("success", all...).Want("failure")
			if status := p.Status(); status.Restarts != 1 || status.LastFault != c.fault || r.Counter("done") != 100 {
				t.Errorf("the status is %+v, after %d FlowFiles", status, r.Counter("done"))
			}
			wantIn(t, r.Log(), c.fault, "works again")
		})
	}
}

func TestAFlowFileThatKillsThePluginIsSetAside(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"Moody", "MoodySink"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := load(t, "tests", usualLimits)
			r := sdktest.Start(t, p.find(name), folder(t), patient)
			_, numbers := putNumbers(r, 60, map[int]string{5: "crash", 6: "exit"})
			result := r.Run().Want("success", numbers...).Want("failure", "crash", "exit")
			wantIn(t, fmt.Sprint(result.Files("failure")), "each of the 3 times that this FlowFile was tried alone", "panic: a goroutine gave up")
			if r.Counter("done") != 58 {
				t.Errorf("%d FlowFiles were counted", r.Counter("done"))
			}
		})
	}
}

func TestAFlowFileThatHangsThePluginIsSetAside(t *testing.T) {
	t.Parallel()
	p := load(t, "tests", Limits{Call: 1500 * time.Millisecond, Silence: time.Minute})
	r := sdktest.Start(t, p.find("Moody"), folder(t), patient).Put("hang")
	wantIn(t, r.Run().Want("failure", "hang").One("failure").Reason, "did not return within 1.5s")
}

func TestAnInnocentFlowFileIsNotBlamed(t *testing.T) {
	t.Parallel()
	t.Run("for a process that ends by itself", func(t *testing.T) {
		t.Parallel()
		p := load(t, "tests", usualLimits)
		r := sdktest.Start(t, p.find("Moody"), folder(t), sdktest.Props{"Fuses": 5}, patient)
		r.Put("slow").Run().Want("success", "slow").Want("failure")
		if p.Status().Restarts < 4 {
			t.Errorf("the status is %+v", p.Status())
		}
	})
	t.Run("for another step's FlowFile", func(t *testing.T) {
		t.Parallel()
		p := load(t, "tests", usualLimits)
		innocent := sdktest.Start(t, p.find("Moody"), folder(t), patient).Put("slow").Put("slow").Put("slow").Put("slow")
		guilty := sdktest.Start(t, p.find("Moody"), folder(t), patient).Put("crash").Put("exit").Put("a")
		var both sync.WaitGroup
		both.Go(func() { innocent.Run().Want("success", "slow", "slow", "slow", "slow").Want("failure") })
		guilty.Run().Want("success", "a").Want("failure", "crash", "exit")
		both.Wait()
	})
}

func TestHaltAndPauseCross(t *testing.T) {
	t.Parallel()
	p := load(t, "tests", usualLimits)
	for mood, message := range map[string]string{"halt": "wrapped: a gap", "pause": "a table changed"} {
		r := sdktest.Start(t, p.find("Moody"), folder(t)).Put("a").Put(mood + " once").Put("b")
		before, err := r.Try()
		wantIn(t, fmt.Sprint(err), message)
		after := r.Restart().Run().Want("failure")
		if got := len(before.Files("success")) + len(after.Files("success")); got != 3 {
			t.Errorf("%d FlowFiles came out around a %s", got, mood)
		}
	}
}

func TestACallThatIgnoresItsCancellationIsEnded(t *testing.T) {
	t.Parallel()
	p, props := load(t, "tests", Limits{Call: 2 * time.Second, Silence: 4 * time.Second}), folder(t)
	r := sdktest.Start(t, p.find("Numbers"), props, sdktest.Props{"Count": 3, "At End": "hang once"}, patient)
	live := r.Go()
	eventually(t, "it hangs", func() bool { return exists(fmt.Sprint(props["Folder"], "/hang0")) })
	if _, err := live.Stop(); err != nil {
		t.Fatal(err)
	}
	wantIn(t, p.Status().LastFault, "a call went on for 4s after it was cancelled")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Gather joins each five FlowFiles. It counts them in memory, as a merge may.
type Gather struct {
	moods
	Success, Failure sdk.Rel
	held             int
}

func (*Gather) Traits() sdk.Traits { return sdk.Traits{Batch: 2} }

func (p *Gather) Process(ctx context.Context, tx *sdk.Tx, files []*sdk.File) error {
	for _, f := range files {
		_ = p.obeyFile(ctx, f)
		if f.Hold(""); p.held+1 < 5 {
			p.held++
			continue
		}
		var contents []string
		parts := tx.Release("")
		for _, part := range parts {
			data, _ := part.Bytes()
			contents = append(contents, string(data))
			_ = p.obey(ctx, part.Get("when joined"))
			part.Drop()
		}
		joined := tx.Join(parts)
		joined.SetContent([]byte(strings.Join(contents, ",")))
		joined.Route(p.Success)
		p.held = 0
	}
	return nil
}

func TestHeldFlowFilesArriveAgain(t *testing.T) {
	t.Parallel()
	p := load(t, "tests", usualLimits)
	r := sdktest.Start(t, p.find("Gather"), folder(t), patient)
	putNumbers(r, 11, map[int]string{3: "exit once", 8: "crash"})
	r.Run().Want("success", "0,1,2,exit once,4", "5,6,7,9,10").Want("failure", "crash")
}

func TestABinThatKillsThePluginPausesTheStep(t *testing.T) {
	t.Parallel()
	p := load(t, "tests", usualLimits)
	r := sdktest.Start(t, p.find("Gather"), folder(t), patient).Put("a", "when joined", "exit")
	putNumbers(r, 4, nil)
	result, err := r.Try()
	result.WantNothing()
	wantIn(t, fmt.Sprint(err), "ended 4 times over a bin of 4 FlowFiles")
}

// Numbers counts. It reads its position once, and then goes by its memory, which runs ahead of what has committed.
type Numbers struct {
	moods
	Count     int    `prop:"Count"`
	DiesAt    int    `prop:"Dies At" default:"-1"`
	AtEnd     string `prop:"At End,optional"`
	OnDurable string `prop:"On Durable,optional"`
	// Each so many numbers, its process is killed a moment later.
	KilledEach int `prop:"Killed Each" default:"1000000"`

	Saved   sdk.State[int] `state:"next"`
	Success sdk.Rel
	next    int
	env     *sdk.Env
}

func (p *Numbers) Open(ctx context.Context, env *sdk.Env) error {
	p.env = env
	return env.Update(ctx, func(tx *sdk.Tx) error {
		p.next, _ = p.Saved.Get(tx, "")
		return p.moods.Open(ctx, env)
	})
}

func (p *Numbers) Poll(ctx context.Context, tx *sdk.Tx) error {
	if p.env.SetLag(int64(p.Count - p.next)); p.next == p.Count && !p.env.UntilIdle() {
		_ = p.obey(ctx, p.AtEnd)
		<-ctx.Done()
	}
	for end := min(p.next+10, p.Count); p.next < end; p.next++ {
		if p.next == p.DiesAt {
			_ = p.obey(ctx, "crash once")
		}
		if (p.next+1)%p.KilledEach == 0 {
			_ = p.obey(ctx, killedSoon(p.next))
		}
		tx.Receive("numbers:", []byte(strconv.Itoa(p.next))).Route(p.Success)
		p.Saved.Set(tx, "", p.next+1)
		tx.AfterDurable(p.next)
	}
	return nil
}

func (p *Numbers) Durable(ctx context.Context, numbers []int) error {
	for _, n := range numbers {
		p.first(1, fmt.Sprintf("acknowledged %d.", n))
		_ = p.obey(ctx, p.OnDurable)
	}
	return nil
}

func (p *Numbers) Seek(_ context.Context, tx *sdk.Tx, position string) (string, error) {
	from, _ := p.Saved.Get(tx, "")
	to, err := strconv.Atoi(position)
	p.Saved.Set(tx, "", to)
	return fmt.Sprintf("%s moves from %d to %d", tx.Env().ID(), from, to), err
}

func (p *Numbers) Verify(context.Context) error { return fmt.Errorf("nobody counts to %d", p.Count) }

func (p *Numbers) Finish(context.Context) error {
	p.env.Log().With("kind", "end").WithGroup("run").Info("finished", "number", p.env.Run(), "took", time.Second)
	return nil
}

func (p *Numbers) Close(context.Context) error { return errors.New("closed with a fault") }

func TestASourceResumesFromWhatHasCommitted(t *testing.T) {
	t.Parallel()
	p, props := load(t, "tests", usualLimits), folder(t)
	r := sdktest.Start(t, p.find("Numbers"), props, sdktest.Props{"Count": 50, "Dies At": 25}, patient)
	var want []string
	for i := range 50 {
		want = append(want, strconv.Itoa(i))
	}
	r.Run().Want("success", want...)
	if marks, _ := filepath.Glob(fmt.Sprint(props["Folder"], "/acknowledged*")); len(marks) != 50 || p.Status().Restarts != 1 {
		t.Errorf("%d were acknowledged, and the status is %+v", len(marks), p.Status())
	}
	wantIn(t, r.Log(), "msg=finished step=subject id=subject kind=end run.number=1 run.took=1s", "closed with a fault")
	wantIn(t, fmt.Sprint(r.Verify()), "nobody counts to 50")

	if said, err := r.Seek("48"); said != "subject moves from 50 to 48" || err != nil {
		t.Errorf("Seek said %q, %v", said, err)
	}
	if _, err := r.Seek("nowhere"); err == nil {
		t.Error("Seek took a position that is none")
	}
	r.Run().Want("success", "48", "49")
	p.wantNothingKept()
}

// wantNothingKept looks on both sides for a value or a service that is left over.
func (l loaded) wantNothingKept() {
	l.t.Helper()
	l.mu.Lock()
	running, users := l.current, l.current.users
	l.mu.Unlock()
	if users != 0 {
		l.t.Errorf("the process has %d users", users)
	}
	for number := range running.lastNumber.Load() + 1 {
		in := &instance{process: running, number: number}
		if _, lent := running.services.Load(number); lent || in.call(l.t.Context(), wire.OpDiscard, in.message()) == nil {
			l.t.Errorf("number %d is still in use", number)
		}
	}
}

// Caller is never called by the engine. It makes a FlowFile each time that it opens, from a goroutine of its own.
type Caller struct{ Success sdk.Rel }

func (*Caller) Traits() sdk.Traits                                  { return sdk.Traits{WithoutInput: true} }
func (*Caller) Process(context.Context, *sdk.Tx, []*sdk.File) error { return nil }

func (p *Caller) Open(_ context.Context, env *sdk.Env) error {
	go func() {
		ctx := context.Background()
		refused := env.Update(ctx, func(tx *sdk.Tx) error {
			tx.Create().Route(p.Success)
			return os.ErrExist
		})
		err := env.Update(ctx, func(tx *sdk.Tx) error {
			tx.Receive("", fmt.Append(nil, errors.Is(refused, os.ErrExist))).Route(p.Success)
			return nil
		})
		env.Log().Info("drained", "fault", errors.Join(err, env.Sync(ctx), env.Drain(ctx)))
	}()
	return nil
}

func TestAnIdleStepOpensAgainByItself(t *testing.T) {
	t.Parallel()
	p := load(t, "tests", usualLimits)
	r := sdktest.Start(t, p.find("Caller"), patient)
	live := r.Go()
	for life := 1; life <= 2; life++ {
		live.Await(func(all *sdktest.Result) bool { return len(all.Files("success")) > 0 }).Want("success", "true")
		eventually(t, "it has drained", func() bool { return strings.Count(r.Log(), "msg=drained step=subject id=subject fault=<nil>") == life })
		if life == 1 {
			_ = syscall.Kill(p.Status().PID, syscall.SIGKILL)
		}
	}
	eventually(t, "it works again", func() bool { return strings.Contains(r.Log(), "works again") })
	wantIn(t, r.Log(), "crashed (signal: killed)")
	if _, err := live.Stop(); err != nil {
		t.Error(err)
	}
}
