package format

import (
	"errors"
	"strings"

	"github.com/weirflow/weir/internal/yamltree"
)

func parseYAML(text string) (*node, error) {
	root, problems := yamltree.Parse([]byte(text))
	if len(problems) > 0 {
		if problems[0].Line == 0 {
			return nil, errors.New(problems[0].Message)
		}
		return nil, problems[0]
	}
	if root.Kind != yamltree.Map {
		return nil, errUnrelated
	}
	return fromYAML("", root)[0], nil
}

func fromYAML(key string, from *yamltree.Node) (nodes []*node) {
	n := &node{key: key, line: int32(from.Line)}
	switch from.Kind {
	case yamltree.List:
		for _, item := range from.Items {
			nodes = append(nodes, fromYAML(key, item)...)
		}
		return nodes
	case yamltree.Map:
		n.children = []*node{}
		for _, pair := range from.Pairs {
			n.children = append(n.children, fromYAML(pair.Key, pair.Value)...)
		}
	case yamltree.Scalar:
		if null := !from.Quoted && (from.Text == "~" || strings.EqualFold(from.Text, "null")); !null {
			n.value, n.leaf = from.Text, true
		}
	case yamltree.Empty:
	}
	return []*node{n}
}
