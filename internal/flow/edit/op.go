package edit

import "github.com/weirflow/weir/internal/flow"

// Op is one edit. Its JSON is part of the API, and docs/editing.md says which fields go with which op.
type Op struct {
	Op string `json:"op" enum:"add-processor,add-service,add-funnel,add-input,add-output,add-group,add-label,set,rename,remove,place,move,fold,unfold,paste,connect,disconnect,retarget,set-queue,end,splice,set-parameter,remove-parameter,set-variable,remove-variable,set-secret,clear-secret"`

	ID    string   `json:"id,omitempty" doc:"The part to change; by default the flow. Wherever an id goes, $REF names what an earlier edit made."`
	IDs   []string `json:"ids,omitempty" maxItems:"10000" doc:"The parts and labels to remove, move or fold."`
	Group string   `json:"group,omitempty" doc:"The id of the group to add, move or paste to, or that declares the name; by default the top level."`
	Ref   string   `json:"ref,omitempty" doc:"Lets later edits of the batch name the new part as $REF."`
	Name  string   `json:"name,omitempty" doc:"Of a part, a parameter or a variable. A new part without one is named after its type."`
	Type  string   `json:"type,omitempty"`
	At    *Point   `json:"at,omitempty" doc:"Where it is drawn; of a paste, its top left corner."`
	Size  *Point   `json:"size,omitempty" doc:"Of a label."`
	Text  *string  `json:"text,omitempty" doc:"Of a label, or the flow file to paste."`
	Heal  bool     `json:"heal,omitempty" doc:"Lead what went into a removed step to where its results went."`

	Properties []Assignment `json:"properties,omitempty" maxItems:"10000" doc:"Those to set or unset. The others stay."`
	Settings

	From         string `json:"from,omitempty" doc:"The step at which a connection starts."`
	Relationship string `json:"relationship,omitempty" doc:"Empty for a funnel or a port."`
	To           string `json:"to,omitempty" doc:"The step at which it ends, or drop or errors."`
	Target       string `json:"target,omitempty" doc:"Where it is to end instead."`
	Through      string `json:"through,omitempty" doc:"The relationship, or a group's output port, by which a spliced step passes FlowFiles on; by default its main one."`
	End          string `json:"end,omitempty" enum:"drop,errors,retry"`
	Queue        *Queue `json:"queue,omitempty" doc:"All of a connection's settings. One that is left out has its default."`

	Value  *string `json:"value,omitempty" doc:"Of a parameter, a variable or a secret."`
	Secret *bool   `json:"secret,omitempty" doc:"Whether a parameter's value is kept out of the flow's text."`
	Env    *string `json:"env,omitempty" doc:"The environment variable that gives a parameter its value."`
	File   *string `json:"file,omitempty" doc:"The file that does."`
}

// Assignment sets or unsets a property.
type Assignment struct {
	Name   string  `json:"name" doc:"Its present name, an older one, or one of your own."`
	Value  *string `json:"value,omitempty" nullable:"true" doc:"Without one it is unset. The mask ******** keeps a secret as it is."`
	Before string  `json:"before,omitempty" doc:"The property to put it ahead of. Otherwise it keeps its place, or comes last."`
}

// Settings are the keys of a flow file. Each is text as it would be typed there, so it may use a #{parameter}. In an edit,
// one that is left out stays and an empty one is unset.
type Settings struct {
	Description *string `json:"description,omitempty"`
	Disabled    *string `json:"disabled,omitempty" doc:"true or false."`
	Placeholder *string `json:"placeholder,omitempty" doc:"Why a processor or service must not start. Unsetting it also removes the comment that an import left."`

	Workers  *string   `json:"workers,omitempty"`
	Key      *string   `json:"key,omitempty"`
	Schedule *Schedule `json:"schedule,omitempty"`
	Retry    *Retry    `json:"retry,omitempty"`
	Penalty  *string   `json:"penalty,omitempty"`
	Primary  *string   `json:"primary,omitempty" doc:"true or false."`

	Intake     *string `json:"intake,omitempty" doc:"Of a group: any, one or batch."`
	Release    *string `json:"release,omitempty" doc:"Of a group: each or together."`
	Provenance *string `json:"provenance,omitempty" doc:"Of a group or the flow: sampled or full."`

	Run              *Schedule `json:"run,omitempty" doc:"Of the flow, as are the rest. Its every may also be once or continuous."`
	Checkpoint       *string   `json:"checkpoint,omitempty"`
	LossTolerant     *string   `json:"lossTolerant,omitempty" doc:"true or false."`
	PauseAtErrors    *string   `json:"pauseAtErrors,omitempty"`
	PauseAtErrorRate *string   `json:"pauseAtErrorRate,omitempty"`
	SearchAttributes *[]string `json:"searchAttributes,omitempty"`
}

// Schedule is when a processor or a flow runs.
type Schedule struct {
	Every string `json:"every,omitempty" doc:"A period, such as 5 min."`
	Cron  string `json:"cron,omitempty"`
	Zone  string `json:"zone,omitempty"`
}

// Retry is how a processor tries FlowFiles again in place.
type Retry struct {
	On         []string `json:"on,omitempty" doc:"The relationships; by default the failures."`
	Attempts   string   `json:"attempts,omitempty"`
	Backoff    string   `json:"backoff,omitempty"`
	MaxBackoff string   `json:"maxBackoff,omitempty"`
}

// Queue is the settings of a connection.
type Queue struct {
	Limit            string   `json:"limit,omitempty"`
	Size             string   `json:"size,omitempty"`
	Expire           string   `json:"expire,omitempty"`
	Prioritize       []string `json:"prioritize,omitempty"`
	Balance          string   `json:"balance,omitempty"`
	BalanceAttribute string   `json:"balanceAttribute,omitempty" doc:"In place of balance."`
}

// Point is a place or a size on the canvas.
type Point struct {
	X float64 `json:"x" minimum:"-1000000000" maximum:"1000000000"`
	Y float64 `json:"y" minimum:"-1000000000" maximum:"1000000000"`
}

func (p *Point) model() *flow.Point {
	if p == nil {
		return nil
	}
	return new(flow.Point(*p))
}

func (s *Schedule) model() flow.Schedule {
	return flow.Schedule{Every: text(s.Every), Cron: text(s.Cron), Zone: text(s.Zone)}
}

func (r *Retry) model() flow.Retry {
	return flow.Retry{On: textList(r.On), Attempts: text(r.Attempts), Backoff: text(r.Backoff), MaxBackoff: text(r.MaxBackoff)}
}

func (q *Queue) model() (flow.Queue, error) {
	if q == nil {
		return flow.Queue{}, nil
	} else if q.Balance != "" && q.BalanceAttribute != "" {
		return flow.Queue{}, refuse("queue.balanceAttribute", "a queue has either balance or balanceAttribute")
	}
	return flow.Queue{
		Limit: text(q.Limit), Size: text(q.Size), Expire: text(q.Expire), Prioritize: textList(q.Prioritize),
		Balance: text(q.Balance), BalanceAttribute: text(q.BalanceAttribute),
	}, nil
}

func textList(values []string) (all []flow.Text) {
	for _, value := range values {
		all = append(all, text(value))
	}
	return all
}

// plainSetting pairs a field of Settings with where a part keeps it.
type plainSetting struct {
	api   **string
	model *flow.Text
}

func (s *Settings) plain(n *node, whole *flow.Settings) []plainSetting {
	return []plainSetting{
		{&s.Description, &n.Description}, {&s.Disabled, &n.Disabled}, {&s.Placeholder, &n.Placeholder},
		{&s.Workers, &n.Workers}, {&s.Key, &n.Key}, {&s.Penalty, &n.Penalty}, {&s.Primary, &n.Primary},
		{&s.Intake, &n.intake}, {&s.Release, &n.release}, {&s.Provenance, &n.provenance},
		{&s.Checkpoint, &whole.Checkpoint}, {&s.LossTolerant, &whole.LossTolerant},
		{&s.PauseAtErrors, &whole.PauseAtErrors}, {&s.PauseAtErrorRate, &whole.PauseAtErrorRate},
	}
}
