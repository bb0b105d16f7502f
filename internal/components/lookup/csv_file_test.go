package lookup

import (
	"log/slog"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weirflow/weir/sdk/record"
)

func csvService(t *testing.T, content string, more props) any {
	return use[CSVRecordLookupService](props{"CSV File": fileOf(t, content), "Lookup Key Column": "code"}, more)
}

func TestAFileAsPeopleSaveItGivesTheSameRow(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		props   props
	}{
		"clean":                  {"code,name\n007,Zoë\n8,Ann\n", nil},
		"a mark and CRLF":        {"\uFEFFcode,name\r\n007,Zoë\r\n8,Ann", nil},
		"semicolons":             {"code;name\n007;Zoë\n8;Ann\n", nil},
		"tabs":                   {"code\tname\n007\tZoë\n8\tAnn\n", nil},
		"a title and empty rows": {"Customers\n\ncode,name\n\n007,Zoë\n,\n8,Ann\n\n", nil},
		"a padded key":           {" CODE ,name\n 007 ,Zoë\n8,Ann\n", nil},
		"spaces after commas":    {"code, name\n007, Zoë\n8, Ann\n", nil},
		"notes above the header": {"Made by,export\nRows,1\ncode,name\n007,Zoë\n", props{"Starting Row": 3}},
		"the key last":           {"name,code\n\"Zoë\",\"007\"\nAnn,8\n", nil},
		"another encoding":       {"code,name\n007,Zo\xEB\n", props{"Character Set": "windows-1252"}},
		"marks of its own":       {"#note\ncode:name\n007: 'Zoë'\n", props{"csv-format": "custom", "Value Separator": ":", "Quote Character": "'", "Comment Marker": "#"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := asking(t, csvService(t, c.content, c.props))
			equal(t, ask(r, "007")+" "+ask(r, "7"), `{"name":"Zoë"} null`)
		})
	}
}

func TestAFileThatWouldGiveWrongAnswersStopsTheStart(t *testing.T) {
	for content, want := range map[string]string{
		"id,name\n1,a\n":             `"Lookup Key Column" is "code", and the header has only ["id" "name"]`,
		"":                           `"Lookup Key Column" is "code"`,
		"code,name\n1,a\n,b\n":       `row 2 under the header has no "code"`,
		"code,name\n1,a\n2,b\n1,c\n": `the key "1" comes again in row 3`,
		"code,name\n1,a\n2,b,c\n":    "line 3",
		"code,name\n1,Zo\xEB\n":      "Character Set",
	} {
		_, err := asking(t, csvService(t, content, props{"Ignore Duplicates": false})).Put("").Try()
		says(t, err, want)
	}
	_, err := asking(t, use[CSVRecordLookupService](props{"CSV File": t.TempDir(), "Lookup Key Column": "code"})).Put("").Try()
	says(t, err, "must be a plain file of at most 1 GB")
}

func TestTheLastOfDuplicatesCounts(t *testing.T) {
	r := asking(t, csvService(t, "code,name\n1,a\n1,b\n", nil))
	equal(t, ask(r, "1"), `{"name":"b"}`)
	says(t, r.Log(), "keys come more than once")
}

func TestAChangedFileIsReadOnceItRestsAndABadOneIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		file := &csvFile{File: fileOf(t, "code,v\n1,first\n"), Format: "default", KeyColumn: "code"}
		err := file.open(slog.New(slog.NewTextHandler(&log, nil)), func(*record.Schema, int) (rowResult, error) {
			return func(row []record.Value) record.Value { return row[1] }, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		defer file.rows.close()
		after := func(ticks time.Duration) string {
			time.Sleep(ticks * watchEvery)
			synctest.Wait()
			value, _, _ := file.Lookup(t.Context(), []record.Entry{{Key: "key", Value: record.Int(1)}}, nil)
			return value.Text()
		}

		save(t, file.File, "code,v\n1,sec")
		equal(t, after(1), "first")
		save(t, file.File, "code,v\n1,second\n")
		equal(t, after(1), "first")
		equal(t, after(1), "second")

		save(t, file.File, "other\n")
		equal(t, after(10), "second")
		if err := os.Remove(file.File); err != nil {
			t.Fatal(err)
		}
		equal(t, after(10), "second")
		equal(t, strings.Count(log.String(), "cannot be used"), 2)

		if err := os.Rename(fileOf(t, "code,v\n1,third\n"), file.File); err != nil {
			t.Fatal(err)
		}
		equal(t, after(2), "third")
	})
}
