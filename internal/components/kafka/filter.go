package kafka

import "github.com/weirflow/weir/internal/lang/java"

// maxNames bounds what a filter remembers when names come from the data.
const maxNames = 1024

// nameFilter matches the names of headers or attributes, each only once. Without a pattern it matches none.
type nameFilter struct {
	pattern *java.Regex
	seen    map[string]bool
}

func (n *nameFilter) matches(name string) bool {
	if n.pattern == nil {
		return false
	}
	matches, seen := n.seen[name]
	if !seen {
		// The one error is the time limit, and a name that takes so long has not matched.
		matches, _ = n.pattern.Matches(name)
		if n.seen == nil || len(n.seen) >= maxNames {
			n.seen = map[string]bool{}
		}
		n.seen[name] = matches
	}
	return matches
}
