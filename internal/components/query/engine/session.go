package engine

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"sync"
	"sync/atomic"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/weirflow/weir/internal/components/query/scalar"
)

const (
	// maxValue bounds a row in SQLite, and so the lists that LISTAGG and ARRAY_AGG gather, which it holds in hexadecimal.
	maxValue = 256 << 20
	// maxStatements bounds what a session keeps prepared. Past it the session is closed.
	maxStatements = 64
	maxIdle       = 8
)

// The driver gives a function no way to know its connection, so the SQL passes an id.
var (
	sessions    sync.Map // of *session, by id
	lastSession atomic.Int64
)

// sqliteDriver is private, so that users' own SQLite databases do not get these functions.
var sqliteDriver = sync.OnceValue(func() *sqlite.Driver {
	d := &sqlite.Driver{}
	// It is not declared deterministic, so SQLite never moves a call out of its loop or past a test.
	d.MustRegisterFunction("weir", &sqlite.FunctionImpl{NArgs: -1, Scalar: callBack})
	for name, result := range totals {
		d.MustRegisterFunction(name, &sqlite.FunctionImpl{NArgs: 1, MakeAggregate: func(sqlite.FunctionContext) (sqlite.AggregateFunction, error) {
			return &total{result: result, numbers: scalar.Total{Spread: name != "weir_sum" && name != "weir_avg"}}, nil
		}})
	}
	return d
})

// temporary opens a database without a name. It stays in its page cache while it fits, and otherwise spills to a file
// that SQLite unlinks at once.
type temporary struct{}

func (temporary) Connect(context.Context) (driver.Conn, error) { return sqliteDriver().Open("") }

func (temporary) Driver() driver.Driver { return sqliteDriver() }

// session is a temporary database, which one run uses at a time. Its calls take no context that can end, since the
// driver would start a goroutine for each; a run is stopped in its callbacks.
type session struct {
	id         int64
	db         *sql.DB
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	run        *Run
}

func openSession() (_ *session, err error) {
	s := &session{id: lastSession.Add(1), db: sql.OpenDB(temporary{}), statements: map[string]*sql.Stmt{}}
	if s.conn, err = s.db.Conn(context.Background()); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	sessions.Store(s.id, s)
	_, err = s.conn.ExecContext(context.Background(), "PRAGMA temp_store = FILE; PRAGMA cache_size = -8192; PRAGMA journal_mode = MEMORY")
	_, limitErr := sqlite.Limit(s.conn, sqlite3.SQLITE_LIMIT_LENGTH, maxValue)
	if err = errors.Join(err, limitErr); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *session) prepare(text string) (*sql.Stmt, error) {
	if statement := s.statements[text]; statement != nil {
		return statement, nil
	}
	statement, err := s.conn.PrepareContext(context.Background(), text)
	if err == nil {
		s.statements[text] = statement
	}
	return statement, err
}

func (s *session) exec(text string, args ...any) error {
	statement, err := s.prepare(text) //nolint:sqlclosecheck // close does
	if err == nil {
		_, err = statement.Exec(args...)
	}
	return err
}

func (s *session) close() (err error) {
	sessions.Delete(s.id)
	for _, statement := range s.statements {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, s.conn.Close(), s.db.Close())
}

// Pool keeps temporary databases and their prepared statements from one run to the next. The zero value is ready, and
// it is safe for concurrent use.
type Pool struct {
	mu   sync.Mutex
	idle []*session
}

func (p *Pool) take() (*session, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return openSession()
	}
	s := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return s, nil
}

func (p *Pool) keep(s *session) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == maxIdle || len(s.statements) > maxStatements {
		return false
	}
	p.idle = append(p.idle, s)
	return true
}

// Close closes the databases. No run may be open.
func (p *Pool) Close() (err error) {
	for _, s := range p.idle {
		err = errors.Join(err, s.close())
	}
	p.idle = nil
	return err
}
