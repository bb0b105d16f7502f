package sftp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/crypto/ssh"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weirflow/weir/sdk"
)

// credentials are how to sign in. No key or agent of the machine's user is used unasked.
type credentials struct {
	// The user's password. It also answers a server that prompts for one (keyboard-interactive).
	Password sdk.Secret `prop:"Password,optional"`
	// The file of the user's private key, in OpenSSH's format or PEM.
	KeyFile sdk.Expr[string] `prop:"Private Key Path,optional"`
	// The private key itself, in place of a file. NiFi has no such property.
	Key sdk.Secret `prop:"Private Key,optional"`
	// The passphrase of the private key.
	Passphrase sdk.Secret `prop:"Private Key Passphrase,optional"`
}

func (c *credentials) checkCredentials() error {
	switch key := c.Key.Reveal(); {
	case key == "":
	case c.KeyFile.IsSet():
		return sdk.Invalid("Private Key", `cannot be set beside the "Private Key Path"`)
	default:
		if _, err := c.parseKey([]byte(key)); err != nil {
			return sdk.Invalid("Private Key", "cannot be used: %v", err)
		}
	}
	return nil
}

// maxKeySize is many times the largest key.
const maxKeySize = 1 << 20

// methods are tried in order, and a server may ask for several.
func (c *credentials) methods(keyFile string) (methods []ssh.AuthMethod, err error) {
	key := []byte(c.Key.Reveal())
	if keyFile != "" {
		if key, err = readStart(keyFile, maxKeySize); err != nil {
			return nil, fmt.Errorf("read the Private Key Path: %w", err)
		}
	}
	if len(key) > 0 || keyFile != "" {
		signer, err := c.parseKey(key)
		if err != nil {
			return nil, fmt.Errorf("the private key %q cannot be used: %w", keyFile, err)
		}
		methods = append(methods, ssh.PublicKeys(signer))
	}
	if password := c.Password.Reveal(); password != "" {
		methods = append(methods, ssh.Password(password), ssh.KeyboardInteractive(answerOnce(password)))
	}
	return methods, nil
}

func readStart(path string, most int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	start, err := io.ReadAll(io.LimitReader(file, most))
	return start, errors.Join(err, file.Close())
}

func (c *credentials) parseKey(saved []byte) (ssh.Signer, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	if err != nil {
		return nil, err
	}
	text = bytes.TrimSpace(text)
	if bytes.HasPrefix(text, []byte("PuTTY-User-Key-File")) {
		return nil, errors.New("it is in PuTTY's format; convert it with: puttygen KEY.ppk -O private-openssh -o KEY")
	}
	if _, _, _, _, err := ssh.ParseAuthorizedKey(text); err == nil {
		return nil, errors.New("it is a public key; the private one is the file without .pub")
	}
	signer, err := ssh.ParsePrivateKey(text)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); !locked {
		return signer, err
	}
	if c.Passphrase.Reveal() == "" {
		return nil, errors.New(`it is encrypted, and there is no "Private Key Passphrase"`)
	}
	return ssh.ParsePrivateKeyWithPassphrase(text, []byte(c.Passphrase.Reveal()))
}

var errPrompt = errors.New("the server asks for more than the password")

// answerOnce gives the password to the first hidden prompt. A server that asks again wants something else, such as a code.
func answerOnce(password string) ssh.KeyboardInteractiveChallenge {
	answered := false
	return func(_, _ string, questions []string, echoes []bool) ([]string, error) {
		switch {
		case len(questions) == 0:
			return nil, nil
		case answered || len(questions) > 1 || echoes[0]:
			return nil, fmt.Errorf("%w: %.100q", errPrompt, questions[len(questions)-1])
		}
		answered = true
		return []string{password}, nil
	}
}
