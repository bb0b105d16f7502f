package sdk

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/txn"
)

// State is a processor's stored map from keys to values of T, kept as JSON. Changes commit with the transaction, and
// reach the disk in the same checkpoint as its FlowFiles.
//
//	Cursors sdk.State[int64] `state:"cursors,cluster" version:"2"`
//
// The name keys what is stored. With ",cluster" all nodes share the state; otherwise each has its own. The version
// is 1 unless given. A value stored by an older version goes through the component's UpgradeState; one that cannot
// be read halts the flow, and the transaction does not commit.
//
// Several workers may use different keys. If one changes a key that another uses, their batch does not commit: a
// Transform does it again, and goes on, with one worker, and a sink halts. [Traits.OneWorker] spares them that.
type State[T any] struct {
	prefix   string
	declared decl.State
	upgrader stateUpgrader
}

// Get returns the value under key.
func (s *State[T]) Get(tx *Tx, key string) (value T, ok bool) {
	stored := tx.inner().State(s.prefix + key)
	if stored == nil {
		return value, false
	}
	return s.decode(tx, key, stored), true
}

// All returns a copy of the whole map.
func (s *State[T]) All(tx *Tx) map[string]T {
	all := map[string]T{}
	for key, stored := range tx.inner().StateUnder(s.prefix) {
		key = strings.TrimPrefix(key, s.prefix)
		all[key] = s.decode(tx, key, stored)
	}
	return all
}

// Set stores value under key.
func (s *State[T]) Set(tx *Tx, key string, value T) {
	data, err := json.Marshal(value)
	if err != nil {
		s.halt(tx, key, err)
		return
	}
	tx.inner().SetState(s.prefix+key, txn.EncodeState(s.declared.Version, data))
}

// Delete removes key.
func (s *State[T]) Delete(tx *Tx, key string) { tx.inner().SetState(s.prefix+key, nil) }

func (s *State[T]) decode(tx *Tx, key string, stored []byte) (value T) {
	version, data := txn.DecodeState(stored)
	var err error
	if version < s.declared.Version && s.upgrader != nil {
		data, err = s.upgrader.UpgradeState(s.declared.Name, version, data)
	} else if version != s.declared.Version {
		err = fmt.Errorf("it was stored as version %d, and this component reads version %d", version, s.declared.Version)
	}
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		s.halt(tx, key, err)
	}
	return value
}

func (s *State[T]) halt(tx *Tx, key string, err error) {
	_ = tx.inner().Break(Halt(fmt.Errorf("state %q, key %q: %w", s.declared.Name, key, err)))
}

func (s *State[T]) special() decl.Special {
	return decl.Special{Store: func(declared decl.State, component any) {
		s.prefix, s.declared = declared.Name+"/", declared
		s.upgrader, _ = component.(stateUpgrader)
	}}
}
