package files

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"
	"time"

	"github.com/weirflow/weir/sdk"
)

// Fingerprints returns a [Memory] that stores 12 bytes for each file that has been listed and is still there, so it
// suits millions. Unlike a latest date, it does not miss a file that arrives with an old one. It forgets a file that a
// whole listing does not come upon, as after a change of the folder. A listing that is empty or has gaps is believed
// only after a while, since that is also how a disk looks that is not mounted.
func Fingerprints(tree Tree, state *sdk.State[[]byte]) Memory {
	return &fingerprints{tree: tree, state: state, now: time.Now}
}

// The state has numbered chunks of prints in the order they were added, so a new file rewrites only the last, a
// key that tells that a listing has ended, and one with the Unix seconds at which listings began to be doubted.
const (
	printSize      = 12
	printsPerChunk = 512
	begunKey       = "begun"
	doubtedKey     = "doubted"
	// longestDoubt is short, since a file that is deleted and put back meanwhile, with its old date, is not listed again.
	longestDoubt = 5 * time.Minute
)

type fingerprint [printSize]byte

type fingerprints struct {
	tree  Tree
	state *sdk.State[[]byte]
	last  int // the number of the chunk to add to
	// known is sorted, and has what was stored when the listing began.
	known      []fingerprint
	stillThere []bool
	sawAny     bool
	ordered    bool // to forget, which no doubt puts off
	now        func() time.Time
}

// printOf is stored, so it must never change.
func printOf(url string, v Version) fingerprint {
	text := binary.BigEndian.AppendUint64(make([]byte, 0, 256), uint64(v.Size))
	text = binary.BigEndian.AppendUint64(text, uint64(v.Modified))
	text = append(append(append(text, url...), 0), v.Tag...)
	sum := sha256.Sum256(text)
	return fingerprint(sum[:printSize])
}

func comparePrints(a, b fingerprint) int { return bytes.Compare(a[:], b[:]) }

func (m *fingerprints) Begin(_ context.Context, tx *sdk.Tx, _ string) (first bool, err error) {
	chunks := m.state.All(tx)
	m.known, m.last, m.sawAny, m.ordered = nil, 0, false, false
	for key, chunk := range chunks {
		number, _ := strconv.Atoi(key)
		m.last = max(m.last, number)
		for ; len(chunk) >= printSize; chunk = chunk[printSize:] {
			m.known = append(m.known, fingerprint(chunk))
		}
	}
	slices.SortFunc(m.known, comparePrints)
	m.known = slices.Compact(m.known)
	m.stillThere = make([]bool, len(m.known))
	_, begun := chunks[begunKey]
	return !begun, nil
}

func (m *fingerprints) mark(file Found, there bool) bool {
	i, known := slices.BinarySearchFunc(m.known, printOf(m.tree.URL(file.Path), file.Version), comparePrints)
	if known {
		m.stillThere[i] = there
	}
	return known
}

func (m *fingerprints) Has(file Found) bool {
	m.sawAny = true
	return m.mark(file, true)
}

func (m *fingerprints) Forget(_ *sdk.Tx, file Found) {
	m.mark(file, false)
	m.ordered = true
}

func (m *fingerprints) Add(tx *sdk.Tx, files []Found) {
	for len(files) > 0 {
		key := strconv.Itoa(m.last)
		chunk, _ := m.state.Get(tx, key)
		room := min(len(files), printsPerChunk-len(chunk)/printSize)
		if room <= 0 {
			m.last++
			continue
		}
		for _, file := range files[:room] {
			added := printOf(m.tree.URL(file.Path), file.Version)
			chunk = append(chunk, added[:]...)
		}
		m.state.Set(tx, key, chunk)
		files = files[room:]
	}
}

func (m *fingerprints) End(_ context.Context, tx *sdk.Tx, gaps bool) error {
	if _, begun := m.state.Get(tx, begunKey); !begun {
		m.state.Set(tx, begunKey, []byte{})
	}
	if m.mayForget(tx, (gaps || !m.sawAny) && !m.ordered) {
		for key, chunk := range m.state.All(tx) {
			if left := m.withoutGone(chunk); len(left) == len(chunk) || key == doubtedKey {
				continue
			} else if len(left) == 0 {
				m.state.Delete(tx, key)
			} else {
				m.state.Set(tx, key, left)
			}
		}
	}
	m.known, m.stillThere = nil, nil
	return nil
}

// mayForget tells whether any file has gone, and that is to be believed.
func (m *fingerprints) mayForget(tx *sdk.Tx, doubtful bool) bool {
	anyGone := slices.Contains(m.stillThere, false)
	since, doubted := m.state.Get(tx, doubtedKey)
	switch {
	case doubtful && doubted:
		return anyGone && m.now().Sub(time.Unix(int64(binary.BigEndian.Uint64(since)), 0)) > longestDoubt
	case doubtful && anyGone:
		m.state.Set(tx, doubtedKey, binary.BigEndian.AppendUint64(nil, uint64(m.now().Unix())))
		return false
	case doubted:
		m.state.Delete(tx, doubtedKey)
	}
	return anyGone
}

func (m *fingerprints) withoutGone(chunk []byte) (left []byte) {
	for ; len(chunk) >= printSize; chunk = chunk[printSize:] {
		if i, known := slices.BinarySearchFunc(m.known, fingerprint(chunk), comparePrints); !known || m.stillThere[i] {
			left = append(left, chunk[:printSize]...)
		}
	}
	return left
}
