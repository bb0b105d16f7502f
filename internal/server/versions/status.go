package versions

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weirflow/weir/internal/access"
	"github.com/weirflow/weir/internal/registry"
	"github.com/weirflow/weir/internal/server/api"
	"github.com/weirflow/weir/internal/server/core"
	"github.com/weirflow/weir/internal/server/flows"
	"github.com/weirflow/weir/internal/server/workspace"
)

func (r routes) mountStatus() {
	const help = "It waits for no repository. One that was last looked at over a minute ago is looked at in the background."
	api.JSON(r.API, api.Route{ID: "list-tracked", Pattern: "GET /versions", Tag: tag, Needs: api.Filtered(),
		Summary: "Show how all tracked groups that you may see stand to their versions", Help: help}, r.listTracked)
	api.JSON(r.API, api.Route{ID: "list-flow-tracked", Pattern: "GET /flows/{flow}/versions", Tag: tag, Needs: inFlow(access.View),
		Summary: "Show how a flow's tracked groups stand to their versions", Help: help}, core.WithFlow(r.Core, r.listFlowTracked))
	api.JSON(r.API, api.Route{ID: "diff-group-version", Pattern: "GET /flows/{flow}/versions/diff", Tag: tag, Needs: inFlow(access.View), Audit: api.Always,
		Summary: "List what differs from a version to a group", Help: "By default these are its local changes."}, core.WithFlow(r.Core, r.diffGroup))
}

// Tracking is how a group stands to its version.
type Tracking struct {
	Flow  string `json:"flow" doc:"The flow's id."`
	Group string `json:"group" doc:"The group's id, which is empty for the whole flow."`
	State string `json:"state" enum:"current,changed,behind,changed-and-behind,lost,unknown,hidden" doc:"Lost: the registry no longer has the version. Unknown: it has not been read. Hidden: you may not see the bucket, and nothing more is shown."`

	Registry string    `json:"registry,omitempty" doc:"The registry's id."`
	Bucket   string    `json:"bucket,omitempty"`
	Name     string    `json:"name,omitempty"`
	Version  *Version  `json:"version,omitempty"`
	Latest   *Version  `json:"latest,omitempty"`
	Changes  int       `json:"changes,omitempty" doc:"How many parts have local changes, apart from how they are drawn."`
	Checked  time.Time `json:"checked,omitzero" doc:"When the repository was last looked at."`
	Problem  string    `json:"problem,omitempty" doc:"Why the version is lost, or the last look failed."`
}

// Tracked is the tracked groups that a user may see.
type Tracked struct {
	Groups []Tracking `json:"groups"`
}

// Refreshing is the query of a status.
type Refreshing struct {
	Refresh bool `query:"refresh" doc:"Look at the repositories first, and wait for that."`
}

func (r routes) listTracked(ctx context.Context, in *Refreshing) (Tracked, error) {
	return r.tracked(ctx, in.Refresh, r.Flows.All()...), nil
}

func (r routes) listFlowTracked(ctx context.Context, f *workspace.Flow, in *struct {
	flows.InPath
	Refreshing
}) (Tracked, error) {
	return r.tracked(ctx, in.Refresh, f), nil
}

func (r routes) tracked(ctx context.Context, refresh bool, among ...*workspace.Flow) (list Tracked) {
	mayView := api.Allowed(ctx, viewing)
	var groups []subject
	asked := map[*source]bool{}
	for _, f := range among {
		present := f.Current()
		links := linksOf(present)
		for _, id := range slices.Sorted(maps.Keys(links)) {
			if part := present.Parts[id]; mayView(f.Within(part.Groups)) {
				groups = append(groups, subject{flow: f, revision: present, group: part})
				if s := r.sources.withID(links[id].Registry); s != nil && links[id].visible(ctx) {
					asked[s] = true
				}
			}
		}
	}
	var looking sync.WaitGroup
	for s := range asked {
		if repository, err := s.open(); err == nil && refresh {
			looking.Go(func() { _ = repository.Refresh(ctx) }) // its state keeps the problem
		} else if err == nil {
			r.sources.lookSoon(s, repository)
		}
	}
	looking.Wait()
	for _, s := range groups {
		list.Groups = append(list.Groups, r.tracking(ctx, s))
	}
	return list
}

// tracking returns the status of a group that has a link.
func (r routes) tracking(ctx context.Context, s subject) Tracking {
	l, _ := linkOf(s.revision, s.group.ID)
	t := Tracking{Flow: s.flow.ID, Group: s.group.ID, State: "hidden"}
	if l.visible(ctx) {
		t.State, t.Registry, t.Bucket, t.Name = "unknown", l.Registry, l.Bucket, l.Name
		if err := r.findState(ctx, s, l, &t); err != nil {
			t.Problem = err.Error()
		}
	}
	return t
}

func (r routes) findState(ctx context.Context, s subject, l link, t *Tracking) (err error) {
	if t.Changes, err = r.countChanges(ctx, s, l); err != nil {
		return err
	}
	from := r.sources.withID(l.Registry)
	if from == nil {
		t.State, t.Problem = "lost", "the registry has been removed from this server"
		return nil
	}
	repository, err := from.open()
	if err != nil {
		return err
	}
	state := repository.State()
	if t.Checked = state.Checked.UTC(); !state.Known() {
		return state.Problem
	}
	history, err := repository.History(l.flow())
	if err == nil {
		t.place(l, history)
	}
	return cmp.Or(state.Problem, err)
}

// versionOf finds a link's version. Any with the same file will do, so a rebase or a squash loses nothing.
func versionOf(l link, history *registry.History) (found registry.Version) {
	if latest, exists := history.Latest(); exists && latest.Content == l.Content {
		return latest
	}
	for _, v := range history.Versions {
		if v.Content == l.Content && found.Hash != l.Hash {
			found = v
		}
	}
	return found
}

func (t *Tracking) place(l link, history *registry.History) {
	own := versionOf(l, history)
	latest, exists := history.Latest()
	switch t.Version, t.Latest = describeVersion(own), describeVersion(latest); {
	case !exists:
		t.State, t.Problem = "lost", "the branch no longer has the flow's file"
	case t.Version == nil:
		t.State, t.Problem = "lost", "the branch's history has been rewritten, and no longer has this version"
	case own != latest && t.Changes > 0:
		t.State = "changed-and-behind"
	case own != latest:
		t.State = "behind"
	case t.Changes > 0:
		t.State = "changed"
	default:
		t.State = "current"
	}
}

func (r routes) diffGroup(ctx context.Context, f *workspace.Flow, in *struct {
	flows.InPath
	Group string `query:"group" doc:"Its id. By default the whole flow."`
	Target
	Version string `query:"version" maxLength:"64" doc:"A number, a hash or latest. By default the group's own, or the latest of a flow that is named."`
}) (d Difference, _ error) {
	s, err := subjectOf(ctx, f, viewing, "query.group", in.Group)
	if err != nil {
		return d, err
	}
	var from *file
	if in.Target == (Target{}) && in.Version == "" {
		from, err = r.ownFile(ctx, s)
	} else {
		from, err = r.fileFor(ctx, s, in.Target, in.Version, fields{in: "query.", registry: "query.registry"})
	}
	if err != nil {
		return d, err
	}
	changes, err := r.changesFrom(from, s)
	if err != nil {
		return d, api.Invalid("query.version", "the version cannot be compared with a group: %v", err)
	}
	return Difference{From: from.describe(), Changes: maskChanges(changes, from)}, nil
}
