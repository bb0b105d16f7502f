package plugin

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/weirflow/weir/internal/decl"
)

// Program is a loaded plug-in.
type Program struct{}

// Status is how a plug-in's process fares.
type Status struct {
	Running   bool
	PID       int // 0 unless it runs
	Restarts  int // after faults
	LastFault string
	FaultTime time.Time
}

// Load starts the program at path and reads its declarations.
func Load(context.Context, string, *slog.Logger) (*Program, error) {
	return nil, errors.New("plug-ins are not built yet")
}

func (p *Program) Name() string                  { return "" }
func (p *Program) Version() string               { return "" }
func (p *Program) Components() []*decl.Component { return nil }
func (p *Program) Status() Status                { return Status{} }
func (p *Program) Close() error                  { return nil }
