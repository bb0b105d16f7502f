package catalog_test

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weirflow/weir/internal/builtin"
	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/flow/edit"
	"github.com/weirflow/weir/internal/testserver"
)

func builtins(t *testing.T) *catalog.Catalog {
	t.Helper()
	all, err := catalog.New(builtin.Components()...)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// flowOf holds one component, with properties as NAME=VALUE.
func flowOf(t *testing.T, all *catalog.Catalog, typeName string, properties ...string) *flow.Flow {
	t.Helper()
	component, err := all.Find(typeName)
	if err != nil {
		t.Fatal(err)
	}
	f, s := &flow.Flow{}, flow.Service{Type: flow.Text{Value: typeName}}
	f.Name.Value, s.Name.Value = "x", "it"
	for _, p := range properties {
		name, value, _ := strings.Cut(p, "=")
		s.Properties = append(s.Properties, flow.Entry{Name: flow.Text{Value: name}, Value: value})
	}
	if component.Kind == decl.Service {
		f.Services = []flow.Service{s}
	} else {
		f.Processors = []flow.Processor{{Service: s}}
	}
	return f
}

func TestWhatNeedsTheGrantToUseTheMachine(t *testing.T) {
	all := builtins(t)
	var always []string
	for _, c := range all.All() {
		if c.AlwaysRestricted() {
			always = append(always, c.Name)
		}
	}
	if want := "CSVRecordLookupService ExecuteProcess ExecuteStreamCommand FetchFile GetFile IPLookupService ListFile MapCacheServer PutFile SimpleCsvFileLookupService TailFile"; strings.Join(always, " ") != want {
		t.Errorf("always restricted are %s", always)
	}

	const url, grok = "Database Connection URL=", "Grok Expressions="
	type settings []string
	needing := map[string][]settings{
		"MergeContent": {{"Delimiter Strategy=filename", "Header=${f}"}},
		"GrokReader":   {{grok + "/etc/x.txt"}, {grok + "file:///x"}, {grok + "%{INT:n}", "Grok Pattern File=patterns"}},
	}
	free := map[string][]settings{
		"MergeContent": {{}, {"Delimiter Strategy=Text", "Header=/etc/x"}},
		"GrokReader":   {{grok + "%{INT:n}", "Grok Patterns=N \\d+"}, {grok + "https://example.test/x.txt"}},
	}
	for _, name := range always {
		needing[name] = []settings{{}}
	}
	for _, name := range []string{"DBCPConnectionPool", "HikariCPConnectionPool"} {
		needing[name] = []settings{
			{url + "sqlite:x.db"}, {url + " JDBC:SQLite:file:x.db"}, {url + "postgres://h/d?sslrootcert=x"}, {url + "postgres://h/d?SSLCERT=x"},
			{url + "postgres://h/d?sslkey=x"}, {url + "postgres://h/d?host=a,%2Frun"}, {url + "mysql://h/d?localSocket=x"},
			{url + "mysql://h/d?ssl-ca=x"}, {url + "mysql://h/d", "SENSITIVE.serverSslCert=x"},
		}
		free[name] = []settings{
			{url + "jdbc:mariadb://h:3306/d?sslMode=required"}, {url + "postgres://h/d?sslrootcert=system&host=other"},
			{url + "oracle://h/s"}, {url + "jdbc:sqlserver://h;databaseName=d"},
		}
	}
	needing["EncryptContentAge"] = []settings{{"Public Key Source=RESOURCES", "Public Key Recipient Resources=k"}}
	needing["DecryptContentAge"] = []settings{{"Private Key Source=RESOURCES", "Private Key Identity Resources=k"}}
	free["EncryptContentAge"], free["DecryptContentAge"] = []settings{{"Public Key Recipients=k"}}, []settings{{"Private Key Identities=k"}}
	for _, name := range []string{"JoltTransformJSON", "JoltTransformRecord"} {
		needing[name], free[name] = []settings{{"jolt-spec=spec.json"}}, []settings{{"jolt-spec=[]"}, {"jolt-spec=${spec}"}}
	}
	for _, name := range []string{"StandardSSLContextService", "StandardRestrictedSSLContextService"} {
		needing[name], free[name] = []settings{{"Keystore Filename=k"}, {"Truststore Filename=t"}}, []settings{{}}
	}
	for _, name := range []string{"ExecuteScript", "ScriptedTransformRecord", "ScriptedFilterRecord", "ScriptedReader", "ScriptedRecordSetWriter", "MapTables"} {
		needing[name], free[name] = []settings{{"Script File=x.js"}}, []settings{{"Script Body=1"}}
	}
	for _, name := range []string{"ListenHTTP", "HandleHttpRequest", "ListenSyslog"} {
		needing[name], free[name] = []settings{{"Listen Address=0.0.0.0"}, {"Listen Address=192.0.2.1"}}, []settings{{}, {"Listen Address=::1"}}
	}
	needing["HandleHttpRequest"] = append(needing["HandleHttpRequest"], settings{"Hostname=example.test"})
	free["HandleHttpRequest"] = append(free["HandleHttpRequest"], settings{"Hostname=localhost"})
	needing["ListenSyslog"] = append(needing["ListenSyslog"], settings{"Local Network Interface=eth0"})
	for _, name := range []string{"ListSFTP", "FetchSFTP", "GetSFTP", "PutSFTP"} {
		needing[name], free[name] = []settings{{"Private Key Path=k"}, {"Private Key Path=${k}"}, {"Host Key File=h"}}, []settings{{"Password=p"}}
	}
	for _, name := range []string{"ListS3", "FetchS3Object", "PutS3Object"} {
		needing[name], free[name] = []settings{{"Credentials File=keys"}}, []settings{{}, {"Access Key=a", "Secret Key=b"}}
	}
	needing["AWSCredentialsProviderControllerService"] = []settings{{"Credentials File=keys"}, {"Profile Name=p"}, {"Use Default Credentials=true"}}
	free["AWSCredentialsProviderControllerService"] = []settings{{}, {"Access Key ID=a", "Secret Access Key=b"}, {"Use Anonymous Credentials=true"}}
	for _, name := range []string{"ListHDFS", "FetchHDFS", "GetHDFS", "PutHDFS"} {
		needing[name] = []settings{{"Hadoop Configuration Resources=core-site.xml"}, {"Name Nodes=h:8020"}}
		free[name] = []settings{{"Name Nodes=h:8020", "User Name=u"}}
	}
	for _, c := range all.All() {
		if c.Confinable && len(needing[c.Name]) == 0 {
			t.Errorf("no setting of %s is tried", c.Name)
		}
	}
	needsHost := func(name string, properties settings, host bool) bool {
		_, problems := flow.Compile(flowOf(t, all, name, properties...), flow.Options{Catalog: all, Host: host})
		return slices.ContainsFunc(problems, func(p flow.Problem) bool { return p.NeedsHost })
	}
	for want, cases := range map[bool]map[string][]settings{true: needing, false: free} {
		for name, each := range cases {
			for _, properties := range each {
				if needsHost(name, properties, false) != want || needsHost(name, properties, true) {
					t.Errorf("%s with %q needs the grant: %v", name, properties, !want)
				}
			}
		}
	}
}

func TestOtherWaysToFilesAreRefusedWithAnyGrant(t *testing.T) {
	all := builtins(t)
	for _, option := range []string{
		"postgres://h/d?passfile=x", "postgres://h/d?service=x", "mysql://h/d?allowAllFiles=true", "mysql://h/d?allowLoadLocalInfile=true",
		"oracle://h/s?WALLET_LOCATION=x", "jdbc:sqlserver://h;serverCertificate=x",
	} {
		_, problems := flow.Compile(flowOf(t, all, "DBCPConnectionPool", "Database Connection URL="+option), flow.Options{Catalog: all, Host: true, Tolerant: true})
		if !strings.Contains(fmt.Sprint(problems), "is not supported") {
			t.Errorf("%s gave %v", option, problems)
		}
	}
	for query, refused := range map[string]bool{
		"SELECT * FROM FLOWFILE": false, "ATTACH 'x.db' AS x": true, "SELECT 1 FROM FLOWFILE; VACUUM INTO 'x.db'": true, "SELECT load_extension('x') FROM FLOWFILE": true,
	} {
		f := flowOf(t, all, "QueryRecord", "Record Reader=r", "Record Writer=w", "q="+query)
		for name, typeName := range map[string]string{"r": "JsonTreeReader", "w": "JsonRecordSetWriter"} {
			f.Services = append(f.Services, flow.Service{Identity: flow.Identity{Name: flow.Text{Value: name}}, Type: flow.Text{Value: typeName}})
		}
		_, problems := flow.Compile(f, flow.Options{Catalog: all, Host: true})
		if slices.ContainsFunc(problems, func(p flow.Problem) bool { return p.Property == "q" }) != refused {
			t.Errorf("%s gave %v", query, problems)
		}
	}
}

// A package that comes to use the operating system needs sdk.Restricted or a Confine method in its components first.
func TestOnlyAuditedPackagesUseTheOperatingSystem(t *testing.T) {
	audited := strings.Fields(`binlog components/age components/hdfs components/s3 components/cache components/cache/mapcache components/file components/logs components/lookup components/merge
		components/sftp components/command components/email components/mqtt components/tail components/sql components/tls database database/driverkit/drivertest database/mysql components/httpserver kit/listening kit/scripting lang/expr lang/jolt`)
	for _, root := range strings.Fields("binlog changes components database formats kit lang") {
		err := fs.WalkDir(os.DirFS(".."), root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || slices.Contains(audited, filepath.Dir(path)) {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), "../"+path, nil, parser.ImportsOnly)
			for i := 0; err == nil && i < len(file.Imports); i++ {
				if name := strings.Trim(file.Imports[i].Path.Value, `"`); slices.Contains([]string{"os", "os/exec", "syscall", "io/ioutil"}, name) {
					t.Errorf("%s imports %s", path, name)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func built(t *testing.T, typeName string, confined bool, properties ...decl.Value) *decl.Instance {
	t.Helper()
	component, _ := builtins(t).Find(typeName)
	instance, problems := component.Build(decl.Config{Properties: properties, Confined: confined}, nil)
	if err := decl.Invalid(problems); err != nil {
		t.Fatal(err)
	}
	return instance
}

// passwordSent plays a PostgreSQL server that asks for a password in the clear.
func passwordSent(listener net.Listener) (string, error) {
	conn, err := listener.Accept()
	if err != nil {
		return "", err
	}
	defer conn.Close() //nolint:errcheck // the test is over with it
	server := pgproto3.NewBackend(conn, conn)
	if _, err := server.ReceiveStartupMessage(); err != nil {
		return "", err
	}
	server.Send(&pgproto3.AuthenticationCleartextPassword{})
	if err := server.Flush(); err != nil {
		return "", err
	}
	message, err := server.Receive()
	if password, ok := message.(*pgproto3.PasswordMessage); ok {
		return password.Password, nil
	}
	return "", fmt.Errorf("got %T: %w", message, err)
}

func TestAConfinedPoolSendsNoPasswordOfTheMachine(t *testing.T) {
	passfile := filepath.Join(t.TempDir(), "pgpass")
	if err := os.WriteFile(passfile, []byte("*:*:*:*:in-file\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PGPASSFILE", passfile)
	for _, c := range []struct {
		pool, variable, want string
		confined             bool
	}{
		{"DBCPConnectionPool", "in-variable", "in-variable", false}, {"DBCPConnectionPool", "", "in-file", false},
		{"DBCPConnectionPool", "in-variable", "", true}, {"HikariCPConnectionPool", "", "", true},
	} {
		t.Setenv("PGPASSWORD", c.variable)
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		pool := built(t, c.pool, c.confined, decl.Value{Name: "Database Connection URL", Text: fmt.Sprintf("postgres://u@%s/d?sslmode=disable", listener.Addr())})
		verified := make(chan error)
		go func() { verified <- pool.Hooks.Verify(t.Context()) }()
		if got, err := passwordSent(listener); got != c.want || err != nil {
			t.Errorf("%+v sent %q, %v", c, got, err)
		}
		if err := listener.Close(); <-verified == nil || err != nil {
			t.Errorf("it logged in, or %v", err)
		}
	}
}

func TestAConfinedPoolSendsNoSettingOfTheMachine(t *testing.T) {
	for _, name := range []string{"PGUSER", "PGDATABASE", "PGOPTIONS", "PGAPPNAME", "PGTZ"} {
		t.Setenv(name, "of-the-machine")
	}
	for _, confined := range []bool{false, true} {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		url := fmt.Sprintf("postgres://%s/?sslmode=disable&currentSchema=own", listener.Addr())
		pool := built(t, "DBCPConnectionPool", confined, decl.Value{Name: "Database Connection URL", Text: url})
		verified := make(chan error)
		go func() { verified <- pool.Hooks.Verify(t.Context()) }()
		conn, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		message, err := pgproto3.NewBackend(conn, conn).ReceiveStartupMessage()
		if sent := fmt.Sprint(message); err != nil || strings.Contains(sent, "of-the-machine") == confined || !strings.Contains(sent, "search_path:own") {
			t.Errorf("confined %v, it sent %s, %v", confined, sent, err)
		}
		if err := errors.Join(conn.Close(), listener.Close()); <-verified == nil || err != nil {
			t.Errorf("it logged in, or %v", err)
		}
	}
}

func TestAConfinedPoolLogsIn(t *testing.T) {
	for name, server := range map[string]func(testing.TB) (string, *sql.DB){"MariaDB": testserver.MariaDB, "PostgreSQL": testserver.Postgres} {
		t.Run(name, func(t *testing.T) {
			url, _ := server(t)
			pool := built(t, "DBCPConnectionPool", true, decl.Value{Name: "Database Connection URL", Text: url})
			if err := errors.Join(pool.Hooks.Open(t.Context(), nil), pool.Hooks.Verify(t.Context()), pool.Hooks.Close(t.Context())); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestEverySecretOfEveryComponentIsLifted(t *testing.T) {
	all, tried := builtins(t), 0
	address := regexp.MustCompile(`(?i:URL)|URI|Hosts$|Endpoint`)
	headers := map[string]string{
		"InvokeHTTP": "", "GetHTTP": "", "RestLookupService": "", "ElasticSearchClientServiceImpl": "",
		"PutElasticsearchJson": "HEADER:", "PutElasticsearchRecord": "HEADER:", "SearchElasticsearch": "HEADER:",
	}
	check := func(c *decl.Component, name, value string) {
		f := flowOf(t, all, c.Name, name+"="+value)
		if tried++; len(edit.LiftSecrets(f, all)) != 1 || strings.Contains(string(flow.Marshal(f)), "hunter22") {
			t.Errorf("%s keeps the secret in %q", c.Name, name)
		}
	}
	// No stored secret may stand in an expression, whose result may be written into data. So that must also refuse a password.
	checkRefused := func(c *decl.Component, name, value string) {
		config := decl.Config{Properties: []decl.Value{{Name: name, Text: value}}}
		for _, p := range c.Properties {
			if p.Required && len(p.When) == 0 && p != c.Property(name) {
				config.Properties = append(config.Properties, decl.Value{Name: p.Name, Text: "x"})
			}
		}
		_, problems := c.Build(config, func(string) (any, error) { return built(t, "JsonTreeReader", false).Value, nil })
		if refusal := fmt.Sprint(decl.Invalid(problems)); !strings.Contains(refusal, "would not be kept secret") {
			t.Errorf("%s takes a password in %q, and cannot keep it secret: %s", c.Name, name, refusal)
		}
	}
	for _, c := range all.All() {
		for _, p := range c.Properties {
			for _, name := range append([]string{p.Name}, p.OlderNames...) {
				if p.Sensitive || strings.HasSuffix(p.Name, " Password") {
					check(c, name, "hunter22")
				} else if address.MatchString(p.Name) && p.Type == "text" {
					if check(c, name, "x://app:hunter22@host"); p.Expression == decl.Attributes {
						checkRefused(c, name, "x://app:hunter22@host")
					}
				}
			}
		}
		if strings.Contains(c.Name, "Kafka") && c.Dynamic != nil {
			check(c, "sasl.jaas.config", `PlainLoginModule required username="a" password="hunter22";`)
		} else if strings.HasSuffix(c.Name, "CPConnectionPool") {
			check(c, "SENSITIVE.sslpassword", "hunter22")
		} else if prefix, has := headers[c.Name]; has {
			for _, name := range strings.Fields("Authorization X-API-Key apikey Cookie X-Auth X-Auth-Key X-Auth-Token Ocp-Apim-Subscription-Key") {
				check(c, prefix+name, "hunter22")
			}
		}
	}
	if tried < 40 {
		t.Errorf("only %d properties were tried", tried)
	}
}

func TestAURLThatIsWrittenIntoDataKeepsNoPassword(t *testing.T) {
	all := builtins(t)
	for typed, want := range map[string]string{
		"https://app:hunter22@host/${id}":       "https://app:#{it.url-password}@host/${id}",
		"https://app:hunter22@#{host}/a@b":      "https://app:#{it.url-password}@#{host}/a@b",
		"#{whole}/${id}":                        "#{whole}/${id}",
		"https://app:#{word}@host":              "https://app:#{word}@host",
		"https://app:${word}@host":              "",
		"https://host:8080/users/a@b?password=": "",
		"https://${a:replace('@', '')}/":        "",
		"https://host?to=mailto:a@b&token=next": "",
	} {
		f := flowOf(t, all, "InvokeHTTP", "HTTP URL="+typed)
		for name, value := range map[string]string{"host": "example.test", "whole": "https://app:hunter22@host", "word": "hunter22"} {
			if strings.Contains(typed, "#{"+name+"}") {
				f.Parameters = append(f.Parameters, flow.Parameter{Name: flow.Text{Value: name}, Value: &flow.Text{Value: value}})
			}
		}
		lifted := edit.LiftSecrets(f, all)
		got := f.Processors[0].Properties[0].Value
		if got != cmp.Or(want, typed) || (lifted == nil) != (want == "") || strings.Contains(string(flow.Marshal(f)), "hunter22") {
			t.Errorf("%s became %s, with %v", typed, got, lifted)
		}
	}
}
