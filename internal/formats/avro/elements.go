package avro

import "github.com/weirflow/weir/sdk/record"

// RequiredElements returns the element types of those arrays and maps in a schema that take no null, which only its Avro
// text says. The schema must have been compiled from the same text as s.
func (s *Schema) RequiredElements(in *record.Schema) map[*record.Type]bool {
	required, seen := map[*record.Type]bool{}, map[*record.Schema]bool{}
	var visit func(*node, *record.Type)
	visit = func(n *node, t *record.Type) {
		switch {
		case n.wire == wireUnion && len(n.choices) == 1:
			visit(n.kids[n.choices[0]], t)
		case n.wire == wireUnion && len(n.choices) == len(t.Choices):
			for i, branch := range n.choices {
				visit(n.kids[branch], &t.Choices[i])
			}
		case (n.wire == wireArray || n.wire == wireMap) && t.Element != nil:
			required[t.Element] = !n.kids[0].nullable()
			visit(n.kids[0], t.Element)
		case n.wire == wireRecord && t.Schema != nil && len(t.Schema.Fields) == len(n.kids) && !seen[t.Schema]:
			seen[t.Schema] = true
			for i, field := range n.kids {
				visit(field, &t.Schema.Fields[i].Type)
			}
		}
	}
	visit(s.root, &record.Type{Kind: record.KindRecord, Schema: in})
	return required
}
