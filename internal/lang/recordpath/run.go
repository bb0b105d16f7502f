package recordpath

import (
	"fmt"
	"slices"
	"sync"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

// maxPooledFields is the most that a run may have grown to, and still be used again.
const maxPooledFields = 4096

var errTooManyVisits = fmt.Errorf("the path visits more than the limit of %d fields", MaxVisits)

// node is a part of a path that gives values. It pushes them on the run's stack.
type node interface {
	eval(x *run, s scope) error
}

// scope is what `/` and `.` stand for.
type scope struct{ root, current *Field }

// run is the working memory for one path on one record.
type run struct {
	text   string
	record record.Record
	root   Field
	stack  []Field
	kept   []Field // fields that others point to, so it is replaced and never moved
	edits  []edit
	ways   []*Field // of all the edits
	visits int
	built  int // bytes of text
}

var runs = sync.Pool{New: func() any { return new(run) }}

func startRun(p *Path, r record.Record) *run {
	x := runs.Get().(*run)
	x.text, x.record = p.text, r
	x.root = Field{Name: "root", Value: record.Nested(&x.record), place: place{root: true}}
	return x
}

func (x *run) release() {
	if max(cap(x.stack), cap(x.kept)) > maxPooledFields {
		return
	}
	clear(x.stack)
	clear(x.kept)
	clear(x.edits)
	clear(x.ways)
	*x = run{stack: x.stack[:0], kept: x.kept[:0], edits: x.edits[:0], ways: x.ways[:0]}
	runs.Put(x)
}

func (x *run) push(f Field) {
	x.visits++
	x.stack = append(x.stack, f)
}

// drop takes the fields from base to end out of the stack.
func (x *run) drop(base, end int) { x.stack = slices.Delete(x.stack, base, end) }

func (x *run) keep(f Field) *Field {
	if len(x.kept) == cap(x.kept) {
		x.kept = make([]Field, 0, min(2*cap(x.kept)+8, maxPooledFields))
	}
	x.kept = append(x.kept, f)
	return &x.kept[len(x.kept)-1]
}

// build accounts for text that a function makes.
func (x *run) build(bytes int) error {
	if x.built += bytes; x.built > java.MaxTextBytes {
		return java.ErrTextTooLong
	}
	return nil
}

// first returns the first field that n gives, if any.
func (x *run) first(n node, s scope) (f Field, found bool, err error) {
	if constant, ok := n.(*literal); ok {
		return Field{Value: constant.value}, true, nil
	}
	base := len(x.stack)
	if err = n.eval(x, s); err == nil && len(x.stack) > base {
		f, found = x.stack[base], true
		x.drop(base, len(x.stack))
	}
	return f, found, err
}

type literal struct{ value record.Value }

func (l *literal) eval(x *run, _ scope) error {
	x.push(Field{Value: l.value})
	return nil
}

// route goes by steps from the root, or from the current field.
type route struct {
	at       int
	relative bool
	steps    []step
}

func (r *route) eval(x *run, s scope) error {
	base := len(x.stack)
	if r.relative {
		x.push(*s.current)
	} else {
		x.push(*s.root)
	}
	for _, step := range r.steps {
		end := len(x.stack)
		for i := base; i < end; i++ {
			if err := step.from(x, s, x.keep(x.stack[i])); err != nil {
				return err
			}
			if x.visits > MaxVisits {
				return errorAt(x.text, r.at, errTooManyVisits)
			}
		}
		x.drop(base, end)
	}
	var whole *record.Record
	for i := base; i < len(x.stack); i++ {
		// The run's record is pooled, and an Editor changes its values in place, so neither may become a value.
		if f := &x.stack[i]; f.Value.Record() == &x.record {
			if whole == nil {
				whole = &record.Record{Schema: x.record.Schema, Values: slices.Clone(x.record.Values)}
			}
			f.Value = record.Nested(whole)
		}
	}
	return nil
}
