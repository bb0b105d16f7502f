package storetest

import (
	"database/sql"
	"errors"
	"io/fs"
	"syscall"

	"github.com/weirflow/weir/internal/store/vfs"
)

const indexCommitSize = 4 << 10

// memoryIndex is a SQLite database in memory. Between openings it is only bytes, so a Disk needs no closing.
type memoryIndex struct {
	name  string
	open  *vfs.SQLite
	image []byte
	err   error // of keeping the image
}

// imager is what the SQLite driver's connections offer beyond database/sql.
type imager interface {
	Serialize() ([]byte, error)
	Deserialize([]byte) error
}

func (x *memoryIndex) connect(name string) error {
	if x.open != nil {
		return errors.New("the store is open already; close it or crash first")
	}
	if x.err != nil {
		return x.err
	}
	db, err := vfs.Connect(":memory:")
	if err != nil {
		return err
	}
	if len(x.image) > 0 {
		if err := db.Conn.Raw(func(conn any) error { return conn.(imager).Deserialize(x.image) }); err != nil {
			return errors.Join(err, db.Close())
		}
	}
	x.name, x.open = name, db
	return nil
}

func (x *memoryIndex) close() {
	if x.open == nil {
		return
	}
	x.err = errors.Join(x.open.Conn.Raw(func(conn any) (err error) {
		x.image, err = conn.(imager).Serialize()
		return err
	}), x.open.Close())
	x.open = nil
}

func (m *mount) OpenDatabase(name string) (vfs.Database, error) {
	db := &database{mount: m, name: name}
	err := m.do(Op{Read, name}, func() error {
		if m.disk.names[name] == nil {
			return fs.ErrNotExist
		}
		return m.disk.index.connect(name)
	})
	if err != nil {
		return nil, err
	}
	return db, nil
}

type database struct {
	*mount
	name string
}

// Transact holds the disk's lock, so change must not use the disk.
func (db *database) Transact(change func(*sql.Tx) error) error {
	err := db.do(Op{IndexCommit, db.name}, func() error {
		if db.disk.free() < indexCommitSize {
			return syscall.ENOSPC
		}
		db.disk.written += indexCommitSize
		return db.disk.index.open.Transact(change)
	})
	if err != nil {
		return err
	}
	return db.do(Op{IndexCommitted, db.name}, func() error { return nil })
}

func (db *database) Shrink() error { return nil }

func (db *database) Close() error {
	db.disk.mu.Lock()
	defer db.disk.mu.Unlock()
	if !db.dead() {
		db.disk.index.close()
	}
	return nil
}
