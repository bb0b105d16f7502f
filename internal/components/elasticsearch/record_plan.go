package elasticsearch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// recordPaths select the parts of an action. One that is not set is nil.
type recordPaths struct {
	id, op, index, docType, timestamp, script, scriptedUpsert, templates *recordpath.Path
}

type pathProperty struct {
	name     string
	property sdk.Expr[string]
	compiled **recordpath.Path
}

func (p *PutElasticsearchRecord) pathProperties(into *recordPaths) []pathProperty {
	return []pathProperty{
		{"ID Record Path", p.IDPath, &into.id},
		{"Index Operation Record Path", p.OperationPath, &into.op},
		{"Index Record Path", p.IndexPath, &into.index},
		{"Type Record Path", p.TypePath, &into.docType},
		{"Timestamp Record Path", p.TimestampPath, &into.timestamp},
		{"Script Record Path", p.ScriptPath, &into.script},
		{"Scripted Upsert Record Path", p.ScriptedUpsertPath, &into.scriptedUpsert},
		{"Dynamic Templates Record Path", p.TemplatesPath, &into.templates},
	}
}

func (p *PutElasticsearchRecord) compile(text string) (path *recordpath.Path, err error) {
	if text = strings.TrimSpace(text); text != "" {
		path, err = p.paths.Compile(text)
	}
	return path, err
}

// recordPlan makes the writes of one FlowFile.
type recordPlan struct {
	step                      *PutElasticsearchRecord
	usual                     action
	options                   options
	encoder                   encoder
	paths                     recordPaths
	extras                    []sdk.Named[*recordpath.Path]
	timestamp                 string
	retainID, retainTimestamp bool
}

func (p *PutElasticsearchRecord) plan(ctx context.Context, f *sdk.File) (*recordPlan, error) {
	usual, err := p.usualAction(ctx, f)
	if err != nil {
		return nil, err
	}
	plan := &recordPlan{step: p, usual: usual, encoder: newEncoder(p.formats(), p.Client.Cluster().settings.Suppress)}
	var extras []record.Attribute
	faults := make([]error, 4)
	plan.options, extras, faults[0] = evalOptions(p.Options, f)
	plan.timestamp, faults[1] = p.Timestamp.Eval(f)
	plan.retainID, faults[2] = p.RetainID.Eval(f)
	plan.retainTimestamp, faults[3] = p.RetainTimestamp.Eval(f)
	for _, path := range p.pathProperties(&plan.paths) {
		text, err := path.property.Eval(f)
		if err == nil {
			*path.compiled, err = p.compile(text)
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("the %s: %w", path.name, err))
		}
	}
	for _, extra := range extras {
		path, err := p.compile(extra.Value)
		plan.extras, faults = append(plan.extras, sdk.Named[*recordpath.Path]{Name: extra.Name, Value: path}), append(faults, err)
	}
	return plan, errors.Join(faults...)
}

// picker takes values from a record, and keeps the first fault.
type picker struct {
	record record.Record
	taken  []*recordpath.Path
	err    error
}

func (k *picker) value(path *recordpath.Path, retain bool) record.Value {
	if path == nil || k.record.Schema == nil {
		return record.Value{}
	}
	v, err := path.First(k.record)
	if k.err = cmp.Or(k.err, err); !retain && !v.Missing() && !path.Computed() {
		k.taken = append(k.taken, path)
	}
	return v
}

func (k *picker) text(path *recordpath.Path, retain bool) string {
	v := k.value(path, retain)
	if isObject(v) || v.Kind() == record.KindArray {
		k.err = cmp.Or(k.err, fmt.Errorf("%s selects %s, which is not one value", path, convert.Describe(v)))
	}
	return scalarText(v)
}

// rest is the record without the fields that were taken.
func (k *picker) rest() record.Value {
	r := k.record
	if len(k.taken) > 0 {
		editor := recordpath.Edit(r, 0)
		for _, path := range k.taken {
			if k.err = cmp.Or(k.err, editor.Remove(path)); k.err != nil {
				return record.Value{}
			}
		}
		r = editor.Record()
	}
	return record.Nested(&r)
}

func (plan *recordPlan) object(k *picker, path *recordpath.Path) record.Value {
	v, err := k.value(path, false), error(nil)
	if v.Kind() == record.KindString {
		v, err = plan.step.json.Read([]byte(v.Text()))
	}
	if err != nil || v.Kind() != record.KindNull && !isObject(v) {
		k.err = cmp.Or(k.err, errors.Join(fmt.Errorf("%s must select an object, or its JSON text", path), err))
	}
	return v
}

// address fills in where the document is, apart from its id.
func (plan *recordPlan) address(ctx context.Context, a *action, k *picker) {
	if index := k.text(plan.paths.index, false); index != "" {
		a.index, a.fixedIndex = index, false
	}
	if docType := k.text(plan.paths.docType, false); docType != "" {
		var err error
		a.docType, err = plan.step.Client.Cluster().typeToSend(ctx, docType)
		k.err = cmp.Or(k.err, err)
	}
	for _, extra := range plan.extras {
		if value := k.text(extra.Value, false); strings.TrimSpace(value) != "" {
			a.extras = append(a.extras, record.Attribute{Name: extra.Name, Value: value})
		} else if extra.Name == "routing" && a.op == opDelete && a.id != "" {
			k.err = cmp.Or(k.err, errors.New("documents have their own routing, and the tombstone's key does not tell it"))
		}
	}
}

func (plan *recordPlan) writeOf(ctx context.Context, r record.Record) (*write, error) {
	if r.Tombstone() {
		return plan.deleteOf(ctx, r.Origin)
	}
	a, k := plan.usual, picker{record: r}
	plan.address(ctx, &a, &k)
	op, unknown := parseOperation(cmp.Or(k.text(plan.paths.op, false), a.op))
	a.op, a.id = op, k.text(plan.paths.id, plan.retainID)
	a.script, a.templates = plan.object(&k, plan.paths.script), plan.object(&k, plan.paths.templates)
	a.scriptedUpsert = strings.EqualFold(k.text(plan.paths.scriptedUpsert, false), "true")
	timestamp := k.value(plan.paths.timestamp, plan.retainTimestamp)
	if a.document = k.rest(); k.err != nil || unknown != nil {
		return nil, cmp.Or(k.err, unknown)
	}
	if text := cmp.Or(timestamp.Text(), plan.timestamp); timestamp.Kind() == record.KindString || timestamp.Kind() == record.KindNull && text != "" {
		timestamp = numberIfDigits(text)
	}
	if timestamp.Kind() != record.KindNull && field(a.document, "@timestamp").Kind() == record.KindNull {
		a.document = withField(a.document, "@timestamp", timestamp)
	}
	return a.encode(plan.encoder)
}

func (plan *recordPlan) deleteOf(ctx context.Context, origin *record.Origin) (*write, error) {
	a, k := plan.usual, picker{}
	err := a.forTombstone(origin, func(key record.Value) record.Value {
		if fields, ok := convert.AsRecord(key); ok {
			k.record = *fields
		}
		return k.value(plan.paths.id, true)
	})
	if err != nil {
		return nil, err
	}
	if plan.paths.index != nil && k.text(plan.paths.index, true) == "" {
		return nil, errTombstoneIndex
	}
	if plan.address(ctx, &a, &k); k.err != nil {
		return nil, k.err
	}
	return a.encode(plan.encoder)
}
