package sdk_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// GetEvents reads new events, and confirms them once they are safe.
type GetEvents struct {
	// The server to read from.
	Server API `prop:"Server"`

	Cursor  sdk.State[int64] `state:"cursor"`
	Success sdk.Rel
}

func (p *GetEvents) Traits() sdk.Traits { return sdk.Traits{Period: 5 * time.Second} }

func (p *GetEvents) Poll(ctx context.Context, tx *sdk.Tx) error {
	last, _ := p.Cursor.Get(tx, "last")
	answer, err := p.Server.Call(ctx, "GET", fmt.Sprint("/events?after=", last), nil)
	if err != nil {
		return err
	}
	var events []struct {
		ID   int64
		Text string
	}
	if err := json.Unmarshal(answer, &events); err != nil {
		return fmt.Errorf("read the events after %d: %w", last, err)
	}
	for _, e := range events {
		tx.Receive(fmt.Sprint("/events/", e.ID), []byte(e.Text)).Route(p.Success)
		p.Cursor.Set(tx, "last", e.ID)
		tx.AfterDurable(e.ID)
	}
	return nil
}

func (p *GetEvents) Durable(ctx context.Context, ids []int64) error {
	_, err := p.Server.Call(ctx, "DELETE", fmt.Sprint("/events?through=", slices.Max(ids)), nil)
	return err
}

func ExampleSource() {
	_, err := sdktest.Check(sdk.Source[GetEvents]())
	fmt.Println(err)
	// Output: "Server" is required
}
