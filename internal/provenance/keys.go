package provenance

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/sdk/record"
)

// maxFound is the most FlowFiles that one search follows from their keys. The newest are chosen.
const maxFound = MaxLimit

// Entry is the search keys of a FlowFile where it entered the flow.
type Entry struct {
	Keys []flowfile.Attribute
	// Origins is the first MaxOrigins of its records that have the keys searched for.
	Origins []record.Origin
}

// wanted is a key to search for.
type wanted struct {
	name, value string
	ofOrigin    bool // a record's origin can have it too
	number      int64
	isNumber    bool
	id          flowfile.ID // whose uuid it is, or 0
}

func (l *Log) want(name, value string) wanted {
	w := wanted{name: name, value: cutKey(value), ofOrigin: slices.Contains(standardKeys[1:], name)}
	number, err := strconv.ParseInt(value, 10, 64)
	w.number, w.isNumber = number, err == nil
	if id, ok := l.store.ParseUUID(value); ok {
		w.id = id
	}
	return w
}

func (w *wanted) inAttributes(e *entry) bool {
	if w.name == flowfile.AttrUUID {
		return w.id == e.id
	}
	for i := range e.keys {
		if key := &e.keys[i]; key.present && key.name == w.name {
			return string(key.value) == w.value
		}
	}
	return w.name == flowfile.AttrFilename && w.id == e.id // the filename of a FlowFile that was given none
}

func (w *wanted) inOrigin(o *record.Origin) bool {
	switch w.name {
	case KeyTopic:
		return o.Stream == w.value
	case KeyPartition:
		return w.isNumber && int64(o.Partition) == w.number
	case KeyOffset:
		return w.isNumber && o.Offset == w.number
	}
	return o.Key != nil && string(o.Key) == w.value
}

// matcher tests entries for a set of keys.
type matcher struct {
	keys    []wanted
	missing []*wanted // from the last entry's attributes
}

// match returns nil unless each key is among e's attributes, or else all that are not are in one of its origins.
func (m *matcher) match(e *entry) *Entry {
	m.missing = m.missing[:0]
	for i := range m.keys {
		if w := &m.keys[i]; !w.inAttributes(e) {
			if !w.ofOrigin {
				return nil
			}
			m.missing = append(m.missing, w)
		}
	}
	var origins []record.Origin
	for i := 0; i < len(e.origins) && len(origins) < MaxOrigins; i++ {
		if m.inOrigin(&e.origins[i]) {
			origins = append(origins, detachOrigin(e.origins[i]))
		}
	}
	if len(m.missing) > 0 && len(origins) == 0 {
		return nil
	}
	found := &Entry{Origins: origins}
	for _, key := range e.keys {
		if key.present {
			found.Keys = append(found.Keys, flowfile.Attribute{Name: strings.Clone(key.name), Value: string(key.value)})
		}
	}
	return found
}

func (m *matcher) inOrigin(o *record.Origin) bool {
	for _, w := range m.missing {
		if !w.inOrigin(o) {
			return false
		}
	}
	return true
}

// find returns the FlowFiles that have all the keys and entered before a time, unless that is zero.
func (l *Log) find(ctx context.Context, keys map[string]string, before time.Time, result *Result) (map[flowfile.ID]*Entry, error) {
	found := map[flowfile.ID]*Entry{}
	if uuid, ok := keys[flowfile.AttrUUID]; ok && len(keys) == 1 { // it needs no entry, which a fork lacks
		if id, ok := l.store.ParseUUID(uuid); ok {
			found[id] = nil
		}
		return found, nil
	}
	var m matcher
	for name, value := range keys {
		m.keys = append(m.keys, l.want(name, value))
	}
	kept := map[string]bool{}
	err := l.scan(ctx, true, result, func(c *chunk) error {
		if !before.IsZero() && !c.earliest.Before(before) {
			return nil
		}
		var newest []flowfile.ID // of this chunk, oldest first
		room := maxFound - len(found)
		names, err := c.entries(func(e *entry) {
			if match := m.match(e); match != nil {
				found[e.id], newest = match, append(newest, e.id)
				if len(newest) > room {
					delete(found, newest[0])
					newest, result.More = newest[1:], true
				}
			}
		})
		for name := range names {
			if !kept[name] {
				kept[strings.Clone(name)] = true
			}
		}
		if err == nil && result.More {
			return errEnough
		}
		return err
	})
	if err != nil || len(kept) == 0 {
		return found, err
	}
	kept[flowfile.AttrUUID] = true
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		if !kept[name] {
			return nil, fmt.Errorf("%q is not a search key; the keys are %s", name, strings.Join(slices.Sorted(maps.Keys(kept)), ", "))
		}
	}
	return found, nil
}
