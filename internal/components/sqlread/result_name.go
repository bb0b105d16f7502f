package sqlread

import (
	"regexp"
	"strings"

	"github.com/weirflow/weir/internal/database/sqltext"
)

// unnamedResult is what NiFi calls the record of a query whose first column is of no table.
const unnamedResult = "NiFi_ExecuteSQL_Record"

var (
	plainName = "[\"`]?[A-Za-z_]\\w*[\"`]?"
	// oneTableQuery matches a query that starts with a column of its only table, whose name Avro allows.
	oneTableQuery = regexp.MustCompile(strings.ReplaceAll(
		`(?is)^\s*select\s+(?:distinct\s+)?(?:NAME\.)?(?:\*|NAME(?:\s+as\s+NAME)?)(?:\s*,.*)?\s+from\s+(?:NAME\.)*(NAME)`+
			`(?:\s+(?:as\s+)?\w+)??(?:\s+(?:where|group|order|limit|offset|fetch|for)\b.*)?[\s;]*$`, "NAME", plainName))
	selectWord = regexp.MustCompile(`(?i)\b(?:select|from)\b`)
)

// resultName is the name of a query's record. NiFi asks the driver for the first column's table, and flows read it back as
// schema.name. Not every Go driver tells that, so it is taken from the query, where that leaves no doubt.
func resultName(syntax sqltext.Syntax, query string) string {
	match := oneTableQuery.FindStringSubmatch(query)
	if match == nil || len(selectWord.FindAllStringIndex(query, 3)) != 2 {
		return unnamedResult
	}
	table := strings.Trim(match[1], "\"`")
	if syntax == sqltext.PostgreSQL && table == match[1] {
		return strings.ToLower(table)
	}
	return table
}
