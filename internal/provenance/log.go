package provenance

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store"
)

// Source is the part of a store.Store that provenance is read from.
type Source interface {
	Recovered() *store.Snapshot
	ReadProvenance(newestFirst bool) iter.Seq2[[]byte, error]
}

// Log answers questions from the provenance that checkpoints have saved. It has no index, since that would cost every
// flow all the time: each question is a scan. It is safe for concurrent use, also while the flow runs.
type Log struct {
	source Source
	store  flowfile.StoreID
}

// NewLog returns the log of a store.
func NewLog(source Source) *Log { return &Log{source: source, store: source.Recovered().ID} }

// The bounds on the records of one answer.
const (
	DefaultLimit = 1000
	MaxLimit     = 10_000
)

func checkLimit(limit int) (int, error) {
	switch {
	case limit < 0 || limit > MaxLimit:
		return 0, fmt.Errorf("the limit is %d, and must be from 1 to %d", limit, MaxLimit)
	case limit == 0:
		return DefaultLimit, nil
	}
	return limit, nil
}

// Result is an answer.
type Result struct {
	Records []Record
	// More says that a limit left something out.
	More bool
	// Damage lists the parts of the log that could not be read, and so were passed over.
	Damage []string
}

// Record is one event of one FlowFile.
type Record struct {
	Time         time.Time
	Step         string
	Type         Type
	ID           flowfile.ID
	UUID         string
	Relationship string
	Note         string
	Parents      IDs // of a Fork, Join or Clone; records may share it

	// Entry is set on the Create or Receive of a FlowFile that a search found by a key other than its uuid.
	Entry *Entry
	// Before and After are set if the query asks for them and the step kept them. Before is nil where the FlowFile
	// was made from nothing, and its parent where it was forked. After is nil where the step dropped it.
	Before, After *Sample
}

// records makes the records of one event. They share nothing with its chunk.
type records struct {
	common  Record
	store   flowfile.StoreID
	parents *cursor // if they are pairwise
}

func (l *Log) recordsOf(b *Batch, e *Event) records {
	r := records{store: l.store, common: Record{
		Time: b.Time, Step: strings.Clone(b.Step), Type: e.Type,
		Relationship: strings.Clone(e.Relationship), Note: strings.Clone(e.Note), Parents: e.Parents,
	}}
	if e.Pairwise {
		r.parents = &cursor{ids: e.Parents}
	}
	return r
}

func (r *records) at(place int, id flowfile.ID) Record {
	record := r.common
	record.ID, record.UUID = id, r.store.UUID(id)
	if r.parents != nil {
		record.Parents = IDs{{First: r.parents.at(place), Count: 1}}
	}
	return record
}

// errEnough ends a scan early.
var errEnough = errors.New("enough was found")

// scan visits the chunks until visit returns errEnough. Any other error of visit is damage, which goes in result.
func (l *Log) scan(ctx context.Context, newestFirst bool, result *Result, visit func(*chunk) error) error {
	for data, err := range l.source.ReadProvenance(newestFirst) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if _, damaged := errors.AsType[*store.DamageError](err); damaged {
			result.addDamage(err.Error())
			continue
		} else if err != nil {
			return fmt.Errorf("read provenance: %w", err)
		}
		c, err := parseChunk(data)
		if err == nil {
			err = visit(c)
		}
		if errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			result.addDamage("a checkpoint's provenance cannot be read: " + err.Error())
		}
	}
	return nil
}

func (r *Result) addDamage(what string) {
	if !slices.Contains(r.Damage, what) {
		r.Damage = append(r.Damage, what)
	}
}
