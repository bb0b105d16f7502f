package coordination

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestTakingFromASignal(t *testing.T) {
	for _, c := range []struct {
		counts  string
		need    need
		permits int64
		left    string
	}{
		{`{"a":7}`, need{"a", 3, 2}, 4, `{"counts":{"a":1},"attributes":{},"releasableCount":3}`},
		{`{"a":2,"b":3}`, need{"", 4, 1}, 1, `{"counts":{"a":2,"b":3,"consumed":-4},"attributes":{},"releasableCount":0}`},
		{`{"a":2,"b":3}`, need{"", 5, 1}, 1, ``},
		{`{"a":2,"b":3}`, need{"a", 2, 1}, 1, `{"counts":{"a":0,"b":3},"attributes":{},"releasableCount":0}`},
		{`{"a":2,"b":3}`, need{"a", 3, 1}, 0, `{"counts":{"a":2,"b":3},"attributes":{},"releasableCount":0}`},
		{`{"a":-5}`, need{"a", 1, 1}, 0, `{"counts":{"a":-5},"attributes":{},"releasableCount":0}`},
		{`{"a":9}`, need{"a", 1, math.MaxInt64}, math.MaxInt64, `{"counts":{"a":0},"attributes":{},"releasableCount":9223372036854775806}`},
	} {
		s, err := decodeSignal([]byte(`{"counts":` + c.counts + `}`))
		if err != nil {
			t.Fatal(err)
		}
		if equal(t, s.permits(c.need), c.permits); c.permits > 0 {
			s.take(c.need)
		}
		s.endIfSpent()
		equal(t, string(s.encode()), c.left)
		equal(t, needOf(c.need.line("k")), c.need)
	}
}

func TestRunsOfIDsAgreeWithASet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var sets [2]ids
		var models [2][40]bool
		for range 40 {
			which, id := random.IntN(2), random.Uint64N(40)
			sets[which].add(id)
			models[which][id] = true
		}
		var rest ids
		text, _ := json.Marshal(sets[0].without(sets[1]))
		equal(t, json.Unmarshal(text, &rest), nil)
		for id := range uint64(40) {
			equal(t, rest.has(id), models[0][id] && !models[1][id])
		}
	}
}

func FuzzAnEntryFromOutside(f *testing.F) {
	f.Add([]byte(`{"counts":{"a":7},"attributes":{"weir.receipts.x":"[{\"ids\":[5,2,1,1]}]"},"releasableCount":1}`), int64(3), int64(2))
	f.Fuzz(func(t *testing.T, stored []byte, target, releasable int64) {
		descriptionIn(stored)
		shared := &memoryCache{values: map[string]string{"k": string(stored)}}
		keeper, n := receiptKeeper{name: receiptPrefix + "x"}, need{"a", max(target, 0), max(releasable, 0)}
		err := keeper.update(t.Context(), outside{shared}, "k", func(s *signal, own *receipts) {
			if s.permits(n) > 0 && n.usesUp() {
				s.take(n)
			}
			own.add(6, sight{})
		})
		if _, unreadable := decodeSignal([]byte(shared.values["k"])); err == nil && unreadable != nil {
			t.Errorf("it wrote %s", shared.values["k"])
		}
	})
}

func TestEntriesInRedisAreInNiFisForm(t *testing.T) {
	address, prefix, raw := testserver.Redis(t)
	pool := sdktest.Service(component("RedisConnectionPoolService"), sdktest.Props{"Connection String": address})
	client := sdktest.Props{"Distributed Cache Service": sdktest.Service(component("RedisDistributedMapCacheClientService"), sdktest.Props{"Redis Connection Pool": pool})}
	ctx := t.Context()

	notify := sdktest.Start(t, sdk.Processor[Notify](), client, sdktest.Props{"Release Signal Identifier": prefix + "s", "Attribute Cache Regex": "colour|uuid"})
	notify.Put("1", "colour", "red").Put("2").Run(sdktest.CrashBeforeCommit)
	equal(t, raw.Exists(ctx, prefix+"s").Val(), 1)
	notify.Run().Want("success", "1", "2")
	equal(t, raw.Get(ctx, prefix+"s").Val(), `{"counts":{"default":2},"attributes":{"colour":"red"},"releasableCount":0}`)

	wait := sdktest.Start(t, sdk.Processor[Wait](), client, sdktest.Props{"Release Signal Identifier": prefix + "s", "Target Signal Count": 2})
	wait.Put("a").Put("b").Run(sdktest.CrashBeforeCommit)
	got := wait.Run().Want("success", "a").Want("wait", "b").One("success").Attributes
	equal(t, fmt.Sprint(got["colour"], got["wait.counter.default"]), "red2")
	equal(t, raw.Exists(ctx, prefix+"s").Val(), 0)

	raw.Set(ctx, prefix+"old", "\x00\x00\x01\x90\x00\x00\x00\x00from NiFi", 0)
	detect := sdktest.Start(t, sdk.Transform[DetectDuplicate](), client, sdktest.Props{"Cache Entry Identifier": prefix + "${id}", "FlowFile Description": "mine"})
	detect.Put("1", "id", "new").Put("2", "id", "old").Run(sdktest.CrashBeforeCommit)
	equal(t, detect.Run().Want("non-duplicate", "1").One("duplicate").Attributes[attrOriginal], "from NiFi")
	equal(t, raw.Get(ctx, prefix+"new").Val()[8:19], "mine [weir ")
}
