package excel

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

type cellKind uint8

const (
	cellEmpty cellKind = iota
	cellText
	cellNumber
	cellBool
	cellISODate
	cellError
	cellUncalculated // a formula, in text, without a saved result
)

// cell is a cell as a file has it.
type cell struct {
	row, column int // from 1, and from 0
	kind        cellKind
	text        string
	style       int
	formula     bool
}

// errorCell is the fault of a cell that shows an error, such as #N/A.
type errorCell string

func (e errorCell) Error() string {
	return fmt.Sprintf("the cell shows the error %s; set Error Cells to null to read past it", java.Excerpt(string(e)))
}

var errUncalculated = errors.New("the cell's formula has no saved result; open the workbook in a spreadsheet and save it")

// value returns what a cell holds. With an error, it returns what the cell shows, as text.
func (w *workbook) value(c cell) (record.Value, error) {
	switch c.kind {
	case cellText:
		if c.text != "" {
			return record.String(c.text), nil
		}
	case cellBool:
		return record.Bool(c.text == "1" || c.text == "true"), nil
	case cellISODate:
		if v, ok := convert.ParseISO(c.text); ok {
			return withoutMidnight(v, w.format(c.style)), nil
		}
		return record.String(c.text), nil
	case cellError:
		return record.String(c.text), errorCell(c.text)
	case cellUncalculated:
		return record.String(c.text), errUncalculated
	case cellNumber:
		return w.number(c)
	case cellEmpty:
	}
	return record.Value{}, nil
}

func (w *workbook) format(style int) numberFormat {
	if style >= 0 && style < len(w.styles) {
		return w.styles[style]
	}
	return numberFormat{}
}

func (w *workbook) number(c cell) (record.Value, error) {
	f, err := strconv.ParseFloat(c.text, 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return record.String(c.text), fmt.Errorf("the cell is marked as a number, but holds %s", java.Excerpt(c.text))
	}
	format := w.format(c.style)
	switch {
	case format.elapsed:
		return elapsed(f), nil
	case format.date || format.time:
		return w.moment(f, format)
	}
	v := exactNumber(c.text, f, c.formula)
	if format.digits != "" && v.Kind() == record.KindInt && v.Int() >= 0 {
		return record.String(format.pad(strconv.FormatInt(v.Int(), 10))), nil
	}
	return v, nil
}

// exactNumber returns the number that was typed: 0.1 where the file has 0.10000000000000001. An integer keeps every
// digit. A formula's fraction has the 15 digits that Excel shows, so that 0.1+0.2 is 0.3.
func exactNumber(text string, f float64, formula bool) record.Value {
	if digits := strings.TrimPrefix(text, "-"); strings.Trim(digits, "0123456789") != "" || digits[0] == '0' {
		if formula && f != math.Trunc(f) {
			f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'e', 14, 64), 64) // it was just written
		}
		text = strconv.FormatFloat(f, 'f', -1, 64)
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return record.Int(n)
	}
	return record.Decimal(text)
}

const (
	millisPerDay = 24 * 60 * 60 * 1000
	// In the 1900 system day 60 is February 29, 1900, which never was. Later days count from December 30, 1899.
	falseLeapDay  = 60
	unixDayIn1900 = 25_569
	unixDayIn1904 = 24_107
	dayOfYear10K  = 2_958_466
)

// moment reads a count of days, to the millisecond, which is as fine as Excel goes.
func (w *workbook) moment(days float64, format numberFormat) (record.Value, error) {
	millis := int64(math.Round(max(min(days, dayOfYear10K), -dayOfYear10K) * millisPerDay))
	day, origin := millis/millisPerDay, int64(unixDayIn1900)
	switch {
	case !format.date && days >= 0 && days < 1:
		return record.Time(time.Duration(millis%millisPerDay) * time.Millisecond), nil
	case w.is1904 && math.Abs(days) < dayOfYear10K-(unixDayIn1900-unixDayIn1904):
		origin = unixDayIn1904
	case day == 0 && millis > 0:
		return record.Time(time.Duration(millis) * time.Millisecond), nil
	case w.is1904, day <= 0, day == falseLeapDay, day >= dayOfYear10K:
		text := strconv.FormatFloat(days, 'g', -1, 64)
		return record.String(text), fmt.Errorf("the cell is formatted as a date, but day %s is none in Excel's calendar", text)
	case day < falseLeapDay:
		origin--
	}
	return withoutMidnight(record.DateTime(time.UnixMilli(millis-origin*millisPerDay).UTC()), format), nil
}

// withoutMidnight gives a date where the format shows no time, and there is none to lose.
func withoutMidnight(v record.Value, format numberFormat) record.Value {
	if v.Kind() == record.KindDateTime && !format.time && v.Time().Equal(v.Time().Truncate(24*time.Hour)) {
		return record.Date(v.Time())
	}
	return v
}

// elapsed spells a length of time as 36:00:00, since records have no kind for it.
func elapsed(days float64) record.Value {
	sign, millis := "", math.Round(math.Abs(days)*millisPerDay)
	if days < 0 {
		sign = "-"
	}
	const perHour = 60 * 60 * 1000
	rest := time.UnixMilli(int64(math.Mod(millis, perHour))).UTC()
	return record.String(fmt.Sprintf("%s%02.0f:%s", sign, math.Floor(millis/perHour), rest.Format("04:05.999")))
}
