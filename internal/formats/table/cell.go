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

// value returns a cell, which is not null, as a value of type t.
func (r *Reader) value(cell record.Value, t *record.Type, column int) (record.Value, error) {
	formats := &r.options.Formats
	if cell.Kind() != record.KindString {
		return r.typedValue(cell, t)
	}
	text := strings.TrimSpace(cell.Text())
	switch {
	case text == "":
	case t.Kind == record.KindInt, t.Kind == record.KindDecimal, t.Kind == record.KindFloat:
		return r.number(text, t, column)
	case isTemporal(t.Kind):
		return r.time(text, t, column)
	case t.Kind == record.KindBool:
		return boolean(text, t)
	case t.Kind == record.KindChoice:
		if v, ok := plainValue(text); ok && convert.Fits(v, t) {
			return v, nil
		}
	}
	return formats.To(cell, t)
}

// typedValue converts a cell that a spreadsheet gave a type.
func (r *Reader) typedValue(cell record.Value, t *record.Type) (record.Value, error) {
	formats := &r.options.Formats
	switch {
	case cell.Kind() == record.KindInt && isTemporal(t.Kind) && !formats.EpochMillis:
		// As text it has to fit a pattern. As a number it would count from 1970, which a spreadsheet's days do not.
		v, err := formats.To(record.String(strconv.FormatInt(cell.Int(), 10)), t)
		if err != nil {
			err = fmt.Errorf("%w; format the cell as one, or set %s", convert.Mismatch(cell, t), patternSetting(t.Kind))
		}
		return v, err
	case isTemporal(cell.Kind()) && t.Kind == record.KindInt && !formats.EpochMillis:
		return cell, fmt.Errorf("%w; the cell is formatted as a date or time", convert.Mismatch(cell, t))
	case r.inferred && t.Kind == record.KindDecimal && cell.Kind() == record.KindInt:
		return record.Decimal(strconv.FormatInt(cell.Int(), 10)), nil
	case r.inferred && t.Kind == cell.Kind():
		return cell, nil
	}
	return formats.To(cell, t)
}

func isTemporal(kind record.Kind) bool { return kind >= record.KindDate && kind <= record.KindInstant }

func plainValue(text string) (record.Value, bool) {
	if b, ok := parseBool(text); ok {
		return record.Bool(b), true
	}
	if _, ok := parsePlain(text); !ok {
		return record.Value{}, false
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return record.Int(n), true
	}
	return record.Decimal(text), true
}

func boolean(text string, t *record.Type) (record.Value, error) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "1":
		return record.Bool(true), nil
	case "false", "f", "no", "n", "0":
		return record.Bool(false), nil
	}
	return record.Value{}, convert.Mismatch(record.String(text), t)
}

func (r *Reader) number(text string, t *record.Type, column int) (record.Value, error) {
	n, plain := parsePlain(text)
	if plain && n.scale == 0 && n.whole <= safeIntDigits && t.Kind == record.KindInt {
		whole, _ := strconv.ParseInt(text, 10, 64) // it has few enough digits
		return r.options.Formats.To(record.Int(whole), t)
	}
	v := record.Decimal(text)
	if !plain || n.scale > 0 && (r.options.DecimalMark == ',' || n.couldBeGrouped(text) && !r.readsPoints(column)) {
		var err error
		if v, err = r.spelledNumber(text, t, column); err != nil {
			return v, err
		}
	}
	if r.inferred && t.Kind == record.KindDecimal {
		return v, nil // with its digits as they were written
	}
	return r.options.Formats.To(v, t)
}

func (r *Reader) readsPoints(column int) bool {
	return r.options.DecimalMark == '.' || r.columns != nil && r.columns[column].mark == decimalPoint
}

func (r *Reader) spelledNumber(text string, t *record.Type, column int) (record.Value, error) {
	n := r.options.number(text)
	switch {
	case !n.any() && (text == "NaN" || strings.TrimPrefix(text, "-") == "Infinity"):
		return record.String(text), nil
	case !n.any() && !r.options.Grid && !strings.ContainsFunc(text, unicode.IsDigit):
		return record.Value{}, fmt.Errorf("%w; if it stands for no value, make it the Null String", convert.Mismatch(record.String(text), t))
	case !n.any() && r.options.DecimalMark != 0:
		return record.Value{}, fmt.Errorf("%w with the Decimal Separator %q", convert.Mismatch(record.String(text), t), string(r.options.DecimalMark))
	case !n.any():
		return record.Value{}, convert.Mismatch(record.String(text), t)
	case !n.ambiguous():
		return n.first(), nil
	}
	if err := r.surveyOnce(); err != nil {
		return record.Value{}, err
	}
	if mark := r.columns[column].mark; mark != undecided {
		return n.readings[mark], nil
	}
	return record.Value{}, fmt.Errorf(`%s is ambiguous: it is %s if the Decimal Separator is "." and %s if it is ","; set that%s`,
		java.Excerpt(text), n.readings[decimalPoint].Text(), n.readings[decimalComma].Text(), r.orKeepText())
}

func (r *Reader) time(text string, t *record.Type, column int) (record.Value, error) {
	formats := &r.options.Formats
	if r.inferred {
		if v, ok := formats.Infer(text); ok {
			return formats.To(v, t)
		}
	} else if r.options.hasPattern(t.Kind) {
		return formats.To(record.String(text), t)
	}
	if t.Kind == record.KindDate && len(text) == len("20240301") && countDigits(text) == len(text) && !formats.EpochMillis {
		text = text[:4] + "-" + text[4:6] + "-" + text[6:]
	}
	s := parseTime(text)
	if !s.any() || !r.inferred && r.options.hasPattern(s.first().Kind()) {
		if v, ok := formats.Infer(text); ok {
			return formats.To(v, t)
		}
		return formats.To(record.String(text), t)
	}
	v, setting := s.first(), patternSetting(s.first().Kind())
	if s.shortYear {
		return v, fmt.Errorf("%s is ambiguous, since its year has two digits; set %s to a pattern with yy%s", java.Excerpt(text), setting, r.orKeepText())
	}
	if s.ambiguous() {
		if err := r.surveyOnce(); err != nil {
			return v, err
		}
		order := r.columns[column].order
		if order == undecided {
			return v, fmt.Errorf("%s is ambiguous: it is %s if the month comes first and %s if the day does; set %s%s", java.Excerpt(text),
				convert.Describe(s.readings[monthFirst]), convert.Describe(s.readings[dayFirst]), setting, r.orKeepText())
		}
		v = s.readings[order]
	}
	if r.inferred && v.Kind() == t.Kind {
		return v, nil
	}
	return formats.To(v, t)
}

func patternSetting(kind record.Kind) string {
	switch kind {
	case record.KindDate:
		return "Date Format"
	case record.KindTime:
		return "Time Format"
	default:
		return "Timestamp Format"
	}
}

func (r *Reader) orKeepText() string {
	if r.inferred {
		return ", or set Infer Other Spellings to false to keep it as text"
	}
	return ""
}
