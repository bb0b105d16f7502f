package decl

import (
	"context"
	"reflect"
	"time"

	"github.com/weirflow/weir/internal/txn"
)

// Bridge is how this package reaches the SDK's types, which it cannot import.
type Bridge struct {
	// Special returns the behaviour of the SDK type that pointer points to, if it is one.
	Special func(pointer any) (Special, bool)
	// Hooks returns the methods of a built component.
	Hooks func(component any) Hooks
	// Check returns what is wrong with the signatures of a component's optional methods.
	Check func(pointer reflect.Type) error
}

// Special is an SDK type that can stand in a component's struct. It has Describe and Bind, Route, or Store.
type Special struct {
	// Describe fills in what the type says about its property, and returns a pointer to the type of value inside
	// it, or nil.
	Describe func(*Property) (inner any)
	Bind     func(Setting) error
	Dynamic  bool // Bind is called for each user-named property

	Route func(name string)
	Store func(state State, component any)
}

// Hooks is a component's methods, as the engine calls them. Those that it lacks are nil.
type Hooks struct {
	Transform func(context.Context, *txn.File) (relationship string, err error)
	Poll      func(context.Context, *txn.Tx) error
	Batch     func(context.Context, *txn.Tx, []*txn.File) error // Send or Process
	// Ahead gives a Transform for these inputs, in this order, which works on many at once. It runs no further ahead than
	// a FlowFile that fails for a passing fault or goes to one of stopAt, where "" stands for any failure. The caller
	// calls end once it wants no more results.
	Ahead func(files []*txn.File, stopAt []string) (transform func(context.Context, *txn.File) (string, error), end func())

	Open    func(context.Context, *txn.Env) error
	Finish  func(context.Context) error
	Close   func(context.Context) error
	Verify  func(context.Context) error
	Durable func(ctx context.Context, notes [][]byte) error
	Seek    func(ctx context.Context, tx *txn.Tx, position string) (string, error)
	// Lost returns why the open value is gone with its process, or nil. Open then makes a new one.
	Lost func() error

	Confine  func() error
	Validate func() error
	Routes   func() []string
	Traits   func() Traits
}

// Traits is how a configured processor wants to be run. The SDK's Traits documents it.
type Traits struct {
	Batch        int
	BatchBytes   int64
	Period       time.Duration
	Endless      bool
	WithoutInput bool
	DurableInput bool
	OneWorker    bool
}

// Problem is something wrong with a component's settings.
type Problem struct {
	Property string // as the user spelled it; empty if no one property is at fault
	Message  string
	Warning  bool
	// NeedsHost says that it would be no mistake if the config were not confined.
	NeedsHost bool
	// Fault is what kept the settings from being checked, if that is all that is known to be wrong.
	Fault error
}

func (p *Problem) Unwrap() error { return p.Fault }

func (p *Problem) Error() string {
	if p.Property == "" {
		return p.Message
	}
	return `"` + p.Property + `" ` + p.Message
}
