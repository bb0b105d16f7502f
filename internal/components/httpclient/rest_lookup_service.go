package httpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/kit/lookups"
	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// RestLookupService asks an HTTP service for each lookup, and gives the first record of the response.
//
// The coordinates request.method, request.body and mime.type make it a POST, PUT or DELETE with a body. A 408, a 429, a
// 5xx and a request without an answer have the whole FlowFile tried again, so lookups must be safe to repeat.
type RestLookupService struct {
	// The address. Its expressions read the FlowFile's attributes, and then the lookup's coordinates.
	URL sdk.Expr[string] `prop:"URL" was:"rest-lookup-url"`
	urlQuoting
	// Reads the response, which may have up to 16 MB.
	Reader record.ReaderService `prop:"Record Reader" was:"rest-lookup-record-reader"`
	// The part of the record to give.
	Path *recordpath.Path `prop:"Record Path,optional,env" was:"rest-lookup-record-path"`
	// What comes of a status such as 404. RETURNED reads its body like any other, and EVALUATED fails the lookup.
	Handling string `prop:"Response Handling Strategy" was:"rest-lookup-response-handling-strategy" default:"RETURNED" values:"RETURNED|EVALUATED"`
	// Whom to trust, and a certificate to show. Without it, the machine's authorities are trusted.
	TLS sdk.TLSService `prop:"SSL Context Service,optional" was:"rest-lookup-ssl-context-service"`
	// How to sign in.
	Authentication string `prop:"Authentication Strategy" was:"rest-lookup-authentication-strategy" default:"NONE" values:"NONE|BASIC|OAUTH2"`
	// Gives the token. A 401 renews it once.
	Tokens network.TokenProvider `prop:"OAuth2 Access Token Provider" was:"rest-lookup-oauth2-access-token-provider" when:"Authentication Strategy=OAUTH2"`
	// The proxy to go through.
	Proxy network.Proxy `prop:"Proxy Configuration Service,optional" was:"proxy-configuration-service"`
	// Who to sign in as.
	User string `prop:"Basic Authentication Username,optional,env" was:"rest-lookup-basic-auth-username" when:"Authentication Strategy=BASIC"`
	// That user's password.
	Password sdk.Secret `prop:"Basic Authentication Password,optional,env" was:"rest-lookup-basic-auth-password" when:"Basic Authentication Username"`
	// Sign in by Digest, in place of Basic.
	Digest bool `prop:"Use Digest Authentication" was:"rest-lookup-digest-auth" default:"false" when:"Authentication Strategy=BASIC"`
	// The longest that connecting may take. Zero means 30 seconds.
	ConnectTimeout time.Duration `prop:"Connection Timeout" was:"rest-lookup-connection-timeout" default:"5 secs"`
	// The longest that a request or its response may make no progress. Zero means 5 minutes.
	ReadTimeout time.Duration `prop:"Read Timeout" was:"rest-lookup-read-timeout" default:"15 secs"`
	// Each is a header, whose expressions read the FlowFile's attributes. One whose name sounds like a secret's is kept secret.
	Headers sdk.Dynamic[sdk.Expr[string]] `prop:",credentials"`

	client *client
}

const maxLookupReply = 16 << 20

func (s *RestLookupService) Validate() error {
	return errors.Join(validateURL("URL", s.URL), validateHeaders(s.Headers),
		validateUser("Basic Authentication Username", s.User))
}

func (s *RestLookupService) Open(context.Context, *sdk.Env) error {
	s.client = &client{
		dialer: network.Dialer{Proxy: s.Proxy, Connect: s.ConnectTimeout, Idle: s.ReadTimeout},
		tls:    s.TLS, address: s.URL, signer: passwordSigner(s.User, s.Password, s.Digest), redirects: true, maxReply: maxLookupReply,
	}
	if s.Tokens != nil {
		s.client.signer = bearer{tokens: s.Tokens, renews: true}
	}
	s.client.open()
	return nil
}

func (s *RestLookupService) Close(context.Context) error {
	s.client.close()
	return nil
}

func (s *RestLookupService) Verify(ctx context.Context) error { return s.client.verify(ctx) }

// RequiredKeys is empty, since the URL may use any.
func (*RestLookupService) RequiredKeys() []string { return nil }

// Lookup sends one request.
func (s *RestLookupService) Lookup(ctx context.Context, coordinates []record.Entry, attributes record.Attributes) (record.Value, bool, error) {
	r, err := s.newRequest(coordinates, attributes)
	if err != nil {
		return record.Value{}, false, &record.BadError{Err: err}
	}
	var found record.Value
	body, err := s.fetch(ctx, r)
	if err != nil {
		err = s.client.blame(r, err)
	} else if found, err = s.read(ctx, record.Input{Attributes: attributes, Data: body}); err != nil {
		err = r.describe(fmt.Errorf("read the response: %w", err))
	}
	if err != nil && !holdsUp(err) && ctx.Err() == nil {
		err = &record.BadError{Err: err}
	}
	return found, found.Kind() == record.KindRecord, err
}

// question is what a lookup's URL is evaluated against.
type question struct {
	attributes  record.Attributes
	coordinates map[string]string
}

func (q question) Lookup(name string) (string, bool) {
	if q.attributes != nil {
		if value, ok := q.attributes.Lookup(name); ok {
			return value, true
		}
	}
	value, ok := q.coordinates[name]
	return value, ok
}

func (s *RestLookupService) newRequest(coordinates []record.Entry, attributes record.Attributes) (r *request, err error) {
	given := make(map[string]string, len(coordinates))
	for _, c := range coordinates {
		if given[c.Key], err = lookups.Text(c.Value); err != nil {
			return nil, err
		}
	}
	r = &request{method: strings.ToUpper(strings.TrimSpace(cmp.Or(given["request.method"], http.MethodGet)))}
	body, contentType := given["request.body"], strings.TrimSpace(given["mime.type"])
	switch blank := strings.TrimSpace(body) == ""; {
	case !isAmong(r.method, "GET", "POST", "PUT", "DELETE"):
		return nil, fmt.Errorf("the request.method is %.100q, and must be GET, POST, PUT or DELETE", r.method)
	case blank && hasBody(r.method):
		return nil, fmt.Errorf("a %s needs the coordinate request.body", r.method)
	case !blank && contentType == "":
		return nil, errors.New("a request.body needs the coordinate mime.type")
	}
	address, err := s.evalURL(s.URL, question{attributes, given})
	if err != nil {
		return nil, err
	}
	if r.url, err = parseURL(address); err != nil {
		return nil, err
	}
	if r.header, err = evalHeaders(s.Headers, attributes); body != "" && r.method != http.MethodGet {
		r.body, r.header = textPayload(body), r.header.without("Content-Type").with("Content-Type", contentType)
	}
	return r, err
}

func (s *RestLookupService) fetch(ctx context.Context, r *request) ([]byte, error) {
	answer, err := s.client.do(ctx, r)
	if err != nil {
		return nil, err
	}
	defer answer.close()
	// The body of an outage or of a refused sign-in says nothing of what was looked up.
	if !answer.ok() && (s.Handling == "EVALUATED" || network.PassingStatus(answer.status) || answer.status == http.StatusUnauthorized) {
		return nil, answer.refusal(answer.body)
	}
	return io.ReadAll(answer.body)
}

// read returns a record, or null if there is none.
func (s *RestLookupService) read(ctx context.Context, body record.Input) (record.Value, error) {
	reader, err := s.Reader.NewReader(ctx, body)
	if err != nil {
		return record.Value{}, err
	}
	defer func() { _ = reader.Close() }() // it was only read
	first, err := reader.Next()
	switch {
	case errors.Is(err, io.EOF):
		return record.Value{}, nil
	case err != nil:
		return record.Value{}, err
	case s.Path == nil:
		return record.Nested(&first), nil
	}
	fields, err := s.Path.Select(nil, first)
	if err != nil || len(fields) == 0 || fields[0].Value.Missing() {
		return record.Value{}, err
	}
	switch part := fields[0]; part.Value.Kind() {
	case record.KindRecord:
		return part.Value, nil
	case record.KindMap:
		return record.Nested(recordpath.RecordOf(part.Value.Map())), nil
	default:
		return record.Nested(recordpath.RecordOf([]record.Entry{{Key: part.Name, Value: part.Value}})), nil
	}
}
