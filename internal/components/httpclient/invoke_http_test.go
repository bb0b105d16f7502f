package httpclient

import (
	"compress/gzip"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weirflow/weir/sdk/sdktest"
)

func byPath(w http.ResponseWriter, r *http.Request) {
	status, _ := strconv.Atoi(r.URL.Path[1:])
	w.Header()["ETag"], w.Header()["x-next-page"] = []string{`"7"`}, []string{"a", "b"}
	w.Header().Set("Content-Type", "text/plain")
	w.WriteHeader(status)
	say(w, "body of "+r.URL.Path[1:])
}

func TestAResponseHasItsHeadersAsTheServerSpeltThem(t *testing.T) {
	s := serve(t, byPath)
	result := invoke(t, s.url+"/${code}").Put("in", "code", "200", "filename", "a.txt").Run().Want("Response", "body of 200")
	wantAttributes(t, result.One("Response"), "ETag", `"7"`, "x-next-page", "a, b", "mime.type", "text/plain", "filename", "a.txt", "code", "200",
		attrStatus, "200", attrMessage, "OK", attrRequestURL, s.url+"/200", attrResponseURL, s.url+"/200")
	wantAttributes(t, result.Want("Original", "in").One("Original"), attrStatus, "200", "ETag", "", attrBody, "",
		attrTransaction, result.One("Response").Attributes[attrTransaction])
	equal(t, "the body of a GET", s.last().body, "")
	equal(t, "the agent", s.last().UserAgent(), "Weir")
}

func TestTheStatusRoutesTheRequest(t *testing.T) {
	s := serve(t, byPath)
	for strategy, routes := range map[string]map[int]string{
		"Retry If Safe": {201: "Original", 301: "No Retry", 401: "No Retry", 404: "No Retry", 408: "Retry", 429: "Retry", 500: "Retry", 503: "Retry"},
		asNiFi:          {408: "No Retry", 429: "No Retry", 501: "Retry"},
	} {
		for status, want := range routes {
			settings := props{"HTTP URL": fmt.Sprint(s.url, "/", status), "Fault Strategy": strategy}
			result, err := sdktest.Start(t, named("invoke"), settings, sdktest.GiveUp(time.Millisecond)).Put("in").Try()
			if want == "Retry" { // it has no route
				contains(t, err, "gave up")
				result.WantNothing()
			} else {
				result.Want(want, "in")
			}
		}
	}
	result := invoke(t, s.url+"/404").Put("in").Run().Want("Response").Want("No Retry", "in")
	wantAttributes(t, result.One("No Retry"), attrStatus, "404", attrMessage, "Not Found", attrBody, "body of 404")
	contains(t, result.One("No Retry").Reason, "the server answered 404 Not Found: body of 404")
}

func TestWhereTheResponseGoes(t *testing.T) {
	s := serve(t, byPath)
	inAttribute := props{"Response Body Attribute Name": "${into}", "Response Body Attribute Size": 7}
	always := props{"Response Generation Required": true}

	result := invoke(t, s.url+"/200", inAttribute).Put("in", "into", "answer").Run().Want("Response")
	wantAttributes(t, result.One("Original"), "answer", "body of")

	result = invoke(t, s.url+"/200", inAttribute, always).Put("in", "into", "answer").Run().Want("Response", "body of 200")
	wantAttributes(t, result.One("Original"), "answer", "body of")
	wantAttributes(t, result.One("Response"), "answer", "")

	result = invoke(t, s.url+"/400", always).Put("in").Run().Want("Response", "body of 400")
	wantAttributes(t, result.One("No Retry"), attrBody, "body of 400")

	result = invoke(t, s.url+"/200", props{"Response Body Ignored": true}).Put("in").Run().Want("Response", "")
	wantAttributes(t, result.One("Response"), "mime.type", "", "ETag", `"7"`)

	result = invoke(t, s.url+"/200", props{
		"Response Header Request Attributes Enabled": true, "Response Header Request Attributes Prefix": "got.", "Response FlowFile Naming Strategy": "URL_PATH",
	}).Put("in", "filename", "a").Run()
	wantAttributes(t, result.One("Original"), "got.ETag", `"7"`, "filename", "a")
	wantAttributes(t, result.One("Response"), "got.ETag", "", "filename", "200")
}

func TestABodyInAnAttributeIsDecodedByItsCharacterSet(t *testing.T) {
	for contentType, sent := range map[string]string{"text/plain; charset=ISO-8859-1": "caf\xe9", "text/plain": "café", "text/plain; charset=what": "café"} {
		s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			say(w, sent)
		})
		wantAttributes(t, invoke(t, s.url, props{"Response Body Attribute Name": "a"}).Put("").Run().One("Original"), "a", "café")
	}
}

func TestMethodsAndTheirBodies(t *testing.T) {
	s := serve(t, says("ok"))
	r := invoke(t, s.url, props{"HTTP Method": "${method}"})
	for method, body := range map[string]string{"post": "in", "PUT": "in", "PATCH": "in", "DELETE": "", "HEAD": "", "OPTIONS": "", "PURGE": ""} {
		r.Put("in", "method", method, "mime.type", "text/csv").Run().Want("Original", "in")
		equal(t, "method", s.last().Method, strings.ToUpper(method))
		equal(t, method, s.last().body, body)
		equal(t, "has a type", s.last().Header.Get("Content-Type") == "text/csv", body != "")
	}
	r.Put("", "method", "POST").Run().Want("Original", "")
	equal(t, "type", s.last().Header.Get("Content-Type"), unknownType)
	equal(t, "length", s.last().Header.Get("Content-Length"), "0")

	invoke(t, s.url, props{"HTTP Method": "POST", "Request Body Enabled": false}).Put("in").Run()
	equal(t, "without a body", s.last().body, "")
}

func TestSmallAndLargeBodiesInEachFraming(t *testing.T) {
	s := serve(t, says("ok"))
	for _, content := range []string{"small", large()} {
		send := func(more props) call {
			invoke(t, s.url, props{"HTTP Method": "PUT"}, more).Put(content).Run().Want("Response", "ok")
			return s.last()
		}
		plain := send(nil)
		equal(t, "body", plain.body, content)
		equal(t, "length", plain.ContentLength, int64(len(content)))

		chunked := send(props{"Request Chunked Transfer-Encoding Enabled": true})
		equal(t, "chunked body", chunked.body, content)
		equal(t, "chunked length", chunked.ContentLength, -1)

		packed := send(props{"Request Content-Encoding": "GZIP"})
		unpacked, _ := io.ReadAll(gunzip(strings.NewReader(packed.body)))
		equal(t, "gzipped body", string(unpacked), content)
		equal(t, "encoding", packed.Header.Get("Content-Encoding"), "gzip")
	}
}

func TestAServerMayAnswerWhileItStillReads(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).EnableFullDuplex()
		if r.URL.Path == "/refuse" {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
			return
		}
		_, _ = io.Copy(w, r.Body)
	}))
	defer echo.Close()
	result := invoke(t, echo.URL+"/${to}", props{"HTTP Method": "POST"}).Put(large(), "to", "refuse").Put(large(), "to", "echo").Run()
	equal(t, "echo", result.One("Response").Content, large())
	wantAttributes(t, result.One("No Retry"), attrStatus, "413")
}

func TestAForm(t *testing.T) {
	s := serve(t, says("ok"))
	const hostile = "a\"; name=\"b\r\nX-More: 1"
	for _, content := range []string{"small", large()} {
		invoke(t, s.url, props{"HTTP Method": "POST", "Request Multipart Form-Data Name": "file", "post:form:title": "${title}"}).
			Put(content, "title", "two\r\nlines", "filename", hostile, "mime.type", "text/csv").Run().Want("Response", "ok")
		_, parameters, _ := mime.ParseMediaType(s.last().Header.Get("Content-Type"))
		form, err := multipart.NewReader(strings.NewReader(s.last().body), parameters["boundary"]).ReadForm(1 << 30)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "title", form.Value["title"][0], "two\r\nlines")
		file := form.File["file"][0]
		equal(t, "filename", file.Filename, "a%22; name=%22b%0D%0AX-More: 1")
		equal(t, "headers of the part", len(file.Header), 2)
		equal(t, "type", file.Header.Get("Content-Type"), "text/csv")
		equal(t, "size", file.Size, int64(len(content)))
	}
}

func TestHeadersFromPropertiesAndAttributes(t *testing.T) {
	s := serve(t, says("ok"))
	invoke(t, s.url, props{"HTTP Method": "POST", "X-Key": "k-${id}", "Request Header Attributes Pattern": ".*", "Request User-Agent": "mine"}).
		Put("in", "id", "7", "Host", "elsewhere", "Content-Length", "99", "Transfer-Encoding", "chunked", attrStatus, "200").Run().Want("Response", "ok")
	got := s.last()
	for name, want := range map[string]string{"X-Key": "k-7", "id": "7", "User-Agent": "mine", "Content-Length": "2", attrStatus: "", "path": ""} {
		equal(t, name, got.Header.Get(name), want)
	}
	equal(t, "host", got.Host, s.address())
	if _, err := http.ParseTime(got.Header.Get("Date")); err != nil {
		t.Error(err)
	}
}

func TestAnAttributeCannotAddAHeader(t *testing.T) {
	s := serve(t, says("ok"))
	const split = "x\r\nX-Admin: s3cret"
	for _, settings := range []props{
		{"X-Key": "${a}"}, {"Request Header Attributes Pattern": "a"}, {"Request Header Attributes Pattern": "x[\\s\\S]*"}, {"Request User-Agent": "${a}"},
		{"Request Content-Type": "${a}"}, {"Request Content-Type": "${a}", "Request Multipart Form-Data Name": "f"}, {"HTTP Method": "${a}"},
	} {
		failed := invoke(t, s.url, props{"HTTP Method": "POST"}, settings).Put("in", "a", split, split, "v").Run().One("Failure")
		wantAttributes(t, failed, attrFaultClass, "java.lang.IllegalArgumentException")
	}
	equal(t, "requests", len(s.seen()), 0)
}

func TestAPackedResponseIsUnpackedUpToALimit(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		say(packer, strings.Repeat("a", 5000))
		_ = packer.Close()
	})
	got := invoke(t, s.url, props{"Maximum Response Size": "5000 B"}).Put("").Run().Want("Response", strings.Repeat("a", 5000)).One("Response")
	wantAttributes(t, got, "Content-Encoding", "", "Content-Length", "")
	wantAttributes(t, invoke(t, s.url, props{"Accept-Encoding": "gzip"}).Put("").Run().One("Response"), "Content-Encoding", "gzip")
	invoke(t, s.url, props{"HTTP Method": "HEAD"}).Put("").Run().Want("Response", "")
	contains(t, invoke(t, s.url, props{"Maximum Response Size": "4999 B"}).Put("").Run().Want("Response").One("Failure").Reason, "larger than the limit")
}

func TestRedirects(t *testing.T) {
	other := serve(t, says("abroad"))
	home := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if status, err := strconv.Atoi(r.URL.Path[1:]); err == nil {
			w.Header().Set("Location", r.URL.Query().Get("to"))
			w.WriteHeader(status)
			return
		}
		say(w, "home")
	})
	r := invoke(t, home.url+"/${status}?to=${to}", props{"HTTP Method": "POST", "Request Username": "u", "Request Password": "pass", "X-API-Key": "k", "Accept": "a/b"})

	wantAttributes(t, r.Put("in", "status", "302", "to", "/a b").Run().Want("Response", "home").One("Response"), attrResponseURL, home.url+"/a%20b")
	equal(t, "after a 302", home.last().Method+home.last().body+home.last().Header.Get("X-API-Key"), "GETk")
	equal(t, "signed", home.last().Header.Get("Authorization"), "Basic dTpwYXNz")

	r.Put(large(), "status", "307", "to", other.url).Run().Want("Response", "abroad")
	equal(t, "after a 307", other.last().Method+other.last().body, "POST"+large())
	equal(t, "sent abroad", other.last().Header.Get("Authorization")+other.last().Header.Get("X-API-Key")+other.last().Header.Get("Accept"), "a/b")

	r.Put("in", "status", "301", "to", "file:///x").Run().Want("No Retry", "in")
	invoke(t, home.url+"/302?to=/x", props{"Response Redirects Enabled": false}).Put("in").Run().Want("No Retry", "in")

	loop := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusFound) })
	contains(t, invoke(t, loop.url).Put("").Run().One("Failure").Reason, "more than 20 redirects")
}

func TestCookies(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "session=1")
		say(w, r.Header.Get("Cookie"))
	})
	invoke(t, s.url).Put("").Put("").Run().Want("Response", "", "")
	invoke(t, s.url, props{"Response Cookie Strategy": "ACCEPT_ALL"}).Put("").Put("").Run().Want("Response", "", "session=1")
}

func TestTheCache(t *testing.T) {
	for name, c := range map[string]struct {
		header, value, size string
		requests, bodies    int
	}{
		"asks by ETag":     {"ETag", `"1"`, "1 MB", 3, 2},
		"asks by date":     {"Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT", "1 MB", 3, 2},
		"trusts a max-age": {"Cache-Control", "private, max-age=3600", "1 MB", 2, 2},
		"minds no-store":   {"Cache-Control", "no-store, max-age=3600", "1 MB", 3, 3},
		"minds its size":   {"ETag", `"1"`, "20 B", 3, 3},
	} {
		var bodies atomic.Int32
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if w.Header().Set(c.header, c.value); r.Header.Get("If-None-Match")+r.Header.Get("If-Modified-Since") == c.value {
				w.WriteHeader(http.StatusNotModified)
				return
			}
			bodies.Add(1)
			say(w, "for "+r.Header.Get("X-Key"))
		})
		invoke(t, s.url, props{"Response Cache Enabled": true, "Response Cache Size": c.size, "X-Key": "${key}"}).
			Put("", "key", "a").Put("", "key", "a").Put("", "key", "b").Run().Want("Response", "for a", "for a", "for b")
		equal(t, name, [2]int{len(s.seen()), int(bodies.Load())}, [2]int{c.requests, c.bodies})
	}
}

func TestTLSAndHTTP2(t *testing.T) {
	url, trusted := serveTLS(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header()["ETag"] = []string{"1"}
		say(w, r.Proto+" "+strconv.Itoa(len(bodyOf(r))))
	})
	settings := props{"SSL Context Service": trusted, "HTTP Method": "POST"}
	got := invoke(t, url, settings).Put(large()).Run().Want("Response", "HTTP/2.0 5242880").One("Response")
	wantAttributes(t, got, "etag", "1", attrPeer, "O=Acme Co")
	got = invoke(t, url, settings, props{"HTTP/2 Disabled": "True"}).Put("in").Run().Want("Response", "HTTP/1.1 2").One("Response")
	wantAttributes(t, got, "ETag", "1", attrPeer, "O=Acme Co")

	result, err := invoke(t, url).Put("in").Try()
	result.WantNothing()
	contains(t, err, "certificate")
	contains(t, invoke(t, url).Verify(), "certificate")
	equal(t, "verified", invoke(t, url, settings).Verify(), nil)
	wantAttributes(t, invoke(t, "${url}").Put("in", "url", url).Run().One("Failure"), attrFaultClass, "javax.net.ssl.SSLHandshakeException")
}

func TestAsASource(t *testing.T) {
	s := serve(t, byPath)
	wantAttributes(t, invoke(t, s.url+"/200").Run().Want("Response", "body of 200").Want("Original").One("Response"), attrStatus, "200")
	invoke(t, s.url+"/404", props{"Response Generation Required": true}).Run().Want("Response", "body of 404").Want("No Retry")

	inAttribute := props{"Response Body Attribute Name": "a"}
	wantAttributes(t, invoke(t, s.url+"/200", inAttribute).Run().Want("Response").One("Original"), "a", "body of 200")
	wantAttributes(t, invoke(t, s.url+"/500", inAttribute, props{"Fault Strategy": asNiFi}).Run().One("Retry"), "a", "body of 500")

	result, err := sdktest.Start(t, named("invoke"), props{"HTTP URL": s.url + "/404"}, sdktest.GiveUp(time.Millisecond)).Try()
	result.WantNothing()
	contains(t, err, "404 Not Found")

	before, r := len(s.seen()), invoke(t, s.url+"/200", props{"HTTP Method": "POST"})
	r.Run().WantNothing()
	contains(t, r.Log(), "this method needs a FlowFile")
	equal(t, "requests", len(s.seen()), before)
}

func TestSettingsThatAreRefused(t *testing.T) {
	tokens := sdktest.Service(named("oauth"), props{"Authorization Server URL": "http://127.0.0.1", "Username": "u", "Password": "p"})
	for want, settings := range map[string]props{
		"must start with http://":          {"HTTP URL": "example.com/a"},
		"would not be kept secret":         {"HTTP URL": "http://u:pass@host/${id}"},
		"is not a method":                  {"HTTP Method": "GET /"},
		"cannot be the name of a header":   {"Trusted Hostname": "a"},
		"beside other fields":              {"post:form:a": "b"},
		"cannot have a colon":              {"Request Username": "a:b"},
		"together with an OAuth2 provider": {"Request Username": "a", "Request OAuth2 Access Token Provider": tokens},
		"without a scheme or a port":       {"Proxy Host": "http://proxy", "Proxy Port": 80},
		"is required":                      {"Proxy Host": "proxy"},
	} {
		_, err := sdktest.Check(named("invoke"), merged(props{"HTTP URL": "http://127.0.0.1"}, settings))
		contains(t, err, want)
	}
}
