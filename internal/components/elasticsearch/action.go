package elasticsearch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/kit/documents"
	"github.com/weirflow/weir/sdk/record"
)

const (
	opIndex  = "index"
	opCreate = "create"
	opUpdate = "update"
	opUpsert = "upsert"
	opDelete = "delete"

	maxIDBytes = 512
)

func parseOperation(text string) (string, error) {
	op := strings.ToLower(strings.TrimSpace(text))
	if !slices.Contains([]string{opIndex, opCreate, opUpdate, opUpsert, opDelete}, op) {
		return "", fmt.Errorf("the operation %.40q is none of index, create, update, upsert and delete", text)
	}
	return op, nil
}

// action is what to do with one document.
type action struct {
	op, index, docType, id string
	// fixedIndex says that the settings alone name the index, so that a fault of the index is not the document's.
	fixedIndex        bool
	document          record.Value
	script, templates record.Value
	scriptedUpsert    bool
	extras            []record.Attribute // routing, version and the like
}

// encode makes the lines of a bulk request. Each name and value goes through the JSON encoder, so it stays text.
func (a *action) encode(e encoder) (*write, error) {
	if a.index = strings.TrimSpace(a.index); strings.TrimSpace(a.id) == "" {
		a.id = ""
	}
	switch {
	case a.index == "":
		return nil, errors.New("the index is empty")
	case a.id == "" && a.op != opIndex && a.op != opCreate:
		return nil, fmt.Errorf("the operation %s needs an id, and the document has none", a.op)
	case len(a.id) > maxIDBytes:
		return nil, fmt.Errorf("the id has %d bytes, and the limit is %d", len(a.id), maxIDBytes)
	case a.op != opDelete && !isObject(a.document):
		return nil, fmt.Errorf("a document must be a JSON object, and this is %s", convert.Describe(a.document))
	}
	whole := encoder{style: e.style}
	lines, err := whole.append(make([]byte, 0, 256), a.heading())
	if err == nil && a.op != opDelete {
		lines, err = a.appendBody(append(lines, '\n'), e)
	}
	return &write{
		lines: append(lines, '\n'), index: a.index, id: a.id, fixedIndex: a.fixedIndex,
		deletes: a.op == opDelete, replaces: a.op == opIndex || a.op == opDelete, hasExtras: len(a.extras) > 0,
	}, err
}

func (a *action) heading() record.Value {
	fields := make([]record.Entry, 0, 3+len(a.extras))
	add := func(name, value string) {
		if value != "" && !slices.ContainsFunc(fields, func(e record.Entry) bool { return e.Key == name }) {
			fields = append(fields, record.Entry{Key: name, Value: record.String(value)})
		}
	}
	add("_index", a.index)
	add("_type", a.docType)
	add("_id", a.id)
	for _, extra := range a.extras {
		add(extra.Name, extra.Value)
	}
	if !isEmptyObject(a.templates) && a.op != opDelete {
		fields = append(fields, record.Entry{Key: "dynamic_templates", Value: a.templates})
	}
	verb := a.op
	if verb == opUpsert {
		verb = opUpdate
	}
	return record.Map([]record.Entry{{Key: verb, Value: record.Map(fields)}})
}

func (a *action) appendBody(dst []byte, e encoder) (_ []byte, err error) {
	if a.op == opIndex || a.op == opCreate {
		return e.append(dst, a.document)
	}
	if isEmptyObject(a.script) {
		dst, err = e.append(fmt.Appendf(dst, `{"doc_as_upsert":%t,"doc":`, a.op == opUpsert), a.document)
		return append(dst, '}'), err
	}
	dst, err = encoder{style: e.style}.append(append(dst, `{"script":`...), a.script)
	if err == nil && a.op == opUpsert {
		dst, err = e.append(fmt.Appendf(dst, `,"scripted_upsert":%t,"upsert":`, a.scriptedUpsert), a.document)
	}
	return append(dst, '}'), err
}

// forTombstone makes the action a delete. find looks for the id in a key that is an object, and may give null.
func (a *action) forTombstone(origin *record.Origin, find func(key record.Value) record.Value) error {
	key, err := documents.Key(origin)
	if err != nil {
		return err
	}
	if fields, isObject := convert.Entries(key); isObject {
		if key = find(key); key.Kind() == record.KindNull && len(fields) == 1 {
			key = fields[0].Value
		}
	}
	if a.op, a.id = opDelete, scalarText(key); a.id == "" {
		return fmt.Errorf("the tombstone's key %.100q does not tell the document's id", origin.Key)
	}
	return nil
}

var errTombstoneIndex = errors.New("documents name their own index, and the tombstone's key does not tell which")
