package sdk_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/store/storetest"
	"github.com/weirflow/weir/sdk"
)

// Three releases of one source. The test kit cannot change a component's code, so these run in the engine itself.
type (
	release1 struct {
		Cursor sdk.State[int] `state:"cursor"`
	}
	release2 struct {
		Cursor sdk.State[struct{ Row int }] `state:"cursor" version:"2"`
	}
	release2Unprepared struct {
		Cursor sdk.State[int] `state:"cursor" version:"2"`
	}
)

func (p *release1) Poll(_ context.Context, tx *sdk.Tx) error {
	row, _ := p.Cursor.Get(tx, "")
	p.Cursor.Set(tx, "", row+7)
	return nil
}

func (p *release2) UpgradeState(name string, version int, value []byte) ([]byte, error) {
	if name != "cursor" || version != 1 {
		return nil, fmt.Errorf("asked for version %d of %s", version, name)
	}
	return fmt.Appendf(nil, `{"Row":%s}`, value), nil
}

func (p *release2) Poll(_ context.Context, tx *sdk.Tx) error {
	cursor, _ := p.Cursor.Get(tx, "")
	if cursor.Row == 0 || cursor.Row%7 != 0 {
		return sdk.Halt(fmt.Errorf("the row is %d", cursor.Row))
	}
	p.Cursor.Set(tx, "", cursor)
	return nil
}

func (p *release2Unprepared) Poll(_ context.Context, tx *sdk.Tx) error {
	row, _ := p.Cursor.Get(tx, "")
	p.Cursor.Set(tx, "", row)
	return nil
}

func TestStoredStateIsUpgradedOrElseKeptUntouched(t *testing.T) {
	disk := storetest.NewDisk(1)
	for i, c := range []struct {
		source sdk.Component
		want   string
	}{
		{sdk.Source[release1](), ""},
		{sdk.Source[release2Unprepared](), "stored as version 1, and this component reads version 2"},
		{sdk.Source[release2](), ""},
		{sdk.Source[release1](), "stored as version 2, and this component reads version 1"},
		{sdk.Source[release2](), ""},
	} {
		e, err := engine.Open(engine.Options{Log: slog.New(slog.DiscardHandler), OpenStore: disk.Open})
		if err != nil {
			t.Fatal(err)
		}
		component := *decl.Handle(c.source).Component()
		component.Name = "Source"
		if err = e.Apply(t.Context(), &plan.Plan{Steps: []plan.Step{{Unit: plan.Unit{ID: "source", Component: &component}}}}, false); err == nil {
			err = e.Run(t.Context(), engine.RunOptions{UntilIdle: true, NoRecovery: true})
		}
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("run %d ended with %v, want %q", i, err, c.want)
		}
		if err := e.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
