package recordsteps_test

import (
	"fmt"
	"maps"
	"testing"

	"pgregory.net/rapid"

	"github.com/weirflow/weir/sdk/sdktest"
)

func TestARenamePassesTombstonesThrough(t *testing.T) {
	r := sdktest.Start(t, update, jsonIn, jsonOut, fromPath, props{"/": "recordOf('count', toNumber(/n))"})
	result := r.PutFile(messages(`7 {"n":1}`, "7", `8 {"n":"x"}`, `9 {"n":2}`), messages("7")).Run()

	result.Want("success", `[{"count":1},{"count":2}]`, "[]").Want("failure", `{"n":"x"}`)
	equal(t, offsets(result.Files("success")), "[[0 -1 3] [-0]]")
	equal(t, offsets(result.Files("failure")), "[[2]]")
}

func TestATombstoneKeepsItsPlaceAmongSplits(t *testing.T) {
	in := messages(`7 {"n":1}`, "7", "8", `8 {"n":2}`, "9")
	result := sdktest.Start(t, split, jsonIn, jsonOut, props{"Records Per Split": 2}).PutFile(in).Run()
	equal(t, offsets(result.Want("splits", `[{"n":1}]`, `[{"n":2}]`, "[]").Files("splits")), "[[0 -1] [-2 3] [-4]]")

	result = sdktest.Start(t, split, jsonIn, jsonOut, props{"Records Per Split": 1}).PutFile(in).Run()
	equal(t, offsets(result.Want("splits", `{"n":1}`, "", "", `{"n":2}`, "").Files("splits")), "[[0] [-1] [-2] [3] [-4]]")
}

func TestATombstoneIsValid(t *testing.T) {
	r := sdktest.Start(t, validate, jsonIn, jsonOut, schemaText(`{"name":"n","type":"int"}`))
	result := r.PutFile(messages(`7 {"n":1}`, `8 {}`, "7")).Run()
	equal(t, offsets(result.Files("valid")), "[[0 -2]]")
	equal(t, offsets(result.Files("invalid")), "[[1]]")

	unnamed := sdktest.Start(t, validate, jsonIn, jsonOut, props{"Schema Access Strategy": "schema-text-property"})
	equal(t, offsets(unnamed.PutFile(messages("7")).Run().Files("valid")), "[[-0]]")
}

func TestATombstoneFollowsTheRecordsOfItsKey(t *testing.T) {
	in := messages(`1 {"p":"a"}`, `2 {"p":"b"}`, "2", "3", `3 {"p":"a"}`, `2 {"p":"a"}`, `1 {"p":"b"}`)
	parts := sdktest.Start(t, partition, jsonIn, jsonOut, props{"p": "/p"}).PutFile(in).Run().Files("success")

	equal(t, offsets(parts), "[[-3] [0 4] [1 -2 6] [5]]")
	for i, want := range []string{"", "a", "b", "a"} {
		equal(t, parts[i].Attributes["p"], want)
	}
}

func TestPartitionsDeleteExactlyWhatTheirInputWould(t *testing.T) {
	// survivors has the offsets of the records that come after the last tombstone of their key.
	survivors := func(files ...sdktest.File) map[int64]string {
		alive := map[int64]string{}
		for _, f := range files {
			for _, origin := range f.Origins {
				if alive[origin.Offset] = string(origin.Key); origin.Delete {
					maps.DeleteFunc(alive, func(_ int64, key string) bool { return key == string(origin.Key) })
				}
			}
		}
		return alive
	}
	message := rapid.Custom(func(t *rapid.T) string {
		return fmt.Sprint(rapid.IntRange(1, 3).Draw(t, "key")) +
			rapid.SampledFrom([]string{"", ` {"p":1}`, ` {"p":2}`, ` {"p":3}`}).Draw(t, "value")
	})
	r := sdktest.Start(t, partition, jsonIn, jsonOut, props{"p": "/p"})
	var all []sdktest.File
	for seed := range 200 {
		all = append(all, messages(rapid.SliceOfN(message, 2, 12).Example(seed)...))
		all[seed].Attributes = map[string]string{"seed": fmt.Sprint(seed)}
	}
	parts := map[string][]sdktest.File{}
	for _, f := range r.PutFile(all...).Run().Files("success") {
		parts[f.Attributes["seed"]] = append(parts[f.Attributes["seed"]], f)
	}
	for seed, in := range all {
		out, count := parts[fmt.Sprint(seed)], 0
		for _, f := range out {
			count += len(f.Origins)
		}
		if count != len(in.Origins) || !maps.Equal(survivors(out...), survivors(in)) {
			t.Fatalf("seed %d: %v became %s", seed, in, offsets(out))
		}
	}
}
