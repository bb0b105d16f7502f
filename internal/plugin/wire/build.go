package wire

import (
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/weirflow/weir/internal/decl"
)

// Unit is a component to build.
type Unit struct {
	// Number tells the units of one OpBuild apart, in OpService. The first has 0.
	Number    uint64
	Component string
	Config    decl.Config
}

// Unit adds a unit.
func (w *Writer) Unit(u Unit) *Writer {
	c := &u.Config
	w.Uint(u.Number).Text(u.Component).Count(len(c.Properties))
	for _, p := range c.Properties {
		w.Text(p.Name).Text(p.Text)
	}
	for _, values := range []map[string]string{c.Parameters, c.Variables} {
		w.Count(len(values))
		for _, name := range slices.Sorted(maps.Keys(values)) {
			w.Text(name).Text(values[name])
		}
	}
	return w.Bool(c.Environment).Bool(c.Confined).Texts(c.Sealed)
}

// Unit reads a unit.
func (r *Reader) Unit() Unit {
	values := func() map[string]string {
		all := map[string]string{}
		for range r.Count(0) {
			name := r.Text()
			all[name] = r.Text()
		}
		return all
	}
	return Unit{Number: r.Uint(), Component: r.Text(), Config: decl.Config{
		Properties: ReadList(r, func() decl.Value { return decl.Value{Name: r.Text(), Text: r.Text()} }),
		Parameters: values(), Variables: values(), Environment: r.Bool(), Confined: r.Bool(), Sealed: r.Texts(),
	}}
}

// How the answer to OpService begins.
const (
	ServiceAbroad  = iota // then its number in Weir, its type, its offers and its required keys
	ServiceOpen           // then its number in the plug-in
	ServiceUnbuilt        // then a Unit, for the plug-in to build
)

// Surroundings is what a component's Env can tell without asking.
type Surroundings struct {
	ID, Store string
	Boot      uint64
	LogLevel  slog.Level
}

// Surroundings adds a component's surroundings.
func (w *Writer) Surroundings(s Surroundings) *Writer {
	return w.Text(s.ID).Text(s.Store).Uint(s.Boot).Int(int64(s.LogLevel))
}

// Surroundings reads a component's surroundings.
func (r *Reader) Surroundings() Surroundings {
	return Surroundings{ID: r.Text(), Store: r.Text(), Boot: r.Uint(), LogLevel: slog.Level(r.Int())}
}

// Built is the answer to OpBuild.
type Built struct {
	Problems      []*decl.Problem
	Relationships []Route
	Traits        decl.Traits
	Secrets       []string
	Keys          []string // that a lookup service requires
}

// Route is a relationship of a configured processor.
type Route struct {
	Name     string
	Inactive bool
}

// Built adds what building gave.
func (w *Writer) Built(b Built) *Writer {
	w.Count(len(b.Problems))
	for _, p := range b.Problems {
		w.Text(p.Property).Text(p.Message).Bool(p.Warning).Bool(p.NeedsHost)
	}
	w.Count(len(b.Relationships))
	for _, r := range b.Relationships {
		w.Text(r.Name).Bool(r.Inactive)
	}
	t := b.Traits
	w.Int(int64(t.Batch)).Int(t.BatchBytes).Int(int64(t.Period)).Bool(t.Endless).Bool(t.WithoutInput).Bool(t.DurableInput).Bool(t.OneWorker)
	return w.Texts(b.Secrets).Texts(b.Keys)
}

// Built reads what building gave.
func (r *Reader) Built() Built {
	// The engine multiplies these by the number of workers.
	size := func(most int64) int64 { return min(max(r.Int(), 0), most) }
	return Built{
		Problems: ReadList(r, func() *decl.Problem {
			r.spend(64)
			return &decl.Problem{Property: r.Text(), Message: r.Text(), Warning: r.Bool(), NeedsHost: r.Bool()}
		}),
		Relationships: ReadList(r, func() Route { return Route{Name: r.Text(), Inactive: r.Bool()} }),
		Traits: decl.Traits{
			Batch: int(size(1 << 30)), BatchBytes: size(1 << 50), Period: time.Duration(r.Int()),
			Endless: r.Bool(), WithoutInput: r.Bool(), DurableInput: r.Bool(), OneWorker: r.Bool(),
		},
		Secrets: r.Texts(), Keys: r.Texts(),
	}
}
