package files

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/weirflow/weir/sdk"
)

// Fingerprints returns a [Memory] that stores 12 bytes for each file that has been listed and is still there, so it
// suits millions. Unlike a latest date, it does not miss a file that arrives with an old one. It forgets a file that a
// whole listing does not come upon, as after a change of the folder or the filters.
func Fingerprints(tree Tree, state *sdk.State[[]byte]) Memory {
	return &fingerprints{tree: tree, state: state}
}

// The state has numbered chunks of prints in the order they were added, so a new file rewrites only the last, and a
// key that tells that a listing has ended.
const (
	printSize      = 12
	printsPerChunk = 512
	begunKey       = "begun"
)

type fingerprint [printSize]byte

type fingerprints struct {
	tree  Tree
	state *sdk.State[[]byte]
	last  int // the number of the chunk to add to
	// known is sorted, and has what was stored when the listing began.
	known      []fingerprint
	stillThere []bool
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
	m.known, m.last = nil, 0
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

func (m *fingerprints) Has(file Found) bool { return m.mark(file, true) }

func (m *fingerprints) Forget(_ *sdk.Tx, file Found) { m.mark(file, false) }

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

func (m *fingerprints) End(_ context.Context, tx *sdk.Tx) error {
	if _, begun := m.state.Get(tx, begunKey); !begun {
		m.state.Set(tx, begunKey, []byte{})
	}
	if slices.Contains(m.stillThere, false) {
		for key, chunk := range m.state.All(tx) {
			if left := m.withoutGone(chunk); len(left) == len(chunk) {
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

func (m *fingerprints) withoutGone(chunk []byte) (left []byte) {
	for ; len(chunk) >= printSize; chunk = chunk[printSize:] {
		if i, known := slices.BinarySearchFunc(m.known, fingerprint(chunk), comparePrints); !known || m.stillThere[i] {
			left = append(left, chunk[:printSize]...)
		}
	}
	return left
}
