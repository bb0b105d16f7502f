// Package excerpt finds the text that a record was read from, for formats whose records cannot be written back as
// they came: a reader that picks values out of a log line or a document drops what lies between them.
package excerpt

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// recentBytes is how much is remembered of content that is not in memory.
const recentBytes = 256 << 10

// Text is content that holds one record, in pieces that the records of one input may share.
type Text struct{ Before, Body, After string }

// Bytes joins the pieces.
func (t Text) Bytes() []byte {
	joined := make([]byte, 0, len(t.Before)+len(t.Body)+len(t.After))
	return append(append(append(joined, t.Before...), t.Body...), t.After...)
}

// Reader is a reader that knows the text of the record that it gave last.
type Reader interface {
	record.Reader
	Text() Text
}

// Keeper remembers the texts of what its open readers gave. The zero value is ready to use, also concurrently.
type Keeper struct {
	mu   sync.Mutex
	open []*watched
}

type watched struct {
	Reader
	keeper   *Keeper
	streamed bool

	mu    sync.Mutex
	given []given
	bytes int
}

// given knows a record by the address of its values, which no other record has.
type given struct {
	values *record.Value
	text   Text
}

// Watch returns reader, which reads in, with its texts remembered until it is closed.
func (k *Keeper) Watch(reader Reader, in record.Input) record.Reader {
	w := &watched{Reader: reader, keeper: k, streamed: in.Large != nil}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.open = append(k.open, w)
	return w
}

func (w *watched) Next() (record.Record, error) {
	r, err := w.Reader.Next()
	if err != nil || len(r.Values) == 0 {
		return r, err
	}
	text := w.Text()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.streamed && w.bytes > recentBytes {
		w.given, w.bytes = slices.Delete(w.given, 0, len(w.given)/2+1), 0
	}
	w.given = append(w.given, given{&r.Values[0], text})
	w.bytes += len(text.Body) + 32*len(r.Values)
	return r, nil
}

func (w *watched) Close() error {
	k := w.keeper
	k.mu.Lock()
	k.open = slices.DeleteFunc(k.open, func(other *watched) bool { return other == w })
	k.mu.Unlock()
	return w.Reader.Close()
}

// Find returns the text of r. If that is forgotten, it reads the input again, up to the first record that equals r.
func (k *Keeper) Find(r record.Record, reopen func() (Reader, error)) ([]byte, error) {
	if text, ok := k.recall(r); ok {
		return text.Bytes(), nil
	}
	reader, err := reopen()
	if err != nil {
		return nil, err
	}
	defer reader.Close() //nolint:errcheck // it was only read
	for {
		next, err := reader.Next()
		if err == nil && convert.EqualRecords(&next, &r) {
			return reader.Text().Bytes(), nil
		} else if errors.Is(err, io.EOF) {
			return nil, errors.New("the record is not among those of the content")
		} else if _, bad := errors.AsType[*record.BadError](err); err != nil && !bad {
			return nil, err
		}
	}
}

func (k *Keeper) recall(r record.Record) (Text, bool) {
	if len(r.Values) == 0 {
		return Text{}, false
	}
	k.mu.Lock()
	open := slices.Clone(k.open)
	k.mu.Unlock()
	for _, w := range open {
		if text, ok := w.recall(&r.Values[0]); ok {
			return text, true
		}
	}
	return Text{}, false
}

func (w *watched) recall(values *record.Value) (Text, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, g := range slices.Backward(w.given) {
		if g.values == values {
			return g.text, true
		}
	}
	return Text{}, false
}
