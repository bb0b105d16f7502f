package workspace

import (
	"cmp"
	"context"
	"fmt"

	"github.com/weirflow/weir/internal/server/api"
)

// Restore makes a new revision that is all that an earlier one was.
func (f *Flow) Restore(ctx context.Context, terms Terms, number int64) (*Outcome, error) {
	earlier, err := f.Revision(ctx, "body.to", number)
	if err != nil {
		return nil, err
	}
	return f.Edit(ctx, restoring(terms, earlier, fmt.Sprintf("Restore revision %d", number), func(*Heading) {}))
}

// Undo takes back the last edit that has not been taken back, whoever made it.
func (f *Flow) Undo(ctx context.Context, terms Terms) (*Outcome, error) {
	present := f.Current()
	return f.travel(ctx, terms, present, "undo", present.Undo, func(to *Revision, h *Heading) { h.Undo, h.Redo = to.Undo, present.Number })
}

// Redo takes back the last Undo.
func (f *Flow) Redo(ctx context.Context, terms Terms) (*Outcome, error) {
	present := f.Current()
	return f.travel(ctx, terms, present, "redo", present.Redo, func(to *Revision, h *Heading) { h.Undo, h.Redo = present.Number, to.Redo })
}

func (f *Flow) travel(ctx context.Context, terms Terms, present *Revision, verb string, number int64, link func(*Revision, *Heading)) (*Outcome, error) {
	if err := present.expected(terms.Base); err != nil {
		return nil, err
	} else if number == 0 {
		return nil, api.Conflict("body.revision", "there is nothing to %s", verb)
	}
	to, err := f.Revision(ctx, "body.revision", number)
	if err != nil {
		return nil, err
	}
	change := restoring(terms, to, fmt.Sprintf("%s, to revision %d", verb, number), func(h *Heading) { link(to, h) })
	change.stepping, change.AwaitHost = true, true // a step that waited for the grant comes back waiting
	return f.Edit(ctx, change)
}

func restoring(terms Terms, earlier *Revision, comment string, travel func(*Heading)) Change {
	terms.Comment = cmp.Or(terms.Comment, comment)
	return Change{Terms: terms, Field: "body.revision", travel: travel, Make: func(d *Draft) error {
		d.Restore(earlier)
		return nil
	}}
}

// expected refuses a change that was made against another revision.
func (r *Revision) expected(base int64) error {
	if base == r.Number {
		return nil
	}
	return api.Stale("body.revision", r.Number,
		"the flow is at revision %d, by %s, and this change was made against %d; look at what changed, and make it again",
		r.Number, r.Author, base)
}
