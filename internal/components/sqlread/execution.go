package sqlread

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/weirflow/weir/internal/kit/pools"
	"github.com/weirflow/weir/sdk"
)

// An execution is one run of ExecuteSQL's query.
type execution struct {
	*executor
	input              *sdk.File // nil in a poll
	format             format
	maxRows, batchSize int
	rest               []bound // the statements that have not started
	after              []string

	session   *session
	query     string // the statement that runs
	result    *result
	shape     *shape // of the present result, from its first FlowFile on
	results   int    // those with columns that have ended
	fragments fragments
	took      time.Duration
}

func (e *execution) start(ctx context.Context, attributes sdk.Attributes) error {
	values := &evaluator{attributes: attributes}
	before, text, after := eval(values, e.Before), eval(values, e.Query), eval(values, e.After)
	e.format, e.maxRows, e.batchSize = e.typing.format(values), eval(values, e.MaxRows), eval(values, e.BatchSize)
	maxWait, arguments := eval(values, e.MaxWait), argumentsOf(values, e.Arguments)
	if values.err == nil && !e.Query.IsSet() {
		text, values.err = pools.ContentText(e.input)
	}
	if values.err != nil {
		return values.err
	}
	pool, err := e.Database.PoolFor(attributes)
	if err != nil {
		return err
	}
	profile := pool.Dialect.Profile()
	if e.rest, err = bind(profile, text, arguments); err != nil {
		return err
	}

	if e.session, err = connect(ctx, pool, maxWait); err != nil {
		return err
	}
	if e.after = split(profile.Syntax, after); e.input != nil || !e.session.canRest() {
		e.batchSize = 0
	}
	e.session.ownTransactions = controlsTransaction(profile.Syntax, before, text, after)
	if !e.AutoCommit {
		if err := e.session.conn.Begin(ctx); err != nil {
			return err
		}
	}
	if err := e.session.exec(split(profile.Syntax, before)); err != nil {
		return fmt.Errorf("run the SQL Pre-Query: %w", err)
	}
	return e.startStatement()
}

func (e *execution) startStatement() (err error) {
	started := time.Now()
	if e.result, err = e.session.query(e.rest[0].sql, e.rest[0].args...); err != nil {
		return fmt.Errorf("run the query: %w", err)
	}
	e.query, e.rest, e.took = e.rest[0].sql, e.rest[1:], e.took+time.Since(started)
	return nil
}

// batch sends the next FlowFiles, and disposes of the input. After an error it has sent nothing.
func (e *execution) batch(ctx context.Context, tx *sdk.Tx) (done bool, err error) {
	var files []*sdk.File
	var rows int
	for err == nil && !done {
		switch {
		case len(e.result.columns) == 0 || e.shape != nil && e.result.next == nil:
			done, err = e.endResult()
		case e.batchSize > 0 && len(files) == e.batchSize:
			e.send(tx, files, rows)
			return false, nil
		default:
			var count int
			files = append(files, e.newFile(tx))
			count, err = e.write(ctx, files[len(files)-1])
			rows += count
		}
	}
	if err != nil {
		for _, f := range files {
			f.Drop()
		}
		return false, err
	}
	if e.results == 0 {
		return true, e.sendNoResult(ctx, tx)
	}
	e.fragments.finish(files)
	if e.send(tx, files, rows); e.input != nil {
		e.input.Drop()
	}
	return true, nil
}

func (e *execution) newFile(tx *sdk.Tx) *sdk.File {
	if e.input == nil {
		return tx.Receive(e.session.pool.Address, nil)
	}
	f := e.input.Fork()
	f.Set(attrInputUUID, e.input.Get("uuid"))
	return f
}

func (e *execution) write(ctx context.Context, f *sdk.File) (int, error) {
	if e.shape == nil {
		profile := e.session.conn.Profile()
		e.shape = e.format.shape(resultName(profile.Syntax, e.query), e.result.columns, profile)
	}
	started := time.Now()
	count, err := e.shape.writePart(ctx, f, e.result, e.maxRows, nil)
	execution, fetch := e.took.Milliseconds(), time.Since(started).Milliseconds()
	f.Set(attrRows, strconv.Itoa(count))
	f.Set(attrDuration, strconv.FormatInt(execution+fetch, 10))
	f.Set(attrExecutionTime, strconv.FormatInt(execution, 10))
	f.Set(attrFetchTime, strconv.FormatInt(fetch, 10))
	f.Set(attrResultIndex, strconv.Itoa(e.results))
	if e.maxRows > 0 {
		e.fragments.add(f)
	}
	return count, err
}

// endResult moves to the next result, or else ends the execution.
func (e *execution) endResult() (done bool, err error) {
	if e.shape != nil {
		e.shape, e.results = nil, e.results+1
	}
	if more, err := e.result.nextResult(); err != nil {
		return false, fmt.Errorf("run the query: %w", err)
	} else if more {
		return false, nil
	} else if len(e.rest) > 0 {
		return false, e.startStatement()
	}
	e.session.closeRows()
	if err := e.session.exec(e.after); err != nil {
		return false, fmt.Errorf("run the SQL Post-Query: %w", err)
	}
	if !e.AutoCommit {
		err = e.session.conn.Commit(e.session.ctx)
	}
	return true, err
}

func (e *execution) send(tx *sdk.Tx, files []*sdk.File, rows int) {
	tx.Count(sdk.CountRecords, int64(rows))
	for _, f := range files {
		f.Route(e.Success)
	}
}

// sendNoResult tells that a statement without a result has run.
func (e *execution) sendNoResult(ctx context.Context, tx *sdk.Tx) error {
	f := e.input
	if f == nil {
		f = e.newFile(tx)
	}
	if e.input == nil || !e.keepContent {
		if _, err := e.format.shape(unnamedResult, nil, e.session.conn.Profile()).writePart(ctx, f, &result{}, 0, nil); err != nil {
			return err
		}
		f.Set(attrRows, "0")
	}
	f.Route(e.Success)
	return nil
}
