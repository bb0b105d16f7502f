package recordstep

import (
	"errors"
	"iter"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// Output is a fork that records are written to. Several may be open at once.
type Output struct {
	// File is the fork, to route and give attributes. Set those that the writer reads before the first Write.
	File *sdk.File
	// Written counts the records and tombstones in it.
	Written int

	// WriteRecords calls back, so it runs as a coroutine that lends out its write function.
	resume func() (func(record.Record) error, bool)
	stop   func()
	write  func(record.Record) error
	err    error
	closed bool
}

var errAbandoned = errors.New("the output was abandoned")

// Output forks the FlowFile to write records to. schema is as in record.Output, such as Pass.Schema.
func (p *Pass) Output(writer record.WriterService, schema func() (*record.Schema, error)) *Output {
	o := &Output{File: p.Fork()}
	o.File.SetOrigins(nil) // or each output would make room for the origins of all
	o.resume, o.stop = iter.Pull(func(lend func(func(record.Record) error) bool) {
		o.err = o.File.WriteRecords(p.ctx, p.keeping(writer, true), schema, func(write func(record.Record) error) error {
			if !lend(write) {
				return errAbandoned
			}
			return nil
		})
	})
	if last := len(p.outputs) - 1; last >= 0 && p.outputs[last].closed {
		p.outputs = p.outputs[:last]
	}
	p.outputs = append(p.outputs, o)
	return o
}

func (o *Output) start() bool {
	if o.write == nil {
		o.write, _ = o.resume()
	}
	return o.write != nil
}

// Write adds a record or a tombstone. Return its error from the function given to Each.
func (o *Output) Write(r record.Record) error {
	if !o.start() {
		return o.err
	}
	err := o.write(r)
	if err == nil {
		o.Written++
	}
	return err
}

// Close gives the fork its content, record.count and the writer's attributes.
func (o *Output) Close() error {
	if o.start() {
		o.resume()
	}
	o.write, o.closed = nil, true
	return o.err
}
