package sftp

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/weirflow/weir/sdk"
)

// algorithms are those that a connection may use.
type algorithms struct {
	// CUSTOM takes the four lists of algorithms. They can narrow the choice, or allow an old one that a server needs.
	Negotiation string `prop:"Algorithm Negotiation" default:"DEFAULT" values:"DEFAULT|CUSTOM"`
	// The ciphers to allow, with commas between them, such as aes256-gcm@openssh.com.
	Ciphers string `prop:"Ciphers Allowed,optional,env" when:"Algorithm Negotiation=CUSTOM"`
	// The algorithms of the server's key to allow, such as ssh-ed25519.
	HostKeys string `prop:"Key Algorithms Allowed,optional,env" when:"Algorithm Negotiation=CUSTOM"`
	// The key exchanges to allow, such as curve25519-sha256.
	Exchanges string `prop:"Key Exchange Algorithms Allowed,optional,env" when:"Algorithm Negotiation=CUSTOM"`
	// The message authentication codes to allow, such as hmac-sha2-256.
	MACs string `prop:"Message Authentication Codes Allowed,optional,env" when:"Algorithm Negotiation=CUSTOM"`

	allowed  ssh.Config
	hostKeys []string
}

func (a *algorithms) checkAlgorithms() error {
	sound, weak := ssh.SupportedAlgorithms(), ssh.InsecureAlgorithms()
	var problems []error
	choose := func(property, list string, known ...[]string) (chosen []string) {
		var lacking []string
		all := slices.Concat(known...)
		for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune(", \t\r\n", r) }) {
			if slices.Contains(all, name) {
				chosen = append(chosen, name)
			} else {
				lacking = append(lacking, name)
			}
		}
		if lacking != nil && chosen == nil {
			problems = append(problems, sdk.Invalid(property, "names none that Weir has, which are %s", strings.Join(all, ", ")))
		} else if lacking != nil {
			problems = append(problems, sdk.Warning(property, "names some that Weir lacks, so only the others are offered: %s", strings.Join(lacking, ", ")))
		}
		return chosen
	}
	a.allowed = ssh.Config{
		Ciphers:      choose("Ciphers Allowed", a.Ciphers, sound.Ciphers, weak.Ciphers),
		KeyExchanges: choose("Key Exchange Algorithms Allowed", a.Exchanges, sound.KeyExchanges, weak.KeyExchanges, []string{"curve25519-sha256@libssh.org"}),
		MACs:         choose("Message Authentication Codes Allowed", a.MACs, sound.MACs, weak.MACs),
	}
	if a.hostKeys = choose("Key Algorithms Allowed", a.HostKeys, sound.HostKeys, weak.HostKeys); a.hostKeys == nil {
		// As in OpenSSH, so that the key which comes first is the one that people have seen.
		a.hostKeys = []string{
			ssh.CertAlgoED25519v01, ssh.CertAlgoECDSA256v01, ssh.CertAlgoECDSA384v01, ssh.CertAlgoECDSA521v01, ssh.CertAlgoRSASHA512v01, ssh.CertAlgoRSASHA256v01,
			ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA,
		}
	}
	return errors.Join(problems...)
}

// without returns the host key algorithms that do not lead to this type of key. An RSA key has three.
func without(algorithms []string, key ssh.PublicKey) []string {
	asType := strings.NewReplacer(ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSA)
	return slices.DeleteFunc(slices.Clone(algorithms), func(name string) bool { return asType.Replace(name) == key.Type() })
}
