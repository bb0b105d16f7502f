package sql_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/weirflow/weir/sdk/sdktest"
)

func fragment(id int, transaction string, index, count int) sdktest.File {
	return insertion(id, "fragment.identifier", transaction, "fragment.index", fmt.Sprint(index), "fragment.count", fmt.Sprint(count))
}

func autoKeyed(d *db) string {
	return "CREATE TABLE t (n " + d.pick("INT AUTO_INCREMENT", "SERIAL", "INTEGER") + " PRIMARY KEY, id INT UNIQUE, v TEXT)"
}

// statement returns a FlowFile with parameters, each as "type value" or "type value|format". A lone type is null.
func statement(sql string, parameters ...string) sdktest.File {
	f := sdktest.File{Content: sql, Attributes: map[string]string{}}
	for i, parameter := range parameters {
		stem := fmt.Sprintf("sql.args.%d.", i+1)
		kind, rest, set := strings.Cut(parameter, " ")
		if f.Attributes[stem+"type"] = kind; set {
			f.Attributes[stem+"value"], f.Attributes[stem+"format"], _ = strings.Cut(rest, "|")
		}
	}
	return f
}

func TestRunsOfOneInsertAreFolded(t *testing.T) {
	on(t, func(d *db) {
		// Each statement gets one time, whatever its rows.
		d.exec("CREATE TABLE t (id INT PRIMARY KEY, v TEXT, sent " + d.pick("DATETIME(6) DEFAULT NOW(6))", "XID)"))
		r := d.putSQL()
		for id := range 1024 {
			r.PutFile(insertion(id))
		}
		equal(d, len(r.Run().Files("success")), 1024)
		d.want("SELECT count(*), count(DISTINCT "+d.pick("sent", "cmin::text")+") FROM t", "1024|3") // 1,000, 16 and 8
	}, mariadb, postgres)
}

func TestFoldingKeepsOrderAndFailsOneStatementAlone(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(10) NOT NULL)")
		sql := d.pick("REPLACE INTO t VALUES (?, ?)", "INSERT INTO t VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET v = excluded.v;", "replace into t values (?,?)")
		r := d.putSQL()
		for n := range 300 {
			value := fmt.Sprint("12 v", n)
			if n == 150 || n == 299 {
				value = "12"
			}
			r.PutFile(statement(sql, fmt.Sprint("4 ", n%3), value))
		}
		result := r.Run()
		failed := d.wantFailures(result, "v", "v")[0]
		equal(d, failed.Attributes["error.message"], failed.Reason)
		equal(d, failed.Attributes["error.code"]+" "+failed.Attributes["error.sql.state"], d.pick("1048 23000", " 23502", "1299 "))
		equal(d, len(result.Files("success")), 298)
		d.want(content, "0|v297", "1|v298", "2|v296")
	})
}

func TestAStatementTriggerSeesEachStatement(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed, "CREATE TABLE audit (n INT)", "CREATE FUNCTION note() RETURNS trigger AS 'BEGIN INSERT INTO audit VALUES (1); RETURN NULL; END' LANGUAGE plpgsql",
			"CREATE TRIGGER note AFTER INSERT ON t EXECUTE FUNCTION note()")
		d.putSQL().PutFile(insertion(1), insertion(2), insertion(3), insertion(4)).Run()
		d.want("SELECT count(*) FROM audit", "4")
	}, postgres)
}

func TestALaterStatementSeesTheLastGeneratedKey(t *testing.T) {
	on(t, func(d *db) {
		d.exec(autoKeyed(d))
		d.wantFailures(d.putSQL().PutFile(insertion(1), insertion(2), insertion(3), insertion(4)).
			Put("INSERT INTO t (id) VALUES (100 + " + d.pick("LAST_INSERT_ID()", "", "last_insert_rowid()") + ")").Run())
		d.want("SELECT max(id) FROM t", "104")
	}, mariadb, sqlite)
}

func TestGeneratedKeys(t *testing.T) {
	on(t, func(d *db) {
		d.exec(autoKeyed(d))
		result := d.putSQL(props{"Obtain Generated Keys": true}).PutFile(insertion(7), insertion(7), insertion(8)).Put("UPDATE t SET v = 'w'").Run()
		d.wantFailures(result, "")
		written := result.Files("success")
		d.want("SELECT n FROM t ORDER BY id", written[0].Attributes["sql.generated.key"], written[1].Attributes["sql.generated.key"])
		equal(d, written[2].Attributes["sql.generated.key"], "")
	})
}

func TestFragmentsAreOneTransaction(t *testing.T) {
	on(t, func(d *db) {
		d.exec(autoKeyed(d))
		for _, size := range []int{1, 2, 100} {
			d.exec("DELETE FROM t")
			result := d.putSQL(props{"Batch Size": size}).PutFile(
				fragment(3, "good", 2, 3), fragment(10, "bad", 0, 3), fragment(1, "good", 0, 3), insertion(0), fragment(2, "good", 1, 3),
				fragment(1, "bad", 1, 3), fragment(11, "bad", 2, 3), fragment(20, "short", 0, 2), fragment(4, "single", 0, 1),
				fragment(30, "twice", 0, 2), fragment(31, "twice", 0, 2),
			).Run()
			const bad, twice = "one of the transaction's 3 fragments failed", "two fragments"
			d.wantFailures(result, bad, bad, bad, twice, twice, "only 1 of the transaction's 2 fragments came before the run ended")
			d.want("SELECT id FROM t ORDER BY n", "0", "1", "2", "3", "4")
		}
	})
}

func TestALargeFragmentedTransactionIsAtomic(t *testing.T) {
	on(t, func(d *db) {
		const count = 20_000 // more than the writer keeps together
		d.exec(keyed)
		files := []sdktest.File{insertion(-1)}
		for i := range count {
			files = append(files, fragment(i%(count-1), "large", i, count))
		}
		d.wantFailures(d.putSQL().PutFile(files...).PutFile(insertion(-2)).Run(), slices.Repeat([]string{"UNIQUE"}, count)...)
		d.want(counts, "2|2")
	}, sqlite)
}

func TestFragmentSettings(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed)
		live := d.putSQL(props{"Transaction Timeout": "50 ms"}).PutFile(fragment(1, "a", 0, 2)).Go()
		d.wantFailures(live.Await(successes(1)), "within the Transaction Timeout")
		d.wantFailures(d.putSQL().PutFile(insertion(1, "fragment.identifier", "a", "fragment.count", "two")).Run(), "must be a count")
		d.want(content)
		d.putSQL(props{"Support Fragmented Transactions": false}).PutFile(fragment(1, "a", 0, 2)).Run().One("success")
		d.want(content, "1|v")
	}, sqlite)
}

func TestParameterTypes(t *testing.T) {
	on(t, func(d *db) {
		binary, stamp := d.pick("BLOB", "BYTEA", "BLOB"), d.pick("DATETIME(3)", "TIMESTAMP", "DATETIME")
		cases := []struct{ column, parameter, want string }{
			{"TEXT", "12 it's ? -- \\ 河", "it's ? -- \\ 河"},
			{"TEXT", "12 ", ""},
			{"INT", "4", "NULL"},
			{"BIGINT", "-5 -9223372036854775808", "-9223372036854775808"},
			{"DECIMAL(8,3)", "3 1.2345e1", "12.345"},
			{"DOUBLE PRECISION", "8 0.1", "0.1"},
			{"BOOLEAN", "-7 t", d.pick("1", "true", "1")},
			{binary, "-3 6869|hex", "hi"},
			{binary, "-2 aGk=|base64", "hi"},
			{binary, "-4 hi", "hi"},
			{"DATE", "91 1709251200000", "2024-03-01"},
			{"DATE", "91 20240301|BASIC_ISO_DATE", "2024-03-01"},
			{"DATE", "91 1/3/2024|d/M/yyyy", "2024-03-01"},
			{"TIME", "92 3723000", "01:02:03"},
			{"TIME", "92 1:02 PM|h:mm a", "13:02:00"},
			{stamp, "93 2024-03-10 02:30:00.123", "2024-03-10 02:30:00.123"},
			{stamp, "93 1700000000123", "2023-11-14 22:13:20.123"},
			{stamp, "93 2024-03-01T00:30:00.123+08:00[Asia/Shanghai]|ISO_ZONED_DATE_TIME", "2024-02-29 16:30:00.123"},
		}
		var columns, parameters, selected, want []string
		for i, c := range cases {
			name := fmt.Sprint("c", i)
			columns, parameters, want = append(columns, name+" "+c.column), append(parameters, c.parameter), append(want, c.want)
			if c.column == "DATE" || c.column == stamp {
				name = "CAST(" + name + d.pick(" AS CHAR)", " AS TEXT)", " AS TEXT)")
			}
			selected = append(selected, name)
		}
		d.exec("CREATE TABLE t (" + strings.Join(columns, ", ") + ")")
		d.url += d.pick("?serverTimezone=UTC", "", "")
		d.wantFailures(d.putSQL().PutFile(statement("INSERT INTO t VALUES (?"+strings.Repeat(", ?", len(cases)-1)+")", parameters...)).Run())
		d.want("SELECT "+strings.Join(selected, ", ")+" FROM t", strings.Join(want, "|"))
	})
}

func TestBadStatementsFailAlone(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed)
		const sql = "INSERT INTO t (id) VALUES (?)"
		result := d.putSQL().PutFile(
			insertion(1), statement(sql), statement(sql, "int 1"), statement(sql, "4 4x"), statement(sql, "91 30/2/2024|d/M/yyyy"),
			statement(" -- nothing\n"), statement("INSERT INTO t VALUES ('"), statement("COMMIT"), statement("DROP TABLE missing"),
			statement("UPDATE t SET nope = 1"), insertion(2),
		).Run()
		d.wantFailures(result, "sql.args.1.type is not set", "number of a JDBC type", "sql.args.1.value", "no day of the calendar",
			"no SQL statement", "", "COMMIT cannot be used", "missing", "nope")
		d.want("SELECT id FROM t ORDER BY id", "1", "2")
	})
}

func TestACommentEndsAtEveryKindOfLineEnd(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyless)
		d.url += d.pick("?allowMultiQueries=true", "", "")
		const sql = "DELETE FROM t; -- first\nINSERT INTO t VALUES (1, 'a\nb'), (2, 'c');\nDELETE FROM t -- not all\nWHERE id = 2 -- end"
		for _, end := range []string{"\n", "\r\n", "\r"} {
			d.wantFailures(d.putSQL().Put(strings.ReplaceAll(sql, "\n", end)).Run())
			d.want(content, "1|a"+end+"b")
		}
	})
}

func TestSQLAsEditorsSaveIt(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyless)
		const sql = "-- a note\r\nINSERT INTO t\r\nVALUES (1, 'Zoë');\r\n\r\n"
		r := d.putSQL()
		for _, saved := range []encoding.Encoding{
			unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
			charmap.Windows1252, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		} {
			text, _ := saved.NewEncoder().String(sql)
			r.Put(text)
		}
		d.wantFailures(r.Run(), "not UTF-8", "not UTF-8")
		d.want("SELECT v, count(*) FROM t GROUP BY v", "Zoë|4")
	})
}

func TestSeveralStatementsInAFlowFile(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed)
		const two = "INSERT INTO t VALUES (?, ';'); INSERT INTO t VALUES (?, 'b')"
		if d.kind == mariadb {
			d.wantFailures(d.putSQL().PutFile(statement(two, "4 1", "4 2")).Run(), "allowMultiQueries")
			d.url += "?allowMultiQueries=true"
		}
		d.wantFailures(d.putSQL().PutFile(statement(two, "4 1", "4 2"), statement(two, "4 3", "4 1")).Run(), "")
		d.want(content, "1|;", "2|b")
	})
}

func TestDDLAmongRowsRepeatsNothing(t *testing.T) {
	on(t, func(d *db) {
		result := d.putSQL().Put("CREATE TABLE t (id INT NOT NULL, v TEXT)").PutFile(insertion(1), insertion(2)).
			Put("CREATE TABLE t (id INT)").PutFile(insertion(3)).Put("ALTER TABLE t ADD w INT").
			Put("INSERT INTO t (id, w) VALUES (4, 4)").Put("INSERT INTO t (id) VALUES (NULL)").PutFile(insertion(5)).Run()
		d.wantFailures(result, "exists", "id")
		d.want(counts, "5|5")
	})
}

func TestAStatementThatRollsBackTheTransactionFailsAlone(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE t (id INT UNIQUE ON CONFLICT ROLLBACK, v TEXT)")
		d.wantFailures(d.putSQL().PutFile(insertion(1), insertion(2), insertion(1), insertion(3)).Run(), "UNIQUE")
		d.wantFailures(d.putRecords("INSERT").Put(`{"id":4} {"id":1} {"id":5} {"id":2} {"id":6}`).Run(), "UNIQUE", "UNIQUE")
		d.want(counts, "6|6")
	}, sqlite)
}

func TestAutoCommitRunsWhatATransactionCannot(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed)
		d.wantFailures(d.putSQL().Put("VACUUM").Run(), "transaction")
		r := d.putSQL(props{"Database Session AutoCommit": true, "Support Fragmented Transactions": false})
		d.wantFailures(r.PutFile(insertion(1)).Put("VACUUM").PutFile(insertion(1), insertion(2)).Run(), "id")
		d.want(counts, "2|2")
	}, postgres, sqlite)
}

func TestSQLStatementProperty(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed)
		r := d.putSQL(props{"SQL Statement": "INSERT INTO ${table} VALUES (?, 'set')"})
		r.PutFile(insertion(1, "table", "t")).Run().Want("success", insertion(1).Content)
		d.want(content, "1|set")

		// A mistake in the flow's own statement is no reason to fail every FlowFile.
		wrong := d.sqlProps(props{"SQL Statement": "INSERT INTO t (nope) VALUES (?)", "Delivery": "exactly-once"})
		result, err := sdktest.Start(d, putSQL, wrong, impatient).PutFile(insertion(2), insertion(3)).Try()
		contains(d, err, "nope")
		result.WantNothing()
	})
}

func TestJSONOperatorsAndDeclaredTypes(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed)
		sql := `INSERT INTO t SELECT ?, $$?$$ WHERE '{"a":1}'::jsonb ?? ? AND ? IS NULL`
		d.wantFailures(d.putSQL().PutFile(statement(sql, "4 1", "12 a", "4")).Run())
		d.want(content, "1|?")
	}, postgres)
}
