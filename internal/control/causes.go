package control

import (
	"cmp"
	"context"
	"io"
	"regexp"
	"slices"
	"time"
)

// Cause is the entries that one step failed for the same reason, but for the values in it.
type Cause struct {
	First  Entry
	Latest time.Time
	Count  int64
}

// maxCauses bounds the memory for a queue whose reasons all differ.
const maxCauses = 10_000

// particulars matches the values in a reason. Its group keeps the names that tell one cause from another.
var particulars = regexp.MustCompile(`((?i:column|field|table|attribute|constraint|relation|property) (?:"[^"]*"|'[^']*'|\pL[\w.-]*))|` +
	`"(?:[^"\\]|\\.)*"|\B'[^']*'|=\([^)]*\)|\b[\w-]*\d[\w-]*`)

func causeOf(entry Entry) string {
	return entry.Step + "\x00" + entry.Relationship + "\x00" + particulars.ReplaceAllString(entry.Reason, "$1")
}

// Causes groups the chosen entries, with the commonest cause first. total counts them all, grouped or not.
func Causes(ctx context.Context, flow Flow, chosen Filter) (causes []Cause, total int64, err error) {
	places := map[string]int{}
	err = flow.Errors(ctx, chosen, false, func(entry Entry, _ io.Reader) error {
		total++
		key := causeOf(entry)
		place, known := places[key]
		if !known {
			if place = len(causes); place == maxCauses {
				return nil
			}
			entry.Attributes = nil
			places[key], causes = place, append(causes, Cause{First: entry})
		}
		causes[place].Count++
		causes[place].Latest = entry.Time
		return nil
	})
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(b.Count, a.Count) })
	return causes, total, err
}
