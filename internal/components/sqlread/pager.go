package sqlread

import (
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/database"
	"github.com/weirflow/weir/internal/database/keyset"
	"github.com/weirflow/weir/internal/kit/pools"
	"github.com/weirflow/weir/sdk"
)

// A page is one of GenerateTableFetch's queries. Its where, limit and offset select the same rows.
type page struct {
	query, where  string
	limit, offset int64
}

// A pager cuts a table's unread rows into pages.
type pager struct {
	*trail
	tracking *tracking
	list     string
	size     int64
	pagedBy  []*database.Column // if not by the cursors' order
	orderSQL string             // an order that only OFFSET can page by

	reached keyset.Position // of the last row in the pages, if there are cursors
}

func (p *GenerateTableFetch) pager(s *session, attributes sdk.Attributes) (*pager, error) {
	values := &evaluator{attributes: attributes}
	g := &pager{tracking: &p.tracking, size: int64(eval(values, p.PageSize))}
	partition, orderBy := eval(values, p.PartitionColumn), strings.TrimSpace(eval(values, p.OrderBy))
	if values.err != nil {
		return nil, values.err
	}
	var err error
	if g.trail, err = p.trail(s, attributes, ""); err != nil {
		return nil, err
	}
	if _, one := p.Database.(pools.Database); !one {
		name, _ := attributes.Lookup(pools.AttrDatabase)
		g.key = name + "/" + g.name
	}
	if g.pagedBy, err = g.columns(propPartitionColumn, partition); err != nil {
		return nil, err
	} else if len(g.pagedBy) > 1 {
		return nil, fmt.Errorf("the %s must be one column, and is %q", propPartitionColumn, partition)
	}
	if g.pagedBy == nil && g.cursors == nil && orderBy != "" {
		if c := g.column(orderBy); c != nil {
			g.pagedBy = []*database.Column{c}
		} else {
			g.orderSQL = orderBy + lineEnd(orderBy)
		}
	}
	if g.pagedBy != nil || g.cursors == nil {
		g.pagedBy, _ = keyset.Unique(g.Table, g.pagedBy)
	}
	g.list, _ = g.selection(g.returned)
	return g, g.check(s, g.list)
}

func (g *pager) pages(s *session, tx *sdk.Tx) (pages []page, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("find the pages of %s: %w", g.name, err)
		}
	}()
	var stretches []stretch
	if g.cursors != nil {
		if err = g.tracking.takeUp(tx, g.trail); err != nil {
			return nil, err
		}
		stretches, _ = g.tracking.unread(tx, g.trail)
		if stretches, err = g.bound(s, stretches); err != nil || len(stretches) == 0 {
			return nil, err
		}
		if g.reached = stretches[len(stretches)-1].to; g.size == 0 || g.pagedBy != nil {
			g.filters = append(g.filters, anyOf(g.dialect, stretches))
		}
	}
	switch {
	case g.size == 0:
		return []page{{query: g.query(g.list), where: g.where()}}, nil
	case g.orderSQL != "" || g.pagedBy == nil && g.cursors == nil:
		return g.counted(s)
	case g.pagedBy != nil:
		stretches = stretchesFrom(g.pagedBy, keyset.Above, nil)
	}
	for _, each := range stretches {
		if pages, err = g.cut(s, pages, each); err != nil {
			return nil, err
		}
	}
	return pages, nil
}

// cut adds the pages of a stretch, whose positions it reads in one pass. Together they cover all of it, and not only the
// rows that it has now. Rows that tie share a page.
func (g *pager) cut(s *session, pages []page, rest stretch) ([]page, error) {
	positions, err := s.query(g.ordered(g.query(g.marks(rest.order), rest.conditions(g.dialect)...), rest.order))
	for rows := int64(1); err == nil && positions.next != nil; rows++ {
		var last keyset.Position
		if last, err = positions.take(); positions.next == nil {
			pages = append(pages, g.page(rest, rows))
		} else if rows >= g.size && !last.Equal(positions.next) {
			part := rest
			part.to, rest.from, rest.side = last, last, keyset.Above
			pages, rows = append(pages, g.page(part, rows)), 0
		}
	}
	return pages, err
}

func (g *pager) page(part stretch, rows int64) page {
	conditions := part.conditions(g.dialect)
	return page{query: g.ordered(g.query(g.list, conditions...), part.order), where: g.where(conditions...), limit: max(rows, g.size)}
}

// counted is for rows that have no ranges. With no order either, only one page is sure to hold each of them once.
func (g *pager) counted(s *session) (pages []page, err error) {
	rows, err := s.count(g.query("COUNT(*)"))
	if rows > 0 && g.orderSQL == "" {
		return []page{{query: g.query(g.list), where: g.where(), limit: max(rows, g.size)}}, err
	}
	order := g.orderSQL
	if g.pagedBy != nil {
		order += ", " + g.orderBy(g.pagedBy, keyset.Order)
	}
	for offset := int64(0); offset < rows; offset += g.size {
		pages = append(pages, page{g.dialect.Page(g.query(g.list), order, g.size, offset), g.where(), g.size, offset})
	}
	return pages, err
}
