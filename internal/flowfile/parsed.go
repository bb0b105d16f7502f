package flowfile

import "sync/atomic"

// Parsed is content in the form that its writer had it in, which spares the next reader the parsing. It is never
// stored, and anyone may drop it.
type Parsed struct{ form atomic.Pointer[any] }

// NewParsed holds a form.
func NewParsed(form any) *Parsed {
	p := new(Parsed)
	p.form.Store(&form)
	return p
}

// Take returns the form, or nil, and lets go of it. A nil Parsed has none.
func (p *Parsed) Take() any {
	if p == nil {
		return nil
	}
	if form := p.form.Swap(nil); form != nil {
		return *form
	}
	return nil
}
