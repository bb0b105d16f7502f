package store

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/weirflow/weir/internal/flowfile"
)

// contents counts the references to content files.
type contents struct {
	files *files
	room  *room

	mu   sync.Mutex
	byID map[flowfile.ContentID]*content // those that are written whole and synced

	// Of the checkpoint being committed.
	unreferenced []flowfile.ContentID
	dirtyFolder  bool
}

type content struct {
	size   int64
	refs   int
	listed bool // by a checkpoint; until then FlowFiles that no segment holds may refer to it
	named  bool // its folder entry is synced, or will be before the index commits
}

func (cs *contents) create() (flowfile.ContentID, io.WriteCloser, error) {
	number, file, err := cs.files.create(contentFiles)
	if err != nil {
		return 0, nil, err
	}
	id := flowfile.ContentID(number)
	return id, &contentWriter{contents: cs, id: id, file: file, block: make([]byte, 0, sealedBlock)}, nil
}

func (cs *contents) finished(id flowfile.ContentID, size int64) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.byID[id] = &content{size: size}
}

func (cs *contents) open(id flowfile.ContentID) (ContentReader, error) {
	cs.mu.Lock()
	known := cs.byID[id] != nil
	cs.mu.Unlock()
	name := contentFiles.name(uint64(id))
	if !known {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	file, err := cs.files.open(name)
	if err != nil {
		return nil, err
	}
	return &contentReader{files: cs.files, id: id, name: name, file: file, loaded: -1}, nil
}

// recover counts references that the index holds.
func (cs *contents) recover(refs []reference) {
	for _, ref := range refs {
		if cs.byID[ref.file] == nil {
			cs.byID[ref.file] = &content{listed: true, named: true}
		}
		cs.byID[ref.file].refs++
	}
}

func (cs *contents) sweep() error {
	return cs.files.sweep(contentFiles, func(number uint64, size int64) int64 {
		c := cs.byID[flowfile.ContentID(number)]
		if c == nil {
			return 0
		}
		c.size = size
		return size
	})
}

// list takes files into the care of checkpoints. One that could not be written is gone already.
func (cs *contents) list(ids []flowfile.ContentID) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, id := range ids {
		if c := cs.byID[id]; c != nil {
			c.listed = true
			cs.unreferenced = append(cs.unreferenced, id)
		}
	}
}

func (cs *contents) retain(refs []reference) error {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, ref := range refs {
		c := cs.byID[ref.file]
		if c == nil {
			return fmt.Errorf("a FlowFile refers to %s, which is unfinished or was freed", contentFiles.name(uint64(ref.file)))
		}
		cs.dirtyFolder = cs.dirtyFolder || !c.named
		c.named = true
		c.refs++
	}
	return nil
}

func (cs *contents) release(refs []reference) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, ref := range refs {
		cs.byID[ref.file].refs--
		cs.unreferenced = append(cs.unreferenced, ref.file)
	}
}

// doomUnreferenced gives up the files that this checkpoint left without a reference.
func (cs *contents) doomUnreferenced() {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, id := range slices.Compact(cs.unreferenced) {
		if c := cs.byID[id]; c != nil && c.listed && c.refs == 0 {
			cs.files.doom(contentFiles, uint64(id), c.size)
			delete(cs.byID, id)
		}
	}
	cs.unreferenced = nil
}

func (cs *contents) sync() error {
	if !cs.dirtyFolder {
		return nil
	}
	cs.dirtyFolder = false
	return cs.files.fs.SyncFolder(string(contentFiles))
}
