package recordstep

import (
	"context"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// Scope is the property that says how much a bad record takes with it.
type Scope struct {
	// What fails when a record cannot be used: only the record or, as in NiFi, its whole FlowFile, of which nothing is passed on.
	FailureScope string `prop:"Failure Scope" default:"record" values:"record|flowfile"`
}

// Run is like the function Run, but can fail f whole at its first bad record.
func (s Scope) Run(ctx context.Context, f *sdk.File, service record.ReaderService, work func(*Pass) (sdk.Rel, error)) (sdk.Rel, error) {
	return s.pass(ctx, f, service).transform(work)
}

// Begin is for a sink that works on several FlowFiles at once. Even after an error, the Pass needs Close and then Conclude.
func (s Scope) Begin(ctx context.Context, f *sdk.File, service record.ReaderService) (*Pass, error) {
	p := s.pass(ctx, f, service)
	return p, p.open()
}

func (s Scope) pass(ctx context.Context, f *sdk.File, service record.ReaderService) *Pass {
	return &Pass{ctx: ctx, file: f, service: service, input: f.Input(), allOrNothing: s.FailureScope == "flowfile"}
}
