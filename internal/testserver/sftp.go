package testserver

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"
)

// SFTPServer is OpenSSH, with a folder of the test's own. Its users are by-password, by-prompt (keyboard-interactive),
// by-key, and by-both (key and password).
type SFTPServer struct {
	Host, Port, Password string
	// Folder is on this machine too, at the same path. It is in the users' home, and open to all.
	Folder string
	// ClientKey is the file of the users' private key.
	ClientKey string

	settings string
}

// SFTP returns the server of `scripts/services up sftp`.
func SFTP(t testing.TB) SFTPServer {
	t.Helper()
	address, err := url.Parse(lookup(t, "WEIR_TEST_SFTP", "sftp"))
	must(t, "read WEIR_TEST_SFTP", err)
	s := SFTPServer{Host: address.Hostname(), Port: address.Port(), Folder: filepath.Join(address.Path, uniqueName()), settings: filepath.Dir(address.Path)}
	s.Password, _ = address.User.Password()
	s.ClientKey = filepath.Join(s.settings, "client_key")
	must(t, "make a folder", os.Mkdir(s.Folder, 0o700))
	must(t, "open the folder to the server", os.Chmod(s.Folder, 0o777)) //nolint:gosec // the server runs as another user
	t.Cleanup(func() { must(t, "remove the folder", os.RemoveAll(s.Folder)) })
	return s
}

// HostKey returns the server's public key of a type: ed25519, ecdsa or rsa.
func (s SFTPServer) HostKey(t testing.TB, keyType string) string {
	t.Helper()
	line, err := os.ReadFile(filepath.Join(s.settings, "host_"+keyType+".pub"))
	must(t, "read the host key", err)
	return string(line)
}
