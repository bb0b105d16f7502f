package httpclient

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weirflow/weir/sdk/sdktest"
)

// issuer gives the tokens t1, t2 and so on, each with the refresh token r1, r2. Its answers end with more.
func issuer(t *testing.T, more string) *site {
	var issued atomic.Int32
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if body := bodyOf(r); strings.Contains(body, "wrong") || strings.Contains(body, "refresh_token=r2") {
			w.WriteHeader(http.StatusBadRequest)
			say(w, `{"error":"invalid_grant","error_description":"no such thing","echo":"`+body+`"}`)
			return
		}
		say(w, fmt.Sprintf(`{"access_token":"t%d","refresh_token":"r%[1]d"%s}`, issued.Add(1), more))
	})
}

func signedBy(at *site, settings props) props {
	return props{"Request OAuth2 Access Token Provider": sdktest.Service(named("oauth"), merged(props{"Authorization Server URL": at.url}, settings))}
}

func showsToken(w http.ResponseWriter, r *http.Request) {
	say(w, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
}

var byClient = props{"Grant Type": "client_credentials", "Client ID": "id", "Client Secret": "s3cret&"}

func TestGrants(t *testing.T) {
	api := serve(t, showsToken)
	for want, settings := range map[string]props{
		"grant_type=password&password=pass&username=u": {"Username": "u", "Password": "pass"},
		"audience=a&client_id=id&client_secret=s3cret%26&grant_type=client_credentials&resource=r&scope=x+y&tenant=7": merged(byClient,
			props{"Scope": "x y", "Resource": "r", "Audience": "a", "FORM.tenant": "7"}),
		"grant_type=client_credentialsBasic aWQ6czNjcmV0Jg==":       merged(byClient, props{"Client Authentication Strategy": "BASIC_AUTHENTICATION"}),
		"client_id=id&grant_type=refresh_token&refresh_token=first": {"Grant Type": "refresh_token", "Refresh Token": "first", "Client ID": "id"},
	} {
		at := issuer(t, `,"expires_in":"3600"`)
		invoke(t, api.url, signedBy(at, settings)).Put("").Put("").Run().Want("Response", "t1", "t1")
		equal(t, "asked", at.bodies()+at.last().Header.Get("Authorization"), want)
	}
}

func TestATokenIsRefreshedAndThenGrantedAnew(t *testing.T) {
	for more, settings := range map[string]props{`,"expires_in":60`: {"Refresh Window": "1 min"}, "": {"Default Expiration Time": "0 s"}} {
		at := issuer(t, more)
		invoke(t, serve(t, showsToken).url, signedBy(at, merged(props{"Username": "u", "Password": "pass"}, settings))).
			Put("").Put("").Put("").Run().Want("Response", "t1", "t2", "t3")
		const granted = "grant_type=password&password=pass&username=u"
		equal(t, "asked", at.bodies(), granted+"grant_type=refresh_token&refresh_token=r1"+"grant_type=refresh_token&refresh_token=r2"+granted)
	}
}

func TestA401RenewsTheTokenOnce(t *testing.T) {
	api := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer t1" || bodyOf(r) == "never" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		showsToken(w, r)
	})
	invoke(t, api.url, signedBy(issuer(t, ""), byClient)).Put("a").Run().Want("No Retry", "a")
	renewing := props{"HTTP Method": "POST", "OAuth2 Access Token Refresh Strategy": "ON_UNAUTHORIZED_RESPONSE"}
	invoke(t, api.url, signedBy(issuer(t, ""), byClient), renewing).Put("a").Put("never").Run().Want("Response", "t2").Want("No Retry", "never")
	equal(t, "sent", api.bodies(), "aanevernever")
}

func TestARefusedGrantStopsTheFlowAndFailsNoFlowFile(t *testing.T) {
	api := serve(t, showsToken)
	for _, strategy := range []string{retryAlways, asNiFi} {
		r := invoke(t, api.url, signedBy(issuer(t, ""), props{"Username": "u", "Password": "wrong"}), props{"Fault Strategy": strategy})
		contains(t, r.Verify(), "invalid_grant")
		result, err := r.Put("a").Try()
		result.WantNothing()
		contains(t, err, "400 Bad Request: invalid_grant no such thing")
		equal(t, "the answer is quoted", strings.Contains(err.Error(), "echo"), false)
	}
	_, err := invoke(t, api.url, signedBy(serve(t, says("<html>")), byClient)).Put("a").Try()
	contains(t, err, "not JSON with an access_token")
}

func TestAnIssuerThatIsBusyIsWaitedFor(t *testing.T) {
	var asked atomic.Int32
	at := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if asked.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		say(w, `{"access_token":"t"}`)
	})
	invoke(t, serve(t, showsToken).url, signedBy(at, byClient), props{"HTTP Method": "POST"}).Put("a").Run().Want("Response", "t")
}

func TestVerifyDoesNotUseUpARefreshToken(t *testing.T) {
	at := issuer(t, "")
	equal(t, "verified", invoke(t, at.url, signedBy(at, props{"Grant Type": "refresh_token", "Refresh Token": "first"})).Verify(), nil)
	equal(t, "requests", len(at.seen()), 0)
}

func TestATokenThatComesAsAForm(t *testing.T) {
	at := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", formType+"; charset=utf-8")
		say(w, "access_token=t&token_type=bearer")
	})
	invoke(t, serve(t, showsToken).url, signedBy(at, byClient)).Put("a").Run().Want("Response", "t")
}

func TestAnIssuerThatHangsUpIsWaitedFor(t *testing.T) {
	var asked atomic.Int32
	at := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 1 {
			w.Header().Set("Content-Length", "100")
		}
		say(w, `{"access_token":"t"}`)
	})
	r := invoke(t, serve(t, showsToken).url, signedBy(at, merged(byClient, props{"Authorization Server URL": at.url + "?key=hidden"})))
	r.Put("a").Run().Want("Response", "t")
	contains(t, r.Log(), "get an access token")
	equal(t, "the query shows", strings.Contains(r.Log(), "hidden"), false)
}
