package sqlread_test

import "testing"

func TestTimesCanBeMilliseconds(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE t (day DATE, clock TIME, at "+d.timeType()+")",
			"INSERT INTO t VALUES ('1969-12-31', '12:30:00', '2024-03-01 12:30:00.123456'), (NULL, NULL, NULL)")
		const query = "SELECT * FROM t"
		millis := props{"Time Types": "milliseconds"}
		d.start(executeRecord, millis, props{"Record Writer": jsonWriter}).Put(query).Run().
			Want("success", `[{"day":"-86400000","clock":"45000000","at":"1709296200123"},{"day":null,"clock":null,"at":null}]`)
		d.start(executeRecord, millis, props{"Record Writer": jsonWriter, "Use Avro Logical Types": true}).Put(query).Run().
			Want("success", `[{"day":"1969-12-31","clock":"12:30:00","at":"2024-03-01T12:30:00.123Z"},{"day":null,"clock":null,"at":null}]`)
		d.want(d.start(execute, millis).Put(query).Run(), "1969-12-31|12:30:00|2024-03-01 12:30:00.123456", "NULL|NULL|NULL")
	}, mariadb, postgres)
}
