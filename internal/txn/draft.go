package txn

import (
	"context"
	"sync/atomic"
)

// Draft is a call of Transform that can be done again. Within one, a record writer of another process may accept records
// before it has seen them. If it then refuses one, it spoils the draft, and the call is repeated a record at a time.
type Draft struct{ spoiled atomic.Bool }

type draftKey struct{}

// DraftOf returns the draft that ctx belongs to, or nil.
func DraftOf(ctx context.Context) *Draft {
	draft, _ := ctx.Value(draftKey{}).(*Draft)
	return draft
}

// Spoil says that the call went on from an answer that was wrong.
func (d *Draft) Spoil() { d.spoiled.Store(true) }

// Drafted returns a Transform that tries a draft first.
func Drafted(transform func(context.Context, *File) (string, error)) func(context.Context, *File) (string, error) {
	return func(ctx context.Context, f *File) (string, error) {
		draft, mark := new(Draft), f.tx.Mark()
		relationship, err := transform(context.WithValue(ctx, draftKey{}, draft), f)
		if !draft.spoiled.Load() {
			return relationship, err
		}
		f.Undo()
		f.tx.Undo(mark)
		return transform(ctx, f)
	}
}
