// Package csv reads and writes records as separated values.
//
// The scanner cuts rows into cells that share the content's bytes, and package table makes records of them.
package csv

import (
	"errors"
	"strings"
)

// The limits of one row.
const (
	MaxRowBytes = 16 << 20
	MaxColumns  = 100_000
)

// Dialect is how values are marked off. A part that is empty is not used.
type Dialect struct {
	// Separator may have several characters. Without one, a reader works it out and a writer takes a comma.
	Separator string
	// Quote, Escape and Comment are one character each.
	Quote, Escape, Comment string
	// RowEnd ends each row that is written. A reader takes it as well as any line break.
	RowEnd string
	// Null stands for null where it is not quoted. So does an empty value, except in a Dump.
	Null string
	// Trim drops the white space around each value.
	Trim bool
	// Dump is MySQL's layout: an empty value is empty text, a lone carriage return ends no row, and NUL is escaped.
	Dump bool
}

// Named returns the dialect of a value of CSV Format, in any case. It returns false for custom.
func Named(format string) (Dialect, bool) {
	switch strings.ToLower(format) {
	case "rfc-4180", "rfc4180":
		return Dialect{Separator: ",", Quote: `"`, RowEnd: "\r\n"}, true
	case "excel", "default": // Excel's separator follows the country that it is set to
		return Dialect{Quote: `"`, RowEnd: "\r\n"}, true
	case "tdf":
		return Dialect{Separator: "\t", Quote: `"`, RowEnd: "\r\n", Trim: true}, true
	case "mysql":
		return Dialect{Separator: "\t", Escape: `\`, RowEnd: "\n", Null: `\N`, Dump: true}, true
	case "informix-unload":
		return Dialect{Separator: "|", Quote: `"`, Escape: `\`, RowEnd: "\n"}, true
	case "informix-unload-csv":
		return Dialect{Separator: ",", Quote: `"`, RowEnd: "\n"}, true
	}
	return Dialect{}, false
}

// Check refuses a dialect in which one character would mean two things.
func (d *Dialect) Check() error {
	marks := []struct{ name, text string }{
		{"Value Separator", d.Separator}, {"Quote Character", d.Quote}, {"Escape Character", d.Escape}, {"Comment Marker", d.Comment},
		{"Record Separator", d.otherRowEnd()},
	}
	for i, mark := range marks[:len(marks)-1] {
		if strings.ContainsAny(mark.text, "\r\n") {
			return errors.New("the " + mark.name + " cannot be a line break")
		}
		for _, other := range marks[i+1:] {
			if mark.text != "" && other.text != "" && (strings.HasPrefix(other.text, mark.text) || strings.Contains(mark.text, other.text)) {
				return errors.New("the " + mark.name + " and the " + other.name + " must differ")
			}
		}
	}
	return nil
}

// otherRowEnd returns RowEnd unless it is only line breaks.
func (d *Dialect) otherRowEnd() string {
	if strings.Trim(d.RowEnd, "\r\n") == "" {
		return ""
	}
	return d.RowEnd
}

// stops marks the first byte of all that can end or interrupt a value without quotes.
func (d *Dialect) stops() (stops [256]bool) {
	for _, mark := range [...]string{"\n", "\r", d.Separator, d.Escape, d.RowEnd} {
		if mark != "" {
			stops[mark[0]] = true
		}
	}
	return stops
}

// startsWith is false of an empty mark. Most marks are one byte, and need no call to compare.
func startsWith(text, mark string) bool {
	return mark != "" && text != "" && text[0] == mark[0] && (len(mark) == 1 || strings.HasPrefix(text, mark))
}
