package excel

import (
	"cmp"
	"errors"
	"io"
	"math"
	"strconv"
)

var errOldXLS = errors.New("the content is no workbook of Excel 97 or later; save it as xlsx")

func openXLS(file *compound) (*workbook, error) {
	if !file.has("workbook") {
		return nil, errOldXLS
	}
	stream, err := file.open("workbook")
	if err != nil {
		return nil, err
	}
	const excel97 = 0x0600
	b := newBIFF(stream, 0)
	if b.advance() && (b.kind != biffBOF || b.int(2) != excel97) {
		return nil, errOldXLS
	}
	w, custom, starts := &workbook{}, map[int]numberFormat{}, map[int64]bool{}
	for b.advance() && b.kind != biffEOF {
		switch b.kind {
		case biffFilePass:
			return nil, errors.New("the xls workbook is encrypted, which Weir reads only for xlsx; save it as that")
		case biffDate1904:
			w.is1904 = b.int(2) == 1
		case biffFormat:
			id := b.int(2)
			custom[id] = parseFormat(b.text(2))
		case biffXF:
			b.int(2) // the font
			err = w.addStyle(formatOf(b.int(2), custom))
		case biffSST:
			err = w.readSST(b)
		case biffBoundSheet8:
			start, _, kind, name := int64(b.int(4)), b.byte(), b.byte(), b.text(1)
			if starts[start] {
				return nil, errDamaged // or a small file could have one sheet read without end
			}
			if starts[start] = true; kind == 0 { // a worksheet, and no chart or macro
				w.sheets = append(w.sheets, sheet{name, func() (cells, error) { return &biffCells{biff: newBIFF(stream, start), book: w}, nil }})
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return w, b.err
}

func (w *workbook) readSST(b *biff) error {
	b.int(4) // how often the strings are used
	for count := b.int(4); count > 0 && b.err == nil; count-- {
		if w.strings.add(b.text(2)); w.strings.text.Len()+4*len(w.strings.ends) > MaxStringsBytes {
			return errTooManyStrings
		}
	}
	return b.err
}

// biffCells streams a worksheet of an xls workbook.
type biffCells struct {
	*biff
	book  *workbook
	depth int  // a chart within the sheet has a start and an end of its own
	run   cell // the last of a row of numbers that share a record
}

func (b *biffCells) next() (cell, error) {
	const lastColumnBytes, maxDepth = 2, 4
	if b.kind == biffMulRk && b.depth == 1 && len(b.data) > lastColumnBytes {
		b.run.column++
		b.run.style = b.int(2)
		return withNumber(b.run, unpackRK(uint32(b.number(4)))), b.err
	}
	for b.advance() {
		if b.depth == 0 && b.kind != biffBOF || b.depth > maxDepth {
			return cell{}, errDamaged
		}
		switch b.kind {
		case biffBOF:
			b.depth++
		case biffEOF:
			if b.depth--; b.depth <= 0 {
				return cell{}, io.EOF
			}
		case biffNumber, biffRK, biffMulRk, biffLabelSst, biffLabel, biffRString, biffBoolErr, biffFormula:
			if b.depth == 1 {
				c, err := b.cell()
				return c, cmp.Or(b.err, err)
			}
		}
	}
	return cell{}, b.err
}

func (b *biffCells) cell() (c cell, err error) {
	c = cell{row: b.int(2) + 1, column: b.int(2), style: b.int(2), kind: cellText}
	switch b.kind {
	case biffNumber:
		return withNumber(c, math.Float64frombits(b.number(8))), nil
	case biffRK, biffMulRk:
		b.run = c
		return withNumber(c, unpackRK(uint32(b.number(4)))), nil
	case biffLabelSst:
		c.text, err = b.book.strings.get(b.int(4))
	case biffBoolErr:
		return withCode(c, b.byte(), b.byte() != 0), nil
	case biffFormula:
		return b.result(c)
	default:
		c.text = b.text(2)
	}
	return c, err
}

// result reads what a formula gave. All but a number is marked as a NaN, and text follows in a record of its own.
func (b *biffCells) result(c cell) (cell, error) {
	const text, boolean, failure = 0, 1, 2
	saved := b.number(8)
	c.formula = true
	switch kind := byte(saved); {
	case saved>>48 != 0xffff:
		return withNumber(c, math.Float64frombits(saved)), nil
	case kind == boolean, kind == failure:
		return withCode(c, byte(saved>>16), kind == failure), nil
	case kind == text:
		// The definition of a shared or array formula may come between.
		for b.advance() && b.kind != biffString {
			if b.kind == biffEOF || b.kind == biffFormula {
				return c, errDamaged
			}
		}
		c.text = b.text(2)
	}
	return c, nil
}

func withNumber(c cell, f float64) cell {
	c.kind, c.text = cellNumber, strconv.FormatFloat(f, 'g', -1, 64)
	return c
}

func withCode(c cell, code byte, isError bool) cell {
	if c.kind, c.text = cellBool, strconv.Itoa(int(code)); isError {
		names := map[byte]string{0x00: "#NULL!", 0x07: "#DIV/0!", 0x0f: "#VALUE!", 0x17: "#REF!", 0x1d: "#NAME?", 0x24: "#NUM!"}
		c.kind, c.text = cellError, cmp.Or(names[code], "#N/A")
	}
	return c
}

// unpackRK reads a number in 30 bits: an integer or the start of a double, either perhaps in hundredths.
func unpackRK(packed uint32) float64 {
	const hundredths, integer = 1, 2
	f := math.Float64frombits(uint64(packed&^3) << 32)
	if packed&integer != 0 {
		f = float64(int32(packed) >> 2)
	}
	if packed&hundredths != 0 {
		f /= 100
	}
	return f
}
