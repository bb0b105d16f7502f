package nifi

import (
	"context"
	"database/sql"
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

// markPrefix starts the mark of a group that was imported. Its value is the id of the record, so undoing takes both.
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
}

// newRecord notes a conversion that has become a group of a draft.
func newRecord(ctx context.Context, d *workspace.Draft, group string, c *conversion) *record {
	kept := &record{
		ID: db.NewID(), File: c.file, Time: time.Now().UTC().Truncate(time.Second), User: api.Who(ctx).User,
		Encrypted: c.encrypted, Report: c.report, Parts: map[string]string{"": group},
	}
	parts, prefix := d.Parts(), ""
	if group != "" {
		prefix = parts[group].Path + "/"
	}
	for _, p := range parts {
		within, is := strings.CutPrefix(p.Path, prefix)
		if p.Kind == flow.KindService {
			within = flow.ServicePrefix + within
		}
		if is {
			kept.Parts[within] = p.ID
		}
	}
	passwords := redact.New(nil)
	for _, findings := range [][]source.Finding{kept.Unsupported, kept.Needs, kept.Notes} {
		for i := range findings {
			findings[i].Reason = passwords.Text(findings[i].Reason)
		}
	}
	d.Marks[markPrefix+group] = kept.ID
	return kept
}

func (rec *record) store(ctx context.Context, tx *sql.Tx, flowID string) error {
	_, err := tx.ExecContext(context.WithoutCancel(ctx), `INSERT INTO nifi_reports (flow, id, report) VALUES (?, ?, ?)`, flowID, rec.ID, db.JSON(rec))
	return err
}

func (r routes) load(ctx context.Context, flowID, id string) (*record, error) {
	var rec record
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
