package script

import (
	"context"

	"github.com/weirflow/weir/internal/kit/js"
	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// PerRecord is the properties of a processor that runs a script for each record.
type PerRecord struct {
	// Reads the incoming records.
	Reader record.ReaderService `prop:"Record Reader"`
	// Writes the outgoing records.
	Writer record.WriterService `prop:"Record Writer"`
	recordstep.Scope
	// The script's language. It must be set to ECMAScript or JavaScript: the default is NiFi's, and is refused.
	Engine string `prop:"Script Engine" was:"Script Language" default:"Groovy"`
	Script
}

// Validate compiles the script.
func (p *PerRecord) Validate() error {
	return p.prepare(p.Engine, func(source string) (*js.Program, error) { return js.CompileBody(source, "record", "recordIndex") })
}

// evaluator runs the script for the records of one FlowFile, in a runtime of its own.
type evaluator struct {
	ctx     context.Context
	program *js.Program
	options js.Options
	file    *sdk.File

	runtime *js.Runtime // from the first record on
	body    js.Function
	index   int
}

func (p *PerRecord) evaluator(ctx context.Context, f *sdk.File) *evaluator {
	return &evaluator{ctx: ctx, program: p.Program(), options: p.RuntimeOptions(), file: f}
}

// evaluate gives the script's result for r to use.
func (e *evaluator) evaluate(r *record.Record, use func(js.Value) error) (err error) {
	if e.runtime == nil {
		e.runtime = js.New(e.ctx, e.program, e.options)
		e.runtime.Set("attributes", js.Attributes{Of: e.file})
		if e.body, err = e.runtime.Start(); err != nil {
			return err
		}
	}
	e.index++
	return blame(e.ctx, e.runtime.Do(func() error {
		result, err := e.runtime.Call(e.body, record.Nested(r), e.index-1)
		if err != nil {
			return err
		}
		return use(result)
	}))
}
