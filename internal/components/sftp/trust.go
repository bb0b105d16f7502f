package sftp

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/weirflow/weir/sdk"
)

// trust is how a server proves that it is the one that was meant.
type trust struct {
	// Whether to refuse a server whose key is not known. It is known from the Host Key or the Host Key File, or if there
	// is neither, from ~/.ssh/known_hosts. NiFi's default is false, with which anyone on the way can pose as the server.
	Strict bool `prop:"Strict Host Key Checking" default:"true"`
	// The keys to trust, with commas or line breaks between them: fingerprints such as SHA256:uNiVztks..., or public keys.
	// They are checked even without Strict Host Key Checking. NiFi has no such property.
	Pinned pins `prop:"Host Key,optional"`
	// A file of known hosts, in OpenSSH's format. It is checked even without Strict Host Key Checking.
	KnownHosts string `prop:"Host Key File,optional,env"`
}

// pins are SHA-256 fingerprints.
type pins []string

// UnmarshalText also takes whole lines of ssh-keygen -l, ssh-keyscan and a .pub file.
func (p *pins) UnmarshalText(text []byte) error {
	*p = nil
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		before := len(*p)
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t,", r) }) {
			digest, isFingerprint := strings.CutPrefix(word, "SHA256:")
			digest = strings.TrimRight(digest, "=")
			decoded, _ := base64.RawStdEncoding.DecodeString(digest) // any other word is a name or a comment
			if key, err := ssh.ParsePublicKey(decoded); err == nil {
				*p = append(*p, ssh.FingerprintSHA256(key))
			} else if isFingerprint && len(decoded) == 32 {
				*p = append(*p, "SHA256:"+digest)
			} else if isFingerprint || strings.HasPrefix(word, "@") {
				return fmt.Errorf("%.80q is not a whole SHA256 fingerprint", word)
			}
		}
		if len(*p) == before {
			return fmt.Errorf("%.40q is neither a public key nor a fingerprint that starts with SHA256:, as ssh-keygen -l prints", line)
		}
	}
	return nil
}

func (t *trust) namesKeys() bool { return len(t.Pinned) > 0 || t.KnownHosts != "" }

func (t *trust) checkTrust() error {
	if !t.Strict && !t.namesKeys() {
		return sdk.Warning("Strict Host Key Checking", `is false, so anyone on the way can pose as the server; set the "Host Key" to its fingerprint`)
	}
	return nil
}

// untrustedError tells what to write if the key is right after all.
type untrustedError struct {
	key     ssh.PublicKey
	differs bool // from those that are known
}

func (e *untrustedError) Error() string {
	problem := "is not known"
	if e.differs {
		problem = "is not one that is trusted: it has been replaced, or someone poses as the server"
	}
	return fmt.Sprintf("its %s key %s. If the server's owner confirms the fingerprint, add this to the step's properties: Host Key: %s",
		e.key.Type(), problem, ssh.FingerprintSHA256(plain(e.key)))
}

func plain(key ssh.PublicKey) ssh.PublicKey {
	if certificate, ok := key.(*ssh.Certificate); ok {
		return certificate.Key
	}
	return key
}

// keyCheck reads the file of known hosts anew, so that a step can be resumed once that is mended.
func (c *connector) keyCheck() (ssh.HostKeyCallback, error) {
	if !c.Strict && !c.namesKeys() {
		return func(address string, _ net.Addr, key ssh.PublicKey) error {
			c.warned.Do(func() {
				c.log.Warn(`The server's key is not checked; set the "Host Key" to its fingerprint`, "server", address, "fingerprint", ssh.FingerprintSHA256(plain(key)))
			})
			return nil
		}, nil
	}
	inFile, err := c.readKnownHosts()
	return func(address string, remote net.Addr, key ssh.PublicKey) error {
		err := inFile(address, remote, key)
		if revoked, ok := errors.AsType[*knownhosts.RevokedError](err); ok {
			return sdk.Pause(fmt.Errorf("its key is revoked in %s, line %d", revoked.Revoked.Filename, revoked.Revoked.Line))
		}
		if err == nil || slices.Contains(c.Pinned, ssh.FingerprintSHA256(plain(key))) {
			return nil
		}
		others, _ := errors.AsType[*knownhosts.KeyError](err)
		return &untrustedError{key, len(c.Pinned) > 0 || others != nil && len(others.Want) > 0}
	}, err
}

func (c *connector) readKnownHosts() (ssh.HostKeyCallback, error) {
	path := c.KnownHosts
	if home, err := os.UserHomeDir(); err == nil && !c.namesKeys() && !c.confined {
		path = filepath.Join(home, ".ssh", "known_hosts")
	}
	start, err := readStart(path, 3)
	switch {
	case path == "" || c.KnownHosts == "" && errors.Is(err, fs.ErrNotExist):
		return knownhosts.New()
	case err != nil:
		return nil, fmt.Errorf("read the known hosts: %w", err)
	case bytes.HasPrefix(start, []byte("\xef\xbb\xbf")) || bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff")):
		return nil, fmt.Errorf("%s starts with a byte order mark, which OpenSSH's format does not allow; save it as plain ASCII", path)
	}
	return knownhosts.New(path)
}
