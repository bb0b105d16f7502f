package elasticsearch

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const singleJSON = "Single JSON"

// PutElasticsearchJson writes JSON documents to Elasticsearch or OpenSearch, many in one request.
//
// Documents that the cluster refuses go to errors, and the others are stored. Writes to one id keep their order, and a
// tombstone deletes. After an outage or a crash a document may be sent again, so give each an id.
type PutElasticsearchJson struct {
	Put
	// How a FlowFile holds its documents: one, one on each line, or in an array.
	Format string `prop:"Input Content Format" default:"Single JSON" values:"NDJSON|JSON Array|Single JSON"`
	// The content's character set.
	Charset sdk.Expr[charset.Charset] `prop:"Character Set" was:"put-es-json-charset" default:"UTF-8"`
	// The most FlowFiles in one request.
	BatchSize int `prop:"Max FlowFiles Per Batch,env" was:"put-es-record-batch-size|Batch Size" default:"100" min:"1" when:"Input Content Format=Single JSON"`
	// The size at which a request is sent.
	BatchBytes sdk.Size `prop:"Max Batch Size,env" default:"10 MB" min:"1 B"`
	// Whether index and create leave out fields that are null or empty. Otherwise the Client Service decides.
	Suppress string `prop:"Suppress Nulls" default:"never-suppress" values:"never-suppress|always-suppress" when:"Input Content Format=NDJSON|JSON Array"`
	// The attribute that holds the document's id. Without an id the cluster makes one up.
	IDAttribute string `prop:"Identifier Attribute,optional" was:"put-es-json-id-attr" when:"Input Content Format=Single JSON"`
	// Whether the fields below are names at the top of a document, or paths such as order/id, in which \/ is a slash.
	PathMode string `prop:"Field Path Mode" default:"Literal Field Name" values:"Literal Field Name|Nested Field Path"`
	// The field that holds the id.
	IDField string `prop:"Identifier Field,env,optional" when:"Input Content Format=NDJSON|JSON Array"`
	// Whether that field stays in the document.
	RetainID bool `prop:"Retain Identifier Field" default:"true" when:"Identifier Field"`
	// The field that names the index. A document without it goes to Index.
	IndexField string `prop:"Index Field,env,optional"`
	// Whether that field stays in the document.
	RetainIndex bool `prop:"Retain Index Field" default:"true" when:"Index Field"`
	// The field to copy to @timestamp.
	TimestampField string `prop:"Timestamp Field,env,optional"`
	// Whether that field stays in the document.
	RetainTimestamp bool `prop:"Retain Timestamp Field" default:"true" when:"Timestamp Field"`
	// The script of an update or upsert, as a JSON object. Pass attributes in its params, and not in its source.
	Script sdk.Expr[string] `prop:"Script,optional" was:"put-es-json-script|el-rest-script"`
	// Whether the script also runs when an upsert makes the document.
	ScriptedUpsert sdk.Expr[bool] `prop:"Scripted Upsert" was:"put-es-json-scripted-upsert" default:"false"`
	// A JSON object that names a dynamic template for some fields. OpenSearch does not take it.
	Templates sdk.Expr[string] `prop:"Dynamic Templates,optional" was:"put-es-json-dynamic_templates"`
	// Whether to send the lines of each batch to bulk_request too.
	OutputRequest bool `prop:"Output Bulk Request" default:"false"`
	// Whether refused documents are passed on. Otherwise they are only logged, as in NiFi 1.
	ErrorDocuments bool `prop:"Output Error Documents" was:"put-es-json-error-documents" default:"true"`
	// Parameters of the request's URL, such as refresh. HEADER:name is a header, and BULK:name, such as BULK:routing, is
	// added to each action.
	Options sdk.Dynamic[sdk.Expr[string]] `prop:",credentials"`

	// The lines of each batch.
	BulkRequest sdk.Rel `rel:"bulk_request" when:"Output Bulk Request=true"`

	idPath, indexPath, timestampPath fieldPath
}

// Validate reads the paths.
func (p *PutElasticsearchJson) Validate() error {
	nested := p.PathMode == "Nested Field Path"
	p.indexPath, p.timestampPath = parseFieldPath(p.IndexField, nested), parseFieldPath(p.TimestampField, nested)
	if p.Format == singleJSON {
		p.IDField = ""
	} else {
		p.IDAttribute = ""
	}
	p.LogErrors = p.LogErrors || !p.ErrorDocuments
	p.idPath = parseFieldPath(p.IDField, nested)
	return errors.Join(p.validate(p.Options), p.checkJSON("Script", p.Script), p.checkJSON("Dynamic Templates", p.Templates))
}

// Traits bounds a batch.
func (p *PutElasticsearchJson) Traits() sdk.Traits {
	if p.Format == singleJSON {
		return sdk.Traits{Batch: p.BatchSize}
	}
	return sdk.Traits{}
}

// Send stores the documents of a batch of FlowFiles.
func (p *PutElasticsearchJson) Send(ctx context.Context, tx *sdk.Tx, files []*sdk.File) error {
	b := jsonBatch{step: p, env: tx.Env()}
	var err error
	for i := 0; i < len(files) && err == nil; i++ {
		err = b.add(ctx, files[i])
	}
	if err == nil {
		err = b.flush(ctx)
	}
	b.settle()
	return err
}

// jsonPlan makes the writes of one FlowFile.
type jsonPlan struct {
	step    *PutElasticsearchJson
	usual   action
	options options
	charset charset.Charset
	encoder encoder
}

func (p *PutElasticsearchJson) plan(ctx context.Context, f *sdk.File) (*jsonPlan, error) {
	usual, err := p.usualAction(ctx, f)
	if err != nil {
		return nil, err
	}
	plan := &jsonPlan{step: p}
	var faults [6]error
	usual.op, faults[0] = parseOperation(usual.op)
	usual.script, faults[1] = p.readObject("Script", p.Script, f)
	usual.templates, faults[2] = p.readObject("Dynamic Templates", p.Templates, f)
	usual.scriptedUpsert, faults[3] = p.ScriptedUpsert.Eval(f)
	plan.options, usual.extras, faults[4] = evalOptions(p.Options, f)
	plan.charset, faults[5] = p.Charset.Eval(f)
	if p.IDAttribute != "" {
		usual.id = f.Get(p.IDAttribute)
	}
	suppress := p.Client.Cluster().settings.Suppress
	if p.Format != singleJSON && (usual.op == opIndex || usual.op == opCreate) {
		suppress = p.Suppress
	}
	plan.usual, plan.encoder = usual, newEncoder(convert.Formats{}, suppress)
	return plan, errors.Join(faults[:]...)
}

func (p *PutElasticsearchJson) readObject(name string, property sdk.Expr[string], f *sdk.File) (record.Value, error) {
	v, err := p.readJSON(name, property, f)
	if err == nil && v.Kind() != record.KindNull && !isObject(v) {
		err = fmt.Errorf("the %s must be a JSON object", name)
	}
	return v, err
}

func (plan *jsonPlan) writeOf(d document) (*write, error) {
	p, a := plan.step, plan.usual
	if d.isTombstone() {
		return plan.deleteOf(d.origin)
	}
	if a.op == opDelete && len(d.text) == 0 { // the attributes say it all
		return a.encode(plan.encoder)
	}
	var err error
	if a.document, err = p.json.Read(d.text); err != nil {
		return nil, fmt.Errorf("the document is not JSON: %w", err)
	}
	if id := scalarText(p.idPath.get(a.document)); id != "" {
		a.id = id
	}
	if index := scalarText(p.indexPath.get(a.document)); strings.TrimSpace(index) != "" {
		a.index, a.fixedIndex = index, false
	}
	timestamp := p.timestampPath.get(a.document)
	if !p.RetainID {
		a.document = p.idPath.remove(a.document)
	}
	if !p.RetainIndex {
		a.document = p.indexPath.remove(a.document)
	}
	if timestamp.Kind() != record.KindNull {
		if !p.RetainTimestamp {
			a.document = p.timestampPath.remove(a.document)
		}
		a.document = withField(a.document, "@timestamp", timestamp)
	}
	return a.encode(plan.encoder)
}

func (plan *jsonPlan) deleteOf(origin *record.Origin) (*write, error) {
	p, a := plan.step, plan.usual
	a.op = opDelete
	var index string
	if a.id == "" {
		err := a.forTombstone(origin, func(key record.Value) record.Value {
			index = scalarText(p.indexPath.get(key))
			return p.idPath.get(key)
		})
		if err != nil {
			return nil, err
		}
	}
	if len(p.indexPath) > 0 {
		if a.index, a.fixedIndex = index, false; index == "" {
			return nil, errTombstoneIndex
		}
	}
	return a.encode(plan.encoder)
}
