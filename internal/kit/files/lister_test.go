package files

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// bucket is an object store with small pages, one of which can be made to fail.
type bucket struct {
	Site
	objects   map[string]Version
	untilFail int
	later     time.Duration // than the real time
	// What the lister shows of itself.
	largestPoll, storedBytes int
}

func (b *bucket) self() *bucket { return b }
func (b *bucket) Remote() bool  { return true }

func (b *bucket) Stat(context.Context, string) (Entry, error) { return Entry{}, errors.ErrUnsupported }

func (b *bucket) List(_ context.Context, _, after string) (page []Entry, next string, err error) {
	if b.untilFail--; b.untilFail == 0 {
		return nil, "", sdk.Transient(errors.New("slow down"))
	}
	for _, key := range slices.Sorted(maps.Keys(b.objects)) {
		if len(page) == 170 {
			return page, page[len(page)-1].Path, nil
		} else if key > after {
			page = append(page, Entry{Path: key, Version: b.objects[key]})
		}
	}
	return page, "", nil
}

type listBucket struct {
	Bucket  interface{ self() *bucket } `prop:"Bucket"`
	Listed  sdk.State[[]byte]           `state:"listed"`
	Success sdk.Rel

	lister Lister
}

const testPart, testBatch = 300, 128

func (p *listBucket) Open(_ context.Context, env *sdk.Env) error {
	env.SetLag(-1)
	tree := p.Bucket.self()
	p.lister = Lister{Tree: tree, Search: Search{Part: testPart}, Batch: testBatch, Memory: Fingerprints(tree, &p.Listed)}
	p.lister.Memory.(*fingerprints).now = func() time.Time { return time.Now().Add(tree.later) }
	return nil
}

func (p *listBucket) Poll(ctx context.Context, tx *sdk.Tx) error {
	b := p.Bucket.self()
	err := p.lister.Poll(ctx, tx, func(found []Found) error {
		b.largestPoll = max(b.largestPoll, len(found)+len(p.lister.finder.ready))
		for _, file := range found {
			tx.Receive(b.URL(file.Path), []byte(file.Path+" "+file.Tag)).Route(p.Success)
		}
		return nil
	})
	b.storedBytes = 0
	for _, chunk := range p.Listed.All(tx) {
		b.storedBytes += len(chunk)
	}
	return err
}

func TestEachVersionIsListedOnceWhateverItsDateAndTheFaults(t *testing.T) {
	const seed = 2
	random := rand.New(rand.NewPCG(seed, seed))
	b := &bucket{Site: "s3://b", objects: map[string]Version{}}
	r := sdktest.Start(t, sdk.Source[listBucket](), sdktest.Props{"Bucket": b})
	for round := range 8 {
		before := maps.Clone(b.objects)
		for range random.IntN(1200) {
			if key := fmt.Sprint("k", random.IntN(2000)); random.IntN(4) == 0 {
				delete(b.objects, key)
			} else {
				b.objects[key] = Version{Size: 1, Modified: random.Int64N(3), Tag: fmt.Sprint(round)}
			}
		}
		var want, got []string
		for key, version := range b.objects {
			if before[key] != version {
				want = append(want, key+" "+version.Tag)
			}
		}
		b.untilFail = 1 + random.IntN(8)
		results := []*sdktest.Result{r.Run([]sdktest.Crash{sdktest.CrashBeforeCommit, sdktest.CrashAfterCommit}[round%2]), r.Run()}
		for _, f := range append(results[0].Files("success"), results[1].Files("success")...) {
			got = append(got, f.Content)
		}
		slices.Sort(want)
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Fatalf("seed %d, round %d: listed %d files, want %d", seed, round, len(got), len(want))
		}
		if b.storedBytes != printSize*len(b.objects) {
			t.Fatalf("seed %d, round %d: %d bytes are stored for %d files", seed, round, b.storedBytes, len(b.objects))
		}
	}
	if b.largestPoll != testPart {
		t.Errorf("a listing held %d files at once, want %d", b.largestPoll, testPart)
	}
}

func TestAnEmptyListingIsBelievedOnlyAfterAWhile(t *testing.T) {
	files := map[string]Version{"a": {Size: 1, Tag: "1"}}
	b := &bucket{Site: "s3://b", objects: files}
	r := sdktest.Start(t, sdk.Source[listBucket](), sdktest.Props{"Bucket": b})
	r.Run().Want("success", "a 1")
	for _, c := range []struct {
		hidden time.Duration
		want   []string
	}{{longestDoubt * 2 / 3, nil}, {longestDoubt * 2 / 3, nil}, {2 * longestDoubt, []string{"a 1"}}, {0, nil}} {
		b.objects = nil
		r.Run()
		b.later += c.hidden
		r.Restart().Run()
		b.objects = files
		r.Run().Want("success", c.want...)
	}
}
