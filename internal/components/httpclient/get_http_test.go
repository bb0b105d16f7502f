package httpclient

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weirflow/weir/sdk/sdktest"
)

func get(t *testing.T, url string, more ...props) *sdktest.Runner {
	return sdktest.Start(t, named("get"), merged(props{"URL": url, "Filename": "got.txt"}, more...), sdktest.GiveUp(time.Millisecond))
}

func TestGetFetchesOnlyWhatHasChanged(t *testing.T) {
	for _, by := range []string{"ETag", "Last-Modified"} {
		var day atomic.Int64
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			changed := time.Date(2024, 1, 1+int(day.Load()), 0, 0, 0, 0, time.UTC)
			text := changed.Format("Jan 2")
			if by == "ETag" {
				w.Header().Set("ETag", `"`+changed.Format("02")+`"`)
				changed = time.Time{}
			}
			http.ServeContent(w, r, "a.html", changed, strings.NewReader(text))
		})
		r := get(t, s.url)
		r.Run(sdktest.CrashBeforeCommit).WantNothing()
		wantAttributes(t, r.Run().Want("success", "Jan 1").One("success"),
			"filename", "got.txt", "mime.type", "text/html; charset=utf-8", attrSource, "127.0.0.1")
		r.Restart().Run().WantNothing()
		day.Add(1)
		r.Run().Want("success", "Jan 2")

		if _, err := r.Seek("start"); err != nil {
			t.Fatal(err)
		}
		r.Run().Want("success", "Jan 2")
		r.Configure(props{"URL": s.url + "/other", "Filename": "b"}).Run().Want("success", "Jan 2")
	}
}

func TestGetSendsItsHeadersAndTheCookiesOfARedirect(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			w.Header().Set("Set-Cookie", "c=1")
			http.Redirect(w, r, "/there?key=s3cret", http.StatusFound)
			return
		}
		_, blank := r.Header["X-Blank"]
		equal(t, "an empty header is sent", blank, false)
		say(w, r.Header.Get("Accept")+r.UserAgent()+r.Header.Get("X-Mine")+r.Header.Get("Cookie"))
	})
	settings := props{"Follow Redirects": true, "Accept Content-Type": "a", "User Agent": "b", "X-Mine": "${literal('m')}", "X-Blank": "${none}"}
	get(t, s.url, settings).Run().Want("success", "abmc=1")
	get(t, s.url, settings, props{"Redirect Cookie Policy": "ignore"}).Run().Want("success", "abm")
	_, err := get(t, s.url).Try()
	equal(t, "error", strings.HasSuffix(err.Error(), "302 Found: it points to /there"), true)
}

func TestGetSignsInOnceItIsAsked(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "pass" {
			w.Header().Set("WWW-Authenticate", `Basic realm="r"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	account := props{"Username": "u", "Password": "pass"}
	get(t, s.url, account).Run().Want("success", "")
	equal(t, "sent unasked", s.seen()[0].Header.Get("Authorization"), "")
	get(t, serve(t, digestGuard()).url, account).Run().Want("success", "00000001")

	_, err := get(t, s.url, account, props{"Password": "wrong"}).Try()
	contains(t, err, "401 Unauthorized")
	equal(t, "it was tried again", strings.Contains(err.Error(), "gave up"), false)
}
