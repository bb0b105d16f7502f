package httpclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

const (
	retryAlways = "Retry Always"
	asNiFi      = "As NiFi"
)

// Transform fails the request itself, where returning the error would undo the attributes that tell of it.
func (p *InvokeHTTP) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	i := &invocation{InvokeHTTP: p, tx: f.Tx(), file: f}
	if err := i.run(ctx); err != nil {
		i.fail(err)
		return sdk.Rel{}, nil
	}
	refusal := i.refusal()
	if i.route(refusal); refusal != nil {
		f.Fail(refusal)
	}
	return sdk.Rel{}, nil
}

func (p *InvokeHTTP) Poll(ctx context.Context, tx *sdk.Tx) error {
	if method, _ := p.method(nil); hasBody(method) {
		// NiFi sends nothing either, so an imported step that nothing leads to must not start to.
		if !p.warnedOfBody {
			tx.Env().Log().Warn("nothing is sent, since this method needs a FlowFile; put a GenerateFlowFile before the step", "method", method)
		}
		p.warnedOfBody = true
		return nil
	}
	i := &invocation{InvokeHTTP: p, tx: tx}
	if p.BodyAttribute.IsSet() {
		i.file = tx.Create()
	}
	routesFaults := i.file != nil && p.FaultStrategy == asNiFi
	if err := i.run(ctx); err != nil {
		if !routesFaults || sdk.IsHalt(err) || ctx.Err() != nil {
			return i.judge(err)
		}
		i.fail(err)
		return nil
	}
	switch refusal := i.refusal(); {
	case routesFaults, i.file != nil && !sdk.IsTransient(refusal):
		i.route(refusal)
	case i.file != nil || !p.AlwaysRespond:
		return refusal
	}
	return nil
}

func (i *invocation) run(ctx context.Context) error {
	r, address, err := i.newRequest(i.file)
	if err != nil {
		return err
	}
	i.request, i.first, i.gets = r, r.url, r.method == http.MethodGet
	if err := i.waitAsAsked(ctx); err != nil {
		return err
	}
	started := time.Now()
	if i.answer, err = i.client.do(ctx, r); err != nil {
		return err
	}
	defer i.answer.close()
	if i.file != nil {
		i.file.Sent(network.Address(i.first))
	}
	i.noteRetryAfter()
	return i.take(i.statusAttributes(address, time.Since(started)))
}

// route sends on a request that was answered.
func (i *invocation) route(refusal error) {
	switch {
	case refusal == nil:
		i.file.Route(i.Original)
	case sdk.IsTransient(refusal):
		i.file.Penalize()
		i.file.Route(i.Retry)
	default:
		if i.PenalizeNoRetry {
			i.file.Penalize()
		}
		i.file.Route(i.NoRetry)
	}
}

// fail sends on a request that was not answered.
func (i *invocation) fail(fault error) {
	i.file.Set(attrFaultClass, javaClass(fault))
	i.file.Set(attrFaultMessage, fault.Error())
	i.file.Penalize()
	i.file.Route(i.Failure)
	i.file.Fail(i.judge(fault))
}

// judge marks the fault of a request without a whole answer by what is to come of it.
func (i *invocation) judge(fault error) error {
	if i.request == nil || sdk.IsHalt(fault) {
		return fault
	}
	err := i.client.blame(i.request, fault)
	switch {
	case i.FaultStrategy == asNiFi:
		return errors.New(err.Error())
	case i.request.mayHaveActed && (sdk.IsHalt(err) || sdk.IsTransient(err) && i.FaultStrategy != retryAlways):
		return fmt.Errorf("%s; the request is not sent again, since the server may have acted on it", err.Error())
	}
	return err
}

// askedRest is a server's wish not to be called for a while.
type askedRest struct {
	origin string
	until  time.Time
}

// longestRest keeps a server from holding up the step's stop for long.
const longestRest = 30 * time.Second

func (i *invocation) noteRetryAfter() {
	if i.FaultStrategy == asNiFi || !network.PassingStatus(i.answer.status) {
		return
	}
	if wait := network.RetryAfter(i.answer.retryHeader()); wait > 0 {
		i.rest.Store(&askedRest{origin(i.first), time.Now().Add(min(wait, longestRest))})
	}
}

func (i *invocation) waitAsAsked(ctx context.Context) error {
	rest := i.rest.Load()
	if rest == nil || time.Until(rest.until) <= 0 || rest.origin != origin(i.first) {
		return nil
	}
	select {
	case <-time.After(time.Until(rest.until)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
