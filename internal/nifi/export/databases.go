package export

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/lang/expr"
)

// A driver is how NiFi reaches one kind of database.
type driver struct {
	prefix, class string
	dialect       string // NiFi's Database Type
}

var drivers = map[string]driver{
	"mysql":      {"jdbc:mysql://", "com.mysql.cj.jdbc.Driver", "MySQL"},
	"mariadb":    {"jdbc:mariadb://", "org.mariadb.jdbc.Driver", "MySQL"},
	"postgres":   {"jdbc:postgresql://", "org.postgresql.Driver", "PostgreSQL"},
	"postgresql": {"jdbc:postgresql://", "org.postgresql.Driver", "PostgreSQL"},
	"sqlite":     {"jdbc:sqlite:", "org.sqlite.JDBC", "Generic"},
	"oracle":     {"jdbc:oracle:thin:@//", "oracle.jdbc.OracleDriver", "Oracle 12+"},
	"sqlserver":  {"jdbc:sqlserver://", "com.microsoft.sqlserver.jdbc.SQLServerDriver", "MS SQL 2012+"},
}

const (
	urlProperty    = "Database Connection URL"
	driverProperty = "Database Driver Class Name"
)

var (
	scheme = regexp.MustCompile(`^(?i)(jdbc:)?([a-z]+):`)
	// plainURL has the user, password, hosts, database and options. Any of them may be a parameter.
	plainURL = regexp.MustCompile(`^[A-Za-z]+://(?:([^:@/]*)(?::([^/]*))?@)?([^/?]*)/?([^?]*)\??(.*)$`)
)

// knownURL is a pool's URL with every parameter and variable filled in that the flow file has a value for.
func (s *scope) knownURL(written string) string {
	known, _ := expr.Substitute(s.withVariables(written), true, func(name string) (string, bool) { // every name is known
		if value, has := s.valueOf(name); has {
			return value, true
		}
		return "#{" + name + "}", true
	})
	return strings.TrimSpace(known)
}

func driverOf(address string) (d driver, isJDBC bool) {
	if m := scheme.FindStringSubmatch(address); m != nil {
		return drivers[strings.ToLower(m[2])], m[1] != ""
	}
	return driver{}, false
}

// asJDBC takes the login out of a plain URL, since JDBC has no place for it there.
func (d driver) asJDBC(address string) (jdbc, user, password string) {
	m := plainURL.FindStringSubmatch(address)
	if m == nil || d.class == drivers["sqlite"].class {
		_, file, _ := strings.Cut(address, ":")
		return d.prefix + strings.TrimPrefix(file, "//"), "", ""
	}
	user, password, hosts, database, options := m[1], m[2], m[3], m[4], m[5]
	if plain, err := url.PathUnescape(user); err == nil {
		user = plain
	}
	if d.class != drivers["sqlserver"].class {
		return d.prefix + hosts + "/" + database + strings.TrimSuffix("?"+options, "?"), user, password
	}
	if database != "" {
		hosts += ";databaseName=" + database
	}
	return d.prefix + hosts + strings.TrimSuffix(";"+strings.ReplaceAll(options, "&", ";"), ";"), user, password
}

func jdbcPool(c *component) {
	address := c.find(urlProperty)
	if address == nil {
		return
	}
	known := c.knownURL(address.value)
	d, isJDBC := driverOf(known)
	if d.class == "" {
		if c.find(driverProperty) == nil {
			c.need(c.finding(driverProperty, "the flow file does not tell which database this is; give NiFi a JDBC URL and its driver"))
		}
		return
	}
	if !isJDBC {
		c.rewriteURL(address, known, d)
	}
	c.setUnlessGiven(driverProperty, d.class)
	if c.find("Database Driver Locations") == nil {
		c.need(c.finding("Database Driver Locations", "NiFi ships no database drivers; give it the path of the JAR with "+cmp.Or(c.value(driverProperty), d.class)))
	}
}

func (c *component) rewriteURL(address *setting, known string, d driver) {
	if scheme.MatchString(address.value) {
		known = address.value // its parameters can stay
	}
	jdbc, user, password := d.asJDBC(known)
	if names := expr.Parameters(address.value); oneParameter.MatchString(address.value) && len(names) == 1 && !strings.Contains(jdbc, "#{") {
		_, owner := c.parameter(names[0])
		jdbc = owner.makeParameter(names[0]+".jdbc", names[0]+" as a JDBC URL", &jdbc, false)
	}
	if address.value = jdbc; user != "" {
		c.setUnlessGiven("Database User", user)
	}
	if password != "" {
		c.setUnlessGiven("Password", password)
	}
}

// databaseType names the dialect, which Weir tells from the URL and NiFi has to be told.
func databaseType(c *component) {
	const name = "Database Type"
	pool := c.find("Database Connection Pooling Service")
	if c.declared.Property(name) == nil || pool == nil || c.value(name) != "Generic" {
		return
	}
	if service, in := c.service(pool.value); service != nil {
		for _, p := range service.Properties {
			if d, _ := driverOf(in.knownURL(p.Value)); strings.EqualFold(p.Name.Value, urlProperty) && d.dialect != "" && d.dialect != "Generic" {
				c.set(name, d.dialect)
				return
			}
		}
	}
	if statement := strings.ToUpper(c.value("Statement Type")); slices.Contains([]string{"UPSERT", "INSERT_IGNORE"}, statement) {
		c.need(c.finding(name, "NiFi has "+statement+" only for some databases, and must be told which this is"))
	}
}

func binlogDriver(c *component) {
	if c.find("MySQL Driver Locations") == nil {
		c.need(c.finding("MySQL Driver Locations", "NiFi ships no database drivers; give it the path of MySQL's JAR"))
	}
}
