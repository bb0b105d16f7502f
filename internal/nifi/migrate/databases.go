package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/nifi"
)

func databaseFamily() family {
	failsWithoutTable := otherwise("Missing Table Strategy", "fail")
	deletesByFields := otherwise("Delete Matching", "all-fields")
	const builtIn = "Weir's drivers are built in"
	pool := []rule{
		needless("Database Driver Locations", builtIn),
		when(func(j *job) bool { return varies(j.text("Database Driver Class Name")) }, needless("Database Driver Class Name", builtIn)),
		notesTimeZone,
	}
	const follow = "a Database Type, or none"
	return family{
		packages: []string{"dbcp", "cdc.mysql.processors"},
		rules: map[string][]rule{
			"DBCPConnectionPool":     pool,
			"HikariCPConnectionPool": pool,
			"ConvertJSONToSQL":       {failsWithoutTable, deletesByFields, differs("", "text that is too long for its column fails; NiFi cuts it short")},
			"PutSQL":                 {failsWithoutTable, usual("Batch Size", "100")},
			"PutDatabaseRecord": {
				failsWithoutTable,
				differs("", "a decimal with more digits than its column holds fails; in NiFi the database rounds it"),
				usual("Maximum Batch Size", "0", "1000"),
				when(isAlways("Statement Type", "INSERT"), needless("Update Keys", "nothing is updated")),
				when(isAlways("Statement Type", "INSERT", "INSERT_IGNORE", "UPDATE", "UPSERT"), needless("Delete Keys", "nothing is deleted")),
				when(not(is("Delete Keys")), deletesByFields),
			},
			"QueryDatabaseTable":       {keepsCursor},
			"QueryDatabaseTableRecord": {keepsCursor},
			"GenerateTableFetch": {
				keepsCursor,
				when(is("Maximum-value Columns"), needless("Custom ORDER BY Column", "the Maximum-value Columns give the order")),
			},
			"ListDatabaseTables": {position("NiFi's state names the tables that it has listed. "+
				"The command counts all that exist now as listed, so run it right after stopping NiFi.", "end")},
			"CaptureChangeMySQL": {
				needless("Distributed Map Cache Client", "the tables' definitions are kept with the position"),
				needless("State Update Interval", "the position is saved with each checkpoint"),
				needless("MySQL Driver Locations", builtIn),
				keepsBinlogPosition,
			},
		},
		everywhere: []rule{when(isNiFis,
			when(func(j *job) bool {
				return j.Declared.Property("Record Writer") != nil || !isAlways("Use Avro Logical Types", "false")(j)
			},
				otherwise("Time Types", "milliseconds")),
			when(func(j *job) bool { return j.Declared.Property("Time Types") != nil && mayReadFlags(j) },
				differs("", "MySQL's TINYINT(1) or BOOLEAN is a number; NiFi reads it as true or false")),
		)},
		nearest: map[string]replacement{
			"/Database Dialect Service":   follow,
			"/Database Password Provider": "a Password from a secret parameter",
			"/Password Source":            "a Password from a secret parameter",

			"DatabaseRecordSink":             "[PutDatabaseRecord]",
			"DatabaseTableSchemaRegistry":    "an [AvroSchemaRegistry], or a schema that is inferred",
			"ExecuteSQLStatement":            "[PutSQL] or [ExecuteSQL]",
			"ODBCService":                    "[DBCPConnectionPool]",
			"PutRecord":                      "[PutDatabaseRecord] or [PublishKafkaRecord]",
			"StandardDatabaseDialectService": follow,
		},
	}
}

func notesTimeZone(j *job) {
	url := strings.ToLower(j.value("Database Connection URL"))
	if url != "" && !strings.Contains(url, "timezone=") {
		j.note("Database Connection URL", "a time without a zone is taken as UTC, where NiFi takes its machine's zone; "+
			"if that was another, add serverTimezone=ZONE to the URL")
	}
}

func keepsCursor(j *job) {
	column, _, _ := strings.Cut(j.value("Maximum-value Columns"), ",")
	table := j.value("Table Name")
	key := func(name, unknown string) string {
		if varies(name) {
			return unknown
		}
		return strings.ToLower(strings.Trim(name, "\"`[] "))
	}
	const zone = " A time is in the zone of NiFi's machine, so add its offset if the column has zones."
	switch {
	case column == "":
	case j.Type == "GenerateTableFetch" && (varies(table) || varies(j.value("Maximum-value Columns")) || j.poolDependsOnInput()):
		j.keeps(viewState+"For each key TABLE@!@COLUMN of a table's first Maximum-value Column, VALUE is its value. "+
			"Run the command once for each table."+zone, "after:TABLE=VALUE")
	default:
		j.keeps(fmt.Sprintf("%sVALUE is that of the key %s@!@%s.%s", viewState, key(table, "TABLE"), key(column, "COLUMN"), zone), "VALUE")
	}
}

// pool returns nil if the flow does not have it.
func (j *job) pool() *nifi.Component {
	if j.from.Service == nil {
		return nil
	}
	return j.from.Service(j.value("Database Connection Pooling Service"))
}

// mayReadFlags holds unless the pool's URL names a database other than MySQL and MariaDB, whose drivers make booleans.
func mayReadFlags(j *job) bool {
	pool := j.pool()
	return pool == nil || !slices.ContainsFunc(pool.Properties, func(p nifi.Property) bool {
		url := strings.ToLower(strings.TrimSpace(j.resolve(p.Value)))
		return strings.HasPrefix(url, "jdbc:") && !varies(url) && !strings.HasPrefix(url, "jdbc:mysql") && !strings.HasPrefix(url, "jdbc:mariadb")
	})
}

func (j *job) poolDependsOnInput() bool {
	pool := j.pool()
	return pool != nil && strings.HasSuffix(pool.Class, ".DBCPConnectionPoolLookup")
}

func keepsBinlogPosition(j *job) {
	const sequence = " To go on with NiFi's numbers, first set Initial Sequence ID to the value of cdc.sequence.id."
	if j.is("Use Binlog GTID", "true") {
		j.keeps(viewState+"GTIDS is the value of binlog.gtidset."+sequence, "GTIDS")
	} else {
		j.keeps(viewState+"FILE is the value of binlog.filename, and POSITION that of binlog.position."+sequence, "FILE:POSITION")
	}
}
