package nifi

import (
	"context"
	"database/sql"
	"maps"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/flow/edit"
	source "github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/redact"
	"github.com/weirflow/weir/internal/server/api"
	"github.com/weirflow/weir/internal/server/db"
	"github.com/weirflow/weir/internal/server/workspace"
)

// markPrefix starts the mark of a group that was imported. Its value is the id of the record, and after spaces those of
// the entries that were ticked by hand, so undoing covers them all.
const markPrefix = "nifi:"

// record is what an import met. It is stored as JSON.
type record struct {
	ID        string    `json:"id"`
	File      string    `json:"file"`
	Time      time.Time `json:"time"`
	User      string    `json:"user"`
	Encrypted int       `json:"encrypted"`
	source.Report
	// Parts has the ids that the report's paths had on arrival, which last through renaming and moving. A service's
	// path starts as its id does.
	Parts map[string]string `json:"parts"`
	// Faults are those of its parts on arrival.
	Faults faults `json:"faults"`

	ticked []string
}

func newRecord(ctx context.Context, c *conversion) *record {
	passwords := redact.New(nil)
	for _, findings := range [][]source.Finding{c.report.Unsupported, c.report.Needs, c.report.Notes} {
		for i := range findings {
			findings[i].Reason = passwords.Text(findings[i].Reason)
		}
	}
	return &record{
		ID: db.NewID(), File: c.file, Time: time.Now().UTC().Truncate(time.Second), User: api.Who(ctx).User,
		Encrypted: c.encrypted, Report: c.report,
	}
}

// attach gives a record to the group of a draft that its import has become.
func (rec *record) attach(d *workspace.Draft, group string) {
	parts, prefix := d.Parts(), ""
	if group != "" {
		prefix = parts[group].Path + "/"
	}
	rec.Parts = map[string]string{"": group}
	for _, p := range parts {
		if path, is := strings.CutPrefix(p.Path, prefix); is && p.Kind == flow.KindService {
			rec.Parts[flow.ServicePrefix+path] = p.ID
		} else if is {
			rec.Parts[path] = p.ID
		}
	}
	d.Marks[markPrefix+group] = rec.ID
}

// noteFaults completes a record with the compiled trial of its import.
func (r routes) noteFaults(rec *record, trial *workspace.Revision, group string) {
	rec.Faults = faultsOf(trial, edit.Describe(trial.Model, r.Catalog, within(group)).Services)
	maps.DeleteFunc(rec.Faults, func(id string, _ []string) bool { return !within(group)(trial.Parts[id].Groups) })
}

func (rec *record) store(ctx context.Context, tx *sql.Tx, flowID string) error {
	_, err := tx.ExecContext(context.WithoutCancel(ctx), `INSERT INTO nifi_reports (flow, id, report) VALUES (?, ?, ?)`, flowID, rec.ID, db.JSON(rec))
	return err
}

func (r routes) load(ctx context.Context, flowID, mark string) (*record, error) {
	id, ticked, _ := strings.Cut(mark, " ")
	rec := record{ticked: strings.Fields(ticked)}
	err := r.DB.QueryRowContext(ctx, `SELECT report FROM nifi_reports WHERE flow = ? AND id = ?`, flowID, id).Scan(db.JSON(&rec))
	return &rec, err
}

// partOf returns the id that a path stood for. A step and a service may share a path, and then the type decides.
func (rec *record) partOf(path, class string, services map[string]edit.Service) (id string, known bool) {
	step, isStep := rec.Parts[path]
	service, isService := rec.Parts[flow.ServicePrefix+path]
	if written := services[service].Type; isService && (!isStep || written != "" && strings.HasSuffix(class, written)) {
		return service, true
	}
	return step, isStep
}
