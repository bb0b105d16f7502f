package sqlselect

import "strings"

// Hole stands in a query's text for a value that Paste fills in.
const Hole = "\x00"

// Paste fills the holes of a query. Within quotes a value stays text, or stays a name, whatever it holds. Within a
// comment it is left out. Anywhere else it becomes SQL, and bare has its index.
func Paste(sql string, values []string) (filled string, bare []int) {
	var out strings.Builder
	next := 0
	fill := func(part string, quote func(string) string) {
		for found := true; found; {
			var before string
			before, part, found = strings.Cut(part, Hole)
			out.WriteString(before)
			if found && next < len(values) {
				out.WriteString(quote(values[next]))
				next++
			}
		}
	}
	for sql != "" {
		size, quote := 1, func(value string) string { bare = append(bare, next); return value }
		if mark := sql[:1]; mark == "'" || mark == `"` {
			size, quote = quotedSize(sql), func(value string) string { return strings.ReplaceAll(value, mark, mark+mark) }
		} else if startsComment(sql) {
			size, quote = commentSize(sql), func(string) string { return " " }
		}
		if size < 0 {
			size = len(sql)
		}
		fill(sql[:size], quote)
		sql = sql[size:]
	}
	return out.String(), bare
}
