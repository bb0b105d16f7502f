package sdktest_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

type shout struct {
	Suffix           sdk.Expr[string] `prop:"Suffix" default:"!"`
	Success, Failure sdk.Rel
}

func (p *shout) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	text, _ := f.Bytes()
	if len(text) == 0 {
		return p.Failure, errors.New("nothing to shout")
	}
	suffix, err := p.Suffix.Eval(f)
	f.SetContent([]byte(strings.ToUpper(string(text)) + suffix))
	return p.Success, err
}

func TestATransformsResultsAndFailuresComeOut(t *testing.T) {
	r := sdktest.Start(t, sdk.Transform[shout](), sdktest.Props{"Suffix": "?"})
	result := r.Put("a").Put("").Put("b").Run().Want("success", "A?", "B?")
	if reason := result.One("failure").Reason; reason != "nothing to shout" {
		t.Errorf("reason = %q", reason)
	}
	r.Run().WantNothing()
	r.RetryFailures().Run().Want("failure", "")
	r.Put("c").Run(sdktest.CrashBeforeCommit).WantNothing()
	r.Run().Want("success", "C?")
}

type fakeFeed struct {
	sync.Mutex
	entries   []string
	confirmed int
}

func (f *fakeFeed) feed() *fakeFeed { return f }

type getFeed struct {
	Feed    interface{ feed() *fakeFeed } `prop:"Feed"`
	Cursor  sdk.State[int]                `state:"cursor"`
	Success sdk.Rel
}

func (p *getFeed) Poll(_ context.Context, tx *sdk.Tx) error {
	next, _ := p.Cursor.Get(tx, "")
	for _, entry := range p.Feed.feed().entries[next:] {
		tx.Receive("feed", []byte(entry)).Route(p.Success)
		next++
		p.Cursor.Set(tx, "", next)
		tx.AfterDurable(next)
	}
	return nil
}

func (p *getFeed) Durable(_ context.Context, notes []int) error {
	p.Feed.feed().confirmed = slices.Max(notes)
	return nil
}

func TestASourceConfirmsOnlyWhatIsSaved(t *testing.T) {
	fake := &fakeFeed{entries: []string{"a", "b"}}
	r := sdktest.Start(t, sdk.Source[getFeed](), sdktest.Props{"Feed": fake})
	for _, crash := range slices.Repeat([]sdktest.Crash{sdktest.CrashBeforeCommit}, 5) {
		r.Run(crash).WantNothing()
	}
	r.Run(sdktest.CrashAfterCommit)
	if fake.confirmed != 0 {
		t.Fatalf("confirmed %d entries before a checkpoint was known to be safe", fake.confirmed)
	}
	r.Run().Want("success", "a", "b")
	if fake.confirmed != 2 {
		t.Fatalf("confirmed %d entries, want 2", fake.confirmed)
	}
	r.Restart().Run().WantNothing()
}

func TestALiveRunCanBeBlockedAndFed(t *testing.T) {
	r := sdktest.Start(t, sdk.Transform[shout]())
	live := r.Go()
	release := r.Block()
	r.Put("a")
	release()
	live.Await(func(got *sdktest.Result) bool { return len(got.Files("success")) > 0 }).Want("success", "A!")
	if _, err := live.Stop(); err != nil {
		t.Fatal(err)
	}
}
