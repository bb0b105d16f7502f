package yamltree

import (
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/weirflow/weir/internal/units"
)

type converter struct {
	anchors  map[string]anchor
	hashed   map[int]bool
	remarks  remarks
	spent    cost // of the tree so far, with its aliases expanded
	problems []Error
	refused  bool
}

type cost struct{ nodes, bytes int }

type anchor struct {
	node *Node
	cost cost
}

func (c *converter) convert(source ast.Node, depth int) *Node {
	node := &Node{Line: lineOf(source)}
	if depth > MaxDepth {
		c.refuse(depthError(node.Line))
	}
	if c.spend(node.Line, cost{nodes: 1}); c.refused {
		return node
	}
	switch n := source.(type) {
	case nil:
	case *ast.MappingNode:
		node.Kind, node.Pairs = Map, c.pairs(n.Values, depth)
	case *ast.MappingValueNode:
		node.Kind, node.Pairs = Map, c.pairs([]*ast.MappingValueNode{n}, depth)
	case *ast.MappingKeyNode:
		return c.convert(n.Value, depth)
	case *ast.SequenceNode:
		node.Kind = List
		for _, item := range n.Values {
			node.Items = append(node.Items, c.convert(item, depth+1))
		}
	case *ast.AnchorNode:
		before := c.spent
		node = c.convert(n.Value, depth)
		if node.Kind == Empty {
			c.problem(lineOf(n), "a value that starts with & is a YAML anchor, and this one marks nothing; put it in quotes if it is text")
		}
		c.anchors[n.Name.GetToken().Value] = anchor{node, cost{c.spent.nodes - before.nodes, c.spent.bytes - before.bytes}}
	case *ast.AliasNode:
		target, ok := c.anchors[n.Value.GetToken().Value]
		if !ok {
			c.problem(node.Line, "a value that starts with * refers to an anchor, and none above has this name; put it in quotes if it is text")
			return node
		}
		c.spend(node.Line, target.cost)
		return target.node
	case *ast.TagNode:
		if n.Start.Value != "!!str" {
			c.problem(node.Line, "a value that starts with ! is a YAML tag, which Weir does not read; put it in quotes if it is text")
		}
		return c.convert(n.Value, depth)
	case *ast.LiteralNode:
		node.Kind, node.Text, node.Quoted = Scalar, n.Value.Value, true
	default:
		if t := n.GetToken(); t.Type != token.ImplicitNullType {
			node.Kind, node.Text = Scalar, c.text(t)
			node.Quoted = t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType
		}
	}
	c.spend(node.Line, cost{bytes: len(node.Text)})
	return node
}

// text returns a scalar's text. The lexer drops the tabs within one that has no quotes.
func (c *converter) text(t *token.Token) string {
	typed := strings.TrimSpace(t.Origin)
	if t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType || !strings.Contains(typed, "\t") {
		return t.Value
	}
	if strings.Contains(typed, "\n") {
		c.problem(t.Position.Line, "this value runs over several lines and has a tab; indent with spaces, or put it in quotes")
	}
	return typed
}

// pairs converts a mapping. Keys that "<<" merges in follow its own, which win.
func (c *converter) pairs(entries []*ast.MappingValueNode, depth int) []Pair {
	var pairs []Pair
	var merged []*Node
	lines := make(map[string]int, len(entries))
	for _, entry := range entries {
		key := c.convert(entry.Key, depth+1)
		var comment Comment
		if !entry.Key.IsMergeKey() {
			comment = c.remarks.take(key.Line)
		}
		value := c.convert(entry.Value, depth+1)
		first, twice := lines[key.Text]
		switch {
		case c.refused:
			return nil
		case entry.Key.IsMergeKey() && value.Kind == List:
			merged = append(merged, value.Items...)
		case entry.Key.IsMergeKey():
			merged = append(merged, value)
		case key.Kind != Scalar:
			c.problem(key.Line, "a key must be a single value, not %s", key.Kind)
		case value.Kind == Empty && c.hashed[key.Line]:
			c.problem(key.Line, "YAML takes a value that starts with # for a comment; put it in quotes or, if it is one, a space after the #")
		case twice:
			c.problem(key.Line, "%q appears twice, here and on line %d; keep one", key.Text, first)
		default:
			lines[key.Text] = key.Line
			pairs = append(pairs, Pair{Key: key.Text, Line: key.Line, Value: value, Comment: comment})
		}
	}
	for _, source := range merged {
		if source.Kind == Scalar || source.Kind == List {
			c.problem(source.Line, "<< merges a mapping, not %s", source.Kind)
		}
		for _, pair := range source.Pairs {
			if _, has := lines[pair.Key]; !has {
				lines[pair.Key] = pair.Line
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs
}

func (c *converter) spend(line int, more cost) {
	c.spent = cost{c.spent.nodes + more.nodes, c.spent.bytes + more.bytes}
	if c.spent.nodes > MaxNodes || c.spent.bytes > MaxSize {
		c.refuse(errorAt(line, "with its aliases expanded, the file passes the limit of %d values or %s", MaxNodes, units.Size(MaxSize)))
	}
}

func (c *converter) refuse(why Error) {
	if !c.refused {
		c.refused, c.problems = true, append(c.problems, why)
	}
}

func (c *converter) problem(line int, format string, args ...any) {
	c.problems = append(c.problems, errorAt(line, format, args...))
}

func lineOf(node ast.Node) int {
	if node == nil || node.GetToken() == nil {
		return 1
	}
	return node.GetToken().Position.Line
}
