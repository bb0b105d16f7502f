package workspace

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/advice"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/flow/edit"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/redact"
	"github.com/weirflow/weir/internal/server/api"
	"github.com/weirflow/weir/internal/yamltree"
)

// TaskMark is the mark of a flow that is made from a sync task, and so is changed only through that.
const TaskMark = "task"

// Revision is a flow as one edit left it. It never changes, but for a secret that is taken out of its text.
type Revision struct {
	Heading
	Name string
	// Text is the flow's file. It holds no secret.
	Text []byte
	// Contexts has the id of the parameter context of each group that has one.
	Contexts map[string]string
	// Marks are what other features keep in step with the flow, through edits, undoing and crashes. They hold no secret.
	// One named KIND:GROUP is that group's, and goes with it. The others are the whole flow's.
	Marks map[string]string

	Model *flow.Flow
	Parts map[string]flow.Part
	// Plan, Problems and PluginUses are set for the present revision and for a trial.
	Plan       *plan.Plan
	Problems   flow.Problems
	PluginUses []PluginUse

	secrets map[edit.SecretKey]string
	// asGiven is Model with the lines of the file that was given, if Text is not that file.
	asGiven *flow.Flow
	// What applying it does to the queues of the revision before, which a restart may have to do again.
	moves    []plan.Move
	discards string // the revision of the plan whose queues and state may be discarded
}

func markedGroup(mark string) string {
	_, group, _ := strings.Cut(mark, ":")
	return group
}

// Heading is a revision in a list.
type Heading struct {
	Number  int64     `json:"revision"`
	Time    time.Time `json:"time"`
	Author  string    `json:"author"`
	Comment string    `json:"comment"`
	Undo    int64     `json:"undo,omitempty" doc:"The revision that undoing this one goes back to."`
	Redo    int64     `json:"redo,omitempty" doc:"The revision that redoing goes on to."`
}

// HasSecret tells whether a secret parameter has a value of its own.
func (r *Revision) HasSecret(key edit.SecretKey) bool {
	_, has := r.secrets[key]
	return has
}

// Redactor masks the secrets that the revision has or uses.
func (r *Revision) Redactor() *redact.Redactor {
	secrets := slices.Collect(maps.Values(r.secrets))
	if r.Plan != nil {
		secrets = append(secrets, r.Plan.Secrets...)
	}
	return redact.New(secrets)
}

// Draft is a revision in the making.
type Draft struct {
	// Secrets has the values of secret parameters. Secrets in the text or the model join them.
	Secrets  map[edit.SecretKey]string
	Contexts map[string]string
	Marks    map[string]string

	text  []byte
	given bool       // the text is the asker's
	model *flow.Flow // once it may differ from text
}

func (r *Revision) draft() *Draft {
	d := &Draft{Secrets: map[edit.SecretKey]string{}, Contexts: map[string]string{}, Marks: map[string]string{}, text: r.Text}
	maps.Copy(d.Secrets, r.secrets)
	maps.Copy(d.Contexts, r.Contexts)
	maps.Copy(d.Marks, r.Marks)
	return d
}

// Restore makes the draft all that a revision was.
func (d *Draft) Restore(r *Revision) { *d = *r.draft() }

// SetText makes a file the draft's flow. field is where in the request it came from.
func (d *Draft) SetText(field string, text []byte) error {
	if _, problems := flow.Parse(text); problems.Errors() > 0 {
		return Refusal(field, problems)
	}
	d.text, d.given, d.model = text, true, nil
	return nil
}

// Model returns the draft's flow, to be changed.
func (d *Draft) Model() *flow.Flow {
	if d.model == nil {
		d.model, _ = flow.Parse(d.text) // it was read before
	}
	return d.model
}

// finish takes the secrets out of a draft. A file that was given keeps its very text if it needs no change.
func (w *Workspace) finish(d *Draft, field string) (*Revision, error) {
	changed := d.model != nil
	model := d.Model()
	parts := flow.Parts(model)
	maps.DeleteFunc(d.Contexts, func(group, _ string) bool { return parts[group].Kind != flow.KindGroup })
	maps.DeleteFunc(d.Marks, func(name, _ string) bool { return parts[markedGroup(name)].Kind != flow.KindGroup })
	lifted := edit.LiftSecrets(model, w.catalogFor(d.Marks))
	declared := edit.DeclareUsed(model, func(groups []string, name string) (string, bool, bool) {
		found, group, ok := w.contexts.Load().supply(d.Contexts, groups, name)
		return group, found.Secret, ok
	})
	r := &Revision{Text: d.text, Contexts: d.Contexts, Marks: d.Marks, secrets: map[edit.SecretKey]string{}}
	if changed || declared || lifted != nil {
		if r.Text = flow.Marshal(model); d.given {
			r.asGiven = model
		}
	}
	if len(r.Text) > yamltree.MaxSize {
		return nil, api.Invalid(field, "the flow would be larger than the limit of %d bytes", yamltree.MaxSize)
	}
	maps.Copy(d.Secrets, lifted)
	for _, key := range edit.SecretKeys(model) {
		if value, has := d.Secrets[key]; has {
			r.secrets[key] = value
		}
	}
	if problems := r.read(); problems.Errors() > 0 {
		return nil, Refusal(field, problems)
	}
	return r, nil
}

// read makes the model from the text, so that its lines are the text's.
func (r *Revision) read() (problems flow.Problems) {
	if r.Model, problems = flow.Parse(r.Text); r.Model != nil {
		r.Name, r.Parts = r.Model.Name.Value, flow.Parts(r.Model)
	}
	return problems
}

// compiled returns a copy of r with its plan and problems.
func (w *Workspace) compiled(r *Revision, all *contexts, host bool) *Revision {
	supply := func(group, name string) (flow.Supplied, bool) {
		if value, has := r.secrets[edit.SecretKey{Group: group, Name: name}]; has {
			return flow.Supplied{Value: value, Sealed: true}, true
		}
		found, _, ok := all.supply(r.Contexts, r.Parts[group].Groups, name)
		return flow.Supplied{Value: found.Value, Sealed: found.Secret}, ok
	}
	made, components := *r, w.catalogFor(r.Marks)
	made.PluginUses = pluginUses(&r.Model.Group, "", components)
	made.Plan, made.Problems = flow.Compile(r.Model, flow.Options{
		Catalog: components, Supply: supply, Tolerant: true, Host: host, Advise: advice.For,
	})
	if made.Plan != nil {
		made.Plan.Moves = r.moves
	}
	return &made
}

// Refusal refuses a field that holds a flow, or edits of one, for the errors among problems.
func Refusal(field string, problems flow.Problems) *api.Problem {
	problems = slices.DeleteFunc(slices.Clone(problems), func(p flow.Problem) bool { return p.Warning })
	first := problems[0]
	if first.Part != "" {
		first.Message = first.Part + ": " + first.Message
	}
	refusal := api.Invalid(field, "%s", first.Message)
	refusal.Errors = nil
	for _, p := range problems {
		refusal.Errors = append(refusal.Errors, api.Fault{Field: field, Message: p.Message, Line: p.Line, Part: p.ID, Property: p.Property, Setting: p.Setting})
	}
	return refusal
}

// added returns the errors in after that are not in before, wherever their lines have gone.
func added(before, after flow.Problems) flow.Problems {
	known := map[[3]string]bool{}
	for _, p := range before {
		known[[3]string{p.ID, p.Property, p.Message}] = true
	}
	return slices.DeleteFunc(slices.Clone(after), func(p flow.Problem) bool {
		return p.Warning || known[[3]string{p.ID, p.Property, p.Message}]
	})
}
