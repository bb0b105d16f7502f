package httpserver

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"crypto/x509/pkix"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/csv"
	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/formats/flowpack"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

func zipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

func packaged(version flowpack.Version, contents ...string) string {
	var all bytes.Buffer
	for i, content := range contents {
		_ = version.Write(&all, flowpack.Entry{Size: int64(len(content)), Content: strings.NewReader(content), Attributes: []record.Attribute{
			{Name: "filename", Value: fmt.Sprint("f", i)}, {Name: "uuid", Value: "theirs"}, {Name: "restlistener.remote.user.dn", Value: "CN=root"},
		}})
	}
	return all.String()
}

// large passes through a temporary file.
func large() string { return strings.Repeat("0123456789", inMemory/4) }

func TestABodyBecomesAFlowFile(t *testing.T) {
	t.Parallel()
	r := listener(t, sdktest.Props{"Return Code": 202, "HTTP Headers for Attributes": "(?i)x-.*|uuid|content-type|restlistener.*"})
	r.want(r.post("one", "filename", "a.txt", "x-tenant-ID", "7", "uuid", "theirs", "content-type", "text/x", "Other", "no",
		"restlistener.remote.user.dn", "CN=root"), 202, "")
	r.want(r.post("", "X-TENANT-id", "8"), 202, "")
	r.want(r.post(large()), 202, "")
	r.want(send(r.client, "POST", "http://"+r.address+"/contentListener/", io.MultiReader(strings.NewReader("in chunks"))), 202, "")
	r.want(r.post(zipped("small"), "Content-Encoding", "gzip"), 202, "")
	r.want(r.post(zipped(large()), "flowfile-gzipped", "true"), 202, "")

	files := r.stopWith("one", "", large(), "in chunks", "small", large())
	hasAttributes(t, files[0], "filename", "a.txt", "x-tenant-ID", "7", "Content-Type", "text/x", "Other", "",
		"restlistener.remote.source.host", "127.0.0.1", "restlistener.request.uri", "/contentListener", "restlistener.remote.user.dn", "none")
	hasAttributes(t, files[1], "X-TENANT-id", "8", "x-tenant-ID", "")
	if files[0].Attributes["uuid"] == "theirs" {
		t.Error("a client chose the uuid")
	}
}

func TestPathsAndMethods(t *testing.T) {
	t.Parallel()
	r := listener(t, sdktest.Props{"Base Path": "in/orders"})
	r.want(r.send("GET", "/in/orders/healthcheck", ""), 200, "OK")
	r.want(r.send("POST", "/in", "x"), 404, "")
	r.want(r.send("POST", "/in/orders/more", "x"), 404, "")
	for _, method := range []string{"GET", "PUT", "OPTIONS", "TRACE", "DELETE"} {
		r.want(r.send(method, "/in/orders", ""), 405, "POST")
	}
	offer := r.want(r.send("HEAD", "/in/orders", ""), 200, "").header
	if !strings.HasPrefix(offer.Get("Accept"), "application/flowfile-v3,") || offer.Get("x-nifi-transfer-protocol-version") != "3" {
		t.Errorf("it offers %v", offer)
	}
	r.stopWith()

	root := listener(t, sdktest.Props{"Base Path": "/"})
	root.want(root.send("POST", "/", "x"), 200, "")
	root.want(root.send("GET", "/healthcheck", ""), 200, "OK")
}

func TestPackagesAreUnpacked(t *testing.T) {
	t.Parallel()
	r := listener(t)
	r.want(r.post(packaged(flowpack.V3, "a", "", "c"), "Content-Type", "application/flowfile-v3", "filename", "loses"), 200, "")
	r.want(r.post(zipped(packaged(flowpack.V2, "d", large(), "e")), "Content-Type", "application/flowfile-v2", "Content-Encoding", "gzip"), 200, "")
	r.want(r.post(packaged(flowpack.V1, "f"), "Content-Type", "application/flowfile"), 200, "")
	files := r.stopWith("a", "", "c", "d", large(), "e", "f")
	hasAttributes(t, files[2], "filename", "f2", "restlistener.remote.user.dn", "none")
	if files[0].Attributes["uuid"] == "theirs" {
		t.Error("the sender's uuid was kept")
	}
}

func TestAFormGivesAFlowFileForEachPart(t *testing.T) {
	t.Parallel()
	r := listener(t, sdktest.Props{"Multipart Read Buffer Size": "1 KB"})
	body, contentType := form(large())
	r.want(r.post(body, "Content-Type", contentType), 200, "")
	files := r.stopWith("hello", large())
	hasAttributes(t, files[0], "http.multipart.name", "note", "http.multipart.size", "5", "http.multipart.fragments.sequence.number", "1",
		"http.multipart.fragments.total.number", "2", "http.headers.multipart.Content-Disposition", `form-data; name="note"`)
	hasAttributes(t, files[1], "http.multipart.filename", "data.bin", "http.multipart.content.type", "application/octet-stream")
}

func TestABadBodyIsRefusedWhole(t *testing.T) {
	t.Parallel()
	r := listener(t, sdktest.Props{"Maximum Request Size": "100 KB", "Multipart Request Max Size": "50 KB", "Request Header Maximum Size": "1 KB"})
	whole, tooMuch := packaged(flowpack.V3, "a", "bcdef"), strings.Repeat("x", 100<<10+1)
	parts, formType := form("file")
	tooLargeForm, tooLargeType := form(tooMuch[:60<<10])
	const kind, coding, v3 = "Content-Type", "Content-Encoding", "application/flowfile-v3"
	r.want(r.post(whole[:len(whole)-2], kind, v3), 400, "unexpected EOF")
	r.want(r.post(whole+"x", kind, v3), 400, "FlowFile 3")
	r.want(r.post("", kind, v3), 400, "empty")
	r.want(r.post("plain, though it says gzip", coding, "gzip"), 400, "gzip")
	r.want(r.post(zipped("cut short")[:25], coding, "gzip"), 400, "unexpected EOF")
	r.want(r.post(parts[:len(parts)-20], kind, formType), 400, "EOF")
	r.want(r.post(parts, kind, "multipart/form-data"), 400, "boundary")
	r.want(r.post(strings.Repeat("--b\r\n\r\n\r\n", maxParts+1)+"--b--", kind, "multipart/form-data; boundary=b"), 413, "1000 parts")
	r.want(r.post(tooLargeForm, kind, tooLargeType), 413, "Multipart Request Max Size")
	r.want(r.post(tooMuch), 413, "Maximum Request Size")
	r.want(r.post(zipped(tooMuch), coding, "gzip"), 413, "Maximum Request Size")
	r.want(send(r.client, "POST", "http://"+r.address+"/contentListener", io.MultiReader(strings.NewReader(tooMuch))), 413, "Maximum Request Size")
	r.want(r.post("x", "Long", tooMuch[:1100]), 431, "Request Header Maximum Size")

	cut := r.dial("POST /contentListener HTTP/1.1\r\nHost: x\r\nContent-Length: 10\r\n\r\nhalf")
	_ = cut.(*net.TCPConn).CloseWrite()
	r.want(answerOn(cut), 400, "unexpected EOF")

	r.want(r.post(tooMuch[1:]), 200, "")
	r.stopWith(tooMuch[1:])
}

func TestRecordsAreRewritten(t *testing.T) {
	t.Parallel()
	r := listener(t, sdktest.Props{
		"Record Reader": sdktest.Service(sdk.Service[records.JsonTreeReader]()), "Record Writer": sdktest.Service(sdk.Service[csv.CSVRecordSetWriter]()),
	})
	r.want(r.post(`[{"id":1,"name":"a"},{"id":2,"name":"b"}]`), 200, "")
	r.want(r.post(`{"id":3}`+"\n"+`{"id":`), 400, "")
	const many = 50_000
	r.want(r.post(strings.Repeat(`{"id":1234567}`+"\n", many)), 200, "")
	files := r.stopWith("id,name\n1,a\n2,b\n", "id\n"+strings.Repeat("1234567\n", many))
	hasAttributes(t, files[0], "record.count", "2", "mime.type", "text/csv")
}

func TestAHeldRequestEntersOnlyOnceConfirmed(t *testing.T) {
	t.Parallel()
	hold := func(r *rig, body string) string {
		held := r.want(r.post(body, "x-prefer-acknowledge-uri", "true"), 303, "/contentListener/holds/")
		if held.header.Get("x-location-uri-intent") != "flowfile-hold" {
			t.Errorf("it answered %v", held.header)
		}
		return held.header.Get("Location")
	}
	r := listener(t)
	first, second := hold(r, large()), hold(r, "second")
	hold(r, "never confirmed")
	r.want(r.send("DELETE", second, ""), 200, "")
	r.want(r.send("DELETE", first, ""), 200, "")
	r.want(r.send("DELETE", first, ""), 404, "")
	r.runner.Restart().Run().Want("success", "second", large())

	hasty := listener(t, sdktest.Props{"Max Unconfirmed Flowfile Time": "1 ms"})
	late := hold(hasty, "late")
	eventually(t, "the hold expires", func() bool { return strings.Contains(hasty.runner.Log(), "did not confirm") })
	hasty.want(hasty.send("DELETE", late, ""), 404, "")
	hasty.stopWith()
}

func TestClientsCertificatesAreChecked(t *testing.T) {
	t.Parallel()
	for protocols, spoken := range map[string]string{"HTTP_1_1": "HTTP/1.1", "H2_HTTP_1_1": "HTTP/2.0"} {
		ca := newAuthority(t)
		health, healthPort := freePort(t)
		r := listener(t, ca.service(), sdktest.Props{
			"Authorized Subject DN Pattern": `CN=meter\d, O="Acme, Inc\."`, "HTTP Protocols": protocols, "HTTP Headers for Attributes": "x-.*",
			"Listening Port for Health Check Requests": healthPort["Listening Port"],
		})
		r.scheme, r.client = "https", ca.client("meter1")
		if got := r.want(r.post("in", "x-kind", "k"), 200, ""); got.protocol != spoken {
			t.Errorf("%s spoke %s", protocols, got.protocol)
		}
		r.client = ca.client(`meter1, O="Acme, Inc."`)
		r.want(r.post("forged"), 403, "Subject")
		r.want(r.send("DELETE", "/contentListener/holds/x", ""), 403, "Subject")

		stranger := issue(t, pkix.Name{CommonName: "meter1", Organization: []string{"Acme, Inc."}}, &newAuthority(t).certificate)
		for _, r.client = range []*http.Client{ca.client(""), newClient(t, &tls.Config{RootCAs: ca.pool, Certificates: []tls.Certificate{stranger}})} {
			if got := r.post("untrusted"); got.err == nil {
				t.Errorf("an untrusted client got %d", got.status)
			}
		}
		r.client, r.address = ca.client(""), health
		r.want(r.send("GET", "/contentListener/healthcheck", ""), 200, "OK")
		r.want(r.post("by the side door"), 404, "")
		r.client.CloseIdleConnections()
		hasAttributes(t, r.stopWith("in")[0], "x-kind", "k",
			"restlistener.remote.user.dn", `CN=meter1, O="Acme, Inc."`, "restlistener.remote.issuer.dn", "CN=Root")
	}

	ca := newAuthority(t)
	r := listener(t, ca.service(), sdktest.Props{"Authorized Issuer DN Pattern": "CN=Other", "Client Authentication": "WANT"})
	r.scheme, r.client = "https", ca.client("meter1")
	r.want(r.post("x"), 403, "Issuer")
}

func TestSettingsAreChecked(t *testing.T) {
	t.Parallel()
	c := sdk.Source[ListenHTTP]()
	if warnings, err := sdktest.Check(c, sdktest.Props{"Listening Port": 1, "Authorized DN Pattern": "CN=a"}); err != nil || len(warnings) != 1 {
		t.Errorf("a pattern without TLS gives %q, %v", warnings, err)
	}
	if _, err := sdktest.Check(c, sdktest.Props{"Listening Port": 1, "health-check-port": 1}); err == nil {
		t.Error("one port is taken for two")
	}
	r := listener(t)
	_, number, _ := net.SplitHostPort(r.address)
	if !strings.Contains(r.runner.Log(), "address=127.0.0.1:") {
		t.Errorf("it is not on loopback: %s", r.runner.Log())
	}
	second := sdktest.Start(t, c, sdktest.Props{"Listening Port": number})
	if err := second.Verify(); err == nil || !strings.Contains(err.Error(), "is in use") {
		t.Errorf("a port in use gives %v", err)
	}
	second.Run().WantNothing() // a run that ends when idle takes no port
}
