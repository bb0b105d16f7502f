package testserver

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Mailbox is an address of the test's own at a Mailpit.
type Mailbox struct {
	Host           string
	Port           int
	User, Password string
	// CA signed the server's certificate.
	CA      string
	Address string

	t   testing.TB
	api string
	// A private server has these too.
	command []string
	running **exec.Cmd
}

// Letter is a message as a mail program shows it.
type Letter struct {
	ID, Subject, Text, HTML string
	To, Cc, Bcc             []struct{ Address string }
}

// Mail returns a mailbox at the shared server, which wants STARTTLS and a sign-in.
func Mail(t testing.TB) Mailbox {
	t.Helper()
	smtp, err := url.Parse(lookup(t, "WEIR_TEST_SMTP", "mailpit"))
	must(t, "read WEIR_TEST_SMTP", err)
	box := mailbox(t, smtp.Host, lookup(t, "WEIR_TEST_MAILPIT", "mailpit"))
	box.User = smtp.User.Username()
	box.Password, _ = smtp.User.Password()
	return box
}

// PrivateMail returns a mailbox at a server of the test's own, which ends at clean-up. With tls it speaks nothing else
// and takes any sign-in, and without it has no certificate.
func PrivateMail(t testing.TB, tls bool, flags ...string) Mailbox {
	t.Helper()
	program, smtp, api := lookup(t, "WEIR_TEST_MAILPIT_PROGRAM", "mailpit"), FreeAddress(t), FreeAddress(t)
	box := mailbox(t, smtp, api)
	server := exec.Command(program, "--database", filepath.Join(t.TempDir(), "mail.db"), "--disable-version-check", "--smtp-disable-rdns", "--smtp", smtp, "--listen", api)
	if certs := filepath.Dir(box.CA); tls {
		box.User, box.Password = "weir", "any"
		server.Args = append(server.Args, "--smtp-require-tls", "--smtp-auth-accept-any",
			"--smtp-tls-cert", filepath.Join(certs, "server.pem"), "--smtp-tls-key", filepath.Join(certs, "server-key.pem"))
	}
	box.command, box.running = append(server.Args, flags...), new(*exec.Cmd)
	t.Cleanup(box.Stop)
	box.Start()
	return box
}

// Start starts a private server, with its ports and its letters.
func (m Mailbox) Start() {
	m.t.Helper()
	server := exec.Command(m.command[0], m.command[1:]...)
	must(m.t, "start Mailpit", server.Start())
	*m.running = server
	ctx, cancel := adminContext()
	defer cancel()
	for _, flag := range []string{"--smtp", "--listen"} {
		must(m.t, "wait for Mailpit", awaitPort(ctx, m.command[slices.Index(m.command, flag)+1]))
	}
}

// Stop kills a private server.
func (m Mailbox) Stop() {
	if server := *m.running; server != nil {
		_, _, *m.running = server.Process.Kill(), server.Wait(), nil // it ends by the signal
	}
}

// Source returns a letter as it arrived.
func (m Mailbox) Source(l Letter) string {
	m.t.Helper()
	reply, err := http.Get(m.api + "message/" + l.ID + "/raw")
	must(m.t, "ask Mailpit", err)
	defer func() { _ = reply.Body.Close() }()
	text, err := io.ReadAll(reply.Body)
	must(m.t, "read Mailpit's answer", err)
	return string(text)
}

func mailbox(t testing.TB, smtp, api string) Mailbox {
	t.Helper()
	host, port, _ := net.SplitHostPort(smtp)
	number, err := strconv.Atoi(port)
	must(t, "read the SMTP port", err)
	return Mailbox{Host: host, Port: number, CA: Certs(t).CA, Address: uniqueName() + "@example.com", t: t, api: "http://" + api + "/api/v1/"}
}

// Letters returns all that have come, oldest first.
func (m Mailbox) Letters() []Letter {
	m.t.Helper()
	var found struct{ Messages []Letter }
	m.get("search?limit=500&query="+url.QueryEscape("to:"+m.Address), &found)
	for i := range found.Messages {
		letter := &found.Messages[i]
		m.get("message/"+letter.ID, letter)
		letter.Text = strings.ReplaceAll(letter.Text, "\r\n", "\n")
	}
	slices.Reverse(found.Messages)
	return found.Messages
}

func (m Mailbox) get(path string, into any) {
	m.t.Helper()
	reply, err := http.Get(m.api + path)
	must(m.t, "ask Mailpit", err)
	defer func() { _ = reply.Body.Close() }()
	must(m.t, "read Mailpit's answer", json.NewDecoder(reply.Body).Decode(into))
}
