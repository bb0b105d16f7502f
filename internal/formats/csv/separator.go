package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/formats"
)

// The separator is worked out from the first rows, up to these limits.
const (
	sampleRows  = 50
	sampleBytes = 128 << 10
)

var separators = [...]string{",", ";", "\t", "|"}

// announced returns the separator that a first line such as sep=; names, as Excel reads it.
func announced(sample []byte) (string, bool) {
	const longest = len(`"sep="`) + utf8.UTFMax + 1
	line := formats.Share(sample[:min(len(sample), longest)])
	if end := strings.IndexAny(line, "\r\n"); end >= 0 {
		line = line[:end]
	}
	if len(line) > 2 && line[0] == '"' && line[len(line)-1] == '"' {
		line = line[1 : len(line)-1]
	}
	const prefix = "sep="
	if len(line) <= len(prefix) || !strings.EqualFold(line[:len(prefix)], prefix) || utf8.RuneCountInString(line[len(prefix):]) != 1 {
		return "", false
	}
	return strings.Clone(line[len(prefix):]), true
}

// trial is how well one separator cuts a sample.
type trial struct {
	separator string
	split     int // rows that are well formed, and have several values
	width     int // the commonest count of values
	agree     int // rows of that width
	first     bool
	last      string
}

func (t *trial) compare(other *trial) int {
	return cmp.Or(cmp.Compare(t.split, other.split), cmp.Compare(t.agree, other.agree))
}

func try(sample []byte, whole bool, d Dialect) trial {
	t, widths := trial{separator: d.Separator}, map[int]int{}
	s := newScanner(formats.Window{Data: sample}, d)
	for n := range sampleRows {
		row, err := s.Next()
		if err != nil || n > 0 && !whole && s.at == len(sample) {
			break
		}
		if width := len(row.Cells); width > 1 && (row.Err == nil || row.Err == errNotUTF8 || !whole && s.at == len(sample)) { //nolint:errorlint // it is never wrapped here
			t.split, t.first, t.last = t.split+1, t.first || n == 0, formats.Share(row.Text)
			if widths[width]++; widths[width] > t.agree {
				t.width, t.agree = width, widths[width]
			}
		}
	}
	return t
}

// findSeparator returns the separator that cuts the most rows, and cuts them most alike. fields is the count that a
// schema has, or 0. The result is empty for one column of numbers with decimal commas.
func findSeparator(sample []byte, whole bool, d Dialect, fields int) (string, error) {
	best, rival := trial{separator: ","}, trial{}
	for _, d.Separator = range separators {
		if !bytes.Contains(sample, []byte(d.Separator)) || d.Check() != nil {
			continue
		}
		switch t := try(sample, whole, d); {
		case t.split == 0, t.split == 1 && !t.first:
		case t.compare(&best) > 0:
			best, rival = t, trial{}
		case t.compare(&best) == 0:
			rival = t
		}
	}
	switch commas := best.separator == ","; {
	case commas && rival.split == 0 && best.split > 0 && !best.first && oneColumnOfNumbers(sample):
		return "", nil
	case rival.split == 0:
		return best.separator, nil
	case rival.width == fields && best.width != fields, commas && onlyDecimalCommas(best.last) && (fields == 0 || rival.width == fields):
		return rival.separator, nil
	case best.width == fields:
		return best.separator, nil
	}
	return "", fmt.Errorf("the values may be separated by %q or by %q; set the Value Separator", best.separator, rival.separator)
}

// onlyDecimalCommas tells whether each comma of a row stands between digits.
func onlyDecimalCommas(row string) bool {
	for i := range len(row) {
		if row[i] == ',' && (i == 0 || i == len(row)-1 || row[i-1]-'0' > 9 || row[i+1]-'0' > 9) {
			return false
		}
	}
	return true
}

// oneColumnOfNumbers tells whether all lines after the first are like 1,5 or 12.
func oneColumnOfNumbers(sample []byte) bool {
	text := formats.Share(bytes.TrimSpace(sample))
	for line := range strings.FieldsSeq(text[max(strings.IndexAny(text, "\r\n"), 0):]) {
		if strings.Trim(line, "0123456789-.,") != "" || strings.Count(line, ",") > 1 {
			return false
		}
	}
	return true
}
