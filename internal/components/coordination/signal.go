package coordination

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"
)

const (
	defaultCounter = "default"
	// consumedCounter is negative, and makes the total right when a Wait that names no counter has used signals up.
	consumedCounter = "consumed"
)

// A signal is the entry that Notify and Wait share, in the JSON of NiFi's. NiFi refuses any other field.
type signal struct {
	Counts     map[string]int64  `json:"counts"`
	Attributes map[string]string `json:"attributes"`
	// Releasable is how many more FlowFiles may pass for counts that are used up already.
	Releasable int64 `json:"releasableCount"`

	receipts map[string]string // kept among the attributes, by name
	changed  bool
}

func decodeSignal(stored []byte) (*signal, error) {
	s := &signal{receipts: map[string]string{}}
	if stored != nil {
		if err := json.Unmarshal(stored, s); err != nil || s.Counts == nil {
			return nil, errors.New("it is not a signal; another kind of step may use the same key")
		}
	}
	if s.Counts == nil {
		s.Counts = map[string]int64{}
	}
	if s.Attributes == nil {
		s.Attributes = map[string]string{}
	}
	for name, value := range s.Attributes {
		if strings.HasPrefix(name, receiptPrefix) {
			s.receipts[name] = value
			delete(s.Attributes, name)
		}
	}
	return s, nil
}

// encode returns nil for a signal of which nothing is left.
func (s *signal) encode() []byte {
	if !s.exists() && len(s.receipts) == 0 {
		return nil
	}
	whole := *s
	whole.Attributes = maps.Clone(s.Attributes)
	maps.Copy(whole.Attributes, s.receipts)
	stored, _ := json.Marshal(whole) // these types always encode
	return stored
}

// updateSignal has change work on a signal, and again on a fresh one whenever another has changed it meanwhile.
func updateSignal(ctx context.Context, cache entries, key string, change func(*signal) error) error {
	for {
		old, err := cache.get(ctx, key)
		if err != nil {
			return err
		}
		s, err := decodeSignal(old)
		if err == nil {
			err = change(s)
		}
		if err != nil {
			return fmt.Errorf("the cache's entry %.100q: %w", key, err)
		}
		if !s.changed {
			return nil
		}
		stored := s.encode()
		if bytes.Equal(stored, old) {
			return nil
		}
		if swapped, err := cache.swap(ctx, key, old, stored, 0); swapped || err != nil {
			return err
		}
	}
}

func (s *signal) exists() bool { return len(s.Counts) > 0 || s.Releasable > 0 }

// count returns a counter, or the total for no name.
func (s *signal) count(name string) (total int64) {
	if name != "" {
		return s.Counts[name]
	}
	for _, count := range s.Counts {
		total += count
	}
	return total
}

// A need is what a FlowFile waits for: each target signals of a counter let releasable FlowFiles pass. If that is 0,
// all pass while the count is there, and use none of it.
type need struct {
	counter            string
	target, releasable int64
}

// permits is how many FlowFiles with the need could pass now.
func (s *signal) permits(n need) int64 {
	switch {
	case n.releasable == 0 && s.exists() && s.count(n.counter) >= n.target, n.releasable > 0 && n.target == 0:
		return math.MaxInt64
	case n.releasable == 0:
		return 0
	}
	left, rounds := max(s.Releasable, 0), max(s.count(n.counter)/n.target, 0)
	return left + min(rounds, (math.MaxInt64-left)/n.releasable)*n.releasable
}

// usesUp tells whether a FlowFile that passes takes anything from the signal.
func (n need) usesUp() bool { return n.releasable > 0 && n.target > 0 }

// take uses up one permit, of which there must be one.
func (s *signal) take(n need) {
	if s.Releasable <= 0 {
		used := s.count(n.counter) / n.target * n.target
		s.Releasable = s.permits(n)
		if n.counter == "" {
			s.Counts[consumedCounter] -= used
		} else {
			s.Counts[n.counter] -= used
		}
	}
	s.Releasable--
	s.changed = true
}

// endIfSpent forgets a signal that has nothing more to give.
func (s *signal) endIfSpent() {
	if s.exists() && s.count("") == 0 && s.Releasable == 0 {
		s.Counts, s.Attributes, s.changed = map[string]int64{}, map[string]string{}, true
	}
}
