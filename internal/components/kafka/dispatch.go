package kafka

import (
	"context"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// shipment is one FlowFile on its way out. Nothing is done to the FlowFile until all attempts are over.
type shipment struct {
	file      *sdk.File
	err       error // why it fails, or if that is no fault of its own, why it stays queued
	delivered bool
	tally
}

// tally is what the last attempt made of a FlowFile.
type tally struct {
	topic              string
	cut                bool // all its messages have been made
	made, acknowledged int
	skipped            int // tombstones
	rejected           []rejection
}

// rejection is a record that fails alone.
type rejection struct {
	content []byte
	origin  *record.Origin
	err     error
}

func (s *shipment) stays() bool { return meetsAny(s.err) }

// dispatch is the work on one batch of FlowFiles.
type dispatch struct {
	*producer
	ctx     context.Context
	window  window
	missing map[string]error // topics that were waited for already
}

// errTorn says that a FlowFile failed after some of its messages were written, so its transaction must abort.
var errTorn = errors.New("a FlowFile failed part-way")

// refusal is the cluster's lasting verdict on some of a transaction's messages. It does not say which.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// publish marks each shipment as delivered or failed, up to the first that must stay queued. It returns the fault
// of the connection that kept it from going on, if there was one.
func (p *producer) publish(ctx context.Context, shipments []*shipment) error {
	d := &dispatch{producer: p, ctx: ctx, missing: map[string]error{}}
	d.window.limit = maxWindow
	if limit := p.conn.tuning.windowBytes; limit > 0 {
		d.window.limit = min(limit, maxWindow)
	}
	fault := d.isolate(shipments)
	if fault != nil {
		p.disconnect()
	}
	return lasting(fault)
}

// isolate repeats a transaction without the FlowFiles that spoil it, halving it if need be to find them.
func (d *dispatch) isolate(shipments []*shipment) error {
	for {
		if i := slices.IndexFunc(shipments, (*shipment).stays); i >= 0 {
			shipments = shipments[:i]
		}
		shipments = slices.DeleteFunc(slices.Clone(shipments), func(s *shipment) bool { return s.err != nil })
		if len(shipments) == 0 {
			return nil
		}
		err := d.attempt(shipments)
		refused, isRefusal := errors.AsType[refusal](err)
		if !isRefusal && !errors.Is(err, errTorn) {
			return err
		}
		if d.end(d.ctx, kgo.TryAbort) != nil {
			d.disconnect() // connecting again aborts it too
		}
		switch half := len(shipments) / 2; {
		case !isRefusal:
		case isAny(err, kerr.MessageTooLarge, kerr.RecordListTooLarge) && d.window.limit > smallWindow:
			d.window.limit = smallWindow // the topic's limit applies to a whole batch
		case half == 0:
			d.fail(shipments[0], refused.error)
		default:
			if err := d.isolate(shipments[:half]); err != nil || slices.ContainsFunc(shipments[:half], (*shipment).stays) {
				return err
			}
			shipments = shipments[half:]
		}
	}
}

// attempt sends shipments, in one transaction if those are on.
func (d *dispatch) attempt(shipments []*shipment) (err error) {
	if err := d.connect(d.ctx); err != nil {
		return err
	}
	if err := d.begin(); err != nil {
		return err
	}
	d.window.reset()
	for _, s := range shipments {
		s.tally = tally{}
	}
	if err = d.sendAll(shipments); err == nil {
		err = d.end(d.ctx, kgo.TryCommit)
	}
	for _, s := range shipments {
		s.delivered = s.err == nil && s.cut && s.acknowledged == s.made && (err == nil || !d.Transactions)
	}
	return err
}

func (d *dispatch) sendAll(shipments []*shipment) error {
	for _, s := range shipments {
		err := d.cutUp(s)
		if broken, ok := errors.AsType[brokenError](err); ok {
			return broken.error
		}
		if s.cut = err == nil; err != nil && s.err == nil {
			d.fail(s, err)
		}
		if s.err != nil && s.acknowledged > 0 && d.Transactions {
			return errTorn
		}
		if s.stays() {
			break
		}
	}
	return d.flush()
}

func (d *dispatch) fail(s *shipment, err error) {
	if s.err = err; d.OnFailure == "Rollback" {
		s.err = sdk.Transient(err)
	}
}
