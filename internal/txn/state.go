package txn

import (
	"encoding/binary"
	"slices"
	"strings"
)

// StateChange sets a key of the step's state, or deletes it if Value is nil.
type StateChange struct {
	Key   string
	Value []byte
}

// stateEdits is what a transaction did with its step's state.
type stateEdits struct {
	changes []StateChange
	latest  map[string]int // each changed key's last place in changes
	earlier []int          // for each change, the place of the one that it hides, or -1

	readKeys, readPrefixes []string
}

func (s *stateEdits) undo(keep int) {
	for i := len(s.changes) - 1; i >= keep; i-- {
		if key := s.changes[i].Key; s.earlier[i] < 0 {
			delete(s.latest, key)
		} else {
			s.latest[key] = s.earlier[i]
		}
	}
	s.changes, s.earlier = s.changes[:keep], s.earlier[:keep]
}

// State returns a key's value as this transaction sees it, or nil.
func (tx *Tx) State(key string) []byte {
	if i, changed := tx.state.latest[key]; changed {
		return tx.state.changes[i].Value
	}
	tx.state.readKeys = append(tx.state.readKeys, key)
	return tx.committed().State(key)
}

// StateUnder returns every key that starts with prefix, as this transaction sees them.
func (tx *Tx) StateUnder(prefix string) map[string][]byte {
	if !slices.Contains(tx.state.readPrefixes, prefix) {
		tx.state.readPrefixes = append(tx.state.readPrefixes, prefix)
	}
	return tx.PeekStateUnder(prefix)
}

// PeekStateUnder is StateUnder that does not count as a use of the keys.
func (tx *Tx) PeekStateUnder(prefix string) map[string][]byte {
	values := tx.committed().StateUnder(prefix)
	for key, i := range tx.state.latest {
		if value := tx.state.changes[i].Value; value == nil {
			delete(values, key)
		} else if strings.HasPrefix(key, prefix) {
			values[key] = value
		}
	}
	return values
}

// SetState sets a key, or deletes it if value is nil.
func (tx *Tx) SetState(key string, value []byte) {
	s := &tx.state
	hidden, changed := s.latest[key]
	if !changed {
		hidden = -1
	}
	if s.latest == nil {
		s.latest = map[string]int{}
	}
	s.latest[key] = len(s.changes)
	s.changes, s.earlier = append(s.changes, StateChange{key, value}), append(s.earlier, hidden)
}

// SharedState returns a key that one of txs changed and another read or changed. They ran side by side, so each missed
// what the others did.
func SharedState(txs []*Tx) (key string, found bool) {
	writers := map[string]*Tx{}
	for _, tx := range txs {
		for key := range tx.state.latest {
			if writers[key] != nil {
				return key, true
			}
			writers[key] = tx
		}
	}
	for _, tx := range txs {
		for _, key := range tx.state.readKeys {
			if writer := writers[key]; writer != nil && writer != tx {
				return key, true
			}
		}
		for _, prefix := range tx.state.readPrefixes {
			for key, writer := range writers {
				if writer != tx && strings.HasPrefix(key, prefix) {
					return key, true
				}
			}
		}
	}
	return "", false
}

// EncodeState returns the stored form of a state value: its version, then its JSON.
func EncodeState(version int, value []byte) []byte {
	return append(binary.AppendUvarint(make([]byte, 0, len(value)+1), uint64(version)), value...)
}

// DecodeState splits what EncodeState made.
func DecodeState(stored []byte) (version int, value []byte) {
	number, n := binary.Uvarint(stored)
	return int(number), stored[max(n, 0):]
}
