package elasticsearch

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// ClientService is what a processor needs of an ElasticSearchClientServiceImpl.
type ClientService interface{ Cluster() *Cluster }

// ElasticSearchClientServiceImpl connects to a cluster of Elasticsearch or OpenSearch.
type ElasticSearchClientServiceImpl struct {
	// The URLs of some nodes, separated by commas, such as https://search:9200. Requests take turns among them.
	Hosts string `prop:"HTTP Hosts,env" was:"el-cs-http-hosts"`
	// Put before the path of each request, for a cluster behind a reverse proxy.
	PathPrefix string `prop:"Path Prefix,optional" was:"el-cs-path-prefix"`
	// How to log in. PKI shows the SSL Context Service's certificate. BASIC without a Username is the same as NONE.
	Scheme string `prop:"Authorization Scheme" was:"authorization-scheme" default:"BASIC" values:"NONE|PKI|BASIC|API_KEY|JWT"`
	// The user to log in as.
	Username string `prop:"Username,env,optional" was:"el-cs-username" when:"Authorization Scheme=BASIC"`
	// That user's password.
	Password sdk.Secret `prop:"Password,env,optional" was:"el-cs-password" when:"Authorization Scheme=BASIC"`
	// The id of an API key.
	KeyID string `prop:"API Key ID" was:"api-key-id" when:"Authorization Scheme=API_KEY"`
	// The key itself, and not its encoded form.
	Key sdk.Secret `prop:"API Key" was:"api-key" when:"Authorization Scheme=API_KEY"`
	// The client secret of Elasticsearch's JWT realm, if that has one.
	SharedSecret sdk.Secret `prop:"JWT Shared Secret,optional" was:"jwt-shared-secret" when:"Authorization Scheme=JWT"`
	// Gives the token for each request.
	Tokens network.TokenProvider `prop:"OAuth2 Access Token Provider" was:"el-cs-oauth2-token-provider" when:"Authorization Scheme=JWT"`
	// Another user whose rights Elasticsearch is to apply.
	RunAs string `prop:"Run As User,env,optional" was:"el-cs-run-as-user"`
	// Whom to trust over https, and the certificate to show.
	TLS sdk.TLSService `prop:"SSL Context Service,optional" was:"el-cs-ssl-context-service"`
	// The proxy to connect through.
	Proxy network.Proxy `prop:"Proxy Configuration Service,optional" was:"proxy-configuration-service"`
	// The milliseconds that making a connection may take.
	ConnectTimeout int `prop:"Connect Timeout" was:"el-cs-connect-timeout|Connect timeout" default:"5000" min:"1"`
	// The milliseconds for which a request or its reply may stand still.
	ReadTimeout int `prop:"Read Timeout" was:"el-cs-socket-timeout|Read timeout" default:"60000" min:"1"`
	// The milliseconds for which only the documents that a busy cluster turned away are sent again. Then their FlowFiles are
	// tried again whole.
	RetryTimeout int `prop:"Retry Timeout" was:"el-cs-retry-timeout|Retry timeout" default:"60000" min:"0"`
	// The character set of replies.
	Charset charset.Charset `prop:"Character Set" was:"el-cs-charset|Charset" default:"UTF-8"`
	// Which fields to leave out of documents. always-suppress is those that are null, or an empty string, list or object.
	// suppress-nulls is only the first, and suppress-missing those that a record's schema has and its data lacks.
	Suppress string `prop:"Suppress Null and Empty Values" was:"el-cs-suppress-nulls|Suppress Null/Empty Values" default:"always-suppress" values:"never-suppress|always-suppress|suppress-nulls|suppress-missing"`
	// Whether to send requests, and ask for replies, in gzip.
	Compress bool `prop:"Enable Compression" was:"el-cs-enable-compression" default:"false"`
	// Whether to tell the cluster the version of Go, in the header X-Elastic-Client-Meta.
	MetaHeader bool `prop:"Send Meta Header" was:"el-cs-send-meta-header" default:"true"`
	// Whether a warning from the cluster pauses the step. Otherwise it is logged.
	Strict bool `prop:"Strict Deprecation" was:"el-cs-strict-deprecation" default:"false"`
	// Which of the nodes that sniffing finds get requests.
	Selector string `prop:"Node Selector" was:"el-cs-node-selector" default:"ANY" values:"ANY|SKIP_DEDICATED_MASTERS"`
	// Whether to ask the cluster for its nodes, and use the addresses that they publish.
	Sniff bool `prop:"Sniff Cluster Nodes" was:"el-cs-sniff-cluster-nodes" default:"false"`
	// How long a list of nodes is used.
	SniffInterval time.Duration `prop:"Sniffer Interval" was:"el-cs-sniffer-interval" default:"5 mins" when:"Sniff Cluster Nodes=true"`
	// How long the cluster waits for its nodes to answer.
	SniffTimeout time.Duration `prop:"Sniffer Request Timeout" was:"el-cs-sniffer-request-timeout" default:"1 sec" when:"Sniff Cluster Nodes=true"`
	// Whether to ask again as soon as a node fails.
	SniffOnFailure bool `prop:"Sniff on Failure" was:"el-cs-sniff-failure" default:"false" when:"Sniff Cluster Nodes=true"`
	// How long a list that was made after a failure is used.
	SniffFailureDelay time.Duration `prop:"Sniffer Failure Delay" was:"el-cs-sniffer-failure-delay" default:"1 min" when:"Sniff on Failure=true"`
	// Headers for each request.
	Headers sdk.Dynamic[sdk.Expr[string]] `prop:",credentials"`

	hosts   []*url.URL
	header  http.Header
	cluster *Cluster
}

// Validate reads the hosts, and makes the headers.
func (s *ElasticSearchClientServiceImpl) Validate() error {
	var problems []error
	for host := range strings.SplitSeq(s.Hosts, ",") {
		switch u, err := url.Parse(strings.TrimSpace(host)); {
		case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || u.RawQuery != "":
			problems = append(problems, sdk.Invalid("HTTP Hosts", "must be URLs such as https://search:9200, separated by commas"))
		case u.User != nil:
			problems = append(problems, sdk.Invalid("HTTP Hosts", "must not hold a login; set Username and Password"))
		default:
			s.hosts = append(s.hosts, u.JoinPath("/", s.PathPrefix))
		}
	}
	if s.Scheme == "PKI" && s.TLS == nil {
		problems = append(problems, sdk.Invalid("SSL Context Service", "must be set when the Authorization Scheme is PKI"))
	}
	if s.Scheme == "BASIC" && (s.Username == "") != (s.Password.Reveal() == "") {
		problems = append(problems, sdk.Invalid("Password", "and Username must both be set, or neither"))
	}
	s.header = s.ownHeaders()
	for _, h := range s.Headers {
		value, err := h.Value.Eval(nil)
		if err = cmp.Or(err, setHeader(s.header, h.Name, value)); err != nil {
			problems = append(problems, sdk.Invalid(h.Name, "cannot be sent: %v", err))
		}
	}
	return errors.Join(problems...)
}

func (s *ElasticSearchClientServiceImpl) ownHeaders() http.Header {
	header := http.Header{"Accept": {"application/json"}, "User-Agent": {"Weir"}}
	pair := func(name string, secret sdk.Secret) string {
		return base64.StdEncoding.EncodeToString([]byte(name + ":" + secret.Reveal()))
	}
	switch {
	case s.Scheme == "BASIC" && s.Username != "":
		header.Set("Authorization", "Basic "+pair(s.Username, s.Password))
	case s.Scheme == "API_KEY":
		header.Set("Authorization", "ApiKey "+pair(s.KeyID, s.Key))
	case s.Scheme == "JWT" && s.SharedSecret.Reveal() != "":
		header.Set("Es-Client-Authentication", "SharedSecret "+s.SharedSecret.Reveal())
	}
	if s.RunAs != "" {
		header.Set("Es-Security-Runas-User", s.RunAs)
	}
	if s.MetaHeader {
		header.Set("X-Elastic-Client-Meta", "go="+strings.TrimPrefix(runtime.Version(), "go"))
	}
	return header
}

// setHeader leaves out a header whose value is blank, as NiFi does.
func setHeader(header http.Header, name, value string) error {
	if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
		return fmt.Errorf("the header %q has a line break or another character that HTTP forbids", name)
	}
	if strings.TrimSpace(value) != "" {
		header.Set(name, value)
	}
	return nil
}

// Open prepares the pool, which connects when it is first used.
func (s *ElasticSearchClientServiceImpl) Open(_ context.Context, env *sdk.Env) error {
	dialer := network.Dialer{Proxy: s.Proxy, Connect: millis(s.ConnectTimeout), Idle: millis(s.ReadTimeout)}
	if s.TLS != nil {
		dialer.TLS = s.TLS.TLSConfig()
	}
	transport := dialer.Transport()
	transport.Base.ExpectContinueTimeout = cmp.Or(transport.Base.ExpectContinueTimeout, time.Second)
	s.cluster = &Cluster{settings: s, transport: transport, log: env.Log()}
	s.cluster.nodes.replace(s.hosts)
	return nil
}

// Close ends the connections.
func (s *ElasticSearchClientServiceImpl) Close(context.Context) error {
	s.cluster.transport.CloseIdleConnections()
	return nil
}

// Verify logs in.
func (s *ElasticSearchClientServiceImpl) Verify(ctx context.Context) error {
	_, err := s.cluster.product(ctx)
	return err
}

// Cluster returns the open connection.
func (s *ElasticSearchClientServiceImpl) Cluster() *Cluster { return s.cluster }

func millis(count int) time.Duration { return time.Duration(count) * time.Millisecond }
