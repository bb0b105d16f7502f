package coordination

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/weirflow/weir/sdk"
)

const attrCached = "cached"

// PutDistributedMapCache stores each FlowFile's content in a cache, for FetchDistributedMapCache.
type PutDistributedMapCache struct {
	// The key to store it under.
	Key sdk.Expr[string] `prop:"Cache Entry Identifier"`
	receiptKeeper
	// With keeporiginal, a FlowFile whose key has a value goes to "failure".
	Strategy string `prop:"Cache Update Strategy" was:"Cache update strategy" default:"replace" values:"replace|keeporiginal"`
	// The largest content to store.
	Largest sdk.Size `prop:"Max Cache Size" was:"Max cache entry size" default:"1 MB"`

	// FlowFiles that were stored.
	Success sdk.Rel
	// FlowFiles that are empty or too large, have no key, or must keep an original.
	Failure sdk.Rel
}

type deposit struct {
	*sdk.File
	key   string
	value []byte
	// replayed says that an earlier attempt found the key free, and may have stored the value.
	replayed bool
}

var errOriginalKept = errors.New("its key has a value, which is kept")

func (p *PutDistributedMapCache) Traits() sdk.Traits { return sdk.Traits{DurableInput: p.isOutside()} }

func (p *PutDistributedMapCache) Process(ctx context.Context, tx *sdk.Tx, files []*sdk.File) error {
	var deposits []deposit
	for _, f := range files {
		if d, err := p.read(f); err != nil {
			f.Fail(err)
		} else {
			deposits = append(deposits, d)
		}
	}
	cache, err := p.entries(ctx, tx)
	if err == nil && p.isOutside() && p.Strategy == "keeporiginal" {
		deposits, err = p.claim(ctx, tx, cache, deposits)
	}
	if err != nil {
		return err
	}
	for _, d := range deposits {
		if err := p.store(ctx, cache, d); isCaches(err) {
			return err
		} else if err != nil {
			d.refuse(err)
			continue
		}
		d.Set(attrCached, "true")
		d.Route(p.Success)
	}
	return nil
}

func (d deposit) refuse(err error) {
	d.Set(attrCached, "false")
	d.Fail(err)
}

func (p *PutDistributedMapCache) read(f *sdk.File) (d deposit, err error) {
	d.File = f
	switch d.key, err = keyOf(f, p.Key, "Cache Entry Identifier"); {
	case err != nil:
	case f.Size() == 0:
		err = errors.New("the content is empty")
	case f.Size() > int64(p.Largest):
		err = fmt.Errorf("the content has %s, more than the Max Cache Size of %s", sdk.Size(f.Size()), p.Largest)
	default:
		d.value, err = f.Bytes()
	}
	return d, err
}

func (p *PutDistributedMapCache) store(ctx context.Context, cache entries, d deposit) error {
	if p.Strategy == "replace" {
		return cache.put(ctx, d.key, d.value)
	}
	existing, err := cache.add(ctx, d.key, d.value, 0)
	if err != nil || existing == nil || d.replayed && bytes.Equal(existing, d.value) {
		return err
	}
	if p.isOutside() { // another was quicker, and its value must not pass for this one's after a crash
		if err := p.Durable(ctx, [][]receiptNote{{{[]byte(p.name), ids{{d.DeliveryID(), d.DeliveryID() + 1}}}}}); err != nil {
			return err
		}
	}
	return errOriginalKept
}

// claim returns the deposits whose keys are free, and refuses the others. A value has no room for a receipt, so they get
// theirs beforehand, in an entry of the step's own.
func (p *PutDistributedMapCache) claim(ctx context.Context, tx *sdk.Tx, cache entries, deposits []deposit) (claimed []deposit, err error) {
	free := map[string]bool{}
	for _, d := range deposits {
		existing, err := cache.get(ctx, d.key)
		if isCaches(err) {
			return nil, err
		}
		free[d.key] = existing == nil
	}
	var refused []deposit
	err = p.update(ctx, cache, p.name, func(_ *signal, own *receipts) {
		claimed, refused = nil, nil
		taken := map[string]bool{}
		for _, d := range deposits {
			if _, d.replayed = own.find(d.DeliveryID()); taken[d.key] || !free[d.key] && !d.replayed {
				refused = append(refused, d)
				continue
			}
			own.add(d.DeliveryID(), sight{})
			claimed, taken[d.key] = append(claimed, d), true
		}
	})
	for _, d := range refused {
		d.refuse(errOriginalKept)
	}
	gone := settled{}
	for _, d := range claimed {
		gone.add(p.name, d.File)
	}
	p.forgetOnceDurable(tx, gone)
	return claimed, err
}
