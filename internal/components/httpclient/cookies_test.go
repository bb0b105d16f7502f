package httpclient

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func TestAServerCannotFillTheJar(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		for i := range maxHostCookies {
			w.Header().Add("Set-Cookie", fmt.Sprintf("%s%d=1", bodyOf(r), i))
		}
		w.Header().Add("Set-Cookie", "session=1; Path=/")
		w.Header().Add("Set-Cookie", "huge="+strings.Repeat("x", maxCookieSize))
	})
	invoke(t, s.url+"/a/b", props{"HTTP Method": "PUT", "Response Cookie Strategy": "ACCEPT_ALL"}).Put("old").Put("new").Put("").Run()
	sent := s.last().Header.Get("Cookie")
	equal(t, "cookies", len(s.last().Cookies()), maxHostCookies)
	contains(t, sent, "session=1")
	equal(t, "old or huge ones", strings.Contains(sent, "old") || strings.Contains(sent, "huge"), false)
}

func TestTheJarForgetsTheOldestOfManyServers(t *testing.T) {
	jar := newJar()
	server := func(i int) *url.URL {
		return &url.URL{Scheme: "http", Host: fmt.Sprintf("www.site%d.example:81", i), Path: "/"}
	}
	for i := range maxCookies + 1 {
		jar.SetCookies(server(i), []*http.Cookie{{Name: "a", Value: "1", Domain: fmt.Sprintf(".site%d.example", i)}})
	}
	equal(t, "of the first", len(jar.Cookies(server(0))), 0)
	equal(t, "of the second", len(jar.Cookies(server(1))), 1)
}
