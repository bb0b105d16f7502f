package store_test

import (
	"cmp"
	"database/sql"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/internal/store/storetest"
	"github.com/weirflow/weir/internal/store/vfs"
)

const logName = "index.db-wal"

// realDisk is storetest.Disk over real files, and so covers SQLite's own. A crash goes on in a copy of the folder, in
// which each file has lost a random part of what was not synced.
type realDisk struct {
	t      testing.TB
	random *rand.Rand

	mu       sync.Mutex
	dir      string
	fault    func(storetest.Op) error
	unsynced map[string]int64 // the size at which that starts, by file
}

func onRealDisk(t testing.TB, seed uint64) machine {
	return &realDisk{t: t, random: rand.New(rand.NewPCG(seed, 0)), dir: t.TempDir(), unsynced: map[string]int64{}}
}

func (d *realDisk) OpenWith(o store.Options) (store.Store, error) {
	folder, err := vfs.OS(d.dir)
	must(d.t, err)
	o.FS, o.Ballast = &realMount{FS: folder, disk: d, dir: d.dir}, cmp.Or(o.Ballast, 4<<10)
	s, err := store.Open(d.dir, o)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (d *realDisk) SetFault(fault func(storetest.Op) error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fault = fault
}

func (d *realDisk) Files() map[string]int64 { return fileSizes(d.t, d.dir) }

func fileSizes(t testing.TB, dir string) map[string]int64 {
	sizes := map[string]int64{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			sizes[name] = sizeOf(dir, name)
		}
		return err
	}))
	return sizes
}

func sizeOf(dir, name string) int64 {
	info, err := os.Stat(filepath.Join(dir, name))
	if err != nil {
		return 0
	}
	return info.Size()
}

func copyOf(t testing.TB, dir string) string {
	copied := t.TempDir()
	must(t, os.CopyFS(copied, os.DirFS(dir)))
	return copied
}

func (d *realDisk) Crash() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.dir = copyOf(d.t, d.dir)
	kept := d.random.Float64()
	for name, synced := range d.unsynced {
		if size := sizeOf(d.dir, name); size > synced {
			must(d.t, os.Truncate(filepath.Join(d.dir, name), synced+int64(kept*float64(size-synced+1))))
		}
	}
	clear(d.unsynced)
}

type realMount struct {
	vfs.FS
	disk *realDisk
	dir  string
}

func (m *realMount) do(kind storetest.Kind, name string, run func() error) (err error) {
	m.disk.mu.Lock()
	fault, dead := m.disk.fault, m.dir != m.disk.dir
	m.disk.mu.Unlock()
	if fault != nil && !dead {
		err = fault(storetest.Op{Kind: kind, Path: name})
	}
	m.disk.mu.Lock()
	defer m.disk.mu.Unlock()
	if m.dir != m.disk.dir {
		return storetest.ErrCrashed
	} else if err != nil {
		return err
	}
	return run()
}

func (m *realMount) Mkdir(name string) error {
	return m.do(storetest.Create, name, func() error { return m.FS.Mkdir(name) })
}

func (m *realMount) SyncFolder(name string) error {
	return m.do(storetest.SyncFolder, name, func() error { return m.FS.SyncFolder(name) })
}

func (m *realMount) Remove(name string) error {
	return m.do(storetest.Remove, name, func() error { return m.FS.Remove(name) })
}

func (m *realMount) Truncate(name string, size int64) error {
	return m.do(storetest.Truncate, name, func() error { return m.FS.Truncate(name, size) })
}

func (m *realMount) Open(name string) (r vfs.Reader, err error) {
	err = m.do(storetest.Read, name, func() error { r, err = m.FS.Open(name); return err })
	return r, err
}

func (m *realMount) Create(name string) (vfs.Writer, error) {
	w := &realFile{mount: m, name: name}
	return w, m.do(storetest.Create, name, func() (err error) { w.Writer, err = m.FS.Create(name); return err })
}

func (m *realMount) OpenDatabase(name string) (vfs.Database, error) {
	db := &realDatabase{mount: m, name: name}
	return db, m.do(storetest.Read, name, func() (err error) { db.Database, err = m.FS.OpenDatabase(name); return err })
}

type realFile struct {
	vfs.Writer
	mount *realMount
	name  string
}

func (f *realFile) Write(p []byte) (n int, err error) {
	err = f.mount.do(storetest.Write, f.name, func() error {
		if _, dirty := f.mount.disk.unsynced[f.name]; !dirty {
			f.mount.disk.unsynced[f.name] = sizeOf(f.mount.dir, f.name)
		}
		n, err = f.Writer.Write(p)
		return err
	})
	return n, err
}

func (f *realFile) Sync() error {
	return f.mount.do(storetest.Sync, f.name, func() error {
		delete(f.mount.disk.unsynced, f.name)
		return f.Writer.Sync()
	})
}

type realDatabase struct {
	vfs.Database
	mount *realMount
	name  string
}

// Transact lets a crash just after the commit stand for one in the middle of it, which tears the log.
func (db *realDatabase) Transact(change func(*sql.Tx) error) error {
	m := db.mount
	err := m.do(storetest.IndexCommit, db.name, func() error {
		const neverMovedToDatabase = 256 << 10
		if size := sizeOf(m.dir, logName); size < neverMovedToDatabase {
			m.disk.unsynced[logName] = size
		}
		return db.Database.Transact(change)
	})
	if err == nil {
		err = m.do(storetest.IndexCommitted, db.name, func() error { return nil })
	}
	m.disk.mu.Lock()
	defer m.disk.mu.Unlock()
	delete(m.disk.unsynced, logName)
	return err
}
