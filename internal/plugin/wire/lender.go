package wire

import (
	"bytes"
	"io"

	"github.com/weirflow/weir/sdk/record"
)

// lender answers a service's questions about what its caller gave it: attributes, large content, and an output.
type lender struct {
	attributes record.Attributes
	large      *io.SectionReader
	writer     *remoteWriter
}

func (l *lender) serve(_ *Talk, op Op, in *Reader, out *Writer) error {
	switch {
	case l == nil:
	case op == opAttribute && l.attributes != nil:
		value, ok := l.attributes.Lookup(in.Text())
		out.Text(value).Bool(ok)
		return nil
	case op == opReadInput && l.large != nil:
		return readInto(out, l.large, in.upTo(1<<61), min(in.upTo(1<<61), 4*chunk))
	case op == opOutputSchema && l.writer != nil:
		return l.writer.tellSchema(out)
	case op == opWriteOutput && l.writer != nil:
		return l.writer.pass(in.body)
	}
	return Unknown(op)
}

// borrowedAttributes are the caller's.
type borrowedAttributes struct{ talk *Talk }

func (a borrowedAttributes) Lookup(name string) (string, bool) {
	answer, err := a.talk.askBack(opAttribute, NewWriter().Text(name))
	if err != nil {
		return "", false // the talk is over, so nobody sees what comes of this
	}
	return answer.Text(), answer.Bool()
}

func readAttributes(t *Talk, in *Reader) record.Attributes {
	if !in.Bool() {
		return nil
	}
	return borrowedAttributes{t}
}

// maxSentInput keeps content that is in memory, of whatever size, within the limit of a message.
const maxSentInput = 16 << 20

func writeInput(w *Writer, in record.Input) *lender {
	l := &lender{attributes: in.Attributes, large: in.Large}
	if len(in.Data) > maxSentInput && in.Large == nil {
		l.large = io.NewSectionReader(bytes.NewReader(in.Data), 0, int64(len(in.Data)))
	}
	if w.Bool(in.Attributes != nil).Bool(l.large != nil); l.large != nil {
		w.Uint(uint64(l.large.Size()))
	} else {
		w.content(in.Data)
	}
	return l
}

func readInput(t *Talk, r *Reader) record.Input {
	in := record.Input{Attributes: readAttributes(t, r)}
	if !r.Bool() {
		in.Data = r.content()
		return in
	}
	in.Large = io.NewSectionReader(&remoteReader{fetch: func(offset, size int64) (*Reader, error) {
		return t.askBack(opReadInput, NewWriter().Uint(uint64(offset)).Uint(uint64(size)))
	}}, 0, r.upTo(1<<61))
	return in
}

func writeAttributeList(w *Writer, list []record.Attribute) {
	w.Count(len(list))
	for _, a := range list {
		w.Text(a.Name).Text(a.Value)
	}
}

func readAttributeList(r *Reader) []record.Attribute {
	return ReadList(r, func() record.Attribute { return record.Attribute{Name: r.OwnText(), Value: r.OwnText()} })
}
