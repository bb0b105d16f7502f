package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/txn"
)

const (
	success = "success"
	failure = "failure"
)

var errUndecided = errors.New("the component neither routed nor dropped this FlowFile")

// judge returns why an input must stay in its queue and be tried again, or nil if its results may commit.
// Several workers call it at once, so it changes nothing but the FlowFiles.
func (r *runner) judge(j *job, input *txn.File) error {
	return r.judgeTree(j, input, r.attempts[input.Entry()] < r.spec.Retry.Attempts, true)
}

func (r *runner) judgeTree(j *job, f *txn.File, attemptsLeft, counted bool) error {
	if fault := r.judgeOne(j, f, attemptsLeft, counted); fault != nil {
		return fault
	}
	for child := f.FirstChild(); child != nil; child = child.Sibling() {
		// A sink's rejected record is no reason to deliver the rest of its FlowFile again.
		if fault := r.judgeTree(j, child, attemptsLeft, r.spec.Component.Kind != decl.Sink); fault != nil {
			return fault
		}
	}
	return nil
}

// attempt is a fault that counts towards the step's retry setting.
type attempt struct{ error }

func (r *runner) judgeOne(j *job, f *txn.File, attemptsLeft, counted bool) error {
	fate, relationship, err := f.Outcome()
	switch fate {
	case txn.Undecided:
		f.Fail(errUndecided)
		return nil
	case txn.Dropped, txn.Held:
		return nil
	case txn.Failed:
		if txn.IsHalt(err) || txn.IsLost(err) || r.untilAbort.Err() != nil {
			return err
		}
		relationship = r.failureRelationship(j, relationship, err)
	case txn.Routed:
	}

	limited := slices.Contains(r.spec.Retry.On, relationship)
	if limited && (!attemptsLeft || !counted) {
		return nil
	}
	if limited {
		return &attempt{cmp.Or(err, routedTo(relationship))}
	}
	passing := err != nil && txn.IsTransient(err)
	if r.role(relationship) == decl.Retry {
		passing = j.routes[relationship] == nil
	}
	if passing {
		return cmp.Or(err, routedTo(relationship))
	}
	return nil
}

func routedTo(relationship string) error { return fmt.Errorf("routed to %q", relationship) }

// failureRelationship returns where a failed FlowFile goes, or "" if the step has no such relationship.
func (r *runner) failureRelationship(j *job, chosen string, err error) string {
	want := decl.Failure
	if txn.IsTransient(err) && !j.poll {
		want = decl.Retry
	}
	if chosen != "" && r.role(chosen) == want {
		return chosen
	}
	found := ""
	for _, rel := range r.Relationships {
		if rel.Role == want && !rel.Inactive && (found == "" || rel.Name == failure) {
			found = rel.Name
		}
	}
	return found
}

func (r *runner) role(relationship string) decl.Role {
	for i := range r.Relationships {
		if r.Relationships[i].Name == relationship {
			return r.Relationships[i].Role
		}
	}
	if relationship == success && r.spec.Component.Kind == decl.Sink {
		return decl.Optional
	}
	return ""
}
