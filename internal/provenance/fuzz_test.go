package provenance_test

import (
	"testing"

	"github.com/weirflow/weir/internal/provenance"
	"github.com/weirflow/weir/internal/store/pack"
)

// The sections are fuzzed before compression, or the fuzzer would never get past that.
func FuzzChunk(f *testing.F) {
	r := pack.NewReader(provenance.Encode(history(), []string{"tenant"}))
	_, earliest, latest := r.Uint(), r.Int(), r.Int()
	section := func() []byte {
		data, err := pack.Decompress(r.Bytes())
		must(f, err)
		return data
	}
	f.Add(section(), section(), section())
	f.Add([]byte{}, []byte{}, []byte{})

	f.Fuzz(func(t *testing.T, events, keys, details []byte) {
		var w pack.Writer
		w.Uint(1)
		w.Int(earliest)
		w.Int(latest)
		for _, data := range [][]byte{events, keys, details} {
			w.Bytes(pack.Compress(nil, data))
		}
		const limit = 20
		log := provenance.NewLog(chunks{w.Buf, w.Buf[:len(events)%len(w.Buf)]})
		results := []*provenance.Result{lineage(t, chunks{w.Buf}, 1, limit)}
		for _, keys := range []map[string]string{nil, {"kafka.key": "a"}} {
			result, err := log.Search(t.Context(), provenance.Query{Keys: keys, Samples: true, Skip: 1, Limit: limit})
			if err == nil { // the key's name may be gone
				results = append(results, result)
			}
		}
		for _, result := range results {
			if len(result.Records) > limit {
				t.Fatalf("got %d records", len(result.Records))
			}
		}
	})
}
