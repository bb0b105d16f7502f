package json

import (
	"errors"
	"sync"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/shape"
	"github.com/weirflow/weir/sdk/record"
)

// ErrSeveralDocuments reports more JSON after the end of a document.
var ErrSeveralDocuments = errors.New("not one JSON document: another starts after its end")

// Documents reads whole documents of any kind, which may have comments. It is safe for concurrent use.
type Documents struct{ builders sync.Pool }

// NewDocuments returns Documents that refuse a longer string.
func NewDocuments(maxStringBytes int) *Documents {
	options, shapes := &ReadOptions{MaxStringBytes: maxStringBytes}, shape.NewCache()
	return &Documents{sync.Pool{New: func() any { return &builder{options: options, shapes: shapes} }}}
}

// Read returns the value of a UTF-8 text, whose bytes it shares. Its objects are records.
func (ds *Documents) Read(text []byte) (record.Value, error) {
	v, err := ds.readStandard(text)
	if !errors.Is(err, errMalformed) {
		return v, err
	}
	standard, err := StripComments(formats.Share(text))
	if err != nil {
		return record.Value{}, err
	}
	return ds.readStandard([]byte(standard))
}

func (ds *Documents) readStandard(text []byte) (record.Value, error) {
	b := ds.builders.Get().(*builder)
	b.text = text
	b.rewind()
	v, err := b.value(0)
	if next := b.next(); err == nil && (next == '{' || next == '[') {
		err = ErrSeveralDocuments
	} else if err == nil && b.pos < len(text) {
		err = errMalformed
	}
	if b.arena.Next(len(text)); len(text) <= formats.MaxPooled {
		ds.builders.Put(b)
	}
	return v, err
}
