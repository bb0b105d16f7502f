package coordination

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/components/cache/mapcache"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/internal/txn/cache"
	"github.com/weirflow/weir/sdk"
)

// memoryCache is an outside cache for a bubble, which cannot have sockets.
type memoryCache struct {
	mu     sync.Mutex
	values map[string]string
	reads  int
}

func (c *memoryCache) change(key string, value []byte, wanted func(old string, found bool) bool) (old string, found, changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old, found = c.values[key]
	if changed = wanted(old, found); changed && value == nil {
		delete(c.values, key)
	} else if changed {
		c.values[key] = string(value)
	} else {
		c.reads++
	}
	return old, found, changed
}

func (c *memoryCache) Get(_ context.Context, key string) ([]byte, bool, error) {
	value, found, _ := c.change(key, nil, func(string, bool) bool { return false })
	return []byte(value), found, nil
}

func (c *memoryCache) Put(_ context.Context, key string, value []byte) error {
	c.change(key, value, func(string, bool) bool { return true })
	return nil
}

func (c *memoryCache) PutIfAbsent(_ context.Context, key string, value []byte) ([]byte, bool, error) {
	old, _, stored := c.change(key, value, func(_ string, found bool) bool { return !found })
	return []byte(old), stored, nil
}

func (c *memoryCache) CompareAndSwap(_ context.Context, key string, old, value []byte) (bool, error) {
	_, _, swapped := c.change(key, value, func(has string, found bool) bool { return found && has == string(old) })
	return swapped, nil
}

func (c *memoryCache) Remove(_ context.Context, key string) (bool, error) {
	_, found, _ := c.change(key, nil, func(string, bool) bool { return true })
	return found, nil
}

type exactCache interface {
	sdk.Cache
	CompareAndRemove(ctx context.Context, key string, old []byte) (bool, error)
}

// lossy is a client whose changes are made, and some of whose replies are lost.
type lossy struct {
	Client exactCache `prop:"Client"`
	writes atomic.Int64
}

func (c *lossy) lose(err error) error {
	if err == nil && c.writes.Add(1)%61 == 0 {
		return sdk.Transient(errors.New("the test lost the reply"))
	}
	return err
}

func (c *lossy) Get(ctx context.Context, key string) ([]byte, bool, error) {
	return c.Client.Get(ctx, key)
}
func (c *lossy) Remove(ctx context.Context, key string) (bool, error) {
	return c.Client.Remove(ctx, key)
}

func (c *lossy) Put(ctx context.Context, key string, value []byte) error {
	return c.lose(c.Client.Put(ctx, key, value))
}

func (c *lossy) PutIfAbsent(ctx context.Context, key string, value []byte) ([]byte, bool, error) {
	existing, stored, err := c.Client.PutIfAbsent(ctx, key, value)
	if stored {
		err = c.lose(err)
	}
	return existing, stored, err
}

func (c *lossy) CompareAndSwap(ctx context.Context, key string, old, value []byte) (bool, error) {
	swapped, err := c.Client.CompareAndSwap(ctx, key, old, value)
	return swapped, c.lose(err)
}

func (c *lossy) CompareAndRemove(ctx context.Context, key string, old []byte) (bool, error) {
	removed, err := c.Client.CompareAndRemove(ctx, key, old)
	return removed, c.lose(err)
}

// A kind of cache adds the service "cache" to a rig. It returns a prefix for keys, and a way to list those that are left.
type kind func(*rig) (prefix string, keys func() []string)

var kinds = map[string]kind{
	"built-in": func(r *rig) (string, func() []string) {
		r.service("cache", "BuiltInCache")
		return "", func() []string { return strings.Fields(r.entries("cache") + " " + r.entries(cache.FlowID)) }
	},
	"Redis": func(r *rig) (string, func() []string) {
		address, prefix, client := testserver.Redis(r.T)
		r.service("pool", "RedisConnectionPoolService", "Connection String", address).
			service("client", "RedisDistributedMapCacheClientService", "Redis Connection Pool", "pool").service("cache", "lossy", "Client", "client")
		return prefix, func() []string { return client.Keys(r.Context(), prefix+"*").Val() }
	},
	"map cache server": func(r *rig) (string, func() []string) {
		listener, err := new(net.ListenConfig).Listen(r.Context(), "tcp", "127.0.0.1:0")
		r.must(err)
		server := &mapcache.Server{Store: mapcache.NewStore(10_000, cache.FirstIn), MaxRead: 1 << 20, Log: slog.New(slog.DiscardHandler)}
		go server.Serve(r.Context(), listener)
		r.service("client", "MapCacheClientService", "Server Hostname", "127.0.0.1", "Server Port", strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)).
			service("cache", "lossy", "Client", "client")
		return "", nil
	},
}

// Each document comes twice. The first is split, and goes on once its parts have all been counted. It then takes one of
// as many tokens as there are documents, and its key's place in the cache.
func TestWholeFlowsCountOnceThroughCrashes(t *testing.T) {
	for name, add := range kinds {
		for seed := range uint64(20) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				if seed >= 2 {
					testserver.Slow(t)
				}
				crashWholeFlow(newRig(t, seed), add, rand.New(rand.NewPCG(seed, 0)))
			})
		}
	}
}

func crashWholeFlow(r *rig, add kind, random *rand.Rand) {
	const documents = 60
	prefix, keys := add(r)
	with := func(pairs ...string) []string { return append(pairs, "Distributed Cache Service", "cache") }
	quick := []string{"Wait Penalty Duration", "50 millis", "Expiration Duration", "90 sec"}
	r.plan.Settings.Checkpoint = 2 * time.Millisecond
	r.step("once", "DetectDuplicate", with("Cache Entry Identifier", prefix+"seen-${key}", "FlowFile Description", "${tag}")...).
		step("split", "SplitText", "Line Split Count", "1").
		step("part", "Notify", with("Release Signal Identifier", prefix+"parts-${key}", "Attribute Cache Regular Expression", "fragment.index")...).
		step("whole", "Wait", with(append(quick, "Release Signal Identifier", prefix+"parts-${key}", "Target Signal Count", "${fragment.count}")...)...).
		step("give", "Notify", with("Release Signal Identifier", prefix+"tokens")...).
		step("take", "Wait", with(append(quick, "Release Signal Identifier", prefix+"tokens", "Wait Mode", "keep")...)...).
		step("own", "PutDistributedMapCache", with("Cache Entry Identifier", prefix+"owner-${key}", "Cache Update Strategy", "keeporiginal")...).
		route(`in.a>once once.duplicate>give give.success> once.non-duplicate>split split.splits>part part.success>
			split.original>whole whole.wait>whole whole.expired> whole.success> whole.success>take take.expired> take.success>
			in.a>own own.success> own.failure>`)

	want := map[string]int{}
	for i := range documents {
		key, parts := strconv.Itoa(i), 1+random.IntN(5)
		for _, tag := range []string{"first", "second"} {
			r.script = append(r.script, item{route: "a", content: strings.Repeat("line\n", parts), key: key, tag: tag})
		}
		want[key+" first part:success"] = parts
		want[fmt.Sprintf("%s first whole:success %d of %d", key, parts, parts)]++
		want[key+" first take:success"]++
		want[key+" second give:success of first"]++
		want[key+" first own:success"]++
		want[key+" second own:failure"]++
	}

	crashes := 0
	for ; ; crashes++ {
		r.boot().crashAt.Store(r.commits.Load() + 3 + random.Int64N(int64(4+crashes)))
		if crashes%2 == 1 { // a clean stop, or the engine would blame the FlowFiles for so many crashes
			r.crashAt.Store(0)
			r.runFor(0).crashAt.Store(r.commits.Load() + 3 + random.Int64N(int64(4+crashes)))
		}
		if err := r.untilIdle(); err == nil {
			break
		} else if r.commits.Load() < r.crashAt.Load() || errors.Is(err, context.DeadlineExceeded) { // a read may meet the crash first
			r.Fatal(err)
		}
	}
	if r.crashAt.Store(0); crashes == 0 {
		r.Error("it never crashed")
	}

	for _, a := range r.arrivals() {
		got := a.attributes
		text := got["key"] + " " + got["tag"] + " " + got["via"]
		switch got["via"] {
		case "whole:success":
			text += " " + got["wait.counter.total"] + " of " + got["fragment.count"]
			equal(r.T, got["fragment.index"], got["fragment.count"])
		case "give:success":
			text += " of " + got[attrOriginal]
		}
		want[text]--
	}
	for text, missing := range want {
		if missing != 0 {
			r.Errorf("%s: %d too few", text, missing)
		}
	}
	equal(r.T, r.engine.Status().Errors, 0)
	if keys != nil {
		for _, key := range keys() {
			if !strings.Contains(key, "seen-") && !strings.Contains(key, "owner-") {
				r.Errorf("%s is left in the cache", key)
			}
		}
	}
	r.Logf("%d crashes", crashes)
}
