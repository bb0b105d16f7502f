package provenance

import (
	"slices"
	"sync"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store/pack"
	"github.com/weirflow/weir/sdk/record"
)

// MaxKey is the most bytes that are kept of a search key.
const MaxKey = 1024

// The search keys that are also found in a record's origin.
const (
	KeyTopic     = "kafka.topic"
	KeyPartition = "kafka.partition"
	KeyOffset    = "kafka.offset"
	KeyKey       = "kafka.key"
)

// standardKeys are the attributes that are always search keys, where a FlowFile has them set.
var standardKeys = []string{flowfile.AttrFilename, KeyTopic, KeyPartition, KeyOffset, KeyKey}

// The tags of a key's value. From keyChanged up, the excess is how many bytes it shares with the last value's start.
const (
	keyAbsent = iota
	keySame
	keyChanged
)

var entryWriters = sync.Pool{New: func() any { return new(pack.Writer) }}

// PackEntries replaces b's Entries with their search keys: the standard ones and searchAttributes. It returns the bytes
// that those take. A batch that waits for a checkpoint then no longer keeps every FlowFile that entered in memory.
func (b *Batch) PackEntries(searchAttributes []string) int {
	if len(b.Entries) == 0 {
		return len(b.keys)
	}
	w := entryWriters.Get().(*pack.Writer)
	defer entryWriters.Put(w)
	defer w.Reset()

	names := standardKeys
	for _, name := range searchAttributes {
		if !slices.Contains(names, name) {
			names = append(slices.Clip(names), name)
		}
	}
	w.Count(len(names))
	for _, name := range names {
		w.Text(name)
	}
	lastID, lastValues := flowfile.ID(0), make([]string, len(names))
	for _, f := range b.Entries {
		w.Int(int64(f.ID - lastID))
		lastID = f.ID
		for i, name := range names {
			if value, ok := f.Attributes.Lookup(name); ok {
				writeKey(w, cutKey(value), &lastValues[i])
			} else {
				w.Uint(keyAbsent)
			}
		}
		w.Origins(cutOriginKeys(f.Origins))
	}
	packed := pack.Writer{Buf: slices.Clip(b.keys)}
	packed.Bytes(w.Buf)
	b.Entries, b.keys = nil, packed.Buf
	return len(b.keys)
}

func writeKey(w *pack.Writer, value string, last *string) {
	if value == *last {
		w.Uint(keySame)
		return
	}
	shared := 0
	for shared < min(len(value), len(*last)) && value[shared] == (*last)[shared] {
		shared++
	}
	w.Count(keyChanged + shared)
	w.Text(value[shared:])
	*last = value
}

func cutKey(value string) string { return value[:min(len(value), MaxKey)] }

func cutOriginKeys(origins []record.Origin) []record.Origin {
	shared := true
	for i := range origins {
		if key := origins[i].Key; len(key) > MaxKey {
			if shared {
				origins, shared = slices.Clone(origins), false
			}
			origins[i].Key = key[:MaxKey]
		}
	}
	return origins
}

// entry is the search keys of a FlowFile where it entered the flow.
type entry struct {
	id      flowfile.ID
	keys    []storedKey
	origins []record.Origin
}

type storedKey struct {
	name    string
	value   []byte
	present bool
}

// entries calls visit with each entry, which is valid until it returns. It returns the names of the keys.
func (c *chunk) entries(visit func(*entry)) (map[string]bool, error) {
	section, names := c.open(keySection), map[string]bool{}
	for section.More() {
		r := pack.NewReader(section.Bytes())
		e := entry{keys: make([]storedKey, r.Count())}
		for i := range e.keys {
			name := r.Text()
			e.keys[i].name, names[name] = name, true
		}
		for r.More() {
			if e.read(r); r.Err() == nil {
				visit(&e)
			}
		}
		if r.Err() != nil {
			section.Fail()
		}
	}
	return names, section.End()
}

func (e *entry) read(r *pack.Reader) {
	e.id += flowfile.ID(r.Int())
	for i := range e.keys {
		key, tag := &e.keys[i], r.Uint()
		if key.present = tag != keyAbsent; tag < keyChanged {
			continue
		}
		if shared := tag - keyChanged; shared <= uint64(len(key.value)) {
			key.value = append(key.value[:shared], r.Bytes()...)
		} else {
			r.Fail()
		}
	}
	e.origins = e.origins[:0]
	for range r.Count() {
		e.origins = append(e.origins, *r.Origin())
	}
}
