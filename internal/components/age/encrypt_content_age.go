package age

import (
	"context"
	"io"

	"filippo.io/age"
	"filippo.io/age/armor"

	"github.com/weirflow/weir/internal/kit/streams"
	"github.com/weirflow/weir/sdk"
)

// EncryptContentAge encrypts content of any size in the age format, so that any one of its recipients can read it.
//
// age-keygen makes a pair of keys. X25519 keys, which NiFi uses, would not withstand a quantum computer. Post-quantum
// ones, which start with age1pq1, work too, but not beside the others. Attributes are not encrypted.
type EncryptContentAge struct {
	// ASCII is age's armor, which is text and a third larger.
	Encoding string `prop:"File Encoding" values:"BINARY|ASCII" default:"BINARY"`
	// Whether the keys stand in a property or in files.
	Source string `prop:"Public Key Source" values:"PROPERTIES|RESOURCES" default:"PROPERTIES"`
	// Public keys, which start with age1, one to a line. A line that starts with # is a comment.
	Keys sdk.Secret `prop:"Public Key Recipients" when:"Public Key Source=PROPERTIES"`
	// Files of such lines, separated by commas. They are read when the flow starts.
	Files string `prop:"Public Key Recipient Resources" when:"Public Key Source=RESOURCES"`

	// FlowFiles with their content encrypted.
	Success sdk.Rel
	// FlowFiles whose content cannot be read.
	Failure sdk.Rel

	recipients []age.Recipient
}

func publicKeys() keyKind[age.Recipient] {
	parse := age.ParseRecipients //nolint:staticcheck // its successor refuses X25519, the only kind of key that NiFi has
	return keyKind[age.Recipient]{parse, "a public key, as age1… is", "Public Key Recipients", "Public Key Recipient Resources"}
}

func (p *EncryptContentAge) Confine() error { return publicKeys().confine(p.Files) }

func (p *EncryptContentAge) Validate() (err error) {
	p.recipients, err = publicKeys().check(p.Source, p.Keys, p.Files)
	return err
}

func (p *EncryptContentAge) Open(ctx context.Context, _ *sdk.Env) error { return p.Verify(ctx) }

func (p *EncryptContentAge) Verify(context.Context) (err error) {
	if p.Source == fromFiles {
		if p.recipients, err = publicKeys().inFiles(p.Files); err != nil {
			return err
		}
	}
	// Kinds of key that cannot be mixed should stop the flow, and not fail each FlowFile.
	_, err = age.Encrypt(io.Discard, p.recipients...)
	return err
}

func (p *EncryptContentAge) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	encrypt := func(to io.Writer) error {
		w, err := age.Encrypt(to, p.recipients...)
		if err != nil {
			return err
		}
		return streams.CopyAndClose(w, streams.Open(ctx, f))
	}
	if p.Encoding == "BINARY" {
		return p.Success, f.Write(encrypt)
	}
	return p.Success, f.Write(func(to io.Writer) error {
		armored := armor.NewWriter(to)
		if err := encrypt(armored); err != nil {
			return err
		}
		return armored.Close()
	})
}
