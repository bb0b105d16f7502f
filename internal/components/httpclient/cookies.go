package httpclient

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"
)

// The least that RFC 6265, section 6.1, asks a client to keep, but for a host's share, which is a browser's.
const (
	maxCookieSize  = 4096
	maxHostCookies = 180
	maxCookies     = 3000
)

// boundedJar forgets the cookies that were set longest ago. net/http's jar keeps all that a server sends.
type boundedJar struct {
	http.CookieJar

	mu    sync.Mutex
	byAge []cookieKey
}

// cookieKey is what it takes to remove a cookie.
type cookieKey struct{ host, domain, path, name string }

func newJar() http.CookieJar {
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // it never fails
	return &boundedJar{CookieJar: jar}
}

func (j *boundedJar) SetCookies(from *url.URL, cookies []*http.Cookie) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, cookie := range cookies {
		key := cookieKey{from.Host, cookie.Domain, cookie.Path, cookie.Name}
		if !strings.HasPrefix(key.path, "/") {
			key.path = from.Path[:max(strings.LastIndexByte(from.Path, '/'), 0)]
		}
		if len(cookie.Raw)+len(key.path) > 2*maxCookieSize || len(cookie.Name)+len(cookie.Value) > maxCookieSize {
			continue
		}
		j.CookieJar.SetCookies(from, []*http.Cookie{cookie})
		j.byAge = slices.DeleteFunc(j.byAge, func(old cookieKey) bool { return old == key })
		if cookie.MaxAge >= 0 {
			j.byAge = append(j.byAge, key)
			j.keepNewest(maxHostCookies, func(old cookieKey) bool { return old.host == key.host })
			j.keepNewest(maxCookies, func(cookieKey) bool { return true })
		}
	}
}

// keepNewest removes the one cookie that is over a limit, if there is one.
func (j *boundedJar) keepNewest(limit int, counts func(cookieKey) bool) {
	for i, key := range slices.Backward(j.byAge) {
		if !counts(key) {
			continue
		}
		if limit--; limit < 0 {
			j.CookieJar.SetCookies(&url.URL{Scheme: "https", Host: key.host}, []*http.Cookie{{Name: key.name, Domain: key.domain, Path: key.path, MaxAge: -1}})
			j.byAge = slices.Delete(j.byAge, i, i+1)
			return
		}
	}
}
