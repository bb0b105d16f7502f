package sftp

import (
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
	"golang.org/x/text/encoding/unicode"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func complained(r *sdktest.Runner, about string) bool { return strings.Contains(r.Log(), about) }

func (r remote) saved(content string) string {
	path := filepath.Join(r.t.TempDir(), "saved")
	r.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (r remote) publicKey(keyType string) ssh.PublicKey {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(r.HostKey(r.t, keyType)))
	r.must(err)
	return key
}

type attemptCase struct {
	settings props
	want     string // part of the error
}

func (r remote) try(cases map[string]attemptCase) {
	r.t.Helper()
	for name, c := range cases {
		err := r.list(c.settings).Verify()
		if (err == nil) != (c.want == "") || err != nil && (!strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), r.Password)) {
			r.t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestEachWayToSignIn(t *testing.T) {
	t.Parallel()
	r := newRemote(t, nil)
	text, err := os.ReadFile(r.ClientKey)
	r.must(err)
	raw, err := ssh.ParseRawPrivateKey(text)
	r.must(err)
	block, err := ssh.MarshalPrivateKeyWithPassphrase(raw, "", []byte("phrase"))
	r.must(err)
	locked := r.saved(string(pem.EncodeToMemory(block)))
	fromWindows, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(string(text), "\n", "\r\n"))
	r.must(err)
	key := func(path, passphrase any) props {
		return props{"Username": "by-key", "Password": nil, "Private Key Path": path, "Private Key Passphrase": passphrase}
	}
	r.try(map[string]attemptCase{
		"a prompt":             {props{"Username": "by-prompt"}, ""},
		"a key":                {key(r.ClientKey, nil), ""},
		"a key from Windows":   {key(r.saved(fromWindows), nil), ""},
		"a needless phrase":    {key(r.ClientKey, "phrase"), ""},
		"a locked key":         {key(locked, "phrase"), ""},
		"a key and a password": {props{"Username": "by-both", "Private Key": string(text)}, ""},
		"no phrase":            {key(locked, nil), `there is no "Private Key Passphrase"`},
		"a wrong phrase":       {key(locked, "wrong"), "password incorrect"},
		"the public key":       {key(r.ClientKey+".pub", nil), "it is a public key"},
		"PuTTY's key":          {key(r.saved("PuTTY-User-Key-File-3: ssh-ed25519\n"), nil), "puttygen"},
		"no such key":          {key(r.path("missing"), nil), "read the Private Key Path"},
		"nothing":              {props{"Password": nil}, "wants a sign-in"},
		"a wrong password":     {props{"Password": "wrong"}, "refuses the user, password or key"},
		"a wrong answer":       {props{"Username": "by-prompt", "Password": "wrong"}, "refuses the user, password or key"},
		"half of both":         {props{"Username": "by-both"}, "refuses the user, password or key"},
		"no such folder":       {props{"Remote Path": r.path("missing")}, "does not exist"},
	})
}

func TestOnlyAKnownHostIsTrusted(t *testing.T) {
	r := newRemote(t, nil)
	home := t.TempDir()
	t.Setenv("HOME", home)
	own := ssh.FingerprintSHA256(r.publicKey("ed25519"))
	stranger, err := os.ReadFile(r.ClientKey + ".pub")
	r.must(err)
	address := net.JoinHostPort(r.Host, r.Port)
	line := func(keyType string) string { return knownhosts.Line([]string{address}, r.publicKey(keyType)) + "\r\n" }
	file := func(content string) props { return props{"Host Key": nil, "Host Key File": r.saved(content)} }
	r.try(map[string]attemptCase{
		"unknown":             {props{"Host Key": nil}, "key is not known. If the server's owner confirms the fingerprint, add this to the step's properties: Host Key: " + own},
		"a fingerprint":       {props{"Host Key": own}, ""},
		"one of two":          {props{"Host Key": string(stranger) + "256 " + own + " root@host (ED25519)"}, ""},
		"its last key":        {props{"Host Key": ssh.FingerprintSHA256(r.publicKey("rsa"))}, ""},
		"another's key":       {props{"Host Key": string(stranger)}, "someone poses as the server"},
		"pinned, not strict":  {props{"Host Key": string(stranger), "Strict Host Key Checking": false}, "someone poses as the server"},
		"unchecked":           {props{"Host Key": nil, "Strict Host Key Checking": false}, ""},
		"a file":              {file(line("ecdsa")), ""},
		"a hashed name":       {file(knownhosts.HashHostname(knownhosts.Normalize(address)) + " " + r.HostKey(t, "ed25519")), ""},
		"another host's line": {file("other " + r.HostKey(t, "ed25519")), "is not known"},
		"a replaced key":      {file(knownhosts.Normalize(address) + " " + string(stranger)), "it has been replaced"},
		"a revoked key":       {file("@revoked " + line("ed25519") + line("ed25519")), "revoked"},
		"a byte order mark":   {file("\ufeff" + line("ed25519")), "byte order mark"},
		"no such file":        {props{"Host Key File": r.path("missing")}, "read the known hosts"},
	})
	r.must(os.Mkdir(filepath.Join(home, ".ssh"), 0o700))
	r.must(os.WriteFile(filepath.Join(home, ".ssh", "known_hosts"), []byte(line("ed25519")), 0o600))
	r.try(map[string]attemptCase{
		"the user's file": {props{"Host Key": nil}, ""},
		"a pin beside it": {props{"Host Key": string(stranger)}, "someone poses as the server"},
	})
	confined := connector{trust: trust{Strict: true}}
	r.must(confined.Confine())
	check, err := confined.keyCheck()
	r.must(err)
	wantText(t, check(address, &net.TCPAddr{}, r.publicKey("ed25519")), "is not known")

	unchecked := r.list(props{"Host Key": nil, "Strict Host Key Checking": false})
	unchecked.Run()
	wantText(t, unchecked.Log(), own)
}

func TestAlgorithmsAreThoseAllowed(t *testing.T) {
	t.Parallel()
	r := newRemote(t, nil)
	only := func(property, list string) props { return props{"Algorithm Negotiation": "CUSTOM", property: list} }
	r.try(map[string]attemptCase{
		"a cipher":            {only("Ciphers Allowed", "twofish256-ctr, aes256-ctr"), ""},
		"an old cipher":       {only("Ciphers Allowed", "3des-cbc"), "no common algorithm"},
		"an old exchange":     {only("Key Exchange Algorithms Allowed", "diffie-hellman-group1-sha1"), "no common algorithm"},
		"another type of key": {only("Key Algorithms Allowed", "rsa-sha2-512"), "its ssh-rsa key"},
	})
}

func TestBadSettingsAreRefusedByName(t *testing.T) {
	for want, settings := range map[string]props{
		"Hostname":                 {"Hostname": "sftp://host"},
		"neither a public key":     {"Host Key": "MD5:16:27:ac:a5:76:28:2d:36:63:1b:56:4d:eb:df:a6:48"},
		"not a whole SHA256":       {"Host Key": "SHA256:short"},
		"Private Key":              {"Private Key": "no key"},
		"names none that Weir has": {"Algorithm Negotiation": "CUSTOM", "Message Authentication Codes Allowed": "hmac-md5"},
		"does not compress":        {"Use Compression": true},
		"Proxy Host":               {"Proxy Type": "HTTP"},
	} {
		_, err := sdktest.Check(sdk.Sink[PutSFTP](), props{"Hostname": "host", "Username": "user"}, settings)
		wantText(t, err, want)
	}
	warnings, _ := sdktest.Check(sdk.Sink[PutSFTP](), props{"Hostname": "[::1]", "Username": "user", "Strict Host Key Checking": false})
	wantText(t, strings.Join(warnings, ""), "pose as the server")
}

func FuzzPins(f *testing.F) {
	f.Add("# a comment\n256 SHA256:uNiVztksCsDhcc0u9e8BujQXVUpKZIDTMczCvj3tD2s host (ED25519)")
	f.Add("host ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl")
	f.Fuzz(func(t *testing.T, text string) {
		var first, again pins
		if first.UnmarshalText([]byte(text)) != nil {
			return
		}
		if err := again.UnmarshalText([]byte(strings.Join(first, ","))); err != nil || len(again) != len(first) {
			t.Errorf("%q gave %q, and that %q, %v", text, first, again, err)
		}
	})
}

func TestAWrongPasswordPausesTheStepAndFailsNoFlowFile(t *testing.T) {
	t.Parallel()
	out := newRemote(t, nil)
	r := out.put(props{"Password": "wrong"}).Put("1", "filename", "a")
	result, err := r.Try()
	wantText(t, err, "refuses the user, password or key")
	result.WantNothing()
	r.Configure(out.settings(props{"Remote Path": out.Folder})).Restart().Run().Want("success", "1")
}

func (r remote) proxied() (*testserver.Proxy, props) {
	proxy := testserver.NewProxy(r.t, net.JoinHostPort(r.Host, r.Port))
	_, port, _ := net.SplitHostPort(proxy.Addr())
	return proxy, props{"Port": port, "Connection Timeout": "2 sec", "Data Timeout": "1 sec"}
}

func TestAStalledServerIsGivenUpAndTriedAgain(t *testing.T) {
	t.Parallel()
	out := newRemote(t, nil)
	proxy, settings := out.proxied()
	r := out.put(settings).Put("1", "filename", "a")
	live := r.Go()
	live.Await(func(got *sdktest.Result) bool { return len(got.Files("success")) == 1 })
	proxy.Stall()
	r.Put("2", "filename", "b")
	live.Await(func(*sdktest.Result) bool { return complained(r, "no answer within the Data Timeout") })
	wantText(t, out.put(settings).Verify(), "no sign-in within the Connection Timeout")
	proxy.Resume()
	live.Await(func(got *sdktest.Result) bool { return len(got.Files("success")) == 1 }).Want("success", "2")
	out.want(tree{"a": "1", "b": "2"})
}

func TestItConnectsThroughAProxy(t *testing.T) {
	t.Parallel()
	in := newRemote(t, tree{"a": "1"})
	tunnel := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "behind.test:22" || r.Header.Get("Proxy-Authorization") != "Basic dTpw" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		server, dialErr := new(net.Dialer).DialContext(r.Context(), "tcp", net.JoinHostPort(in.Host, in.Port))
		client, _, err := http.NewResponseController(w).Hijack()
		if err := errors.Join(dialErr, err); err != nil {
			t.Error(err)
			return
		}
		go func() { _, _ = io.Copy(client, io.MultiReader(strings.NewReader("HTTP/1.1 200 OK\r\n\r\n"), server)) }()
		_, _ = io.Copy(server, client)
		_, _ = server.Close(), client.Close()
	}))
	defer tunnel.Close()
	host, port, _ := net.SplitHostPort(tunnel.Listener.Addr().String())
	settings := props{"Hostname": "behind.test", "Port": 22, "Proxy Type": "HTTP", "Proxy Host": host, "Proxy Port": port}
	_, err := in.list(settings).Try()
	wantText(t, err, "407")
	settings["Http Proxy Username"], settings["Http Proxy Password"] = "u", "p"
	in.wantListed(in.list(settings).Run(), "a")
}

func TestAStoredAccountIsReadAsItWas(t *testing.T) {
	want := account{"::1", "2222", `corp\a@b`, "/keys/a #1"}
	const stored = "sftp://corp%5Ca%40b@[::1]:2222#/keys/a%20%231"
	if got, err := parseAccount(stored); got != want || err != nil || want.stored() != stored {
		t.Errorf("read %v, %v; wrote %s", got, err, want.stored())
	}
}
