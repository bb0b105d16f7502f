package sqlread

import (
	"testing"

	"github.com/weirflow/weir/internal/database/sqltext"
)

func TestAResultIsNamedAfterItsOnlyTable(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT * FROM People": "people",
		"select p.id as n, count(*)\nfrom shop.people p group by 1;": "people",
		`SELECT "id" FROM "People" WHERE id = ?`:                     "People",
		"SELECT count(*) FROM people":                                unnamedResult,
		"SELECT id + 1 FROM people":                                  unnamedResult,
		"SELECT * FROM a JOIN b ON a.id = b.id":                      unnamedResult,
		"SELECT * FROM a, b":                                         unnamedResult,
		"SELECT id FROM a WHERE id > 1 UNION SELECT id FROM b":       unnamedResult,
		`SELECT * FROM "unit price"`:                                 unnamedResult,
	} {
		if got := resultName(sqltext.PostgreSQL, query); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}
