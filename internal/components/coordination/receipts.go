package coordination

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/weirflow/weir/sdk"
)

// An outside cache runs ahead of the checkpoint. So a step writes, with each change of a signal and in the same entry,
// which FlowFiles it was for. One that comes again after a crash, or after a reply was lost, finds its receipt and
// changes nothing. A receipt is removed once a checkpoint has the FlowFile as gone.

const receiptPrefix = "weir.receipts."

// stepMark tells a step from all others that may share a cache, in this data folder or another.
func stepMark(env *sdk.Env) string {
	store, _ := env.Store()
	sum := sha256.Sum256([]byte(store + "/" + env.ID()))
	return hex.EncodeToString(sum[:8])
}

// A receipt names FlowFiles. For a Wait it also keeps what they saw, since the signal may be gone at a replay.
type receipt struct {
	IDs ids `json:"ids"`
	sight
}

// A sight is a signal as a FlowFile found it. Its maps never change.
type sight struct {
	Counts     map[string]int64  `json:"counts,omitempty"`
	Attributes map[string]string `json:"attributes,omitempty"`
}

type receipts []receipt

func (all receipts) find(id uint64) (seen sight, found bool) {
	for _, r := range all {
		if r.IDs.has(id) {
			return r.sight, true
		}
	}
	return seen, false
}

func (all *receipts) add(id uint64, seen sight) {
	if last := len(*all) - 1; last < 0 || !maps.Equal((*all)[last].Counts, seen.Counts) || !maps.Equal((*all)[last].Attributes, seen.Attributes) {
		*all = append(*all, receipt{sight: seen})
	}
	(*all)[len(*all)-1].IDs.add(id)
}

// receiptKeeper is the part of a step that keeps receipts. With the built-in cache it keeps none.
type receiptKeeper struct {
	cacheChoice

	name string // of the attribute; empty with the built-in cache
}

func (k *receiptKeeper) Open(_ context.Context, env *sdk.Env) error {
	if k.isOutside() {
		k.name = receiptPrefix + stepMark(env)
	}
	return nil
}

// update is updateSignal with the step's receipts.
func (k *receiptKeeper) update(ctx context.Context, cache entries, key string, change func(*signal, *receipts)) error {
	return updateSignal(ctx, cache, key, func(s *signal) error {
		var own receipts
		before, has := s.receipts[k.name]
		if has {
			if err := json.Unmarshal([]byte(before), &own); err != nil {
				return fmt.Errorf("read its attribute %s: %w", k.name, err)
			}
		}
		if change(s, &own); k.name == "" {
			return nil
		}
		delete(s.receipts, k.name)
		if own = slices.DeleteFunc(own, func(r receipt) bool { return len(r.IDs) == 0 }); len(own) > 0 {
			text, _ := json.Marshal(own) // these types always encode
			s.receipts[k.name] = string(text)
		}
		s.changed = s.changed || s.receipts[k.name] != before
		return nil
	})
}

// settled names FlowFiles that have left the step, by the key that has their receipts.
type settled map[string]ids

func (s settled) add(key string, f *sdk.File) {
	set := s[key]
	set.add(f.DeliveryID())
	s[key] = set
}

func (k *receiptKeeper) forgetOnceDurable(tx *sdk.Tx, gone settled) {
	if k.name != "" && len(gone) > 0 {
		note := make([]receiptNote, 0, len(gone))
		for key, set := range gone {
			note = append(note, receiptNote{[]byte(key), set})
		}
		tx.AfterDurable(note)
	}
}

type receiptNote struct {
	Key []byte `json:"key"` // which need not be UTF-8
	IDs ids    `json:"ids"`
}

// Durable removes the receipts of FlowFiles that cannot come again.
func (k *receiptKeeper) Durable(ctx context.Context, notes [][]receiptNote) error {
	if k.name == "" { // the step has been moved to the built-in cache since
		return nil
	}
	var all byKey[ids]
	for _, note := range slices.Concat(notes...) {
		all.add(string(note.Key), note.IDs)
	}
	for _, key := range all.keys {
		err := k.update(ctx, outside{k.Cache}, key, func(_ *signal, own *receipts) {
			for i := range *own {
				for _, gone := range all.groups[key] {
					(*own)[i].IDs = (*own)[i].IDs.without(gone)
				}
			}
		})
		if isCaches(err) { // an entry that is no signal any more has no receipts
			return err
		}
	}
	return nil
}
