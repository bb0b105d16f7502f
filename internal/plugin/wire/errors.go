package wire

import (
	"context"
	"errors"
	"io"

	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/sdk/record"
)

// An error crosses as its text and its marks.
const (
	isError = 1 << iota
	isEOF   // io.EOF itself, which readers compare with ==
	isTransient
	isPause
	isHalt
	isLost
	isBad
	isPanic
	isDamage
	firstSentinel
)

// sentinels are the errors that errors.Is still finds on the other side. The list only grows.
var sentinels = []error{context.Canceled, context.DeadlineExceeded, io.EOF, io.ErrUnexpectedEOF, record.ErrSchemaChanged}

// Error adds an error, or nil.
func (w *Writer) Error(err error) *Writer {
	if err == nil {
		return w.Uint(0)
	}
	bad, _ := errors.AsType[*record.BadError](err)
	panicked, _ := errors.AsType[*txn.PanicError](err)
	_, damaged := errors.AsType[*store.DamageError](err)
	ended := err == io.EOF //nolint:errorlint // one that wraps it keeps its own text
	marks := isError | bit(ended, isEOF) | bit(txn.IsTransient(err), isTransient) | bit(txn.Pauses(err), isPause) |
		bit(txn.IsHalt(err), isHalt) | bit(txn.IsLost(err), isLost) | bit(bad != nil, isBad) | bit(panicked != nil, isPanic) | bit(damaged, isDamage)
	for i, sentinel := range sentinels {
		marks |= bit(errors.Is(err, sentinel), firstSentinel<<i)
	}
	w.Uint(marks).Text(err.Error())
	if bad != nil {
		w.Bytes(bad.Content).Text(bad.Error())
	}
	if panicked != nil {
		w.Text(panicked.Value).Text(panicked.Stack)
	}
	return w
}

// Error reads an error, or nil.
func (r *Reader) Error() error {
	marks := r.Uint()
	if marks == 0 || !r.spend(256) {
		return nil
	}
	text := r.OwnText()
	if marks&isEOF != 0 {
		return io.EOF
	}
	crossed := &crossedError{text: text}
	for i, sentinel := range sentinels {
		if marks&(firstSentinel<<i) != 0 {
			crossed.causes = append(crossed.causes, sentinel)
		}
	}
	if marks&isBad != 0 {
		crossed.causes = append(crossed.causes, &record.BadError{Content: r.Bytes(), Err: errors.New(r.OwnText())})
	}
	if marks&isPanic != 0 {
		crossed.causes = append(crossed.causes, &txn.PanicError{Value: r.OwnText(), Stack: r.OwnText()})
	}
	if marks&isDamage != 0 {
		crossed.causes = append(crossed.causes, &store.DamageError{File: "the content", Cause: text})
	}
	switch {
	case marks&isHalt != 0:
		return &txn.HaltError{Err: crossed}
	case marks&isLost != 0:
		return &txn.LostError{Err: crossed}
	case marks&isTransient != 0:
		return &txn.TransientError{Err: crossed, Pauses: marks&isPause != 0}
	}
	return crossed
}

// crossedError is an error of the other process. It is one error, where Unwrap would make it look like several.
type crossedError struct {
	text   string
	causes []error
}

func (e *crossedError) Error() string        { return e.text }
func (e *crossedError) Is(target error) bool { return errors.Is(errors.Join(e.causes...), target) }
func (e *crossedError) As(target any) bool   { return errors.As(errors.Join(e.causes...), target) }
