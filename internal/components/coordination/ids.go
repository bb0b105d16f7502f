package coordination

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
)

// ids is a set of delivery ids, as rising runs. Neighbours in a queue make one run.
type ids []run

type run struct{ first, end uint64 }

// find returns the place of the first run that ends after id.
func (s ids) find(id uint64) int {
	i, _ := slices.BinarySearchFunc(s, id, func(r run, id uint64) int {
		if r.end <= id {
			return -1
		}
		return 1
	})
	return i
}

func (s ids) has(id uint64) bool {
	i := s.find(id)
	return i < len(s) && s[i].first <= id
}

func (s *ids) add(id uint64) {
	switch i := s.find(id); {
	case s.has(id):
	case i > 0 && (*s)[i-1].end == id:
		(*s)[i-1].end++
	default:
		*s = slices.Insert(*s, i, run{id, id + 1})
	}
}

func (s ids) without(other ids) (rest ids) {
	for _, r := range s {
		for i := other.find(r.first); i < len(other) && other[i].first < r.end; i++ {
			if r.first < other[i].first {
				rest = append(rest, run{r.first, other[i].first})
			}
			r.first = other[i].end
		}
		if r.first < r.end {
			rest = append(rest, r)
		}
	}
	return rest
}

// MarshalJSON writes each run as its distance from the one before, and its length.
func (s ids) MarshalJSON() ([]byte, error) {
	numbers, at := make([]uint64, 0, 2*len(s)), uint64(0)
	for _, r := range s {
		numbers, at = append(numbers, r.first-at, r.end-r.first), r.end
	}
	return json.Marshal(numbers)
}

var errIDs = errors.New("these are not runs of ids")

func (s *ids) UnmarshalJSON(data []byte) error {
	var numbers []uint64
	if err := json.Unmarshal(data, &numbers); err != nil {
		return err
	}
	*s = nil
	var at uint64
	for pair := range slices.Chunk(numbers, 2) {
		if len(pair) < 2 || pair[1] == 0 || pair[0] > math.MaxUint64-at || pair[1] > math.MaxUint64-at-pair[0] {
			return errIDs
		}
		*s = append(*s, run{at + pair[0], at + pair[0] + pair[1]})
		at += pair[0] + pair[1]
	}
	return nil
}
