package sql

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"

	"github.com/weirflow/weir/internal/components/sql/database"
	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// ConvertJSONToSQL makes a statement for PutSQL from a JSON object, or from each object of an array. The values go in
// attributes, as parameters. A nested value is written as JSON.
//
// A value that its column cannot hold fails the FlowFile, and is never cut short.
type ConvertJSONToSQL struct {
	// The database, which describes the table.
	Database Database `prop:"JDBC Connection Pool"`
	// The statement to make. A DELETE finds its row by the table's key, or by all the fields if the object lacks that.
	StatementType string `prop:"Statement Type" values:"UPDATE|INSERT|DELETE|Use statement.type Attribute"`
	// The table. Unless Quote Table Identifiers is true, it may be written as in SQL, with a schema.
	Table sdk.Expr[string] `prop:"Table Name"`
	// The table's database, if not the connection's.
	Catalog sdk.Expr[string] `prop:"Catalog Name,optional"`
	// The table's schema, if not the connection's.
	Schema sdk.Expr[string] `prop:"Schema Name,optional"`
	// What to do with a field that has no column. One that is ignored is logged once.
	UnmatchedFields string `prop:"Unmatched Field Behavior" default:"Ignore Unmatched Fields" values:"Ignore Unmatched Fields|Fail"`
	columnMatching
	// The columns that find the row of an UPDATE, with commas between. By default, the primary key or else the first
	// unique index.
	UpdateKeys sdk.Expr[string] `prop:"Update Keys,optional"`
	// Quote every column's name, and not only those that need it.
	QuoteColumns bool `prop:"Quote Column Identifiers" was:"jts-quoted-identifiers" default:"false"`
	// Take the table's name exactly as it is written, and always quote it.
	QuoteTable bool `prop:"Quote Table Identifiers" was:"jts-quoted-table-identifiers" default:"false"`
	// What the names of the attributes start with. PutSQL reads only "sql".
	Prefix sdk.Expr[string] `prop:"SQL Parameter Attribute Prefix" was:"jts-sql-param-attr-prefix" default:"sql"`
	setup

	// One statement for each object. They are the fragments of one transaction.
	SQL sdk.Rel
	// The FlowFile, once all of it is converted.
	Original sdk.Rel
	// A FlowFile that is not JSON, or does not fit the table.
	Failure sdk.Rel

	catalog    *database.Catalog
	matcher    *matcher
	converters sync.Pool
}

// Open does not connect. The first FlowFile does.
func (p *ConvertJSONToSQL) Open(_ context.Context, env *sdk.Env) error {
	p.catalog = database.NewCatalog(p.CacheSize)
	p.matcher = &matcher{columnMatching: p.columnMatching, normalize: removing(underscore), failOnField: p.UnmatchedFields == "Fail", log: env.Log()}
	p.converters.New = func() any {
		return &converter{ConvertJSONToSQL: p, rules: database.Rules{Profile: p.Database.Pool().Dialect.Profile()}}
	}
	return nil
}

func (p *ConvertJSONToSQL) tableParts() tableParts { return tableParts{p.Catalog, p.Schema, p.Table} }

// Verify looks for the table.
func (p *ConvertJSONToSQL) Verify(ctx context.Context) error {
	return verifyTable(ctx, p.Database, p.tableParts(), p.QuoteTable)
}

// Transform makes the statements.
func (p *ConvertJSONToSQL) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	c := p.converters.Get().(*converter)
	defer p.converters.Put(c)
	err := c.convert(ctx, f)
	if err != nil && database.FaultOf(err) >= p.waitsFrom(p.tableParts().usualWait()) {
		p.catalog.Doubt()
		return p.Failure, forEngine(err)
	}
	return p.Original, err
}

// A converter is one worker's memory.
type converter struct {
	*ConvertJSONToSQL
	rules     database.Rules
	aim       aim
	name      database.TableName
	templates map[*record.Schema]*template
	made      []*sdk.File
	scratch   []byte
	text      formats.Slab[byte]
}

// An aim is what the settings come to for one FlowFile.
type aim struct {
	texts        tableTexts
	verb         verb
	keys, prefix string
	table        *database.Table
}

func (c *converter) convert(ctx context.Context, f *sdk.File) error {
	if err := c.takeAim(ctx, f); err != nil {
		return err
	}
	origins := f.Origins()
	reader := plainJSON.Open(f.Input(), nil)
	defer reader.Close() //nolint:errcheck // it has no fault to report
	for c.made = c.made[:0]; ; {
		next, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if err := c.makeStatement(ctx, f, next); err != nil {
			return fmt.Errorf("object %d: %w", len(c.made), err)
		}
	}
	if len(c.made) == 0 && f.Size() == 0 && len(origins) == 0 {
		return errors.New("the content is empty")
	}
	if slices.ContainsFunc(origins, isTombstone) {
		origins = slices.DeleteFunc(slices.Clone(origins), isTombstone)
		f.Tx().Count(sdk.TombstonesSkipped, int64(len(f.Origins())-len(origins)))
	}

	id, count := f.Get("uuid"), strconv.Itoa(len(c.made))
	for i, statement := range c.made {
		statement.Set(attrFragmentID, id)
		statement.Set(attrFragmentCount, count)
		statement.Set(attrFragmentIndex, strconv.Itoa(i))
		if len(origins) == len(c.made) {
			statement.SetOrigins(origins[i : i+1 : i+1])
		} else if len(origins) == 1 {
			statement.SetOrigins(origins)
		}
		statement.Route(c.SQL)
	}
	f.Set(attrFragmentID, id)
	f.Set(attrFragmentCount, count)
	return nil
}

func isTombstone(o record.Origin) bool { return o.Delete }

func (c *converter) takeAim(ctx context.Context, f *sdk.File) error {
	v, verbErr := verbOf(c.StatementType, f, insert, update, remove)
	texts, tableErr := c.tableParts().eval(f)
	keys, keysErr := c.UpdateKeys.Eval(f)
	prefix, prefixErr := c.Prefix.Eval(f)
	if err := cmp.Or(verbErr, tableErr, keysErr, prefixErr); err != nil {
		return err
	}
	if v != update {
		keys = ""
	}
	if texts != c.aim.texts || c.aim.table == nil {
		c.name = texts.parse(c.rules.Profile, c.QuoteTable)
	}
	table, err := c.describe(ctx)
	if next := (aim{texts, v, keys, prefix, table}); next != c.aim || len(c.templates) >= maxPlans {
		c.aim, c.templates = next, map[*record.Schema]*template{}
	}
	return err
}

func (c *converter) describe(ctx context.Context) (*database.Table, error) {
	if table := c.catalog.Known(c.name); table != nil {
		return table, nil
	}
	conn, err := c.Database.Pool().Acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Release()
	return c.catalog.Table(ctx, conn, c.name)
}

func (c *converter) makeStatement(ctx context.Context, f *sdk.File, object record.Record) error {
	statement := f.Fork()
	c.made = append(c.made, statement)
	t, err := c.template(ctx, f, object.Schema)
	if err != nil {
		return err
	}
	statement.SetOrigins(nil)
	statement.SetContent(t.sql)
	for i := range t.parameters {
		p := &t.parameters[i]
		value, err := c.rules.Accept(p.column, object.Values[p.field])
		if err != nil {
			return err
		}
		statement.Set(p.kind, p.jdbc)
		switch value.Kind() {
		case record.KindNull:
			if p.findsRow {
				return fmt.Errorf("column %q: a key that is null finds no row", p.column.Name)
			}
			unset(statement, p.value)
		case record.KindString, record.KindDecimal:
			statement.Set(p.value, value.Text())
		case record.KindBytes:
			statement.Set(p.value, base64.StdEncoding.EncodeToString(value.Bytes()))
			statement.Set(p.format, "base64")
		case record.KindDate, record.KindTime, record.KindDateTime, record.KindInstant:
			unset(statement, p.format)
			fallthrough
		default:
			c.scratch = database.AppendText(c.scratch[:0], value)
			statement.Set(p.value, formats.Share(c.text.Copy(c.scratch)))
		}
	}
	for _, a := range t.attributes {
		statement.Set(a.Name, a.Value)
	}
	return nil
}

// unset removes what an earlier statement of the same FlowFile may have left.
func unset(f *sdk.File, name string) {
	if _, set := f.Lookup(name); set {
		f.Remove(name)
	}
}
