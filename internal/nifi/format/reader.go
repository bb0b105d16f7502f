package format

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/nifi"
)

// reader makes a flow of a tree. It goes on after a mistake, and keeps the first.
type reader struct {
	dialect
	flow *nifi.Flow
	err  error

	ids      map[*node]string
	uses     map[string]int    // how many parts the file gives each id
	names    map[string]string // of contexts and parameter providers, by id
	relays   map[string]bool   // the IDs of funnels and ports
	anywhere *scope            // has the services of every group
	releases map[nifi.Version]int

	// queue holds the back pressure of a connection that states none.
	queue nifi.Connection
}

func newReader(format nifi.Format, d dialect) *reader {
	return &reader{
		dialect: d, flow: &nifi.Flow{Format: format},
		ids: map[*node]string{}, uses: map[string]int{}, names: map[string]string{},
		anywhere: newScope(nil), relays: map[string]bool{}, releases: map[nifi.Version]int{},
	}
}

// finish lists what was not read of top. oldest is the first release that could have written the file.
func (r *reader) finish(top *node, oldest nifi.Version) (*nifi.Flow, error) {
	if r.err != nil {
		return nil, r.err
	}
	r.flow.Version = oldest
	most := 0 // a few bundles may be left from an earlier release, or be another maker's under NiFi's name
	for v, count := range r.releases {
		if count > most || count == most && r.flow.Version.Before(v.Major, v.Minor) {
			r.flow.Version, most = v, count
		}
	}
	r.flow.Extras = append(r.flow.Extras, leftovers(top)...)
	return r.flow, nil
}

func (r *reader) fail(at *node, format string, args ...any) {
	if r.err == nil {
		r.err = errorAt(int(at.line), format, args...)
	}
}

func (r *reader) minifi() bool {
	return r.flow.Format == nifi.MiNiFiJava || r.flow.Format == nifi.MiNiFiCpp
}

// installed tells whether the file is a running NiFi's own, and not a copy made to be shared.
func (r *reader) installed() bool {
	return r.flow.Format == nifi.FlowXML || r.flow.Format == nifi.FlowJSON
}

// parts returns the items of a list, each of which must have settings.
func (r *reader) parts(n *node, path string) (items []*node) {
	for _, item := range n.all(path) {
		if !item.leaf {
			items = append(items, item)
		} else if !item.blank() {
			r.fail(item, "%q holds a single value where NiFi writes a part of the flow", item.key)
		}
	}
	if r.err != nil {
		return nil
	}
	return items
}

// idOf returns an id that no other part has. NiFi repeats them where one versioned flow is used in two groups.
func (r *reader) idOf(n *node) string {
	if id, ok := r.ids[n]; ok {
		return id
	}
	if len(r.ids) == MaxParts && r.err == nil {
		r.err = fmt.Errorf("the flow has more parts than the limit of %d; %s", MaxParts, inParts)
	}
	r.ids[n] = r.unique(cmp.Or(n.word(r.id), n.word("name"), n.key))
	return r.ids[n]
}

func (r *reader) unique(given string) string {
	id := given
	for r.uses[id] > 0 {
		r.uses[given]++
		id = fmt.Sprintf("%s~%d", given, r.uses[given])
	}
	r.uses[id] = 1
	return id
}

func (r *reader) part(n *node) nifi.Part {
	p := nifi.Part{ID: r.idOf(n), Name: n.text("name"), Comments: n.text(r.comments), Residue: residue(n)}
	if at := n.first("position"); at != nil {
		p.At = &nifi.Point{X: r.decimal(at, "x"), Y: r.decimal(at, "y")}
	}
	return p
}

func residue(n *node) nifi.Residue {
	kept := n.first(residueKey)
	if kept == nil || kept.leaf {
		return nil
	}
	kept.settle()
	return nifi.Residue(kept.value)
}

func (r *reader) decimal(n *node, path string) float64 {
	text := n.word(path)
	value, err := strconv.ParseFloat(cmp.Or(text, "0"), 64)
	if err != nil {
		r.fail(n.first(path), "%q is %.40q, which is not a number", path, text)
	}
	if math.IsNaN(value) || math.IsInf(value, 0) { // NiFi's canvas has saved these
		return 0
	}
	return value
}

func (r *reader) whole(n *node, path string) int64 {
	text := n.word(path)
	value, err := strconv.ParseInt(cmp.Or(strings.TrimSuffix(text, ".0"), "0"), 10, 64) // as some JSON tools write it
	if err != nil {
		r.fail(n.first(path), "%q is %.40q, which is not a whole number", path, text)
	}
	return value
}

// within returns the child that holds a part's contents, or the part if the dialect has none.
func within(n *node, key string) *node {
	if key == "" {
		return n
	}
	return n.first(key)
}
