package lookup

import (
	"context"

	"github.com/weirflow/weir/internal/kit/lookups"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// SimpleKeyValueLookupService looks up text in a table that is written in the flow file. Its coordinate is "key".
type SimpleKeyValueLookupService struct {
	lookups.ByKey
	// Each property of your own is a key and its value. ${...} in a value is evaluated once, against variables.
	Entries sdk.Dynamic[sdk.Expr[string]]

	values map[string]string
}

func (s *SimpleKeyValueLookupService) Open(context.Context, *sdk.Env) error {
	s.values = make(map[string]string, len(s.Entries))
	for _, entry := range s.Entries {
		value, err := entry.Value.Eval(nil)
		if err != nil {
			return err
		}
		s.values[entry.Name] = value
	}
	return nil
}

func (s *SimpleKeyValueLookupService) Lookup(_ context.Context, coordinates []record.Entry, _ record.Attributes) (record.Value, bool, error) {
	key, err := lookups.KeyText(coordinates)
	value, found := s.values[key]
	if err != nil || !found {
		return record.Value{}, false, err
	}
	return record.String(value), true, nil
}
