package sql

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/database"
	"github.com/weirflow/weir/internal/kit/pools"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// A template is the statement that ConvertJSONToSQL makes for objects of one shape.
type template struct {
	sql        []byte
	parameters []templateParameter
	attributes []record.Attribute // those that every statement has
	err        error
}

type templateParameter struct {
	pools.ParameterNames
	column   *database.Column
	field    int
	findsRow bool
}

func (c *converter) template(ctx context.Context, f *sdk.File, schema *record.Schema) (*template, error) {
	if t := c.templates[schema]; t != nil {
		return t, t.err
	}
	found, err := c.matcher.match(c.aim.table, schema, c.aim.verb, c.aim.keys)
	if (found.unmatched || err != nil) && c.catalog.Recheck(c.name) {
		if err := c.takeAim(ctx, f); err != nil {
			return nil, err
		}
		found, err = c.matcher.match(c.aim.table, schema, c.aim.verb, c.aim.keys)
	}
	t := &template{err: err}
	if c.templates[schema] = t; err != nil {
		return nil, err
	}

	sql, columns := c.write(found)
	t.sql = []byte(sql)
	t.attributes = []record.Attribute{{Name: attrMIMEType, Value: "text/plain"}, {Name: c.aim.prefix + ".table", Value: c.aim.texts[2]}}
	for i, names := range pools.NameParameters(nil, c.aim.prefix, len(columns)) {
		column := columns[i]
		t.parameters = append(t.parameters, templateParameter{
			names, column, found.fields[column], !found.byFields && slices.Contains(found.key, column),
		})
		t.attributes = append(t.attributes, record.Attribute{Name: names.Type, Value: strconv.Itoa(int(column.JDBC()))})
	}
	if catalog := c.aim.texts[0]; catalog != "" {
		t.attributes = append(t.attributes, record.Attribute{Name: c.aim.prefix + ".catalog", Value: catalog})
	}
	return t, nil
}

// write returns the SQL in NiFi's layout, which flows edit with ReplaceText, and the column of each parameter.
func (c *converter) write(found *match) (string, []*database.Column) {
	profile := c.rules.Profile
	quote := func(name string, always bool) string {
		if always {
			return profile.Syntax.Quote(name)
		}
		return profile.Syntax.QuoteIfNeeded(name)
	}
	list := func(columns []*database.Column, suffix, separator string) string {
		terms := make([]string, len(columns))
		for i, column := range columns {
			if terms[i] = quote(column.Name, c.QuoteColumns) + suffix; found.byFields && column.Nullable && !c.matcher.deletesByFields {
				before, after := database.Equal(profile.NullSafeEqual, quote(column.Name, c.QuoteColumns))
				terms[i] = before + "?" + after
			}
		}
		return strings.Join(terms, separator)
	}
	table := quote(c.aim.table.Name, c.QuoteTable)
	if len(c.name.Parts()) > 1 {
		table = quote(c.aim.table.Schema, c.QuoteTable) + "." + table
	}
	key := slices.DeleteFunc(slices.Clone(found.columns), func(column *database.Column) bool { return !slices.Contains(found.key, column) })

	switch c.aim.verb {
	case insert:
		marks := strings.Repeat(", ?", len(found.columns))[len(", "):]
		return "INSERT INTO " + table + " (" + list(found.columns, "", ", ") + ") VALUES (" + marks + ")", found.columns
	case update:
		others := found.others()
		return "UPDATE " + table + " SET " + list(others, " = ?", ", ") + " WHERE " + list(key, " = ?", " AND "), append(others, key...)
	default:
		return "DELETE FROM " + table + " WHERE " + list(key, " = ?", " AND "), key
	}
}
