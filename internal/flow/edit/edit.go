// Package edit changes, compares and describes the model of a flow, whether or not it is valid. Parts are named by id.
package edit

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/flow"
)

// OpError refuses an edit.
type OpError struct {
	Index   int
	Field   string // as in the JSON
	Message string
	// Barred says that the field names nothing within the groups that may be edited.
	Barred bool
}

func (e *OpError) Error() string { return e.Message }

func refuse(field, format string, args ...any) error {
	return &OpError{Field: field, Message: fmt.Sprintf(format, args...)}
}

// blame gives an error a field, unless it has one.
func blame(field string, err error) error {
	if _, has := errors.AsType[*OpError](err); has || err == nil {
		return err
	}
	return refuse(field, "%v", err)
}

// Result is what edits made.
type Result struct {
	// Created has, for each edit, the ids of the parts that it added.
	Created [][]string
	// Cleared are the secrets whose stored values are to be forgotten. Carry does that too.
	Cleared []SecretKey

	moves []secretMove
}

// secretMove is a secret that went to another group, or nowhere.
type secretMove struct {
	from SecretKey
	to   *SecretKey
}

// Carry makes stored secrets follow the edits: those of a part that went to another group go with it, and those that were
// cleared go. It is needed after every Apply.
func (r Result) Carry(secrets map[SecretKey]string) {
	for _, move := range r.moves {
		value, has := secrets[move.from]
		if delete(secrets, move.from); move.to == nil {
			continue
		}
		if delete(secrets, *move.to); has {
			secrets[*move.to] = value
		}
	}
}

// editor makes one batch of edits.
type editor struct {
	*tree
	result Result
	refs   map[string]*node
	may    func(groups []string) bool // nil for all
}

// Apply makes edits in order. After an error, which is an *OpError, f is as it was.
func Apply(f *flow.Flow, c *catalog.Catalog, ops []Op) (Result, error) {
	return ApplyWithin(f, c, ops, nil)
}

// ApplyWithin is Apply for one who may edit only some groups. Whatever else an edit names is refused alike, whether or not
// it is there or would change, so that no answer tells of it.
func ApplyWithin(f *flow.Flow, c *catalog.Catalog, ops []Op, may func(groups []string) bool) (Result, error) {
	e := &editor{tree: load(f, c), refs: map[string]*node{}, may: may}
	created := make([][]*node, len(ops))
	for i := range ops {
		if refused, ok := errors.AsType[*OpError](blame("op", e.apply(&ops[i]))); ok {
			refused.Index = i
			return Result{}, refused
		}
		created[i], e.added = e.added, nil
	}
	labels := e.labelIDs()
	for _, nodes := range created {
		ids := []string{}
		for _, n := range nodes {
			if id, isLabel := labels[n]; isLabel {
				ids = append(ids, id)
			} else if e.byID[n.id] == n {
				ids = append(ids, n.id)
			}
		}
		e.result.Created = append(e.result.Created, ids)
	}
	*f = *e.flow()
	return e.result, nil
}

// action is what an op does, and the fields that it takes.
type action struct {
	do     func(*editor, *Op) error
	fields string
}

// The settings that each kind of part has.
const (
	ofJunction  = " description disabled"
	ofService   = ofJunction + " type properties placeholder"
	ofProcessor = ofService + " workers key schedule retry penalty primary"
	ofGroup     = ofJunction + " intake release provenance"
	ofFlow      = " description provenance run checkpoint lossTolerant pauseAtErrors pauseAtErrorRate searchAttributes"
	ofLabel     = " text size"
	ofWire      = "from relationship to"
)

var actions = map[string]action{
	"add-processor": {adding(flow.KindProcessor), "group name ref at" + ofProcessor},
	"add-service":   {adding(flow.KindService), "group name ref" + ofService},
	"add-funnel":    {adding(flow.KindFunnel), "group name ref at" + ofJunction},
	"add-input":     {adding(flow.KindInput), "group name ref at" + ofJunction},
	"add-output":    {adding(flow.KindOutput), "group name ref at" + ofJunction},
	"add-group":     {adding(flow.KindGroup), "group name ref at" + ofGroup},
	"add-label":     {adding(kindLabel), "group ref at" + ofLabel},
	"set":           {(*editor).set, "id" + ofProcessor + ofGroup + ofFlow + ofLabel},
	"rename":        {(*editor).rename, "id name"},
	"remove":        {(*editor).removeParts, "ids heal"},
	"place":         {(*editor).place, "id at"},

	"move":   {(*editor).move, "ids group"},
	"fold":   {(*editor).fold, "ids name ref at"},
	"unfold": {(*editor).unfold, "id"},
	"paste":  {(*editor).paste, "group text at"},

	"connect":    {(*editor).connect, ofWire + " queue"},
	"disconnect": {(*editor).disconnect, ofWire},
	"retarget":   {(*editor).retarget, ofWire + " target"},
	"set-queue":  {(*editor).setQueue, ofWire + " queue"},
	"end":        {(*editor).end, "from relationship end"},
	"splice":     {(*editor).splice, ofWire + " id through"},

	"set-parameter":    {(*editor).setParameter, "group name value secret env file description"},
	"remove-parameter": {removing(aParameter), "group name"},
	"set-variable":     {(*editor).setVariable, "group name value"},
	"remove-variable":  {removing(aVariable), "group name"},
	"set-secret":       {(*editor).setSecret, "group name value"},
	"clear-secret":     {(*editor).clearSecret, "group name"},
}

func (e *editor) apply(op *Op) error {
	action, known := actions[op.Op]
	if !known {
		return refuse("op", "there is no edit %.80q", op.Op)
	}
	if stray := op.strayField(action.fields); stray != "" {
		return refuse(stray, "%s does not go with %s, which takes: %s", stray, op.Op, listed(action.fields))
	}
	if op.Ref != "" && e.refs["$"+op.Ref] != nil {
		return refuse("ref", "an earlier edit has the ref %.80q", op.Ref)
	}
	if err := action.do(e, op); err != nil {
		return err
	}
	if op.Ref != "" {
		e.refs["$"+op.Ref] = e.added[0]
	}
	return nil
}

func listed(fields string) string {
	return strings.Join(slices.Compact(slices.Sorted(strings.FieldsSeq(fields))), ", ")
}

// strayField returns a field that is given and is not one of the allowed, or "".
func (op *Op) strayField(allowed string) string {
	names := strings.Fields("op " + allowed)
	for _, holder := range []any{*op, op.Settings} {
		for field, value := range reflect.ValueOf(holder).Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && !value.IsZero() && !slices.Contains(names, name) {
				return name
			}
		}
	}
	return ""
}

// find returns the node that a field names by its id, by a ref or, failing those, by its path.
func (e *editor) find(field, id string) (*node, error) {
	for _, n := range []*node{e.refs[id], e.byID[id], e.atPath(id)} {
		if n != nil && e.byID[n.id] == n && (e.may == nil || e.may(n.groups())) {
			return n, nil
		}
	}
	if e.may != nil && !e.may(nil) {
		return nil, &OpError{Field: field, Barred: true, Message: fmt.Sprintf("no group that you may edit has a part with the id %.200q", id)}
	}
	return nil, refuse(field, "the flow has no part with the id %.200q", id)
}

func (e *editor) findGroup(field, id string) (*node, error) {
	n, err := e.find(field, id)
	if err == nil && n.kind != flow.KindGroup {
		return nil, refuse(field, "%.200q is a %s, and not a group", id, n.kind)
	}
	return n, err
}

// findAll returns a selection, without what is inside a group that it has.
func (e *editor) findAll(ids []string) ([]*node, error) {
	if len(ids) == 0 {
		return nil, refuse("ids", "name at least one part")
	}
	var nodes []*node
	chosen := map[*node]bool{}
	for i, id := range ids {
		field := fmt.Sprintf("ids[%d]", i)
		n, err := e.find(field, id)
		if err != nil {
			return nil, err
		} else if n == e.root {
			return nil, refuse(field, "the empty id is the whole flow")
		} else if !chosen[n] {
			nodes, chosen[n] = append(nodes, n), true
		}
	}
	return slices.DeleteFunc(nodes, func(n *node) bool {
		for n = n.parent; n != nil && !chosen[n]; {
			n = n.parent
		}
		return n != nil
	}), nil
}

// findSiblings returns a selection within one group.
func (e *editor) findSiblings(ids []string) ([]*node, error) {
	nodes, err := e.findAll(ids)
	if err == nil && slices.ContainsFunc(nodes, func(n *node) bool { return n.parent != nodes[0].parent }) {
		return nil, refuse("ids", "the parts must all be in one group")
	}
	return nodes, err
}
