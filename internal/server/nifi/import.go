package nifi

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"path"
	"reflect"

	"github.com/weirflow/weir/internal/access"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/flow/edit"
	"github.com/weirflow/weir/internal/server/api"
	"github.com/weirflow/weir/internal/server/core"
	"github.com/weirflow/weir/internal/server/flows"
	"github.com/weirflow/weir/internal/server/workspace"
)

const importComment = "Import from NiFi"

func (r routes) mountImport() {
	const help = "Its processors are stopped, and those that would use the server's machine wait for the grant. A dry run gives the report alone."
	api.JSON(r.API, api.Route{ID: "import-nifi-as-flow", Pattern: "POST /nifi/import", Tag: tag, Needs: api.OnServer(access.Edit), MaxBody: maxBody,
		Status: http.StatusCreated, Summary: "Make a new flow from one of NiFi's files", Help: help}, r.importFlow)
	api.JSON(r.API, api.Route{ID: "import-nifi-into-flow", Pattern: "POST /flows/{flow}/nifi/import", Tag: tag, Needs: inFlow(access.Edit), MaxBody: maxBody,
		Summary: "Add one of NiFi's files to a flow, as one edit", Help: help}, core.WithFlow(r.Core, r.importInto))
}

// FlowImport is a file to make a flow from.
type FlowImport struct {
	Upload
	Name    string `json:"name,omitempty" maxLength:"200" doc:"By default the one in the file, with a number if that is taken."`
	Comment string `json:"comment,omitempty" maxLength:"1000"`
	DryRun  bool   `json:"dryRun,omitempty" doc:"Give the report, and make nothing."`
}

// Imported is what an import made or, after a dry run, would make.
type Imported struct {
	Flow     string       `json:"flow,omitempty" doc:"The flow's id. It is missing after the dry run of a new one."`
	Name     string       `json:"name" doc:"Of the flow or the group."`
	Revision int64        `json:"revision,omitempty" doc:"The flow's, now."`
	Report   ImportReport `json:"report"`
}

func (r routes) importFlow(ctx context.Context, in *struct{ Body FlowImport }) (Imported, error) {
	body := in.Body
	if err := checkName(body.Name); err != nil {
		return Imported{}, err
	}
	release, err := r.turns.take(ctx)
	if err != nil {
		return Imported{}, err
	}
	defer release()
	c, err := r.convert(ctx, body.Upload)
	if err != nil {
		return Imported{}, err
	}
	name := cmp.Or(body.Name, freeName(c.name, func(name string) bool {
		_, _, taken := r.Flows.FindFlow(ctx, name)
		return taken
	}))
	if _, _, taken := r.Flows.FindFlow(ctx, name); taken {
		return Imported{}, api.Conflict("body.name", "another flow has the name %q", name)
	}
	kept := newRecord(ctx, c)
	creation := workspace.Creation{
		Field: fileField, AwaitHost: true, Comment: cmp.Or(body.Comment, importComment),
		Also: func(tx *sql.Tx, id string) error { return kept.store(ctx, tx, id) },
		Make: func(d *workspace.Draft) error {
			if err := d.SetText(fileField, []byte("weir: 1\n")); err != nil {
				return err
			}
			*d.Model() = *c.model()
			d.Model().Name.Value = name
			kept.attach(d, "")
			return nil
		},
	}
	api.DryRun(ctx, body.DryRun)
	trial, err := r.Flows.Try(ctx, creation)
	if err != nil {
		return Imported{}, err
	} else if r.noteFaults(kept, trial, ""); body.DryRun {
		return Imported{Name: name, Report: r.reportOn(trial, "", kept)}, nil
	}
	f, err := r.Flows.Create(ctx, creation)
	if err != nil {
		return Imported{}, err
	}
	first := f.Current()
	return Imported{f.ID, name, first.Number, r.reportOn(first, "", kept)}, nil
}

func checkName(name string) error {
	if err := flow.CheckName(name); err != nil && name != "" {
		return api.Invalid("body.name", "%v", err)
	}
	return nil
}

func freeName(wanted string, taken func(string) bool) string {
	name := wanted
	for number := 2; taken(name); number++ {
		name = fmt.Sprintf("%s-%d", wanted, number)
	}
	return name
}

// GroupImport is a file to add to a flow.
type GroupImport struct {
	workspace.Terms
	Upload
	Parent string     `json:"parent,omitempty" doc:"The id of the group to add it to. By default the top level."`
	Name   string     `json:"name,omitempty" maxLength:"200" doc:"Of the new group. By default the one in the file, with a number if that is taken."`
	At     edit.Point `json:"at,omitzero" required:"false" doc:"Where to draw the group."`
	Whole  bool       `json:"whole,omitempty" doc:"Make no group: the flow, which must be empty, becomes what the file says, and keeps its name."`
}

// check refuses what need not wait for the conversion.
func (in GroupImport) check(ctx context.Context, f *workspace.Flow) error {
	parent, exists := f.Current().Parts[in.Parent]
	if err := api.Require(ctx, access.Rights{Role: access.Edit}, f.Within(parent.Groups), fmt.Sprintf("the group %.200q", in.Parent)); err != nil {
		return err
	} else if !exists || parent.Kind != flow.KindGroup {
		return api.Invalid("body.parent", "the flow has no group with the id %.200q", in.Parent)
	} else if in.Whole && (in.Parent != "" || in.Name != "" || in.At != edit.Point{}) {
		return api.Invalid("body.whole", "it makes no group, so it does not go with parent, name or at")
	}
	return checkName(in.Name)
}

func (r routes) importInto(ctx context.Context, f *workspace.Flow, in *struct {
	flows.InPath
	Body GroupImport
}) (Imported, error) {
	body := in.Body
	if err := body.check(ctx, f); err != nil {
		return Imported{}, err
	}
	release, err := r.turns.take(ctx)
	if err != nil {
		return Imported{}, err
	}
	defer release()
	c, err := r.convert(ctx, body.Upload)
	if err != nil {
		return Imported{}, err
	}
	var group string
	kept := newRecord(ctx, c)
	body.Comment = cmp.Or(body.Comment, importComment)
	change := workspace.Change{
		Terms: body.Terms, Field: fileField, AwaitHost: true,
		Also: func(tx *sql.Tx) error { return kept.store(ctx, tx, f.ID) },
		Make: func(d *workspace.Draft) (err error) {
			if body.Whole {
				err = fill(d, c.model())
			} else {
				group, err = r.insert(d, body, c.model())
			}
			if err == nil {
				kept.attach(d, group)
			}
			return err
		},
	}
	change.DryRun = true
	outcome, err := f.Edit(ctx, change)
	if api.DryRun(ctx, body.DryRun); err != nil {
		return Imported{}, err
	}
	if r.noteFaults(kept, outcome.Revision, group); !body.DryRun {
		change.DryRun = false
		if outcome, err = f.Edit(ctx, change); err != nil {
			return Imported{}, err
		}
	}
	made := outcome.Revision
	return Imported{f.ID, path.Base(cmp.Or(made.Parts[group].Path, made.Name)), made.Number, r.reportOn(made, group, kept)}, nil
}

func fill(d *workspace.Draft, with *flow.Flow) error {
	model := d.Model()
	if len(d.Parts()) > 1 || len(model.Parameters)+len(model.Variables)+len(model.Layout.Labels) > 0 {
		return api.Conflict("body.whole", "the flow is not empty; import the file as a group")
	}
	name, description := model.Name, cmp.Or(model.Description, with.Description)
	if reflect.ValueOf(with.Settings).IsZero() {
		with.Settings = model.Settings
	}
	*model = *with
	model.Name, model.Description = name, description
	return nil
}

func (r routes) insert(d *workspace.Draft, in GroupImport, what *flow.Flow) (group string, err error) {
	parts := d.Parts()
	for _, p := range parts {
		if in.Name != "" && p.Kind != flow.KindService && p.Path == flow.Join(parts[in.Parent].Path, in.Name) {
			return "", api.Conflict("body.name", "the name %q is taken in that group", in.Name)
		}
	}
	if group, err = edit.Insert(d.Model(), r.Catalog, in.Parent, in.Name, flow.Point(in.At), what); err != nil {
		return "", api.Invalid(fileField, "it cannot be a group here: %v", err)
	}
	return group, nil
}
