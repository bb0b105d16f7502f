package wire

import "github.com/weirflow/weir/internal/txn"

// Slice heads a call of Transform. The slices of a batch run in order, as each takes a baton from the one before it. If that
// one stopped early, the rest are answered without results.
type Slice struct {
	Takes, Passes uint64 // the numbers of batons; 0 before the first slice and after the last
	StopAt        []string
}

// Send writes the slice, and what its mirror starts from. Only the newest loan of ids can be given back, so a slice that
// follows another asks for its own.
func (s Slice) Send(w *Writer, inputs []*txn.File, habits Habits) *Original {
	return send(w.Uint(s.Takes).Uint(s.Passes).Texts(s.StopAt), inputs[0].Tx(), inputs, habits, s.Takes == 0)
}

// Slice reads what Slice.Send wrote, up to what is for Receive.
func (r *Reader) Slice() Slice { return Slice{Takes: r.Uint(), Passes: r.Uint(), StopAt: r.Texts()} }
