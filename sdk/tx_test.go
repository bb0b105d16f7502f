package sdk_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// pairs joins FlowFiles two by two, by their attribute "key".
type pairs struct{ Success, Failure sdk.Rel }

func (p *pairs) Process(_ context.Context, tx *sdk.Tx, files []*sdk.File) error {
	for _, f := range files {
		if text(f) == "bad" {
			return errors.New("bad")
		}
		if bin := f.Hold(f.Get("key")); bin.Count == 2 {
			p.join(tx, bin.Name)
		}
	}
	if tx.Flushing() {
		for _, bin := range tx.Bins() {
			p.join(tx, bin.Name)
		}
	}
	return nil
}

func (p *pairs) join(tx *sdk.Tx, bin string) {
	parts, content := tx.Release(bin), ""
	for _, f := range parts {
		content += text(f)
		f.Drop()
	}
	joined := tx.Join(parts)
	joined.SetContent([]byte(content))
	joined.Route(p.Success)
}

func TestBinsFillByNameAndAreFlushedAtTheEnd(t *testing.T) {
	r := sdktest.Start(t, sdk.Processor[pairs]())
	r.Put("a", "key", "x").Put("1", "key", "y").Put("b", "key", "x").Put("c", "key", "x").Run().Want("success", "ab", "1", "c")
}

func TestAHeldFlowFileComesAgainAfterACrash(t *testing.T) {
	r := sdktest.Start(t, sdk.Processor[pairs]()).Put("a").Put("b").Put("c")
	r.Go().Await(func(got *sdktest.Result) bool { return len(got.Files("success")) > 0 }).Want("success", "ab")
	r.Restart().Put("d").Run().Want("success", "cd")
}

func TestAProcessorsErrorUndoesItsTransaction(t *testing.T) {
	sdktest.Start(t, sdk.Processor[pairs]()).Put("a").Put("b").Put("bad").Run().Want("success").Want("failure", "a", "b", "bad")
}

func TestStateIsAMapThatATransactionSeesItsOwnChangesTo(t *testing.T) {
	r := transform(t, func(p *scripted, f *sdk.File) (sdk.Rel, error) {
		if key, remove := strings.CutPrefix(text(f), "-"); remove {
			p.Seen.Delete(f.Tx(), key)
		} else {
			p.Seen.Set(f.Tx(), key, "")
		}
		_, hasA := p.Seen.Get(f.Tx(), "a")
		f.SetContent(fmt.Append(nil, p.Seen.All(f.Tx()), hasA))
		return p.Success, nil
	})
	r.Put("a").Put("b/c").Run().Want("success", "map[a:] true", "map[a: b/c:] true")
	r.Restart().Put("-a").Run().Want("success", "map[b/c:] false")
}
