package email

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net"
	"net/mail"
	"net/textproto"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/connectortest"
	"github.com/weirflow/weir/internal/kit/blanks"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

type trust struct{ config *tls.Config }

func (s trust) TLSConfig() *tls.Config { return s.config.Clone() }

func settings(t *testing.T, box testserver.Mailbox, own props) props {
	all := props{"SMTP Hostname": box.Host, "SMTP Port": box.Port, "From": "Weir <weir@example.com>", "To": box.Address}
	if box.User != "" {
		maps.Copy(all, props{"SMTP Username": box.User, "SMTP Password": box.Password, "SMTP START TLS": true, "SSL Context Service": trust{testserver.Certs(t).ClientTLS(t)}})
	}
	maps.Copy(all, own)
	return all
}

func start(t *testing.T, box testserver.Mailbox, own props) *sdktest.Runner {
	return sdktest.Start(t, sdk.Sink[PutEmail](), settings(t, box, own), sdktest.GiveUp(time.Minute))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func want(t *testing.T, got any, text string) {
	t.Helper()
	if fmt.Sprint(got) != text {
		t.Errorf("got %.300q, want %.300q", fmt.Sprint(got), text)
	}
}

func mentions(t *testing.T, got any, part string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), part) {
		t.Errorf("%.500q lacks %q", fmt.Sprint(got), part)
	}
}

func TestAsASink(t *testing.T) {
	t.Parallel()
	connectortest.Sinks(t, func(t *testing.T) connectortest.Sink {
		box := testserver.PrivateMail(t, false, "--smtp-allowed-recipients", `@example\.com$`)
		return connectortest.Sink{
			Component: sdk.Sink[PutEmail](), Server: box, AnyOrder: true,
			Settings: []sdktest.Setting{settings(t, box, props{"CC": "${cc}", "FlowFile Content as Message": true})},
			Good:     func(item string) sdktest.File { return sdktest.File{Content: item} },
			Bad:      sdktest.File{Content: "item-9999", Attributes: map[string]string{"cc": "a@example.org"}},
			Stored: func() (items []string) {
				for _, letter := range box.Letters() {
					items = append(items, connectortest.ItemsIn(letter.Text)...)
				}
				return items
			},
		}
	})
}

func TestAnAttributeAddsNoHeader(t *testing.T) {
	t.Parallel()
	box, content := testserver.Mail(t), strings.Repeat("\x00\xff.\r\n.\n", 200_001)
	const hostile = "é =?x?b?y?=\r\nBcc: other@example.com"
	start(t, box, props{
		"Subject": "${v}", "To": `"${v}" <` + box.Address + ">", "BCC": "blind@example.com", "Message": "<b>${h}</b>\n.\n", "Content Type": "text/html",
		"Attach File": true, "Attributes to Send as Headers Regular Expression": "[A-Z].*", "Include All Attributes In Message": true,
	}).Put(content, "v", hostile, "h", "<i>", "X-Own", hostile, "Cc", "other@example.com", "filename", "../é\"\r\nX: 1", "mime.type", "a/b\r\nX: 1").Run().One("success")
	letter := box.Letters()[0]
	want(t, []any{letter.Subject, letter.To, letter.Cc, letter.Bcc}, fmt.Sprintf("[%s [{%s}] [] [{blind@example.com}]]", oneLine(hostile), box.Address))
	mentions(t, letter.HTML, "<b>&lt;i&gt;</b>\r\n.\r\n")
	mentions(t, letter.HTML, "h = &#39;&lt;i&gt;&#39;")

	message := must(mail.ReadMessage(strings.NewReader(box.Source(letter))))
	want(t, must(new(mime.WordDecoder).DecodeHeader(message.Header.Get("X-Own"))), oneLine(hostile))
	_, parameters, _ := mime.ParseMediaType(message.Header.Get("Content-Type"))
	parts := multipart.NewReader(message.Body, parameters["boundary"])
	must(parts.NextPart())
	attachment := must(parts.NextPart())
	want(t, []any{attachment.FileName(), attachment.Header.Get("Content-Type"), len(attachment.Header)}, `[.._é" X: 1 application/octet-stream 3]`)
	want(t, string(must(io.ReadAll(base64.NewDecoder(base64.StdEncoding, attachment)))), content)
}

func TestAnAttributeAddsNoRecipient(t *testing.T) {
	t.Parallel()
	box := testserver.Mail(t)
	r := start(t, box, props{"CC": "${one}; ${user:replaceNull('u')}@example.com"})
	r.Put("1", "one", "a@example.com, b@example.com").Put("2", "one", "a@example.com\r\nBcc: b@example.com").Put("3", "one", "g: a@example.com, b@example.com;")
	r.Put("4", "user", "a@example.org, b").Put("5", "user", "a%example.org").Put("6", "one", `"Doe, J" <j@example.com>`)
	mentions(t, r.Run().Want("failure", "1", "2", "3", "4", "5").Files("failure")[0].Reason, "Address Lists in Expressions")
	start(t, box, props{"CC": "${list}", "Address Lists in Expressions": true}).Put("", "list", "a@example.com; b@example.com,").Run()
	letters := box.Letters()
	want(t, len(letters), "2")
	mentions(t, letters, "[{j@example.com} {u@example.com}]")
	mentions(t, letters, "[{a@example.com} {b@example.com}]")
}

func TestAnEncodedNameAddsNoHeader(t *testing.T) {
	t.Parallel()
	box := testserver.Mail(t)
	const hostile = "=?utf-8?q?a=0D=0ABcc=3A_other=40example.com=0D=0AX=3A?= <a@example.com>"
	start(t, box, props{"From": "${v}", "CC": "${v}", "Reply-To": "${v}"}).Put("", "v", hostile).Run().One("success")
	letter := box.Letters()[0]
	want(t, []any{letter.Cc, letter.Bcc}, "[[{a@example.com}] []]")
	want(t, must(mail.ReadMessage(strings.NewReader(box.Source(letter)))).Header["X"], "[]")
}

func FuzzAValueStaysInItsDomain(f *testing.F) {
	f.Add("a\"<", "b")
	f.Fuzz(func(t *testing.T, name, user string) {
		want(t, len(strings.Join(splitList(name), ",")), fmt.Sprint(len(name)))
		if address, err := parse(blanks.Form{Text: "\x00 <\x00@example.com>", Values: []string{name, user}}); err == nil {
			if address.Address != user+"@example.com" || strings.ContainsAny(address.String(), "\r\n") {
				t.Errorf("got %q", address)
			}
		}
	})
}

func TestTLSFromTheStartAndOtherCharacterSets(t *testing.T) {
	t.Parallel()
	box := testserver.PrivateMail(t, true)
	start(t, box, props{"SMTP START TLS": false, "FlowFile Content as Message": true, "Input Character Set": "ISO-8859-1"}).Put("caf\xe9\n").Run()
	want(t, box.Letters()[0].Text, "café\n")
}

func TestWrongSettingsFailNoData(t *testing.T) {
	t.Parallel()
	shared, plain := testserver.Mail(t), testserver.PrivateMail(t, false, "--smtp-allowed-recipients", "nobody")
	untrusting := shared
	untrusting.User = ""
	for cause, r := range map[string]*sdktest.Runner{
		"535":              start(t, shared, props{"SMTP Password": "wrong"}),
		"530":              start(t, untrusting, nil),
		"certificate":      start(t, untrusting, props{"SMTP START TLS": true}),
		"support STARTTLS": start(t, plain, props{"SMTP START TLS": true}),
		"550":              start(t, plain, nil),
	} {
		result, err := r.Put("good").Try()
		mentions(t, err, cause)
		result.WantNothing()
	}
	mentions(t, start(t, shared, props{"SMTP Password": "wrong"}).Verify(), "535")
	_, err := sdktest.Check(sdk.Sink[PutEmail](), settings(t, plain, props{"mail.smtp.ssl.trust": "*"}))
	mentions(t, err, "mail.smtp.ssl.trust")
}

func TestAStalledServer(t *testing.T) {
	t.Parallel()
	box := testserver.Mail(t)
	proxy := testserver.NewProxy(t, net.JoinHostPort(box.Host, fmt.Sprint(box.Port)))
	_, port, _ := net.SplitHostPort(proxy.Addr())
	proxy.Stall()
	r := start(t, box, props{"SMTP Port": port, "SMTP Socket Factory": plainFactory, "mail.smtp.timeout": 2000})
	live := r.Put("1").Go()
	live.Await(func(*sdktest.Result) bool { return strings.Contains(r.Log(), "timeout") })
	proxy.Resume()
	live.Await(func(r *sdktest.Result) bool { return len(r.Files("success")) == 1 })
}

type tokens struct{ current string }

func (s *tokens) AccessToken(context.Context) (string, error) { return s.current, nil }
func (s *tokens) RejectToken(string)                          { s.current = "t0ken" }

// Mailpit has no XOAUTH2, and cannot refuse just once.
func TestXOAUTH2AndRepliesToTheContent(t *testing.T) {
	t.Parallel()
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	var letters atomic.Int32
	serve := func(c *textproto.Conn) {
		defer c.Close() //nolint:errcheck // the test sees what matters
		for reply, signedIn := "220 hello", false; c.PrintfLine("%s", reply) == nil; {
			switch line, err := c.ReadLine(); {
			case err != nil:
				return
			case strings.HasPrefix(line, "EHLO"):
				reply = "250-hello\r\n250 AUTH PLAIN XOAUTH2"
			case line == "AUTH XOAUTH2 "+base64.StdEncoding.EncodeToString([]byte("user=u\x01auth=Bearer t0ken\x01\x01")):
				reply, signedIn = "235 welcome", true
			case !signedIn:
				reply = "535 no"
			case line == "DATA":
				_ = c.PrintfLine("354 go on")
				_, _ = c.ReadDotBytes()
				reply = []string{"451 later", "554 spam", "250 taken"}[letters.Add(1)-1]
			default:
				reply = "250 fine"
			}
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(textproto.NewConn(conn))
		}
	}()
	box := testserver.Mailbox{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, Address: "a@example.com"}
	r := start(t, box, props{
		"Authorization Mode": "oauth-based-authorization-mode", "OAuth2 Access Token Provider": &tokens{"revoked"}, "SMTP Username": "u", "SMTP Socket Factory": plainFactory,
	})
	mentions(t, r.Put("1").Put("2").Run().Want("failure", "1").Want("success", "2").One("failure").Reason, "554")
}
