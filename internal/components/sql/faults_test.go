package sql_test

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk/sdktest"
)

func TestADatabaseThatIsDownIsWaitedFor(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyless)
		proxy := d.proxied()
		proxy.Refuse()
		records, statements := d.putRecords("INSERT").Put(`{"id":1}`), d.convert("INSERT").Put(`{"id":2}`)
		exact := d.putSQL(once).PutFile(insertion(3))
		writing, converting, running := records.Go(), statements.Go(), exact.Go()
		for _, r := range []*sdktest.Runner{records, statements, exact} {
			d.awaitLog(r, "connect to ")
		}
		proxy.Resume()
		writing.Await(successes(1)).One("success")
		running.Await(successes(1)).One("success")
		converting.Await(func(r *sdktest.Result) bool { return len(r.Files("sql")) > 0 })
		d.want(counts, "2|2")
	}, mariadb, postgres)
}

func TestAStalledDatabaseIsGivenUpAndTriedAgain(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyless)
		proxy := d.proxied()
		d.url += d.pick("?socketTimeout=1000&connectTimeout=1000", "&socketTimeout=1&connectTimeout=1")
		r := d.putRecords("INSERT", once)
		live := r.Put(`{"id":1}`).Go()
		live.Await(successes(1))
		proxy.Stall()
		r.Put(`{"id":2}`)
		d.awaitLog(r, "will try again")
		proxy.Resume()
		d.wantFailures(live.Await(successes(1)))
		d.want(counts, "2|2")
	}, mariadb, postgres)
}

func TestMaxWaitTime(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed)
		rival, err := d.handle.Begin()
		if err == nil {
			_, err = rival.Exec("INSERT INTO t (id) VALUES (1)")
		}
		if err != nil {
			d.Fatal(err)
		}
		defer rival.Rollback()
		_, err = sdktest.Start(d, putRecord, d.recordProps("INSERT", props{"Max Wait Time": "50 ms"}), impatient).Put(`{"id":1}`).Try()
		contains(d, err, "longer than the Max Wait Time")
	}, mariadb, postgres)
}

func TestAMissingTableIsWaitedFor(t *testing.T) {
	on(t, func(d *db) {
		runners := []*sdktest.Runner{
			sdktest.Start(d, putRecord, d.recordProps("INSERT"), impatient).Put(numbered(2)),
			sdktest.Start(d, putSQL, d.sqlProps(), impatient).PutFile(insertion(3), insertion(4)),
			sdktest.Start(d, convertSQL, d.sqlProps(props{"Statement Type": "INSERT", "Table Name": "t"}), impatient).Put(numbered(2)),
		}
		for _, r := range runners {
			result, err := r.Try()
			contains(d, err, d.pick("exist", "exist", "table"))
			result.WantNothing()
		}
		fail := props{"Missing Table Strategy": "fail"}
		d.wantFailures(d.putRecords("INSERT", fail).Put(numbered(2)).Run(), `table "t" does not exist`)
		d.wantFailures(d.convert("INSERT", fail).Put(numbered(2)).Run(), `table "t" does not exist`)
		d.wantFailures(d.putSQL(fail).PutFile(insertion(1)).Run(), "t")
		contains(d, runners[0].Verify(), `table "t" does not exist`)

		d.exec(keyed)
		for _, r := range runners {
			equal(d, r.Verify(), nil)
			d.wantFailures(r.Run())
		}
		d.want(counts, "4|4")
	})
}

func TestAMissingRightIsWaitedFor(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed)
		user := d.asNewUser("p@ss/w?rd&%")
		d.wantFailures(d.putRecords("INSERT", props{"Missing Table Strategy": "fail"}).Put(numbered(50)).Run(), "denied")
		r := sdktest.Start(d, putRecord, d.recordProps("INSERT"), impatient).Put(numbered(50))
		result, err := r.Try()
		contains(d, err, "denied")
		result.WantNothing()
		d.exec("GRANT INSERT ON t TO " + user)
		d.wantFailures(r.Run())
		d.want(counts, "50|50")
	}, mariadb, postgres)
}

func TestARefusedLoginStopsTheFlowAndShowsNoPassword(t *testing.T) {
	on(t, func(d *db) {
		const password = "hunter2hunter2"
		for _, url := range []string{
			strings.Replace(d.url, "@", "_nobody:"+password+"@", 1),
			d.url + "_missing?password=" + password,
		} {
			d.url = url
			r := d.putRecords("INSERT").Put(`{"id":1}`)
			result, err := r.Try()
			result.WantNothing()
			contains(d, err, "connect to ")
			if text := err.Error() + r.Log(); strings.Contains(text, password) || strings.Contains(text, "gave up") || strings.Contains(err.Error(), "\n") {
				d.Fatal(text)
			}
		}
	}, mariadb, postgres)
}
