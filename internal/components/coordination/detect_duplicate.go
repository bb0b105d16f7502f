package coordination

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/weirflow/weir/sdk"
)

const (
	attrOriginal = "original.flowfile.description"
	// signature begins the end of an entry in an outside cache, which names the FlowFile that wrote it.
	signature     = " [weir "
	signatureSize = len(signature) + 16 + 16 + len("]")
)

// DetectDuplicate lets the first FlowFile with each identifier go to "non-duplicate", and later ones to "duplicate". One
// that comes again after a crash is not taken for its own duplicate.
type DetectDuplicate struct {
	// What duplicates have in common.
	Key sdk.Expr[string] `prop:"Cache Entry Identifier" default:"${hash.value}"`
	// Kept for the first FlowFile, and given to its duplicates as original.flowfile.description.
	Description sdk.Expr[string] `prop:"FlowFile Description,optional"`
	// How long after the first FlowFile another is a duplicate. Without it, for as long as the cache remembers.
	Age *time.Duration `prop:"Age Off Duration,optional"`
	cacheChoice
	// With false the step only looks, and another must store the identifier.
	Stores bool `prop:"Cache The Entry Identifier" default:"true"`

	// FlowFiles whose identifier is in the cache.
	Duplicate sdk.Rel
	// FlowFiles whose identifier is new.
	NonDuplicate sdk.Rel `rel:"non-duplicate"`
	// FlowFiles without an identifier.
	Failure sdk.Rel

	mark string // empty with the built-in cache
}

func (p *DetectDuplicate) Traits() sdk.Traits {
	return sdk.Traits{DurableInput: p.isOutside() && p.Stores, OneWorker: !p.isOutside()}
}

func (p *DetectDuplicate) Open(_ context.Context, env *sdk.Env) error {
	if p.isOutside() {
		p.mark = stepMark(env)
	}
	return nil
}

func (p *DetectDuplicate) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	original, err := p.original(ctx, f)
	switch {
	case err != nil:
		return p.Failure, err
	case original == nil:
		f.Tx().Count("Non-Duplicate Files Processed", 1)
		return p.NonDuplicate, nil
	}
	f.Set(attrOriginal, descriptionIn(original))
	f.Tx().Count("Duplicates Detected", 1)
	return p.Duplicate, nil
}

// original returns the entry of an earlier FlowFile. If there is none, it leaves one for f.
func (p *DetectDuplicate) original(ctx context.Context, f *sdk.File) (found []byte, err error) {
	key, err := keyOf(f, p.Key, "Cache Entry Identifier")
	if err != nil {
		return nil, err
	}
	description, err := p.Description.Eval(f)
	if err != nil {
		return nil, err
	}
	cache, err := p.entries(ctx, f.Tx())
	if err != nil {
		return nil, err
	}
	var signed, own []byte
	var life time.Duration
	if p.mark != "" {
		signed = fmt.Appendf(nil, "%s%s%016x]", signature, p.mark, f.DeliveryID())
	}
	if p.Age != nil {
		life = max(*p.Age, 1)
	}
	now := time.Now()
	if p.Stores { // as NiFi writes it: the time in milliseconds, and the description
		own = append(append(binary.BigEndian.AppendUint64(nil, uint64(now.UnixMilli())), description...), signed...)
	}
	for {
		if p.Stores {
			found, err = cache.add(ctx, key, own, life)
		} else {
			found, err = cache.get(ctx, key)
		}
		if err != nil || found == nil || signed != nil && bytes.HasSuffix(found, signed) {
			return nil, err
		} else if !p.aged(found, now) {
			return found, nil
		}
		if swapped, err := cache.swap(ctx, key, found, own, life); swapped || err != nil {
			return nil, err
		}
	}
}

// aged and descriptionIn bear with a short entry, such as one that PutDistributedMapCache stored.
func (p *DetectDuplicate) aged(entry []byte, now time.Time) bool {
	return p.Age != nil && len(entry) >= 8 && now.Sub(time.UnixMilli(int64(binary.BigEndian.Uint64(entry)))) >= *p.Age
}

func descriptionIn(entry []byte) string {
	text := entry[min(len(entry), 8):]
	if end := len(text) - signatureSize; end >= 0 && bytes.HasPrefix(text[end:], []byte(signature)) {
		text = text[:end]
	}
	return string(bytes.ToValidUTF8(text, []byte("\uFFFD")))
}
