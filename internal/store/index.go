package store

import (
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store/vfs"
)

const (
	indexName = "index.db"
	// applicationID is "Weir" in ASCII.
	applicationID = 0x57656972
	// FormatVersion covers the index and every file that it names.
	FormatVersion = 1
	// maxBoot is the highest boot count that fits in an id.
	maxBoot = 1<<(64-flowfile.CounterBits) - 1
)

const schema = `
CREATE TABLE store (id INTEGER NOT NULL, boot INTEGER NOT NULL) STRICT;
CREATE TABLE segments (id INTEGER PRIMARY KEY, record BLOB NOT NULL) STRICT;
CREATE TABLE provenance (file INTEGER PRIMARY KEY, size INTEGER NOT NULL) STRICT;
CREATE TABLE "values" (key BLOB PRIMARY KEY, value BLOB NOT NULL) STRICT, WITHOUT ROWID;`

var (
	// ErrNotStore says that a folder holds something other than a Weir store.
	ErrNotStore = errors.New("it is not a Weir data folder")
	// ErrNewerFormat says that a later release wrote the store.
	ErrNewerFormat = errors.New("a newer release of Weir wrote it")

	errBadRow = errors.New("a row is not as it was written")
	errStale  = errors.New("it is older than the files beside it; restore the whole folder from one backup")
)

// index is the SQLite database that says what the other files hold.
type index struct {
	db        vfs.Database
	peakPages int // since it last shrank
}

// indexed is all that the index holds.
type indexed struct {
	id         flowfile.StoreID
	boot       uint64
	segments   []*segment
	provenance []logFile
	values     map[string][]byte
}

// change is one checkpoint's effect on the index.
type change struct {
	segments       []*segment // one without a live slot is deleted
	grown, trimmed []logFile
	values         map[string][]byte
}

// boot counts one more opening and reads the index, which must know of the opening that made the newest file. An
// empty one is set up, unless there is an objection.
func (x *index) boot(newestFile uint64, objection error) (all indexed, err error) {
	err = x.db.Transact(func(tx *sql.Tx) error {
		if err := checkFormat(tx, objection); err != nil {
			return err
		}
		var id int64
		if err := tx.QueryRow(`UPDATE store SET boot = boot + 1 RETURNING id, boot`).Scan(&id, &all.boot); err != nil {
			return err
		}
		switch {
		case all.boot <= newestFile: // the sweep would remove all that came later
			return errStale
		case all.boot > maxBoot:
			return fmt.Errorf("it was opened %d times, and has no FlowFile ids left", maxBoot)
		}
		all.id = flowfile.StoreID(id)
		return errors.Join(all.load(tx), tx.QueryRow(`PRAGMA page_count`).Scan(&x.peakPages))
	})
	if err != nil || all.boot == 1 {
		return all, err
	}
	// If the last opening ended on a failed sync, its log may be in the kernel's cache and not on the disk. This
	// writes it again.
	return all, x.db.Shrink()
}

func checkFormat(tx *sql.Tx, objection error) error {
	var application, version, tables int
	err := tx.QueryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &tables)
	switch {
	case err != nil:
		return err
	case application == 0 && tables == 0:
		if objection != nil {
			return objection
		}
		_, err := tx.Exec(fmt.Sprintf(`%s PRAGMA application_id = %d; PRAGMA user_version = %d;
			INSERT INTO store VALUES (%d, 0)`, schema, applicationID, FormatVersion, int64(rand.Uint64())))
		return err
	case application != applicationID:
		return fmt.Errorf("%w: %s belongs to another program", ErrNotStore, indexName)
	case version > FormatVersion:
		return fmt.Errorf("%w, in format %d, and this one reads up to format %d; upgrade Weir",
			ErrNewerFormat, version, FormatVersion)
	}
	return nil
}

func (all *indexed) load(tx *sql.Tx) error {
	all.values = map[string][]byte{}
	return errors.Join(
		eachRow(tx, `SELECT id, record FROM segments ORDER BY id`, func(id int64, record []byte) error {
			s, err := parseSegment(SegmentID(id), record)
			if err != nil {
				return fmt.Errorf("%w: segment %d", errBadRow, id)
			}
			all.segments = append(all.segments, s)
			return nil
		}),
		// A file's number is unsigned, so the highest are stored as negative.
		eachRow(tx, `SELECT file, size FROM provenance ORDER BY file < 0, file`, func(file, size int64) error {
			all.provenance = append(all.provenance, logFile{number: uint64(file), size: size})
			return nil
		}),
		eachRow(tx, `SELECT key, value FROM "values"`, func(key string, sealed []byte) (err error) {
			if all.values[key], err = unseal(keyOwner(key), sealed); err != nil {
				return fmt.Errorf("%w: value %q", errBadRow, key)
			}
			return nil
		}),
	)
}

func keyOwner(key string) uint64 { return uint64(checksum(0, []byte(key))) }

func eachRow[K, V any](tx *sql.Tx, query string, use func(K, V) error) error {
	rows, err := tx.Query(query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var key K
		var value V
		if err := rows.Scan(&key, &value); err != nil {
			return fmt.Errorf("%w: %w", errBadRow, err)
		}
		if err := use(key, value); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (x *index) commit(c change) error {
	if len(c.segments)+len(c.grown)+len(c.trimmed)+len(c.values) == 0 {
		return nil
	}
	var pages int
	err := x.db.Transact(func(tx *sql.Tx) error {
		if err := c.apply(tx); err != nil {
			return err
		}
		return tx.QueryRow(`PRAGMA page_count`).Scan(&pages)
	})
	const worthShrinking = 64 // pages
	if x.peakPages = max(x.peakPages, pages); err != nil || x.peakPages-pages < max(pages, worthShrinking) {
		return err
	}
	x.peakPages = pages
	return x.db.Shrink()
}

func (c change) apply(tx *sql.Tx) error {
	b := statements{tx: tx, prepared: map[string]*sql.Stmt{}}
	for _, s := range c.segments {
		if s.liveSlots() == 0 {
			b.exec(`DELETE FROM segments WHERE id = ?`, int64(s.ID))
		} else {
			b.exec(`REPLACE INTO segments VALUES (?, ?)`, int64(s.ID), s.record())
		}
	}
	for _, file := range c.grown {
		b.exec(`REPLACE INTO provenance VALUES (?, ?)`, int64(file.number), file.size)
	}
	for _, file := range c.trimmed {
		b.exec(`DELETE FROM provenance WHERE file = ?`, int64(file.number))
	}
	for _, key := range slices.Sorted(maps.Keys(c.values)) {
		if value := c.values[key]; value == nil {
			b.exec(`DELETE FROM "values" WHERE key = ?`, []byte(key))
		} else {
			b.exec(`REPLACE INTO "values" VALUES (?, ?)`, []byte(key), seal(keyOwner(key), slices.Clip(value)))
		}
	}
	return b.err
}

// statements prepares each statement of a transaction once, and stops at the first error.
type statements struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt // the transaction closes them
	err      error
}

func (b *statements) exec(query string, args ...any) {
	if b.err == nil && b.prepared[query] == nil {
		b.prepared[query], b.err = b.tx.Prepare(query)
	}
	if b.err == nil {
		_, b.err = b.prepared[query].Exec(args...)
	}
}
