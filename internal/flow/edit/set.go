package edit

import (
	"fmt"
	"slices"

	"github.com/weirflow/weir/internal/flow"
)

func (e *editor) set(op *Op) error {
	n, err := e.find("id", op.ID)
	if err != nil {
		return err
	}
	fields := map[flow.Kind]string{flow.KindProcessor: ofProcessor, flow.KindService: ofService, flow.KindGroup: ofGroup, kindLabel: ofLabel}[n.kind]
	if n == e.root {
		fields = ofFlow
	} else if fields == "" {
		fields = ofJunction
	}
	if stray := op.strayField("id" + fields); stray != "" {
		return refuse(stray, "%s has no %s; it has: %s", n.shown(), stray, listed(fields))
	}
	if err := e.setType(n, op.Type); err != nil {
		return err
	}
	return e.configure(n, op)
}

func (e *editor) configure(n *node, op *Op) error {
	for _, s := range op.plain(n, &e.settings) {
		if *s.api != nil {
			s.model.Value = **s.api
		}
	}
	if op.Placeholder != nil && *op.Placeholder == "" {
		n.dropImportNote()
	}
	if op.Schedule != nil {
		n.Schedule = op.Schedule.model()
	}
	if op.Retry != nil {
		n.Retry = op.Retry.model()
	}
	if op.Run != nil {
		e.settings.Run = op.Run.model()
	}
	if op.SearchAttributes != nil {
		e.settings.SearchAttributes = textList(*op.SearchAttributes)
	}
	if op.Text != nil {
		n.text = *op.Text
	}
	if op.Size != nil {
		n.size = *op.Size.model()
	}
	for i, a := range op.Properties {
		if err := e.assign(n, a, fmt.Sprintf("properties[%d].", i)); err != nil {
			return err
		}
	}
	return nil
}

// property returns the place of a property under any of its names, or -1.
func (n *node) property(name string) int {
	name = n.canonical(name)
	return slices.IndexFunc(n.Properties, func(p flow.Entry) bool { return n.canonical(p.Name.Value) == name })
}

func (e *editor) assign(n *node, a Assignment, field string) error {
	at, name := n.property(a.Name), n.canonical(a.Name)
	if a.Value == nil {
		if a.Before != "" {
			return refuse(field+"before", "a property that is unset has no place")
		}
		n.Properties = slices.DeleteFunc(n.Properties, func(p flow.Entry) bool { return n.canonical(p.Name.Value) == name })
		return nil
	}
	switch {
	case at >= 0:
	case name == "":
		return refuse(field+"name", "a property needs a name")
	case n.component != nil && n.declaration(name) == nil:
		return refuse(field+"name", "%.200q is not a property of %s%s", name, n.component.Name, n.component.Hint(name))
	default:
		at, n.Properties = len(n.Properties), append(n.Properties, flow.Entry{Name: text(name)})
	}
	if !e.retype(n.propertyValue(at), *a.Value) {
		return refuse(field+"value", "the mask stands for a stored secret, and %q has none there; give the value itself", name)
	}
	if a.Before == "" {
		return nil
	}
	moved := n.Properties[at]
	n.Properties = slices.Delete(n.Properties, at, at+1)
	if at = n.property(a.Before); at < 0 {
		return refuse(field+"before", "no other property %.200q is set", a.Before)
	}
	n.Properties = slices.Insert(n.Properties, at, moved)
	return nil
}
