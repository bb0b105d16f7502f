package mongodb

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/connstring"
)

// uri is a connection string in its parts. net/url cannot read one, since it may list several hosts.
type uri struct {
	scheme, login, hosts, database, query string
	options                               url.Values // under names in lower case
}

func parseURI(text string) (u uri, err error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(text), "://")
	if u.scheme = scheme; scheme != connstring.SchemeMongoDB && scheme != connstring.SchemeMongoDBSRV {
		return u, errors.New("it must start with mongodb:// or mongodb+srv://")
	}
	rest, u.query, _ = strings.Cut(rest, "?")
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		u.login, rest = rest[:at], rest[at+1:]
	}
	if firstOption, _, _ := strings.Cut(u.query, "="); strings.ContainsAny(u.login, "/@") || strings.Contains(firstOption, "@") {
		return u, errors.New("a /, ? or @ in its login must be written as %2F, %3F or %40")
	}
	u.query = strings.ReplaceAll(u.query, "@", "%40") // or the driver would take it for the end of a login
	u.hosts, u.database, _ = strings.Cut(rest, "/")
	if u.hosts == "" || strings.Contains(u.hosts, "%") || strings.Contains(strings.ToLower(u.hosts)+",", ".sock,") {
		return u, errors.New("it must name hosts, and no socket file")
	}
	written, err := url.ParseQuery(strings.ReplaceAll(u.query, ";", "&"))
	if err != nil {
		return u, errors.New("its options cannot be read")
	}
	u.options = url.Values{}
	for name, values := range written {
		for _, value := range values {
			if err := checkOption(name, value); err != nil {
				return u, err
			}
			u.options.Set(strings.ToLower(name), value)
		}
	}
	return u, nil
}

// checkOption refuses what the driver would pass over in silence, and what would use the machine's files or identity.
func checkOption(name, value string) error {
	const honoured = "appname authsource compressors connect connecttimeoutms directconnection heartbeatfrequencyms journal loadbalanced " +
		"localthresholdms maxconnecting maxidletimems maxpoolsize maxstalenessseconds minpoolsize readconcernlevel readpreference " +
		"readpreferencetags replicaset retryreads retrywrites servermonitoringmode serverselectiontimeoutms sockettimeoutms srvmaxhosts " +
		"srvservicename ssl sslinsecure timeoutms tls tlsdisableocspendpointcheck tlsinsecure w zlibcompressionlevel zstdcompressionlevel"
	switch key := strings.ToLower(name); {
	case slices.Contains(strings.Fields(honoured), key), key == "uuidrepresentation" && value == "standard":
		return nil
	case key == "authmechanism" && slices.Contains([]string{"SCRAM-SHA-1", "SCRAM-SHA-256", "PLAIN", "MONGODB-X509"}, strings.ToUpper(value)):
		return nil
	case key == "authmechanism":
		return fmt.Errorf("the authMechanism %.30s is not supported; use SCRAM-SHA-256, SCRAM-SHA-1, PLAIN or MONGODB-X509", value)
	case strings.HasSuffix(key, "file"):
		return fmt.Errorf("the option %.40s is not supported; set an SSL Context Service", name)
	}
	return fmt.Errorf("the option %.40s is not supported; remove it", name)
}

// period is zero for an option that is not set.
func (u uri) period(option string) time.Duration {
	millis, _ := strconv.Atoi(u.options.Get(option))
	return time.Duration(millis) * time.Millisecond
}

func (u uri) String() string {
	login := u.login
	if login != "" {
		login += "@"
	}
	return strings.TrimSuffix(u.scheme+"://"+login+u.hosts+"/"+u.database+"?"+u.query, "?")
}

// check has the driver read the values. It would look a name up for mongodb+srv, so that is read as the plain scheme.
func (u uri) check() error {
	if u.scheme == connstring.SchemeMongoDBSRV && (u.options.Has("srvmaxhosts") || u.options.Has("srvservicename")) {
		return nil
	}
	u.scheme = connstring.SchemeMongoDB
	_, err := connstring.ParseAndValidate(u.String())
	return err
}
