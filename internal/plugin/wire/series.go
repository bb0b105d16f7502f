package wire

import "context"

// Series is calls that are all sent before the first answer is read, so that both processes work at once. They are admitted
// as one. Every call that is sent must have its Answer read, and what it asks back waits until then.
type Series struct {
	ctx   context.Context
	link  *Link
	op    Op
	leave func(error)
	talks []*Talk
}

// Series begins a series of at least one call.
func (l *Link) Series(ctx context.Context, op Op) (*Series, error) {
	leave, err := l.admit(ctx, op)
	return &Series{ctx: ctx, link: l, op: op, leave: leave}, err
}

// Send makes the next call.
func (s *Series) Send(message *Writer) {
	t := s.link.begin(s.ctx, kindCall)
	t.request(s.op, message)
	s.talks = append(s.talks, t)
}

// Answer waits for the oldest call.
func (s *Series) Answer(serve Handler) (*Reader, error) {
	t := s.talks[0]
	answer, err := t.hear(s.op, serve)
	t.End()
	if s.talks = s.talks[1:]; len(s.talks) == 0 {
		s.leave(err)
	}
	return answer, err
}
