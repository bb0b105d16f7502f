package coordination

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"github.com/weirflow/weir/internal/kit/inside"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/sdk"
)

const attrNotified = "notified"

// Notify counts a signal for each FlowFile, which lets FlowFiles pass a Wait. A crash does not make one count twice.
type Notify struct {
	// The signal's name, which is its key in the cache.
	Signal sdk.Expr[string] `prop:"Release Signal Identifier" was:"release-signal-id"`
	// The counter to change. One signal can have several.
	Counter sdk.Expr[string] `prop:"Signal Counter Name" was:"signal-counter-name" default:"default"`
	// What to add to the counter. With 0 the counter is set to 0, which shuts a gate.
	Delta sdk.Expr[int32] `prop:"Signal Counter Delta" was:"signal-counter-delta" default:"1"`
	// The most FlowFiles to count at once, if that is more than the usual 1,024.
	Buffer int `prop:"Signal Buffer Count" was:"signal-buffer-count" default:"1" min:"1"`
	receiptKeeper
	// Attributes whose whole names match are stored with the signal, and a Wait copies them. uuid never is.
	Stored *java.Regex `prop:"Attribute Cache Regular Expression,optional" was:"attribute-cache-regex|Attribute Cache Regex"`

	// FlowFiles that were counted.
	Success sdk.Rel
	// FlowFiles without a signal's name or a whole delta, or whose key holds something else.
	Failure sdk.Rel
}

type notice struct {
	*sdk.File
	counter    string
	delta      int64
	attributes map[string]string
}

func (p *Notify) Traits() sdk.Traits {
	return sdk.Traits{Batch: max(p.Buffer, leastBatch), DurableInput: p.isOutside()}
}

func (p *Notify) Process(ctx context.Context, tx *sdk.Tx, files []*sdk.File) error {
	var all byKey[notice]
	for _, f := range files {
		if key, n, err := p.read(f); err != nil {
			p.fail(f, err)
		} else {
			all.add(key, n)
		}
	}
	cache, err := p.entries(ctx, tx)
	if err != nil {
		return err
	}
	gone := settled{}
	for _, key := range all.keys {
		err := p.update(ctx, cache, key, func(s *signal, own *receipts) { count(all.groups[key], s, own) })
		if isCaches(err) {
			return err
		}
		for _, n := range all.groups[key] {
			if gone.add(key, n.File); err != nil {
				p.fail(n.File, err)
				continue
			}
			n.Set(attrNotified, "true")
			n.Route(p.Success)
		}
		if p.isOutside() { // a Wait of this flow need not wait for its next look
			inside.Tx(tx).Wish(txn.Wish{Kind: txn.Stir, Park: txn.Park{Line: txn.Line{Key: key}}})
		}
	}
	p.forgetOnceDurable(tx, gone)
	return nil
}

func count(notices []notice, s *signal, own *receipts) {
	for _, n := range notices {
		if _, counted := own.find(n.DeliveryID()); counted {
			continue
		}
		if s.Counts[n.counter] += n.delta; n.delta == 0 {
			s.Counts[n.counter] = 0
		}
		maps.Copy(s.Attributes, n.attributes)
		own.add(n.DeliveryID(), sight{})
		s.changed = true
	}
}

func (p *Notify) read(f *sdk.File) (key string, n notice, err error) {
	key, noKey := keyOf(f, p.Signal, "Release Signal Identifier")
	counter, noCounter := p.Counter.Eval(f)
	delta, noDelta := p.Delta.Eval(f)
	n = notice{File: f, counter: cmp.Or(counter, defaultCounter), delta: int64(delta)}
	if err := cmp.Or(noKey, noCounter, noDelta); err != nil || p.Stored == nil {
		return key, n, err
	}
	n.attributes = map[string]string{}
	for name, value := range f.Attributes() {
		if matches, err := p.Stored.Matches(name); err != nil {
			return key, n, err
		} else if matches && name != "uuid" && !strings.HasPrefix(name, receiptPrefix) {
			n.attributes[name] = value
		}
	}
	return key, n, nil
}

func (p *Notify) fail(f *sdk.File, err error) {
	f.Set(attrNotified, "false")
	f.Fail(err)
}
