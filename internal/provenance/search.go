package provenance

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/weirflow/weir/internal/flowfile"
)

// Query chooses records. Each field that is set narrows it.
type Query struct {
	From, To time.Time // From is in the range, and To is not
	Step     string
	Types    []Type
	// Keys chooses the FlowFiles that entered the flow with all of these search keys, or the one with a uuid. It does
	// not choose what was forked or joined from them: Lineage follows that.
	Keys map[string]string

	// Samples asks for Record.Before and Record.After.
	Samples bool
	// Skip passes over that many records. With To in the past, it gives the next page.
	Skip  int
	Limit int // 0 means DefaultLimit
}

func (q *Query) overlaps(earliest, latest time.Time) bool {
	return (q.From.IsZero() || !latest.Before(q.From)) && (q.To.IsZero() || earliest.Before(q.To))
}

// Search returns the records that match, newest first.
func (l *Log) Search(ctx context.Context, q Query) (*Result, error) {
	var err error
	if q.Limit, err = checkLimit(q.Limit); err != nil {
		return nil, err
	}
	if q.Skip < 0 {
		return nil, fmt.Errorf("cannot skip %d records", q.Skip)
	}
	s := &search{log: l, Query: q}
	if len(q.Keys) > 0 {
		if s.entries, err = l.find(ctx, q.Keys, q.To, &s.result); err != nil {
			return nil, err
		}
		if s.chosen = slices.Sorted(maps.Keys(s.entries)); len(s.chosen) == 0 {
			return &s.result, nil
		}
		s.unborn = len(s.chosen)
	}
	if err := l.scan(ctx, true, &s.result, s.addChunk); err != nil {
		return nil, err
	}
	return &s.result, nil
}

type search struct {
	Query
	log    *Log
	result Result

	// Of a search by key:
	chosen  idSet
	entries map[flowfile.ID]*Entry
	unborn  int // the chosen whose birth the scan has yet to reach

	subjects []subject // of the records from the present chunk
}

func (s *search) addChunk(c *chunk) error {
	if !s.overlaps(c.earliest, c.latest) {
		return nil
	}
	batches, err := c.batches()
	if err != nil {
		return err
	}
	s.subjects = s.subjects[:0]
	end := s.addBatches(batches)
	if s.Samples && len(s.subjects) > 0 {
		if err := s.addSamples(c); err != nil {
			return err
		}
	}
	return end
}

func (s *search) addBatches(batches []Batch) error {
	for i := len(batches) - 1; i >= 0; i-- {
		b := &batches[i]
		chosen := s.overlaps(b.Time, b.Time) && (s.Step == "" || s.Step == b.Step)
		for _, e := range slices.Backward(inOrder(b.Events)) {
			if e.Type.isBirth() {
				for range s.chosen.within(e.IDs) {
					s.unborn--
				}
			}
			if chosen && (len(s.Types) == 0 || slices.Contains(s.Types, e.Type)) {
				if err := s.addEvent(i, b, &e); err != nil {
					return err
				}
			}
		}
		if s.chosen != nil && s.unborn <= 0 {
			return errEnough
		}
	}
	return nil
}

func (s *search) addEvent(batch int, b *Batch, e *Event) error {
	var places []int
	count := e.IDs.Len()
	if s.chosen != nil {
		for place := range s.chosen.within(e.IDs) {
			places = append(places, place)
		}
		count = len(places)
	}
	skipped := min(s.Skip, count)
	if s.Skip, count = s.Skip-skipped, count-skipped; count == 0 {
		return nil
	}
	records, ids := s.log.recordsOf(b, e), cursor{ids: e.IDs}
	for n := count - 1; n >= 0; n-- {
		if len(s.result.Records) == s.Limit {
			s.result.More = true
			return errEnough
		}
		place := n
		if places != nil {
			place = places[n]
		}
		record := records.at(place, ids.at(place))
		if e.Type.isBirth() {
			record.Entry = s.entries[record.ID]
		}
		s.result.Records, s.subjects = append(s.result.Records, record), append(s.subjects, subject{batch, record.ID})
	}
	return nil
}

func (s *search) addSamples(c *chunk) error {
	details, err := c.details()
	if err != nil {
		return err
	}
	records := s.result.Records[len(s.result.Records)-len(s.subjects):]
	for i, subject := range s.subjects {
		d := details[subject]
		records[i].Before, records[i].After = d.before.detach(), d.after.detach()
	}
	return nil
}

// inOrder sorts a batch's events as each FlowFile met them: its birth, what the step did, and its end. A batch lists
// them by the first FlowFile that each happened to.
func inOrder(events []Event) []Event {
	stage := func(t Type) int {
		switch {
		case t.isBirth():
			return 0
		case t == Drop:
			return 2
		}
		return 1
	}
	slices.SortStableFunc(events, func(a, b Event) int { return stage(a.Type) - stage(b.Type) })
	return events
}
