package lookup

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/kit/lookups"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// LookupAttribute sets attributes to what a lookup service finds. A result that is a record is written as JSON.
type LookupAttribute struct {
	// The service to ask. It must take one coordinate.
	Service record.LookupService `prop:"Lookup Service" was:"lookup-service"`
	// Set the attribute to "null" if its key is not found, and to "" if its value is blank. Both then count as a match,
	// so only with false does anything go to unmatched.
	IncludeEmpty bool `prop:"Include Empty Values" was:"include-empty-values" default:"true"`
	// Each property of your own names an attribute, and gives the key to look up for it, such as ${country.code}.
	Keys sdk.Dynamic[sdk.Expr[string]]

	// FlowFiles of which at least one attribute was set.
	Matched sdk.Rel
	// FlowFiles for which nothing was found.
	Unmatched sdk.Rel
	Failure   sdk.Rel

	coordinate string
}

func (p *LookupAttribute) Validate() error {
	var problem error
	if len(p.Keys) == 0 {
		problem = errors.New("add a property that names an attribute and gives its key")
	}
	return errors.Join(problem, requireOneKey(p.Service))
}

func requireOneKey(service record.LookupService) error {
	if keys := service.RequiredKeys(); len(keys) != 1 {
		return sdk.Invalid("Lookup Service", "must take one coordinate, and takes %d: %q", len(keys), keys)
	}
	return nil
}

func (p *LookupAttribute) Open(context.Context, *sdk.Env) error {
	p.coordinate = p.Service.RequiredKeys()[0]
	return nil
}

func (p *LookupAttribute) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	results := make([]record.Attribute, 0, 8) // set last, so that each key reads the attributes as they came
	coordinates := []record.Entry{{Key: p.coordinate}}
	for _, attribute := range p.Keys {
		key, err := attribute.Value.Eval(f)
		if err != nil {
			return p.Failure, err
		}
		coordinates[0].Value = record.String(key)
		value, found, err := p.Service.Lookup(ctx, coordinates, f)
		var text string
		if err == nil {
			text, err = lookups.Text(value)
		}
		switch {
		case err != nil:
			return p.Failure, fmt.Errorf("look up %.100q for %s: %w", key, attribute.Name, err)
		case found && strings.TrimSpace(text) != "":
		case !p.IncludeEmpty:
			continue
		case !found || value.Kind() == record.KindNull:
			text = "null"
		default:
			text = ""
		}
		results = append(results, record.Attribute{Name: attribute.Name, Value: text})
	}
	if len(results) == 0 {
		return p.Unmatched, nil
	}
	for _, result := range results {
		f.Set(result.Name, result.Value)
	}
	return p.Matched, nil
}
