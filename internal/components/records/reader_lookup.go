package records

import (
	"context"
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// ReaderLookup chooses one of several readers for each FlowFile, so that one step can take several formats.
type ReaderLookup struct {
	// The name of the property whose reader to use.
	Choice sdk.Expr[string] `prop:"Service to Use" default:"${recordreader.name}"`
	// Each property is a name, and the reader that it stands for.
	Readers sdk.Dynamic[record.ReaderService]
}

// Validate checks the settings.
func (s *ReaderLookup) Validate() error {
	if len(s.Readers) == 0 {
		return sdk.Invalid("Service to Use", "has nothing to choose from; add a property for each reader, such as CSV: csv-reader")
	}
	if name, constant := s.Choice.Constant(); constant && s.named(name) == nil {
		return sdk.Invalid("Service to Use", "is %q, which is none of %s", name, s.names())
	}
	return nil
}

// NewReader starts to read with the chosen reader.
func (s *ReaderLookup) NewReader(ctx context.Context, in record.Input) (record.Reader, error) {
	reader, err := s.choose(in.Attributes)
	if err != nil {
		return nil, err
	}
	return reader.NewReader(ctx, in)
}

// Excerpt returns r as content of its own.
func (s *ReaderLookup) Excerpt(ctx context.Context, in record.Input, r record.Record) ([]byte, error) {
	reader, err := s.choose(in.Attributes)
	if err != nil {
		return nil, err
	}
	return reader.Excerpt(ctx, in, r)
}

// KeepsText implements formats.TextKeeper.
func (s *ReaderLookup) KeepsText() bool {
	for _, reader := range s.Readers {
		if formats.KeepsText(reader.Value) {
			return true
		}
	}
	return false
}

func (s *ReaderLookup) choose(attributes record.Attributes) (record.ReaderService, error) {
	name, err := s.Choice.Eval(attributes)
	if err != nil {
		return nil, err
	}
	if reader := s.named(name); reader != nil {
		return reader, nil
	}
	return nil, fmt.Errorf("choose a reader: the Service to Use %s is %.100q, which is none of %s", s.Choice, name, s.names())
}

func (s *ReaderLookup) named(name string) record.ReaderService {
	for _, reader := range s.Readers {
		if reader.Name == name {
			return reader.Value
		}
	}
	return nil
}

func (s *ReaderLookup) names() string {
	names := make([]string, len(s.Readers))
	for i, reader := range s.Readers {
		names[i] = reader.Name
	}
	return strings.Join(names, ", ")
}
