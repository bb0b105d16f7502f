package table

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

// labels returns the text of each cell of a header, without padding.
func labels(header *Row) []string {
	if header == nil {
		return nil
	}
	names := make([]string, len(header.Cells))
	for i, cell := range header.Cells {
		text, _ := new(convert.Formats).Text(cell) // a cell holds no bytes
		names[i] = strings.Clone(strings.TrimSpace(text))
	}
	return names
}

// fieldNames gives each of count columns a name of its own, as NiFi does: column_2 for none, and Name_1 for a second Name.
func fieldNames(labels []string, count int) []string {
	names, taken := make([]string, count), make(map[string]bool, count)
	for i, label := range labels[:min(count, len(labels))] {
		if label != "" && !taken[label] {
			names[i], taken[label] = label, true
		}
	}
	repeats := map[string]int{}
	for i := range names {
		if names[i] != "" {
			continue
		}
		base := "column_" + strconv.Itoa(i)
		if i < len(labels) && labels[i] != "" {
			base = labels[i]
		}
		for names[i] = base; taken[names[i]]; {
			repeats[base]++
			names[i] = base + "_" + strconv.Itoa(repeats[base])
		}
		taken[names[i]] = true
	}
	return names
}

func checkUnique(labels []string) error {
	taken := make(map[string]bool, len(labels))
	for _, label := range labels {
		if taken[label] && label != "" {
			return fmt.Errorf("the header has %s twice, and Allow Duplicate Header Names is false", java.Excerpt(label))
		}
		taken[label] = true
	}
	return nil
}

// fold makes "Order ID", "order_id" and "orderId" alike.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// nameIndex finds a schema's fields by the folded form of their names and aliases.
type nameIndex struct {
	schema *record.Schema
	folded map[string]int
}

func newNameIndex(schema *record.Schema) *nameIndex {
	index := &nameIndex{schema, make(map[string]int, len(schema.Fields))}
	for i := len(schema.Fields) - 1; i >= 0; i-- {
		for _, alias := range schema.Fields[i].Aliases {
			index.folded[fold(alias)] = i
		}
		index.folded[fold(schema.Fields[i].Name)] = i
	}
	return index
}

// named counts the fields that a row names.
func (x *nameIndex) named(row *Row) int {
	var found map[int]bool
	for _, cell := range row.Cells {
		if field, ok := x.folded[fold(cell.Text())]; ok && cell.Kind() == record.KindString {
			if found == nil {
				found = map[int]bool{}
			}
			found[field] = true
		}
	}
	return len(found)
}

// match returns each field's column, or -1. An exact name or alias counts before one that differs in case or spacing.
func (x *nameIndex) match(labels []string) ([]int, error) {
	names := fieldNames(labels, len(labels))
	header := record.Schema{Fields: make([]record.Field, len(names))}
	for i, name := range names {
		header.Fields[i].Name = name
	}
	finder, taken := convert.NewFinder(&header), make([]bool, len(names))
	columns, exact := make([]int, len(x.schema.Fields)), make([]bool, len(x.schema.Fields))
	for i := range columns {
		if columns[i] = finder.Match(&x.schema.Fields[i]); columns[i] >= 0 {
			taken[columns[i]], exact[i] = true, true
		}
	}
	for column, name := range names {
		switch field, ok := x.folded[fold(name)]; {
		case !ok || taken[column] || exact[field]:
		case columns[field] >= 0:
			return nil, fmt.Errorf("both %s and %s could be the field %s; give it one of them as an alias",
				java.Excerpt(names[columns[field]]), java.Excerpt(name), java.Excerpt(x.schema.Fields[field].Name))
		default:
			columns[field] = column
		}
	}
	return columns, nil
}
