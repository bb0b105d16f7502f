package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

// maxTitleRows is how many rows that are not empty may lie above a header.
const maxTitleRows = 20

// findHeader returns the header, or nil, and how many of the first rows are not data.
func (r *Reader) findHeader() (header *Row, skip int, err error) {
	rows := r.head
	if len(rows) == 0 || r.options.Header == HeaderAbsent {
		return nil, 0, nil
	}
	if r.names != nil {
		if at := r.namedHeader(); at >= 0 {
			return rows[at], at + 1, nil
		}
		if r.options.Header == HeaderUnknown {
			return nil, 0, nil
		}
	}
	if !r.hints.Pinned {
		if skip, err = r.countTitles(); err != nil {
			return nil, 0, err
		}
	}
	if r.options.Header == HeaderUnknown && skip == 0 && looksLikeData(rows) {
		return nil, 0, nil
	}
	return rows[skip], skip + 1, nil
}

// namedHeader returns the place of the row that names the schema's fields, or -1. Only narrower rows may lie above it.
func (r *Reader) namedHeader() int {
	fields, above := r.hints.Schema.Fields, 0
	for at, row := range r.head[:min(len(r.head), maxTitleRows+1)] {
		if filled := row.filled(); filled > above {
			named := r.names.named(row)
			mostly := 2*named > min(filled, len(fields)) && (at == 0 || named >= min(2, len(fields)))
			// A lone cell could be a title that happens to be a field's name.
			if mostly && (filled > 1 || len(fields) == 1 || at+1 == len(r.head) || r.head[at+1].filled() == 1) ||
				at == 0 && named > 0 && filled > 1 && cannotBeData(row, fields) {
				return at
			}
			above = filled
		}
		if r.hints.Pinned || !couldBeTitle(row) {
			break
		}
	}
	return -1
}

// couldBeTitle is false of a malformed row too, since that may have run into the data.
func couldBeTitle(row *Row) bool { return row.Err == nil && !isNumber(row.cell(0)) }

// cannotBeData tells whether a row is all words, one of them where a field wants a number or a time.
func cannotBeData(row *Row, fields []record.Field) bool {
	for i := range fields {
		kind := fields[i].Type.Kind
		if wantsDigits := kind >= record.KindInt && kind <= record.KindDecimal || isTemporal(kind); wantsDigits && classOf(row.cell(i)) == seenText {
			return looksLikeNames(row)
		}
	}
	return false
}

// countTitles counts the rows above the header. A title is narrower than the header, and than most rows under that.
func (r *Reader) countTitles() (int, error) {
	rows, above := r.head, 0
	for at, row := range rows[:min(len(rows), maxTitleRows+1)] {
		if at > 0 && row.filled() > above && looksLikeNames(row) && mostlyWider(rows[at+1:], above) {
			if at == 1 && r.leavesColumnsUnnamed(rows) {
				return 0, nil
			}
			if r.surelyTitles(rows[:at], rows[at:]) {
				return at, nil
			}
			return 0, r.eitherHeader(row)
		}
		if at == 1 && startsItsOwnTable(rows[1:]) {
			return 0, r.eitherHeader(row)
		}
		if above = max(above, row.filled()); !couldBeTitle(row) {
			break
		}
	}
	return 0, nil
}

func (r *Reader) eitherHeader(lower *Row) error {
	return fmt.Errorf("the header is either %s, or %s under a title; set Starting Row to the one that it is",
		r.source.Place(r.head[0].Number), r.source.Place(lower.Number))
}

// startsItsOwnTable tells whether the first of rows is set off by a gap, and names numbers or dates right under it.
// What stands above may then be a title, however wide.
func startsItsOwnTable(rows []*Row) bool {
	if len(rows) < 2 || !rows[0].AfterGap || rows[1].AfterGap || !looksLikeNames(rows[0]) {
		return false
	}
	asHeader, asData := votes(rows)
	return asHeader > 0 && asData == 0
}

// leavesColumnsUnnamed tells whether the first row is a header, though the second has more in it.
func (r *Reader) leavesColumnsUnnamed(rows []*Row) bool {
	first, second := rows[0], rows[1]
	asHeader, _ := votes(rows[1:])
	spans := r.options.Grid || len(first.Cells) >= second.extent()
	overAnIndex := first.filled() == second.filled()-1 && first.extent() == second.extent()
	return spans && !second.AfterGap && asHeader == 0 && (first.filled() > 1 || overAnIndex)
}

func mostlyWider(rows []*Row, width int) bool {
	wider := 0
	for _, row := range rows {
		if row.extent() > width {
			wider++
		}
	}
	return 2*wider >= len(rows)
}

// surelyTitles tells whether the rows above a table are no table themselves, and something sets them apart from it.
func (r *Reader) surelyTitles(above, table []*Row) bool {
	several, padded := 0, true
	for _, row := range above {
		if row.filled() > 1 && !strings.HasSuffix(strings.TrimSpace(row.cell(0).Text()), ":") {
			several++
		}
		padded = padded && (r.options.Grid || len(row.Cells) >= table[0].extent())
	}
	asHeader, _ := votes(table)
	const fewTitles = 3
	switch {
	case several > 1:
		return false
	case table[0].AfterGap:
		return len(table) > 1 || len(above) <= fewTitles
	case several == 1:
		return asHeader > 0 && (!padded || 2*above[0].filled() <= table[0].filled())
	case asHeader > 0:
		return padded || len(above) <= fewTitles
	}
	// Over only two columns of words, a lone name could be a header that lacks the second.
	return padded && table[0].filled() > 2 && (len(table) > 1 || len(above) <= fewTitles)
}

// looksLikeData tells whether the first row is more like those under it than unlike them.
func looksLikeData(rows []*Row) bool {
	asHeader, asData := votes(rows)
	return asData > 0 && asData >= asHeader
}

// votes counts the columns of numbers, dates or booleans in which the first row has something else, and the same.
func votes(rows []*Row) (asHeader, asData int) {
	years := countYears(rows[0])
	for column, cell := range rows[0].Cells {
		var below kinds
		for _, row := range rows[1:] {
			below |= classOf(row.cell(column))
		}
		switch own := classOf(cell); {
		case own == 0, years > 1 && isYear(cell):
		case own == below && own != seenText, len(rows) == 1 && own != seenText:
			asData++
		case below != 0 && below&(own|seenText) == 0:
			asHeader++
		}
	}
	return asHeader, asData
}

// looksLikeNames tells whether a row holds only words, or words and years.
func looksLikeNames(row *Row) bool {
	years := countYears(row)
	return row.Err == nil && !slices.ContainsFunc(row.Cells, func(cell record.Value) bool {
		return classOf(cell)&^seenText != 0 && (years < 2 || !isYear(cell))
	})
}

// countYears counts the years in a row, if it has no other number.
func countYears(row *Row) (n int) {
	for _, cell := range row.Cells {
		if isYear(cell) {
			n++
		} else if isNumber(cell) {
			return 0
		}
	}
	return n
}

func isYear(cell record.Value) bool {
	year := int(cell.Int())
	if text := strings.TrimSpace(cell.Text()); len(text) == 4 && countDigits(text) == 4 {
		year, _ = strconv.Atoi(text) // it is four digits
	}
	return year >= 1900 && year <= 2100
}

func isNumber(cell record.Value) bool { return classOf(cell) == seenNumber }

// classOf says roughly what a cell holds: nothing, text, a boolean, a number, or a date or time.
func classOf(cell record.Value) kinds {
	switch kind := cell.Kind(); {
	case kind == record.KindNull:
		return 0
	case kind == record.KindBool:
		return seenBool
	case isTemporal(kind):
		return seenDate
	case kind != record.KindString:
		return seenNumber
	}
	text := strings.TrimSpace(cell.Text())
	if _, ok := parseBool(text); ok {
		return seenBool
	} else if _, ok := parsePlain(text); ok {
		return seenNumber
	} else if !strings.ContainsAny(text, "0123456789") {
		return seenText
	} else if t := parseTime(text); t.any() {
		return seenDate
	} else if n := parseNumber(text); n.any() {
		return seenNumber
	}
	return seenText
}
