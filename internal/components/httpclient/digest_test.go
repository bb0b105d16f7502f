package httpclient

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// The values are those of RFC 7616, section 3.9.1.
func TestDigestGivesTheAnswersOfItsStandard(t *testing.T) {
	for algorithm, want := range map[string]string{
		"MD5": "8ca523f5e9506fed4657c9700eebdbec", "SHA-256": "753927fa0e85d155564e2e272a28d1802ca10daf4496794697cf8db5856cb6c1",
	} {
		offers := parseChallenges(`Negotiate abc==, Basic realm="a, \"b\"", Digest realm="http-auth@example.org", qop="auth, auth-int", algorithm=` + algorithm +
			`, nonce="7ypf/xlj9XXwfDPEoM4URrv/xwf94BcCAzFZH4GiTo0v", opaque="o"`)
		equal(t, "realm", offers[1].parameters["realm"], `a, "b"`)
		equal(t, "answerable", offers[2].answerable(), true)
		answer := offers[2].answer("Mufasa", "Circle of Life", "GET", "/dir/index.html", "f2/wE4q74E6zIJEtWaHKaf5wv/H5QzzpXusqGemxURZJ")
		contains(t, answer, `response="`+want+`"`)
		contains(t, answer, `opaque="o"`)
	}
}

// digestGuard lets in u with the password "pass", and takes each nonce twice.
func digestGuard() http.HandlerFunc {
	var admitted atomic.Int32
	sum := func(parts ...string) string {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, ":"))))
	}
	return func(w http.ResponseWriter, r *http.Request) {
		nonce := fmt.Sprint("n", admitted.Load()/2)
		for _, c := range parseChallenges(r.Header.Get("Authorization")) {
			if p := c.parameters; p["response"] == sum(sum("u", "r", "pass"), nonce, p["nc"], p["cnonce"], "auth", sum(r.Method, r.RequestURI)) {
				admitted.Add(1)
				say(w, p["nc"]+bodyOf(r))
				return
			}
		}
		w.Header()["WWW-Authenticate"] = []string{`Basic realm="r"`, `Digest realm="r", qop="auth", algorithm=SHA-256, nonce="` + nonce + `"`}
		w.WriteHeader(http.StatusUnauthorized)
	}
}

func TestDigestKeepsItsNonceUntilThatIsStale(t *testing.T) {
	s := serve(t, digestGuard())
	settings := props{"HTTP Method": "POST", "Request Username": "u", "Request Password": "pass", "Request Digest Authentication Enabled": true}
	invoke(t, s.url+"/a?b=c", settings).Put("a").Put("b").Put("c").Run().Want("Response", "00000001a", "00000002b", "00000001c")
	equal(t, "sent", s.bodies(), "aabcc")
	invoke(t, s.url, settings, props{"Request Password": "wrong"}).Put("d").Run().Want("No Retry", "d")
	equal(t, "sent", s.bodies(), "aabccdd")
}

func FuzzChallenges(f *testing.F) {
	f.Add(`Basic a="b\"", Digest nonce=n, qop="auth", algorithm=MD5-sess, =, x==`)
	fuzzWords(f, "Digest nonce=", `n|"|\|,| |=|qop=auth|algorithm=|MD5|-sess|opaque=|Basic`, func(t *testing.T, text string) {
		for _, c := range parseChallenges(text) {
			if !c.answerable() {
				continue
			}
			if back := parseChallenges(c.answer("u", "p", "GET", "/", "c")); len(back) != 1 || back[0].parameters["nonce"] != c.parameters["nonce"] {
				t.Errorf("the answer to %q does not read back", text)
			}
		}
	})
}
