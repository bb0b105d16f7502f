package elasticsearch

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/sdk"
)

const (
	putError     = "elasticsearch.put.error"
	bulkError    = "elasticsearch.bulk.error"
	errorCount   = "elasticsearch.put.error.count"
	successCount = "elasticsearch.put.success.count"
)

// Put is what the processors that write share.
type Put struct {
	Target
	// What to do with each document: index, create, update, upsert or delete.
	Operation sdk.Expr[string] `prop:"Index Operation" was:"put-es-record-index-op" default:"index"`
	// Whether to log what the cluster said of the documents that it refused.
	LogErrors bool `prop:"Log Error Responses" was:"put-es-record-log-error-responses" default:"false"`
	// Whether to send that to error_responses, as a JSON array.
	OutputErrors bool `prop:"Output Error Responses" was:"put-es-output-error-responses" default:"false"`
	// Whether it is a success to delete a document that is not there.
	NotFoundIsOK bool `prop:"Treat Not Found as Success" was:"put-es-json-not_found-is-error|put-es-record-not_found-is-error|put-es-not_found-is-error|Treat \"Not Found\" as Success" default:"true"`
	// The relationship for documents that the cluster refuses.
	RefusedTo string `prop:"Refused Documents" default:"errors" values:"errors|failure"`

	// Each FlowFile that the cluster has answered, even if it refused some documents.
	Original sdk.Rel `was:"success"`
	// The documents that were stored.
	Successful sdk.Rel `rel:"successful,optional" was:"successful_records"`
	// The documents that were refused, with the reasons in elasticsearch.bulk.error.
	Errors sdk.Rel `rel:"errors,failure"`
	// What the cluster said of them.
	ErrorResponses sdk.Rel `rel:"error_responses" when:"Output Error Responses=true"`
	// FlowFiles that met a cluster that was down or busy. Leave it without a route to keep their order.
	Retry sdk.Rel
	// What could not be made into a request.
	Failure sdk.Rel
}

func (p *Put) validate(properties sdk.Dynamic[sdk.Expr[string]]) error {
	p.prepare()
	err := checkOptions(properties)
	if text, constant := p.Operation.Constant(); constant {
		if _, unknown := parseOperation(text); unknown != nil {
			err = errors.Join(err, sdk.Invalid("Index Operation", "must be index, create, update, upsert or delete"))
		}
	}
	return err
}

// Verify asks for the index, which need not exist yet.
func (p *Put) Verify(ctx context.Context) error { return p.verify(ctx, false) }

// usualAction is what a FlowFile's attributes say for all its documents.
func (p *Put) usualAction(ctx context.Context, f *sdk.File) (a action, err error) {
	var faults [3]error
	a.op, faults[0] = p.Operation.Eval(f)
	a.index, faults[1] = p.Index.Eval(f)
	a.docType, faults[2] = p.Type.Eval(f)
	_, a.fixedIndex = p.Index.Constant()
	if err := errors.Join(faults[:]...); err != nil {
		return a, err
	}
	a.docType, err = p.Client.Cluster().typeToSend(ctx, a.docType)
	return a, err
}

func (p *Put) store(ctx context.Context, o options, writes []*write) error {
	b := bulk{cluster: p.Client.Cluster(), options: o, notFoundIsOK: p.NotFoundIsOK}
	return b.send(ctx, writes)
}

// refuse sends on a fork that holds refused documents, with an item for each in the same order.
func (p *Put) refuse(fork *sdk.File, items []*item) {
	reason := error(items[0])
	if fork.Set(bulkError, string(items[0].text)); len(items) > 1 {
		fork.Set(bulkError, string(listOf(items)))
		reason = fmt.Errorf("%d documents were refused, for the reasons in %s; the first: %w", len(items), bulkError, reason)
	}
	if p.RefusedTo == "errors" {
		fork.Route(p.Errors)
	}
	fork.Fail(reason)
}

// report tells what the cluster said of refused documents, where the settings ask for that.
func (p *Put) report(env *sdk.Env, fork func() *sdk.File, items []*item) {
	if len(items) > 0 && p.LogErrors {
		env.Log().Error("the cluster refused documents", "responses", string(listOf(items)))
	}
	if len(items) > 0 && p.OutputErrors {
		list := listOf(items)
		_ = list.Indent(jsontext.WithIndent("  ")) // it is valid
		responses := fork()
		responses.SetContent(list)
		responses.SetOrigins(nil)
		responses.Set(errorCount, strconv.Itoa(len(items)))
		responses.Route(p.ErrorResponses)
	}
}

func listOf(items []*item) jsontext.Value {
	texts := make([]jsontext.Value, len(items))
	for i := range items {
		texts[i] = items[i].text
	}
	return arrayOf(texts)
}

func arrayOf(values []jsontext.Value) jsontext.Value {
	array := jsontext.Value("[")
	for i, v := range values {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, v...)
	}
	return append(array, ']')
}

func fail(f *sdk.File, err error) {
	f.Set(putError, err.Error())
	f.Fail(err)
}
