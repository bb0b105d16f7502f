package registry

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
)

// registering takes a name for the text of a schema, and gives it the next id, since the contract makes up its schemas.
type registering struct {
	mu      sync.Mutex
	schemas []*record.Schema
}

func (r *registering) Schema(_ context.Context, asked id) (*record.Schema, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.schemas, func(s *record.Schema) bool { return s.ID.Number == asked.Number || s.ID.Name == asked.Name }); i >= 0 {
		return r.schemas[i], nil
	}
	parsed, err := avro.Parse(asked.Name)
	if err != nil {
		return nil, fmt.Errorf("there is no schema %d", asked.Number)
	}
	parsed.Record.ID = id{Name: asked.Name, Number: int64(len(r.schemas) + 1)}
	r.schemas = append(r.schemas, parsed.Record)
	return parsed.Record, nil
}

func TestFramedAvroKeepsTheContractOfEveryFormat(t *testing.T) {
	registry := new(registering)
	formattest.Contract(t, formattest.Format{
		Writer: formattest.Service[records.AvroRecordSetWriter](t, named("${avro.schema}", registry), framed),
		Reader: formattest.Service[records.AvroReader](t, reading("confluent-encoded", registry)),
	})
}
