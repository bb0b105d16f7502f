package mongodb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"github.com/weirflow/weir/sdk"
)

const updateModeAttribute = "mongodb.update.mode"

// Put is what the processors that write share.
type Put struct {
	Target
	// How safe a write must be to count. ACKNOWLEDGED leaves that to the connection.
	Concern sdk.Choice[concern] `prop:"Write Concern" default:"ACKNOWLEDGED"`
	// What becomes of an insert whose _id is taken by the very same document, as it is when a FlowFile comes again after
	// an outage or a crash.
	Repeated string `prop:"Repeated Inserts" default:"succeed" values:"succeed|fail"`
	// What becomes of a time that is finer than MongoDB's milliseconds.
	FinerTimes string `prop:"Finer Times" default:"fail" values:"fail|truncate"`

	// What was written.
	Success sdk.Rel
	// What MongoDB refused, or cannot hold.
	Failure sdk.Rel
}

func (p *Put) truncates() bool { return p.FinerTimes == "truncate" }

// updatesMany reads one, many or flowfile-attribute.
func updatesMany(method string, f *sdk.File) (bool, error) {
	if method == "flowfile-attribute" {
		method = strings.ToLower(f.Get(updateModeAttribute))
	}
	if method != "one" && method != "many" {
		return false, fmt.Errorf("the attribute %s is %.40q, and must be one or many", updateModeAttribute, method)
	}
	return method == "many", nil
}

// write is one change, and what came of it.
type write struct {
	model    mongo.WriteModel
	inserted bsoncore.Document // if it is an insert
	file     *sdk.File

	done    bool
	refusal error
}

func insertOf(d bsoncore.Document) *write {
	return &write{model: mongo.NewInsertOneModel().SetDocument(bson.Raw(d)), inserted: d}
}

// appendEquals adds a condition to a filter. With $eq, a value that looks like an operator or a pattern is only a value.
func appendEquals(elements []byte, name string, v bsoncore.Value) []byte {
	return bsoncore.AppendDocumentElement(elements, name, documentOf("$eq", v))
}

// bulk writes to one collection.
type bulk struct {
	collection
	ordered, bypass bool
	// stops gives up the writes of a FlowFile that come after its first refusal.
	stops      bool
	repeatIsOK bool
	// chosen says that attributes name the collection, so a fault of that is the FlowFile's.
	chosen bool
}

func (p *Put) bulk(n namespace) bulk {
	_, fixedDatabase := p.Database.Constant()
	_, fixedCollection := p.Collection.Constant()
	return bulk{collection: p.open(n, p.Concern.Value.WriteConcern), repeatIsOK: p.Repeated == "succeed", chosen: !fixedDatabase || !fixedCollection}
}

// send returns an error only for a fault that is not a document's.
func (b bulk) send(ctx context.Context, writes []*write) error {
	for {
		if writes = slices.DeleteFunc(slices.Clone(writes), func(w *write) bool { return w.done }); len(writes) == 0 {
			return nil
		}
		// Unordered writes may be carried out in any order, which only inserts can bear.
		ordered := b.ordered || slices.ContainsFunc(writes, func(w *write) bool { return w.inserted == nil })
		if _, err := b.attempt(ctx, writes, ordered); err != nil {
			return err
		}
		if at := slices.IndexFunc(writes, func(w *write) bool { return w.refusal != nil }); at >= 0 && b.stops {
			for _, w := range writes[at:] {
				w.done = w.done || w.file == writes[at].file
			}
		}
	}
}

// attempt sends one bulk write. An ordered one ends at its first refusal.
func (b bulk) attempt(ctx context.Context, writes []*write, ordered bool) (*mongo.BulkWriteResult, error) {
	models := make([]mongo.WriteModel, len(writes))
	for i, w := range writes {
		models[i] = w.model
	}
	result, err := b.BulkWrite(ctx, models, options.BulkWrite().SetOrdered(ordered).SetBypassDocumentValidation(b.bypass))
	refusals, partial := errors.AsType[mongo.BulkWriteException](err)
	switch {
	case b.chosen && (slices.ContainsFunc(mongo.ErrorCodes(err), blamesNamespace) || len(refusals.WriteErrors) > 0 && blamesNamespace(refusals.WriteErrors[0].Code)):
		if len(refusals.WriteErrors) > 0 {
			err = refusals.WriteErrors[0].WriteError
		}
		for _, w := range writes {
			w.done, w.refusal = true, fmt.Errorf("write to %s: %w", b.address, err)
		}
		return result, nil
	case err != nil && !partial:
		return nil, fmt.Errorf("write to %s: %w", b.address, classify(err))
	case refusals.WriteConcernError != nil:
		return nil, b.fault(refusals.WriteConcernError.Code, fmt.Errorf("the write concern was not met: %w", refusals.WriteConcernError))
	}
	var duplicates []*write
	undone := map[int]bool{}
	for _, refusal := range refusals.WriteErrors {
		if ordered {
			writes = writes[:refusal.Index+1]
		}
		switch w := writes[refusal.Index]; {
		case passes(refusal.Code) || needsAPerson(refusal.Code):
			err, undone[refusal.Index] = b.fault(refusal.Code, refusal.WriteError), true
		case refusal.Code == codeDuplicateKey && w.inserted != nil && b.repeatIsOK:
			duplicates = append(duplicates, w)
			fallthrough
		default:
			w.refusal = fmt.Errorf("MongoDB refused the document, with code %d: %w", refusal.Code, refusal.WriteError)
		}
	}
	if unsure := b.forgiveRepeats(ctx, duplicates); unsure != nil {
		return nil, unsure
	}
	for i, w := range writes {
		w.done = !undone[i]
	}
	if len(undone) > 0 {
		return nil, err
	}
	return result, nil
}

func (b bulk) fault(code int, err error) error {
	if err = fmt.Errorf("write to %s: %w", b.address, err); passes(code) {
		return sdk.Transient(err)
	}
	return sdk.Pause(err)
}

// forgiveRepeats takes the refusal off each insert whose very document is there.
func (b bulk) forgiveRepeats(ctx context.Context, duplicates []*write) error {
	var ids []bsoncore.Value
	byID := map[string][]*write{}
	for _, w := range duplicates {
		if id, err := w.inserted.LookupErr("_id"); err == nil {
			ids, byID[string(id.Data)] = append(ids, id), append(byID[string(id.Data)], w)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	among := documentOf("$in", bsoncore.Value{Type: bsoncore.TypeArray, Data: bsoncore.BuildArray(nil, ids...)})
	cursor, err := b.Clone(options.Collection().SetReadPreference(readpref.Primary())).Find(ctx, bson.Raw(documentOf("_id", embedded(among))))
	if err == nil {
		defer closeCursor(ctx, cursor)
		for cursor.Next(ctx) {
			stored := bsoncore.Document(cursor.Current)
			for _, w := range byID[string(stored.Lookup("_id").Data)] {
				if bytes.Equal(without(stored, "_id"), without(w.inserted, "_id")) { // the server moves _id to the front
					w.refusal = nil
				}
			}
		}
		err = cursor.Err()
	}
	if err == nil || blamesQuery(err) || slices.Contains(mongo.ErrorCodes(err), codeUnauthorized) { // the refusals then stand
		return nil
	}
	return fmt.Errorf("look for repeated inserts in %s: %w", b.address, classify(err))
}

func closeCursor(ctx context.Context, cursor *mongo.Cursor) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeLimit)
	defer cancel()
	_ = cursor.Close(ctx) // the server drops an idle one by itself
}
