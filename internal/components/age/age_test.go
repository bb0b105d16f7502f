package age_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	library "filippo.io/age"

	"github.com/weirflow/weir/internal/components/age"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

var encrypt, decrypt = sdk.Transform[age.EncryptContentAge](), sdk.Transform[age.DecryptContentAge]()

// A pair that protects nothing, and "hello" as the age command encrypted it for that pair.
const (
	public  = "age1anvn7lu27xxfkydshlwgtxz7rhwreym7trvhss7cknkjwr4c9fmsr2psxc"
	private = "AGE-SECRET-KEY-1L2TVU796VAE3UC2VP39WU6HYWMEAQRMQ980P799Y292VUMWRNJDQR23ESY"
	hello   = `-----BEGIN AGE ENCRYPTED FILE-----
YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSB2WXBXNjhleWI3ekZJSjY3
SUhOTnI1RXkxVlRJWmQzRnFQdDhDYWxWRzBVCmE1NGhQUGpBcGZMMzdnWm1tUWMy
TWVSSnBmYzAyWjRwVmRMM04yZWNiREkKLS0tIFZreDJibHpDaFNQRXYwWis0NXBQ
ZDBYT1ovU0pabGphelhZTDJCQTdyOFEKP9xoFQzdUoYeqcr+ED1cE/VUG3/DlQWL
80LuC6+XnoWqLzbCgNg=
-----END AGE ENCRYPTED FILE-----
`
)

func stranger(t *testing.T) *library.X25519Identity {
	identity, err := library.GenerateX25519Identity() //nolint:staticcheck // the kind that NiFi has
	if err != nil {
		t.Fatal(err)
	}
	return identity
}

func TestItReadsWhatTheCommandWroteAndAnEditorSaved(t *testing.T) {
	sdktest.Start(t, decrypt, props{"Private Key Identities": private}).
		Put(hello).Put("\ufeff"+strings.ReplaceAll("\n"+hello, "\n", "\r\n")).Run().Want("success", "hello\n", "hello\n")
}

func TestEachRecipientCanRead(t *testing.T) {
	other, large := stranger(t), strings.Repeat("0123456789", 500_000)
	for encoding, start := range map[string]string{"BINARY": "age-encryption.org/v1\n", "ASCII": "-----BEGIN AGE ENCRYPTED FILE-----\n"} {
		sealed := sdktest.Start(t, encrypt, props{"File Encoding": encoding, "Public Key Recipients": "# two\n" + public + " \r\n\n" + other.Recipient().String()}).
			Put("").Put(large).Run().Files("success")
		for i, key := range []string{private, other.String()} {
			got := sdktest.Start(t, decrypt, props{"Private Key Identities": key}).PutFile(sealed[i]).Run().One("success")
			if !strings.HasPrefix(sealed[i].Content, start) || got.Content != []string{"", large}[i] {
				t.Errorf("%s: %.40q gave %d bytes", encoding, sealed[i].Content, len(got.Content))
			}
		}
	}
}

func TestPostQuantumKeysWorkOnlyAmongThemselves(t *testing.T) {
	key, err := library.GenerateHybridIdentity()
	if err != nil {
		t.Fatal(err)
	}
	sealed := sdktest.Start(t, encrypt, props{"Public Key Recipients": key.Recipient().String()}).Put("hello").Run().One("success")
	sdktest.Start(t, decrypt, props{"Private Key Identities": key.String()}).PutFile(sealed).Run().Want("success", "hello")
	if err := sdktest.Start(t, encrypt, props{"Public Key Recipients": key.Recipient().String() + "\n" + public}).Verify(); err == nil {
		t.Error("the two kinds were mixed")
	}
}

func TestNothingOfBadContentIsPassedOn(t *testing.T) {
	seal := func(key string) string {
		return sdktest.Start(t, encrypt, props{"Public Key Recipients": key}).Put(strings.Repeat("a", 100_000)).Run().One("success").Content
	}
	sealed, r := seal(public), sdktest.Start(t, decrypt, props{"Private Key Identities": private})
	for content, reason := range map[string]string{
		sealed[:len(sealed)-1]: "cut short", sealed + "a": "damaged", sealed[:40]: "damaged", hello[:100]: "damaged",
		seal(stranger(t).Recipient().String()): "none of the private keys", "a card number": "not encrypted", "": "not encrypted",
	} {
		failed := r.Put(content).Run().Want("success").One("failure")
		if failed.Content != content || !strings.Contains(failed.Reason, reason) || strings.Contains(failed.Reason, "card") {
			t.Errorf("%d bytes failed because %s; want %q", len(content), failed.Reason, reason)
		}
	}
}

func TestKeysInFiles(t *testing.T) {
	file := func(text string) string {
		path := filepath.Join(t.TempDir(), "keys.txt")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	identities := func(files string) *sdktest.Runner {
		return sdktest.Start(t, decrypt, props{"Private Key Source": "RESOURCES", "Private Key Identity Resources": files})
	}
	sealed := sdktest.Start(t, encrypt, props{"Public Key Source": "RESOURCES", "Public Key Recipient Resources": "file://" + file(public)}).
		Put("hello").Run().One("success")
	identities(file(stranger(t).String())+", "+file("\ufeff# created: today\r\n"+private+"\r\n")).PutFile(sealed).Run().Want("success", "hello")

	for files, reason := range map[string]string{file("#\n" + private[:70]): "line 2", file("# none"): "must have", file("") + ".gone": "keys.txt.gone"} {
		if err := identities(files).Verify(); err == nil || !strings.Contains(err.Error(), reason) || strings.Contains(err.Error(), private[20:40]) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

func TestABadKeyIsRefusedAndNotShown(t *testing.T) {
	for reason, settings := range map[string]props{
		"line 2":       {"Public Key Recipients": public + "\n" + private},
		"has a key":    {"Public Key Source": "RESOURCES", "Public Key Recipient Resources": private},
		"from files":   {"Public Key Source": "RESOURCES", "Public Key Recipient Resources": "https://example.test/keys"},
		"must name a ": {"Public Key Source": "RESOURCES", "Public Key Recipient Resources": ","},
	} {
		if _, err := sdktest.Check(encrypt, settings); err == nil || !strings.Contains(err.Error(), reason) || strings.Contains(err.Error(), private[20:40]) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}
