package nifi

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/access"
	"github.com/weirflow/weir/internal/server/api"
	"github.com/weirflow/weir/internal/server/core"
	"github.com/weirflow/weir/internal/server/flows"
	"github.com/weirflow/weir/internal/server/workspace"
)

func (r routes) mountReports() {
	api.JSON(r.API, api.Route{ID: "list-nifi-reports", Pattern: "GET /flows/{flow}/nifi/reports", Tag: tag, Needs: inFlow(access.View),
		Summary: "Show what a flow's imports from NiFi met, and what has been put right since"}, core.WithFlow(r.Core, r.listReports))
	api.JSON(r.API, api.Route{ID: "dismiss-nifi-report", Pattern: "POST /flows/{flow}/nifi/reports/dismiss", Tag: tag, Needs: inFlow(access.Edit),
		Summary: "Put the report of an import away, or tick some of it, as an edit that can be undone"}, core.WithFlow(r.Core, r.dismiss))
}

// ImportReports are those of the groups that a user may view.
type ImportReports struct {
	Reports []ImportReport `json:"reports" doc:"The newest comes first."`
}

func (r routes) listReports(ctx context.Context, f *workspace.Flow, _ *flows.InPath) (all ImportReports, _ error) {
	present, mayView := f.Current(), api.Allowed(ctx, access.Rights{Role: access.View})
	for name, mark := range present.Marks {
		if group, is := strings.CutPrefix(name, markPrefix); is && mayView(f.Within(present.Parts[group].Groups)) {
			rec, err := r.load(ctx, f.ID, mark)
			if err != nil {
				return all, err
			}
			all.Reports = append(all.Reports, r.reportOn(present, group, rec))
		}
	}
	slices.SortFunc(all.Reports, func(a, b ImportReport) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.Group, b.Group)) })
	return all, nil
}

// Dismissal names a report, or some of it.
type Dismissal struct {
	workspace.Terms
	Group   string   `json:"group,omitempty" doc:"As in the report."`
	Entries []string `json:"entries,omitempty" minItems:"1" maxItems:"10000" doc:"Tick only these, and keep the report."`
}

func (r routes) dismiss(ctx context.Context, f *workspace.Flow, in *struct {
	flows.InPath
	Body Dismissal
}) (workspace.Heading, error) {
	body := in.Body
	place := f.Within(f.Current().Parts[body.Group].Groups)
	if err := api.Require(ctx, access.Rights{Role: access.Edit}, place, fmt.Sprintf("the group %.200q", body.Group)); err != nil {
		return workspace.Heading{}, err
	}
	name, comment := markPrefix+body.Group, "Put the report of an import away"
	if body.Entries != nil {
		comment = "Tick off part of the report of an import"
	}
	body.Comment = cmp.Or(body.Comment, comment)
	outcome, err := f.Edit(ctx, workspace.Change{Terms: body.Terms, Field: "body.group", Make: func(d *workspace.Draft) (err error) {
		switch {
		case d.Marks[name] == "":
			return api.Invalid("body.group", "the group %.200q has no report of an import", body.Group)
		case body.Entries == nil:
			delete(d.Marks, name)
		default:
			d.Marks[name], err = r.tick(ctx, f, d.Marks[name], body)
		}
		return err
	}})
	if err != nil {
		return workspace.Heading{}, err
	}
	return f.Shown(ctx, outcome.Revision.Heading), nil
}

// tick returns a report's mark with more entries.
func (r routes) tick(ctx context.Context, f *workspace.Flow, mark string, in Dismissal) (string, error) {
	rec, err := r.load(ctx, f.ID, mark)
	if err != nil {
		return "", err
	}
	entries := r.reportOn(f.Current(), in.Group, rec).entries()
	for _, entry := range in.Entries {
		if !entries[entry] {
			return "", api.Invalid("body.entries", "the report has no entry %.200q that is ticked by hand", entry)
		}
	}
	ticked := slices.Compact(slices.Sorted(slices.Values(slices.Concat(rec.ticked, in.Entries))))
	return rec.ID + " " + strings.Join(ticked, " "), nil
}
