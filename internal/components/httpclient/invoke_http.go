package httpclient

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

// InvokeHTTP sends an HTTP request for each FlowFile, or on its schedule if nothing leads to it. The response becomes a
// new FlowFile, and the request goes on by the status.
//
// After a crash, the requests since the last checkpoint are sent again. With several workers give the step a key, such
// as ${uuid}: without one, a request that is tried again in place has those behind it sent again too.
type InvokeHTTP struct {
	// Any method. Only POST, PUT and PATCH have a body, and they need a FlowFile.
	Method sdk.Expr[string] `prop:"HTTP Method" default:"GET"`
	// The address. Spaces and letters beyond ASCII are encoded, and what is encoded already stays.
	URL sdk.Expr[string] `prop:"HTTP URL" was:"Remote URL"`
	urlQuoting
	// What to do about a fault that may pass. Retry If Safe sends a 408, a 429 and a request without an answer to
	// Retry, but a POST or PATCH that may have arrived to Failure. Retry Always sends that to Retry too. Both wait as
	// Retry-After asks. As NiFi sends a 408 and a 429 to No Retry, and every request without an answer to Failure.
	FaultStrategy string `prop:"Fault Strategy" default:"Retry If Safe" values:"Retry If Safe|Retry Always|As NiFi"`
	// Speak only HTTP/1.1. Otherwise HTTP/2 is used where an https server offers it.
	HTTP2Disabled bool `prop:"HTTP/2 Disabled" was:"disable-http2" default:"False"`
	// Whom to trust, and a certificate to show. Without it, the machine's authorities are trusted.
	TLS sdk.TLSService `prop:"SSL Context Service,optional"`
	// The longest that connecting may take. Zero means 30 seconds.
	ConnectTimeout time.Duration `prop:"Connection Timeout" was:"Socket Connect Timeout" default:"5 secs"`
	// The longest wait for the response, and for each further part of it. Zero means 5 minutes.
	ReadTimeout time.Duration `prop:"Socket Read Timeout" was:"Read Timeout" default:"15 secs"`
	// The longest that sending may make no progress. Zero means as long as for reading.
	WriteTimeout time.Duration `prop:"Socket Write Timeout" default:"15 secs"`
	// How long an unused connection is kept.
	IdleTimeout time.Duration `prop:"Socket Idle Timeout" was:"idle-timeout" default:"5 mins" min:"1 ms"`
	// How many unused connections are kept.
	IdleConnections int `prop:"Socket Idle Connections" was:"max-idle-connections" default:"5" min:"0"`
	proxySettings
	// How to speak to that proxy.
	ProxyType string `prop:"Proxy Type,env" default:"http" values:"http" when:"Proxy Host"`
	// Who to sign in to that proxy as.
	ProxyUser string `prop:"Proxy Username,optional,env" was:"invokehttp-proxy-user" when:"Proxy Host"`
	// That user's password.
	ProxyPassword sdk.Secret `prop:"Proxy Password,optional,env" was:"invokehttp-proxy-password" when:"Proxy Username"`

	// Gives the token for an Authorization header.
	Tokens network.TokenProvider `prop:"Request OAuth2 Access Token Provider,optional" was:"oauth2-access-token-provider"`
	// With ON_UNAUTHORIZED_RESPONSE, a 401 also renews the token, and the request is sent once more.
	Renewal string `prop:"OAuth2 Access Token Refresh Strategy" default:"ON_TOKEN_EXPIRATION" values:"ON_TOKEN_EXPIRATION|ON_UNAUTHORIZED_RESPONSE" when:"Request OAuth2 Access Token Provider"`
	// Who to sign in as.
	User string `prop:"Request Username,optional" was:"Basic Authentication Username"`
	// That user's password.
	Password sdk.Secret `prop:"Request Password,optional" was:"Basic Authentication Password" when:"Request Username"`
	// Sign in by Digest, in place of Basic.
	Digest bool `prop:"Request Digest Authentication Enabled" was:"Digest Authentication" default:"false" when:"Request Username"`
	// Penalize what goes to No Retry.
	PenalizeNoRetry bool `prop:"Request Failure Penalization Enabled" was:"Penalize on \"No Retry\"" default:"false"`
	// Send the content as the body of a POST, PUT or PATCH.
	SendBody bool `prop:"Request Body Enabled" was:"send-message-body" default:"true"`
	// Send the content as a field of this name, in a multipart form.
	FormName sdk.Expr[string] `prop:"Request Multipart Form-Data Name,optional" was:"form-body-form-name" when:"Request Body Enabled=true"`
	// Give that field the FlowFile's filename.
	FormFilename bool `prop:"Request Multipart Form-Data Filename Enabled" was:"set-form-filename" default:"true" when:"Request Multipart Form-Data Name"`
	// Send the body in chunks, without its length.
	Chunked bool `prop:"Request Chunked Transfer-Encoding Enabled" was:"Use Chunked Encoding" default:"false"`
	// Whether to compress the body.
	Encoding string `prop:"Request Content-Encoding" was:"Content-Encoding" default:"DISABLED" values:"DISABLED|GZIP"`
	// The type of the content. If it is empty, application/octet-stream.
	ContentType sdk.Expr[string] `prop:"Request Content-Type" was:"Content-Type" default:"${mime.type}"`
	// Send a Date header.
	SendDate bool `prop:"Request Date Header Enabled" was:"Include Date Header" default:"True"`
	// Attributes whose whole names match are sent as headers, but for Host, Content-Type, Content-Length and their like.
	HeaderAttributes *java.Regex `prop:"Request Header Attributes Pattern,optional" was:"Attributes to Send"`
	// The User-Agent header. If it is empty, Weir.
	UserAgent sdk.Expr[string] `prop:"Request User-Agent,optional" was:"Useragent"`

	// Put the response's body into this attribute of the request, and make no FlowFile of it.
	BodyAttribute sdk.Expr[string] `prop:"Response Body Attribute Name,optional" was:"Put Response Body In Attribute"`
	// How many bytes of the body an attribute gets.
	BodyAttributeSize int64 `prop:"Response Body Attribute Size" was:"Max Length To Put In Attribute" default:"256" min:"1" max:"2147483647"`
	// Do not read the response's body.
	IgnoreBody bool `prop:"Response Body Ignored" was:"ignore-response-content" default:"false"`
	// The largest body to take, once it is unpacked. A larger one fails the request.
	MaxResponse sdk.Size `prop:"Maximum Response Size" default:"10 GB" min:"1 B"`
	// Keep the responses to GET in memory, and use them as ETag, Last-Modified and Cache-Control allow.
	Caches bool `prop:"Response Cache Enabled" was:"use-etag" default:"false"`
	// The most that is kept.
	CacheSize sdk.Size `prop:"Response Cache Size" was:"etag-max-cache-size" default:"10MB" when:"Response Cache Enabled=true"`
	// Whether to keep cookies and send them back, for as long as the step runs.
	Cookies string `prop:"Response Cookie Strategy" was:"cookie-strategy" default:"DISABLED" values:"DISABLED|ACCEPT_ALL"`
	// Make a FlowFile of the response, whatever its status.
	AlwaysRespond bool `prop:"Response Generation Required" was:"Always Output Response" default:"false"`
	// With URL_PATH, the response to a GET is named after the last part of the URL's path.
	Naming string `prop:"Response FlowFile Naming Strategy" was:"flow-file-naming-strategy" default:"RANDOM" values:"RANDOM|URL_PATH"`
	// Add the response's headers to the request's attributes too.
	HeadersToRequest bool `prop:"Response Header Request Attributes Enabled" was:"Add Response Headers to Request" default:"false"`
	// Put before the names of those attributes.
	HeaderPrefix sdk.Expr[string] `prop:"Response Header Request Attributes Prefix,optional" when:"Response Header Request Attributes Enabled=true"`
	// Follow up to 20 redirects. Another server gets no credentials, and none of the headers that you name.
	Redirects bool `prop:"Response Redirects Enabled" was:"Follow Redirects" default:"True"`

	// Each is a header, or with a name such as post:form:title, a field of a multipart form. One whose name sounds like
	// a secret's, such as Authorization or X-API-Key, is kept secret.
	Named sdk.Dynamic[sdk.Expr[string]] `prop:",credentials"`

	// The response, with its headers as attributes.
	Response sdk.Rel `rel:"Response"`
	// The request, after a 2xx.
	Original sdk.Rel `rel:"Original"`
	// A request that could not be made, or got no answer and is not tried again.
	Failure sdk.Rel `rel:"Failure"`
	// The request, after a 5xx or another fault that may pass. Without a route it is tried again, and nothing overtakes it.
	Retry sdk.Rel `rel:"Retry"`
	// The request, after any other status.
	NoRetry sdk.Rel `rel:"No Retry,failure"`

	headers, fields headerProperties
	client          *client
	jar             http.CookieJar
	rest            atomic.Pointer[askedRest]
	warnedOfBody    bool
}

const formPrefix = "post:form:"

func (p *InvokeHTTP) Validate() error {
	for _, named := range p.Named {
		if name, isField := strings.CutPrefix(named.Name, formPrefix); isField {
			named.Name = name
			p.fields = append(p.fields, named)
		} else {
			p.headers = append(p.headers, named)
		}
	}
	problems := []error{
		validateURL("HTTP URL", p.URL), validateHeaders(p.headers), validateProxyHost("Proxy Host", p.ProxyHost),
		validateUser("Request Username", p.User),
	}
	if _, constant := p.Method.Constant(); constant {
		if _, err := p.method(nil); err != nil {
			problems = append(problems, sdk.Invalid("HTTP Method", "is not usable: %v", err))
		}
	}
	if len(p.fields) > 0 && p.SendBody && !p.FormName.IsSet() {
		problems = append(problems, sdk.Invalid("Request Multipart Form-Data Name", "must be set to send the content beside other fields of a form"))
	}
	if p.Tokens != nil && p.User != "" {
		problems = append(problems, sdk.Invalid("Request Username", "cannot be set together with an OAuth2 provider"))
	}
	return errors.Join(problems...)
}

// Traits keeps batches short, since a crash has every request of one sent again.
func (p *InvokeHTTP) Traits() sdk.Traits {
	return sdk.Traits{Batch: 16, Period: pollPeriod, Endless: true}
}

func (p *InvokeHTTP) newClient() *client {
	c := &client{
		dialer: network.Dialer{Proxy: p.proxy(p.ProxyUser, p.ProxyPassword), Connect: p.ConnectTimeout, Idle: p.ReadTimeout, Sending: p.WriteTimeout},
		tls:    p.TLS, address: p.URL, signer: passwordSigner(p.User, p.Password, p.Digest), redirects: p.Redirects, maxReply: p.MaxResponse,
	}
	if p.HTTP2Disabled {
		c.protocols = []string{http1}
	}
	if p.Tokens != nil {
		c.signer = bearer{tokens: p.Tokens, renews: p.Renewal == "ON_UNAUTHORIZED_RESPONSE"}
	}
	if p.Caches {
		c.cache = newResponseCache(int64(p.CacheSize))
	}
	return c
}

func (p *InvokeHTTP) Open(context.Context, *sdk.Env) error {
	p.client = p.newClient().open()
	pool := p.client.transport.Base
	pool.IdleConnTimeout, pool.DisableKeepAlives = p.IdleTimeout, p.IdleConnections == 0
	pool.MaxIdleConns, pool.MaxIdleConnsPerHost = p.IdleConnections, p.IdleConnections
	if p.Cookies == "ACCEPT_ALL" {
		p.jar = newJar()
	}
	return nil
}

func (p *InvokeHTTP) Close(context.Context) error {
	p.client.close()
	return nil
}

func (p *InvokeHTTP) Verify(ctx context.Context) error { return p.newClient().verify(ctx) }
