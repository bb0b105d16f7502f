package file

import (
	"context"
	"os"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/sdk"
)

// listed is stored, so its JSON must stay readable. It leaves out the inode and its change time, which a chmod or a
// restore from a backup moves for every file.
type listed struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"` // Unix nanoseconds
	// Root is the inode of the Input Directory, which differs while a share is not mounted there.
	Root uint64 `json:"root,omitempty"`
}

// listedByName is ListFile's memory. A look at a local file is cheap, so it can keep each for as long as it exists,
// whatever the settings let a listing see.
type listedByName struct {
	disk  *disk
	state *sdk.State[listed]
	begun *sdk.State[bool]

	rootURL    string
	root       uint64
	known      map[string]listed
	stillThere map[string]bool
}

func (m *listedByName) Begin(_ context.Context, tx *sdk.Tx, root string) (first bool, err error) {
	info, err := os.Stat(root)
	if err != nil {
		return false, err
	}
	m.rootURL, m.root, m.known, m.stillThere = m.disk.URL(root), detailsOf(info).inode, m.state.All(tx), map[string]bool{}
	_, begun := m.begun.Get(tx, m.rootURL)
	return !begun, nil
}

func (m *listedByName) Has(file files.Found) bool {
	address := m.disk.URL(file.Path)
	entry, ok := m.known[address]
	m.stillThere[address] = true
	return ok && entry.Size == file.Size && entry.Modified == file.Modified
}

func (m *listedByName) Add(tx *sdk.Tx, found []files.Found) {
	for _, file := range found {
		m.state.Set(tx, m.disk.URL(file.Path), listed{file.Size, file.Modified, m.root})
	}
}

func (m *listedByName) Forget(tx *sdk.Tx, file files.Found) {
	m.state.Delete(tx, m.disk.URL(file.Path))
}

func (m *listedByName) End(ctx context.Context, tx *sdk.Tx, _ bool) error {
	known, stillThere := m.known, m.stillThere
	m.known, m.stillThere = nil, nil
	if _, begun := m.begun.Get(tx, m.rootURL); !begun {
		m.begun.Set(tx, m.rootURL, true)
	}
	for address := range known {
		if !stillThere[address] {
			return files.ForgetGone(ctx, tx, m.disk, m.state, func(address string, entry listed) bool {
				return stillThere[address] || entry.Root != m.root && len(stillThere) == 0
			})
		}
	}
	return nil
}
