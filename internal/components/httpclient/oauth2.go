package httpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// StandardOauth2AccessTokenProvider gets OAuth 2.0 access tokens, and renews them as they expire. Tokens are kept in
// memory only, so after a restart it starts again from its settings.
type StandardOauth2AccessTokenProvider struct {
	// The address that issues tokens. Redirects are not followed.
	URL string `prop:"Authorization Server URL,env" was:"authorization-server-url"`
	// Whether the client's ID and secret go in the body or in a header.
	ClientAuthentication string `prop:"Client Authentication Strategy" was:"client-authentication-strategy" default:"REQUEST_BODY" values:"REQUEST_BODY|BASIC_AUTHENTICATION"`
	// What a token is asked for with.
	Grant string `prop:"Grant Type" was:"grant-type" default:"password" values:"password|client_credentials|refresh_token"`
	// The user that tokens are for.
	User string `prop:"Username,env" was:"service-user-name" when:"Grant Type=password"`
	// That user's password.
	Password sdk.Secret `prop:"Password" was:"service-password" when:"Grant Type=password"`
	// The refresh token to start with. If the server replaces it at each use, it works only until the next restart or edit.
	RefreshToken sdk.Secret `prop:"Refresh Token,env" was:"refresh-token" when:"Grant Type=refresh_token"`
	// The client's name at the server.
	ClientID string `prop:"Client ID,optional,env" was:"client-id"`
	// The client's password. A public client has none.
	ClientSecret sdk.Secret `prop:"Client Secret,optional" was:"client-secret|Client secret" when:"Client ID"`
	// The scopes to ask for, with spaces between.
	Scope string `prop:"Scope,optional" was:"scope"`
	// The resource to ask for, by RFC 8707.
	Resource string `prop:"Resource,optional" was:"resource"`
	// The audience to ask for.
	Audience string `prop:"Audience,optional" was:"audience"`
	// How long before its end a token is renewed. It is at least a tenth of the token's life, up to 10 seconds.
	RefreshWindow time.Duration `prop:"Refresh Window" was:"refresh-window" default:"0 s"`
	// The life of a token for which the server names none.
	DefaultLife time.Duration `prop:"Default Expiration Time" default:"1 hour"`
	// Whom to trust, and a certificate to show. Without it, the machine's authorities are trusted.
	TLS sdk.TLSService `prop:"SSL Context Service,optional" was:"ssl-context-service"`
	// The versions of HTTP to offer an https server.
	Protocols string `prop:"HTTP Protocols" default:"H2_HTTP_1_1" values:"HTTP_1_1|H2_HTTP_1_1|H2"`
	// The proxy to go through.
	Proxy network.Proxy `prop:"Proxy Configuration Service,optional" was:"proxy-configuration-service"`
	// One with a name such as FORM.tenant adds that parameter to each request for a token.
	Form sdk.Dynamic[sdk.Expr[string]] `prop:",credentials"`

	endpoint *url.URL
	client   *client

	mu              sync.Mutex // held during a request, so that workers share one
	access, refresh string
	renewAt         time.Time
}

const (
	parameterPrefix = "FORM."
	refreshGrant    = "refresh_token"
	tokenTimeout    = 10 * time.Second
)

func (s *StandardOauth2AccessTokenProvider) Validate() (err error) {
	var problems []error
	if s.endpoint, err = parseURL(s.URL); err != nil {
		problems = append(problems, sdk.Invalid("Authorization Server URL", "is not usable: %v", err))
	}
	if s.Grant == "client_credentials" && s.ClientID == "" {
		problems = append(problems, sdk.Invalid("Client ID", "must be set when the Grant Type is client_credentials"))
	}
	for _, p := range s.Form {
		if name, ok := strings.CutPrefix(p.Name, parameterPrefix); !ok || name == "" {
			problems = append(problems, sdk.Invalid(p.Name, "is not a property; the name of a parameter of your own starts with %s", parameterPrefix))
		}
	}
	return errors.Join(problems...)
}

func (s *StandardOauth2AccessTokenProvider) Open(context.Context, *sdk.Env) error {
	s.client = &client{
		dialer: network.Dialer{Proxy: s.Proxy, Connect: tokenTimeout, Idle: tokenTimeout}, tls: s.TLS, maxReply: smallReply,
		protocols: map[string][]string{"HTTP_1_1": {http1}, "H2": {http2}}[s.Protocols],
	}
	if s.ClientID != "" && s.ClientAuthentication == "BASIC_AUTHENTICATION" {
		s.client.signer = basic(s.ClientID, s.ClientSecret.Reveal())
	}
	s.client.open()
	s.refresh = s.RefreshToken.Reveal()
	return nil
}

func (s *StandardOauth2AccessTokenProvider) Close(context.Context) error {
	s.client.close()
	return nil
}

// Verify gets a token. With a refresh token it only connects, since a server may take that for used.
func (s *StandardOauth2AccessTokenProvider) Verify(ctx context.Context) error {
	if s.Grant == refreshGrant {
		return s.client.reach(ctx, s.endpoint)
	}
	_, err := s.AccessToken(ctx)
	return err
}

// AccessToken returns a token that has not expired.
func (s *StandardOauth2AccessTokenProvider) AccessToken(ctx context.Context) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().Before(s.renewAt) {
		return s.access, nil
	}
	if err := s.renew(ctx); err != nil {
		return "", err
	}
	return s.access, nil
}

// RejectToken has the token renewed, unless another worker has seen to that.
func (s *StandardOauth2AccessTokenProvider) RejectToken(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if token == s.access {
		s.renewAt = time.Time{}
	}
}

func (s *StandardOauth2AccessTokenProvider) renew(ctx context.Context) error {
	if s.refresh != "" {
		err := s.ask(ctx, url.Values{"grant_type": {refreshGrant}, refreshGrant: {s.refresh}})
		if err == nil || s.Grant == refreshGrant {
			return err
		}
		s.refresh = "" // it may have expired, and the first grant still holds
	}
	form := url.Values{"grant_type": {s.Grant}}
	if s.Grant == "password" {
		form.Set("username", s.User)
		form.Set("password", s.Password.Reveal())
	}
	return s.ask(ctx, form)
}

// ask halts on any fault that will not pass, since no FlowFile is to blame for it.
func (s *StandardOauth2AccessTokenProvider) ask(ctx context.Context, form url.Values) error {
	r := &request{method: http.MethodPost, url: s.endpoint}
	err := s.addParameters(form)
	if err == nil {
		err = s.exchange(ctx, form)
	}
	if err == nil {
		return nil
	}
	err = network.Classify(fmt.Errorf("get an access token: %w", r.describe(err)))
	if refused, answered := errors.AsType[*refusal](err); sdk.IsTransient(err) || ctx.Err() != nil || answered && network.PassingStatus(refused.status) {
		return sdk.Transient(err)
	}
	return sdk.Halt(err)
}

func (s *StandardOauth2AccessTokenProvider) addParameters(form url.Values) error {
	add := func(name, value string) {
		if value != "" {
			form.Add(name, value)
		}
	}
	if s.ClientAuthentication == "REQUEST_BODY" {
		add("client_id", s.ClientID)
		add("client_secret", s.ClientSecret.Reveal())
	}
	add("scope", s.Scope)
	add("resource", s.Resource)
	add("audience", s.Audience)
	for _, p := range s.Form {
		value, err := p.Value.Eval(nil)
		if err != nil {
			return err
		}
		form.Add(strings.TrimPrefix(p.Name, parameterPrefix), value)
	}
	return nil
}

func (s *StandardOauth2AccessTokenProvider) exchange(ctx context.Context, form url.Values) error {
	ctx, cancel := context.WithTimeout(ctx, 3*tokenTimeout) // every worker waits, so an answer must not trickle
	defer cancel()
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: tokenTransport{s.client}})
	asked := time.Now()
	// Only this of the library's grants takes further parameters, and it lets them replace the grant_type. The client's
	// secret is left to the form or the signer: in a header the library would escape it, which NiFi does not.
	grant := clientcredentials.Config{TokenURL: s.endpoint.String(), EndpointParams: form, AuthStyle: oauth2.AuthStyleInParams}
	token, err := grant.Token(ctx)
	if err != nil {
		return withoutSecrets(err)
	}
	life := s.DefaultLife
	if token.Expiry.After(asked) {
		life = time.Until(token.Expiry)
	}
	s.access, s.refresh = token.AccessToken, cmp.Or(token.RefreshToken, s.refresh)
	s.renewAt = asked.Add(life - max(s.RefreshWindow, min(life/10, 10*time.Second)))
	return nil
}
