package trial

import (
	"context"
	"io"
	"net/http"
	"slices"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/inspect"
	"github.com/weirflow/weir/internal/server/api"
	"github.com/weirflow/weir/internal/server/core"
	"github.com/weirflow/weir/internal/server/db"
	"github.com/weirflow/weir/internal/server/inside"
	"github.com/weirflow/weir/internal/server/workspace"
)

func (r routes) mountSamples() {
	const tag = "samples"
	api.JSON(r.API, api.Route{ID: "list-samples", Pattern: "GET /flows/{flow}/samples", Tag: tag, Needs: inside.Needs(seeing),
		Summary: "List the pinned samples"}, core.WithFlow(r.Core, r.listSamples))
	api.JSON(r.API, api.Route{ID: "pin-sample", Pattern: "POST /flows/{flow}/samples", Tag: tag, Needs: inside.Needs(trying), MaxBody: api.LargeBody,
		Status: http.StatusCreated, Summary: "Keep a sample with a processor"}, core.WithFlow(r.Core, r.pinSample))
	api.JSON(r.API, api.Route{ID: "get-sample", Pattern: "GET /flows/{flow}/samples/{sample}", Tag: tag, Needs: inside.Needs(seeing),
		Summary: "Show a pinned sample, with a page of its content"}, core.WithFlow(r.Core, r.getSample))
	api.Download(r.API, api.Route{ID: "download-sample", Pattern: "GET /flows/{flow}/samples/{sample}/download", Tag: tag, Needs: inside.Needs(seeing),
		Summary: "Download a pinned sample's content"}, core.WithFlow(r.Core, r.downloadSample))
	api.JSON(r.API, api.Route{ID: "edit-sample", Pattern: "PATCH /flows/{flow}/samples/{sample}", Tag: tag, Needs: inside.Needs(trying), MaxBody: api.LargeBody,
		Summary: "Change a pinned sample"}, core.WithFlow(r.Core, r.editSample))
	api.Register(r.API, api.Route{ID: "delete-sample", Pattern: "DELETE /flows/{flow}/samples/{sample}", Tag: tag, Needs: inside.Needs(trying),
		Summary: "Delete a pinned sample"}, core.WithFlow(r.Core, r.deleteSample))
	api.Download(r.API, api.Route{ID: "export-flow-test", Pattern: "GET /flows/{flow}/flow-test", Tag: tag, Needs: inside.Needs(trying),
		Summary: "Download a processor's pinned samples, and what it makes of them, as a flow test",
		Help:    "It is a zip file, with the flow's own file. So it also needs the role view on the whole flow."}, core.WithFlow(r.Core, r.exportTest))
}

// PinnedList is pinned samples by step and name.
type PinnedList struct {
	Samples []Pinned `json:"samples"`
}

func (r routes) listSamples(ctx context.Context, f *workspace.Flow, in *struct {
	inside.InPath
	Step string `query:"step" doc:"Only those of the processor with this id."`
}) (PinnedList, error) {
	all, err := db.All(ctx, r.DB, (*Pinned).fields,
		`SELECT `+pinnedColumns+` FROM samples WHERE flow = ? AND ? IN ('', step) ORDER BY step, name`, f.ID, in.Step)
	may := api.Allowed(ctx, seeing)
	return PinnedList{slices.DeleteFunc(all, func(p Pinned) bool { return !may(f.Place(p.Step)) })}, err
}

// Pin is a sample to keep.
type Pin struct {
	Step   string `json:"step" doc:"A processor's id."`
	Name   string `json:"name"`
	Sample Sample `json:"sample"`
}

func (r routes) pinSample(ctx context.Context, f *workspace.Flow, in *struct {
	inside.InPath
	Body Pin
}) (_ Pinned, err error) {
	if err := requirePart(ctx, f, f.Current(), trying, "body.step", in.Body.Step, flow.KindProcessor); err != nil {
		return Pinned{}, err
	}
	p := &pinned{Pinned: Pinned{ID: db.NewID(), Step: in.Body.Step, Name: in.Body.Name}}
	if p.Sample, err = r.sample(ctx, f, "body.sample", in.Body.Sample); err != nil {
		return Pinned{}, err
	}
	return r.keep(ctx, f, p, "pinned")
}

func (r routes) keep(ctx context.Context, f *workspace.Flow, p *pinned, action string) (Pinned, error) {
	if err := flow.CheckName(p.Name); err != nil {
		return Pinned{}, api.Invalid("body.name", "a name %v", err)
	}
	api.Note(ctx, "%s the sample %s of %s", action, p.ID, p.Step)
	err := r.storePinned(ctx, f, p)
	return p.Pinned, err
}

// AtSample is the input of a route about one pinned sample.
type AtSample struct {
	inside.InPath
	Sample string `path:"sample" doc:"Its id."`
}

// ShownSample is a pinned sample with its data.
type ShownSample struct {
	Pinned
	Shown
}

func (r routes) getSample(ctx context.Context, f *workspace.Flow, in *struct {
	AtSample
	inspect.Want
}) (ShownSample, error) {
	p, err := r.findPinned(ctx, f, seeing, "path.sample", in.Sample)
	if err != nil {
		return ShownSample{}, err
	}
	api.Note(ctx, "saw the sample %s of %s", p.ID, p.Step)
	return ShownSample{p.Pinned, (&presenter{want: in.Want, secrets: f.Current().Redactor()}).show(p.Sample)}, nil
}

func (r routes) downloadSample(ctx context.Context, f *workspace.Flow, in *AtSample) (api.File, error) {
	p, err := r.findPinned(ctx, f, seeing, "path.sample", in.Sample)
	if err != nil {
		return api.File{}, err
	}
	api.Note(ctx, "downloaded the sample %s of %s", p.ID, p.Step)
	return api.File{Name: inside.FileName(p.Name), Write: func(w io.Writer) error {
		_, err := w.Write(p.Content)
		return err
	}}, nil
}

// SampleEdit changes a pinned sample.
type SampleEdit struct {
	Name *string `json:"name,omitempty"`
	inside.Edit
}

func (r routes) editSample(ctx context.Context, f *workspace.Flow, in *struct {
	AtSample
	Body SampleEdit
}) (Pinned, error) {
	p, err := r.findPinned(ctx, f, trying, "path.sample", in.Sample)
	if err != nil {
		return Pinned{}, err
	} else if p.Sample, err = edited("body", p.Sample, in.Body.Edit); err != nil {
		return Pinned{}, err
	} else if in.Body.Name != nil {
		p.Name = *in.Body.Name
	}
	return r.keep(ctx, f, p, "changed")
}

func (r routes) deleteSample(ctx context.Context, f *workspace.Flow, in *AtSample) (*struct{}, error) {
	p, err := r.findPinned(ctx, f, trying, "path.sample", in.Sample)
	if err != nil {
		return nil, err
	}
	api.Note(ctx, "deleted the sample %s of %s", p.ID, p.Step)
	_, err = r.DB.ExecContext(ctx, `DELETE FROM samples WHERE id = ?`, p.ID)
	return nil, err
}
