package xml

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"sync"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/excerpt"
	"github.com/weirflow/weir/sdk/record"
)

const (
	// maxKeptBytes is the most content that is parsed only once, by keeping its trees from the survey.
	maxKeptBytes = 64 << 10
	// maxSchemaBytes bounds the keys of the inferred schemas that are kept, and so the schemas.
	maxSchemaBytes = 256 << 10
)

// ReadOptions says how to read any content.
type ReadOptions struct {
	Formats convert.Formats
	// Charset overrides the declaration, unless it is UTF-8.
	Charset charset.Charset
	// Lists has the names, or the ends of paths such as items/item, that are inferred as lists however often they occur.
	Lists []string
}

// Readers makes readers that share their options and inferred schemas. It is safe for concurrent use.
type Readers struct {
	options ReadOptions

	mu      sync.Mutex
	schemas map[string]*record.Schema
	bytes   int
}

// NewReaders returns Readers with the given options.
func NewReaders(options ReadOptions) *Readers {
	return &Readers{options: options, schemas: map[string]*record.Schema{}}
}

type reader struct {
	ctx     context.Context // ends the pass that infers
	owner   *Readers
	in      record.Input
	schema  *record.Schema
	trees   *trees
	kept    []tree // all of them, if there is no scanner
	tree    tree
	builder builder
	err     error
}

// Open starts to read. Without a schema, it goes through the whole content once to infer one.
func (rs *Readers) Open(ctx context.Context, in record.Input, layout Layout, schema *record.Schema) excerpt.Reader {
	r := &reader{ctx: ctx, owner: rs, in: in, schema: schema}
	r.builder = builder{formats: &rs.options.Formats, layout: layout, inferred: schema == nil}
	if schema != nil {
		r.trees = r.scan()
	}
	return r
}

func (r *reader) scan() *trees {
	set := r.owner.options.Charset
	return &trees{Scanner: newScanner(r.in, set), layout: r.builder.layout, mark: set.Mark()}
}

func (r *reader) Schema() (*record.Schema, error) {
	if r.schema == nil && r.err == nil {
		r.err = r.infer()
	}
	if r.schema == nil {
		return nil, r.err
	}
	return r.schema, nil
}

func (r *reader) infer() error {
	s := survey{options: &r.owner.options, contentField: r.builder.layout.ContentField}
	keep := r.in.Large == nil && len(r.in.Data) <= maxKeptBytes
	for trees := r.scan(); ; {
		if err := cmp.Or(r.ctx.Err(), trees.next(&r.tree)); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if err := s.add(&r.tree); err != nil {
			return fmt.Errorf("line %d: %w", r.tree.line, err)
		}
		if keep {
			r.kept, r.tree = append(r.kept, r.tree), tree{nodes: make([]node, 0, len(r.tree.nodes))}
		}
	}
	if r.schema = r.owner.intern(s.schema()); !keep {
		r.trees = r.scan()
	}
	return nil
}

func (r *reader) Next() (record.Record, error) {
	if _, err := r.Schema(); err != nil || r.err != nil {
		return record.Record{}, r.err
	}
	if r.trees != nil {
		if err := r.trees.next(&r.tree); err != nil {
			return record.Record{}, err
		}
	} else if len(r.kept) > 0 {
		r.tree, r.kept = r.kept[0], r.kept[1:]
	} else {
		return record.Record{}, io.EOF
	}
	next, err := r.builder.build(&r.tree, r.schema)
	if err != nil {
		return record.Record{}, &record.BadError{Content: r.Text().Bytes(), Err: fmt.Errorf("line %d: %w", r.tree.line, err)}
	}
	return next, nil
}

func (r *reader) Text() excerpt.Text { return r.tree.source }

func (r *reader) Close() error {
	r.err = fs.ErrClosed
	return nil
}

// intern returns the one pointer for a schema, so that the steps after the reader can keep their plans.
func (rs *Readers) intern(schema *record.Schema) *record.Schema {
	key := appendKey(nil, &record.Type{Schema: schema})
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if known := rs.schemas[string(key)]; known != nil {
		return known
	}
	if rs.bytes += len(key); rs.bytes > maxSchemaBytes {
		clear(rs.schemas)
		rs.bytes = len(key)
	}
	rs.schemas[string(key)] = schema
	return schema
}

func appendKey(key []byte, t *record.Type) []byte {
	key = append(key, byte(t.Kind), byte(t.Precision), byte(t.Scale)) // maxInferredDigits keeps each within a byte
	if t.Element != nil {
		return appendKey(key, t.Element)
	}
	if t.Schema != nil {
		key = strconv.AppendInt(append(append(key, t.Schema.Name...), 0), int64(len(t.Schema.Fields)), 10)
		for i := range t.Schema.Fields {
			key = appendKey(append(append(append(key, 0), t.Schema.Fields[i].Name...), 0), &t.Schema.Fields[i].Type)
		}
	}
	return key
}
