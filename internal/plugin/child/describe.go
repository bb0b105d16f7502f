package child

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"strings"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/decl/comments"
	"github.com/weirflow/weir/internal/plugin/wire"
)

type describer struct {
	Program
	comments map[string]string
}

func describe(p Program) *wire.Manifest {
	d, m := describer{Program: p}, &wire.Manifest{Name: p.Name, Version: p.Version}
	mistakes := d.readComments()
	for _, c := range p.Components {
		switch {
		case c == nil:
			mistakes = errors.Join(mistakes, errors.New("one of its Components was not made by a function of the SDK"))
		case c.Err != nil:
			mistakes = errors.Join(mistakes, c.Err)
		default:
			m.Components = append(m.Components, d.component(c))
		}
	}
	if mistakes != nil {
		m.Mistakes = mistakes.Error()
	}
	return m
}

func (d *describer) readComments() error {
	if d.Source == nil {
		return nil
	}
	var names []string
	err := fs.WalkDir(d.Source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	if err == nil {
		d.comments, err = comments.Read(d.Source, names)
	}
	if err != nil {
		return fmt.Errorf("read its Source: %w", err)
	}
	return nil
}

func (d *describer) help(f decl.Field) string {
	owner, _, _ := strings.Cut(f.Owner.Name(), "[") // a generic type has one comment for all its instances
	return d.comments[owner+"."+f.Name]
}

func (d *describer) component(c *decl.Component) wire.Component {
	out := wire.Component{
		Name: c.Name, OlderNames: c.OlderNames, Kind: c.Kind, Help: d.comments[c.Name], Writes: c.Writes,
		DynamicRoutes: c.DynamicRoutes, OutsideEffects: c.OutsideEffects, Restricted: c.Restricted, Confinable: c.Confinable,
		TakesInput: c.TakesInput, Serves: c.Serves, Methods: c.Methods(),
	}
	if c.Kind == decl.Service {
		out.Offers = wire.OffersOf(reflect.PointerTo(c.Type)) &^ wire.OffersTLS
	}
	for _, p := range c.Properties {
		out.Properties = append(out.Properties, d.property(p))
	}
	if c.Dynamic != nil {
		out.Dynamic = new(d.property(c.Dynamic))
	}
	for _, r := range c.Relationships {
		out.Relationships = append(out.Relationships, wire.Relationship{
			Field: r.Field.Name, Name: r.Name, OlderNames: r.OlderNames, Help: d.help(r.Field), Role: r.Role, When: conditions(r.When),
		})
	}
	for _, s := range c.States {
		out.States = append(out.States, wire.State{Name: s.Name, Version: s.Version, Cluster: s.Cluster})
	}
	return out
}

func (d *describer) property(p *decl.Property) wire.Property {
	out := wire.Property{
		Field: p.Field.Name, Name: p.Name, OlderNames: p.OlderNames, Help: d.help(p.Field), Type: p.Type, Required: p.Required,
		Sensitive: p.Sensitive, Credentials: p.Credentials, Expression: p.Expression, Values: p.Values, Min: p.Min, Max: p.Max,
		When: conditions(p.When), Unsupported: p.Unsupported,
	}
	if p.HasDefault {
		out.Default = &p.Default
	}
	if p.Service != nil {
		out.Needs = wire.Needs(p.Service)
	}
	for _, service := range d.Components {
		if service != nil && service.Offers(p) {
			out.Own = append(out.Own, service.Name)
		}
	}
	return out
}

func conditions(when []decl.Condition) (all []wire.Condition) {
	for _, c := range when {
		all = append(all, wire.Condition{Property: c.Property, Values: c.Values})
	}
	return all
}
