package nifi

import (
	"context"
	"maps"
	"slices"

	"github.com/weirflow/weir/internal/access"
	source "github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/nifi/export"
	"github.com/weirflow/weir/internal/nifi/format"
	"github.com/weirflow/weir/internal/server/api"
	"github.com/weirflow/weir/internal/server/core"
	"github.com/weirflow/weir/internal/server/flows"
	"github.com/weirflow/weir/internal/server/workspace"
)

func (r routes) mountExport() {
	api.JSON(r.API, api.Route{ID: "export-to-nifi", Pattern: "GET /flows/{flow}/nifi/export", Tag: tag, Needs: api.On(workspace.FlowKind, access.View),
		Audit: api.Always, Summary: "Give a flow as a NiFi 2 flow definition, without its secrets, and say what NiFi lacks"}, core.WithFlow(r.Core, r.export))
}

// Exported is a flow for NiFi.
type Exported struct {
	Revision   int64         `json:"revision"`
	File       string        `json:"file" doc:"A name to save it under."`
	Definition string        `json:"definition" doc:"The file's text."`
	Report     source.Report `json:"report"`
}

func (r routes) export(ctx context.Context, f *workspace.Flow, _ *flows.InPath) (Exported, error) {
	release, err := r.turns.take(ctx)
	if err != nil {
		return Exported{}, err
	}
	defer release()
	present := f.Current()
	converted, report := export.Flow(present.Model, r.Catalog.Now())
	definition, err := format.WriteDefinition(converted)
	if err != nil {
		return Exported{}, err
	}
	for _, group := range slices.Sorted(maps.Keys(present.Contexts)) {
		report.Needs = append(report.Needs, source.Finding{
			Component: present.Parts[group].Path,
			Reason:    "a parameter context of this server gives it values, which the file does not hold; set them in NiFi",
		})
	}
	return Exported{present.Number, present.Name + ".json", string(definition), report}, nil
}
