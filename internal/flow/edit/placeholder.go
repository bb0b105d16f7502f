package edit

import (
	"maps"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/flow"
)

// These start the comments that an import puts above a placeholder, and above a part that the file left unfinished.
const (
	importMark = "Placeholder:"
	needMark   = "To do:"
)

// splitComment returns the lines above a part: the user's own, and from the mark on those of an import.
func (n *node) splitComment() (own, imported []string) {
	lines := n.Comments[flow.Key{}].Above
	at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), importMark) })
	if at < 0 {
		return lines, nil
	}
	return lines[:at:at], lines[at:]
}

// importNote returns the reasons in an import's comment, one a line.
func (n *node) importNote() string {
	var note strings.Builder
	_, lines := n.splitComment()
	for _, line := range lines {
		if reason, starts := strings.CutPrefix(strings.TrimSpace(line), importMark); starts || strings.HasPrefix(reason, needMark) {
			note.WriteString("\n" + strings.TrimSpace(reason))
		} else {
			note.WriteString(" " + reason)
		}
	}
	return strings.TrimSpace(note.String())
}

func (n *node) dropImportNote() {
	own, imported := n.splitComment()
	if imported == nil {
		return
	}
	comment := n.Comments[flow.Key{}]
	comment.Above, n.Comments = own, maps.Clone(n.Comments)
	n.Comments[flow.Key{}] = comment
}

// standsIn tells a part that is kept for a component of NiFi's from one whose type is only misspelt.
func (n *node) standsIn() bool {
	written, _ := catalog.Split(n.Type.Value)
	return n.Placeholder.Value != "" || n.importNote() != "" || strings.Contains(written, ".")
}
