package tasks

import (
	"context"
	"io"
	"maps"
	"net/http"

	"github.com/weirflow/weir/internal/access"
	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/flow/edit"
	"github.com/weirflow/weir/internal/server/api"
	"github.com/weirflow/weir/internal/server/db"
	"github.com/weirflow/weir/internal/server/workspace"
	"github.com/weirflow/weir/internal/synctask"
)

func (s *service) mountChanges() {
	api.JSON(s.API, api.Route{ID: "create-task", Pattern: "POST /tasks", Tag: tag, Needs: api.OnServer(access.Edit), Status: http.StatusCreated,
		MaxBody: api.LargeBody, Summary: "Check a task against its servers, and save it, stopped"}, func(ctx context.Context, in *struct{ Body Creation }) (Saved, error) {
		return s.create(ctx, in.Body)
	})
	api.JSON(s.API, api.Route{ID: "change-task", Pattern: "PUT /tasks/{flow}", Tag: tag, Needs: on(access.Edit), MaxBody: api.LargeBody,
		Summary: "Replace a task's definition, running or not"}, with(s, s.change))
	api.JSON(s.API, api.Route{ID: "copy-task", Pattern: "POST /tasks/{flow}/copy", Tag: tag, Needs: on(access.View), Status: http.StatusCreated,
		Summary: "Make a stopped task like another, with a position of its own", Help: "It needs all that creating the task would."}, with(s, s.copy))
	api.Download(s.API, api.Route{ID: "export-task", Pattern: "GET /tasks/{flow}/file", Tag: tag, Needs: on(access.View), Audit: api.Always,
		Summary: "Download a task as a file for `weir sync`, without its passwords"}, with(s, s.export))
	api.JSON(s.API, api.Route{ID: "detach-task", Pattern: "POST /tasks/{flow}/detach", Tag: tag, Needs: on(access.Edit),
		Summary: "Turn a task into a plain flow, which keeps its queues and positions"}, with(s, s.detach))
}

// Creation is a new task.
type Creation struct {
	Definition
	Host    bool   `json:"host,omitempty" doc:"Let it use the server's files and environment, which needs an admin of the server."`
	Comment string `json:"comment,omitempty" maxLength:"1000"`
}

// Saved is a task as it was stored.
type Saved struct {
	Task
	Warnings []api.Fault `json:"warnings"`
}

func (s *service) create(ctx context.Context, in Creation) (Saved, error) {
	b, err := s.prepareNew(ctx, in.Definition, in.Host)
	if err == nil {
		err = b.check(ctx)
	}
	if err != nil {
		return Saved{}, err
	}
	var f *workspace.Flow
	err = s.commit(b, "", func() (err error) {
		f, err = s.Flows.Create(ctx, workspace.Creation{Make: b.writeTask, Field: "body.name", Strict: true, Comment: in.Comment, Host: in.Host})
		return err
	})
	if err != nil {
		return Saved{}, err
	}
	made, err := s.show(ctx, s.taskOf(f))
	return Saved{made, b.warnings}, err
}

// Change replaces a task's definition.
type Change struct {
	workspace.Terms
	Definition
	Host bool `json:"host,omitempty" doc:"As for a new task. One that has the grant keeps it."`
}

// Outcome is what a change did to a task's flow, or would do.
type Outcome struct {
	Revision int64          `json:"revision" doc:"The present one."`
	Changed  bool           `json:"changed"`
	Changes  []edit.Change  `json:"changes"`
	Restarts []string       `json:"restarts" doc:"The ids of the running steps that pause for it."`
	Moved    []engine.Moved `json:"moved" doc:"What was queued and could not be delivered first, and follows the new steps."`
	Losses   []api.Loss     `json:"losses" doc:"What is discarded, which needs confirming."`
	Warnings []api.Fault    `json:"warnings"`
}

func outcomeOf(o *workspace.Outcome, warnings []api.Fault) Outcome {
	return Outcome{o.Revision.Number, o.Changed, o.Changes, o.Restarts, o.Moved, o.Losses, warnings}
}

func (t *task) expects(terms workspace.Terms) error {
	if terms.Base == t.revision.Number {
		return nil
	}
	return api.Stale("body.revision", t.revision.Number,
		"the task is at revision %d, by %s, and this change was made against %d; look at what changed, and make it again",
		t.revision.Number, t.revision.Author, terms.Base)
}

func (s *service) change(ctx context.Context, t *task, in *struct {
	InPath
	Body Change
}) (Outcome, error) {
	if err := t.expects(in.Body.Terms); err != nil {
		return Outcome{}, err
	}
	b, err := s.prepareChange(ctx, t, in.Body.Definition, in.Body.Host)
	if err == nil && !b.connectsAs(t) {
		err = b.check(ctx)
	}
	if err != nil {
		return Outcome{}, err
	}
	warnings, wasActive := append(b.warnings, t.warningsFor(b)...), t.active()
	done, err := s.apply(ctx, t, b, workspace.Change{Terms: in.Body.Terms, Host: in.Body.Host})
	if err != nil {
		return Outcome{}, err
	} else if now := s.taskOf(t.Flow); done.Changed && !in.Body.DryRun && now != nil {
		err = s.carryOver(ctx, t, now, wasActive)
	}
	return outcomeOf(done, warnings), err
}

// warningsFor says what a task that has run will not do by itself once it is changed.
func (t *task) warningsFor(b *build) (all []api.Fault) {
	if len(t.Engine().Runs()) == 0 {
		return nil
	}
	if b.Definition.Source.Endpoint != t.Definition.Source.Endpoint {
		all = append(all, api.Fault{Field: sourceField, Message: "the task keeps the position that it had in its earlier source; reset that, unless this is the same one"})
	}
	for i, to := range b.Definition.Targets {
		if !hasID(t.Definition.Targets, to.ID) && !b.Plan.Settings.Once {
			all = append(all, api.Fault{Field: targetField(i, "endpoint"),
				Message: "a new target gets only what is read from now on; copy the tables again, or reset the position, for the rest"})
		}
	}
	return all
}

// Copy names a copy.
type Copy struct {
	Name string `json:"name" minLength:"1" maxLength:"100"`
	Host bool   `json:"host,omitempty" doc:"As for a new task: the grant is not copied."`
}

// copy gives up what others could know the original by. The ledger, and a server id that is not set, go by the data folder.
func (s *service) copy(ctx context.Context, t *task, in *struct {
	InPath
	Body Copy
}) (Saved, error) {
	d := t.Definition
	d.Name, d.Options, d.Set = in.Body.Name, maps.Clone(d.Options), maps.Clone(d.Set)
	if group := d.Options["group"]; group != "" {
		d.Options["group"] = group + "-" + db.NewID()
	}
	if read := maps.Clone(d.Set[synctask.ReadStep]); read != nil {
		reader, _ := s.Catalog.Builtin().Find("CaptureChangeMySQL")
		maps.DeleteFunc(read, func(name, _ string) bool {
			return reader != nil && reader.Property(name) != nil && reader.Property(name).Name == "Server ID"
		})
		d.Set[synctask.ReadStep] = read
	}
	api.Note(ctx, "a copy of %s", t.Name())
	return s.create(ctx, Creation{Definition: d, Host: in.Body.Host, Comment: "Copy " + t.Name()})
}

func (s *service) export(_ context.Context, t *task, _ *InPath) (api.File, error) {
	d, all, err := t.Definition.resolve(s.present(), nil)
	if err != nil {
		return api.File{}, err
	}
	text := d.form(all).File()
	if d.After != nil {
		text = "# On the server this task starts after others, which a file cannot say. --until-idle ends a run as the server does.\n" + text
	}
	return api.File{Name: t.Name() + ".yaml", Write: func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}}, nil
}
