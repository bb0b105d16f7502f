package elasticsearch

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/kit/documents"
	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// PutElasticsearchRecord writes each record as a document to Elasticsearch or OpenSearch.
//
// Records that the cluster refuses go to errors, and the others are stored. Writes to one id keep their order, and a
// tombstone deletes. After an outage or a crash a record may be sent again, so give each an id.
type PutElasticsearchRecord struct {
	Put
	// Reads the records.
	Reader record.ReaderService `prop:"Record Reader" was:"put-es-record-reader"`
	// The most records in one request.
	BatchSize sdk.Expr[int] `prop:"Batch Size" was:"put-es-record-batch-size" default:"100" min:"1"`
	// Selects the document's id. Without an id the cluster makes one up.
	IDPath sdk.Expr[string] `prop:"ID Record Path,optional" was:"put-es-record-id-path"`
	// Whether that field stays in the document.
	RetainID sdk.Expr[bool] `prop:"Retain Record Path ID Field" was:"put-es-record-retain-id-field|Retain ID (Record Path)" default:"false" when:"ID Record Path"`
	// Selects the operation, in place of Index Operation. The field is left out of the document, as are those below.
	OperationPath sdk.Expr[string] `prop:"Index Operation Record Path,optional" was:"put-es-record-index-op-path"`
	// Selects the index, in place of Index.
	IndexPath sdk.Expr[string] `prop:"Index Record Path,optional" was:"put-es-record-index-record-path"`
	// Selects the type, in place of Type.
	TypePath sdk.Expr[string] `prop:"Type Record Path,optional" was:"put-es-record-type-record-path"`
	// Selects the script of an update or upsert: an object, or its JSON text.
	ScriptPath sdk.Expr[string] `prop:"Script Record Path,optional" was:"put-es-record-script-path"`
	// Selects whether the script also runs when an upsert makes the document.
	ScriptedUpsertPath sdk.Expr[string] `prop:"Scripted Upsert Record Path,optional" was:"put-es-record-scripted-upsert-path"`
	// Selects an object, or its JSON text, that names a dynamic template for some fields. OpenSearch does not take it.
	TemplatesPath sdk.Expr[string] `prop:"Dynamic Templates Record Path,optional" was:"put-es-record-dynamic-templates-path"`
	// The @timestamp of a document that has none.
	Timestamp sdk.Expr[string] `prop:"Timestamp Value,optional" was:"put-es-record-at-timestamp|@timestamp Value"`
	// Selects that, in place of Timestamp Value.
	TimestampPath sdk.Expr[string] `prop:"Timestamp Record Path,optional" was:"put-es-record-at-timestamp-path|@timestamp Record Path"`
	// Whether that field stays in the document.
	RetainTimestamp sdk.Expr[bool] `prop:"Retain Record Timestamp" was:"put-es-record-retain-at-timestamp-field|Retain @timestamp (Record Path)" default:"false" when:"Timestamp Record Path"`
	// The Java pattern of a date.
	DateFormat *java.DatePattern `prop:"Date Format,env,optional" was:"put-es-record-at-timestamp-date-format"`
	// The Java pattern of a time of day.
	TimeFormat *java.DatePattern `prop:"Time Format,env,optional" was:"put-es-record-at-timestamp-time-format"`
	// The Java pattern of a date with a time. An instant is written in UTC.
	TimestampFormat *java.DatePattern `prop:"Timestamp Format,env,optional" was:"put-es-record-at-timestamp-timestamp-format"`
	// The form of a date or time that has no pattern: text, or milliseconds since 1970.
	TimeEncoding string `prop:"Time Encoding" default:"iso-8601" values:"iso-8601|epoch-millis"`
	// Writes the records of each request to successful and errors. Without it nothing goes to successful, and each refused
	// record goes to errors alone, in the reader's format.
	Writer record.WriterService `prop:"Result Record Writer,optional" was:"put-es-record-error-writer"`
	// Whether each type of error gets a FlowFile of its own.
	GroupErrors bool `prop:"Group Results by Bulk Error Type" was:"put-es-record-bulk-error-groups" default:"false" when:"Result Record Writer"`
	recordstep.Scope
	// Parameters of the request's URL, such as refresh. HEADER:name is a header. BULK:name, such as BULK:routing, is a
	// RecordPath whose field moves from the document to its action.
	Options sdk.Dynamic[sdk.Expr[string]] `prop:",credentials"`

	paths recordpath.Cache
}

// Validate compiles the paths that no attribute changes.
func (p *PutElasticsearchRecord) Validate() error {
	problems := []error{p.validate(p.Options)}
	check := func(name string, property sdk.Expr[string]) {
		if text, constant := property.Constant(); constant {
			if _, err := p.compile(text); err != nil {
				problems = append(problems, sdk.Invalid(name, "is not a RecordPath: %v", err))
			}
		}
	}
	for _, path := range p.pathProperties(new(recordPaths)) {
		check(path.name, path.property)
	}
	for _, option := range p.Options {
		if strings.HasPrefix(option.Name, bulkPrefix) {
			check(option.Name, option.Value)
		}
	}
	return errors.Join(problems...)
}

// Send stores the records in order, those of small FlowFiles in one request.
func (p *PutElasticsearchRecord) Send(ctx context.Context, _ *sdk.Tx, files []*sdk.File) error {
	return documents.Batches[*write]{
		Scope: p.Scope, Reader: p.Reader, Done: p.Original,
		Plan: func(f *sdk.File, pass *recordstep.Pass) (documents.Plan[*write], error) {
			return p.batching(ctx, f, pass)
		},
		Failed: func(f *sdk.File, err error) { f.Set(putError, err.Error()) },
	}.Send(ctx, files)
}

func (p *PutElasticsearchRecord) batching(ctx context.Context, f *sdk.File, pass *recordstep.Pass) (documents.Plan[*write], error) {
	plan, err := p.plan(ctx, f)
	if err != nil {
		return documents.Plan[*write]{}, err
	}
	size, err := p.BatchSize.Eval(f)
	results := recordResults{step: p, pass: pass, file: f}
	return documents.Plan[*write]{
		Size: size, Destination: plan.options.key(),
		Prepare: func(r record.Record) (*write, int, error) {
			w, err := plan.writeOf(ctx, r)
			if err != nil {
				return nil, 0, err
			}
			return w, len(w.lines), nil
		},
		Store: func(writes []*write) error { return p.store(ctx, plan.options, writes) },
		Note:  func(records []record.Record, writes []*write) error { return results.note(ctx, records, writes) },
		Finish: func() {
			f.Set(errorCount, strconv.Itoa(results.refused))
			f.Set(successCount, strconv.Itoa(results.stored))
			f.Sent(p.Client.Cluster().address(plan.usual.index))
		},
	}, err
}

func (p *PutElasticsearchRecord) formats() convert.Formats {
	return convert.Formats{Date: p.DateFormat, Time: p.TimeFormat, Timestamp: p.TimestampFormat, EpochMillis: p.TimeEncoding == "epoch-millis"}
}
