package age

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"filippo.io/age"
	"filippo.io/age/armor"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/kit/streams"
	"github.com/weirflow/weir/sdk"
)

// DecryptContentAge decrypts content of any size that is in the age format, with or without armor.
//
// Content that was changed or cut short fails whole, so no part of it is passed on.
type DecryptContentAge struct {
	// Whether the keys stand in a property or in files.
	Source string `prop:"Private Key Source" values:"PROPERTIES|RESOURCES" default:"PROPERTIES"`
	// Private keys, which start with AGE-SECRET-KEY-, one to a line. A line that starts with # is a comment.
	Keys sdk.Secret `prop:"Private Key Identities" when:"Private Key Source=PROPERTIES"`
	// Files of such lines, as age-keygen writes them, separated by commas. They are read when the flow starts.
	Files string `prop:"Private Key Identity Resources" when:"Private Key Source=RESOURCES"`

	// FlowFiles with their content decrypted.
	Success sdk.Rel
	// FlowFiles that are not encrypted, are for another key, or are damaged.
	Failure sdk.Rel

	identities []age.Identity
}

func privateKeys() keyKind[age.Identity] {
	return keyKind[age.Identity]{age.ParseIdentities, "a private key, as AGE-SECRET-KEY-1… is", "Private Key Identities", "Private Key Identity Resources"}
}

func (p *DecryptContentAge) Confine() error { return privateKeys().confine(p.Files) }

func (p *DecryptContentAge) Validate() (err error) {
	p.identities, err = privateKeys().check(p.Source, p.Keys, p.Files)
	return err
}

func (p *DecryptContentAge) Open(ctx context.Context, _ *sdk.Env) error { return p.Verify(ctx) }

func (p *DecryptContentAge) Verify(context.Context) (err error) {
	if p.Source == fromFiles {
		p.identities, err = privateKeys().inFiles(p.Files)
	}
	return err
}

func (p *DecryptContentAge) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	sealed, err := withoutArmor(ctx, f)
	if err != nil {
		return p.Failure, err
	}
	plain, err := age.Decrypt(sealed, p.identities...)
	if _, foreign := errors.AsType[*age.NoIdentityMatchError](err); foreign {
		return p.Failure, errors.New("the content is encrypted for none of the private keys")
	}
	if err == nil {
		err = f.Write(func(w io.Writer) error {
			_, err := streams.Copy(w, plain)
			return err
		})
	}
	if err != nil {
		return p.Failure, fmt.Errorf("decrypt the content, which may be damaged or cut short: %w", err)
	}
	return p.Success, nil
}

// withoutArmor keeps content of another kind from the library, whose error would quote it.
func withoutArmor(ctx context.Context, f *sdk.File) (io.Reader, error) {
	head, err := streams.Head(f, 1<<10)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(head, []byte("age-encryption.org/")) {
		return streams.Open(ctx, f), nil
	}
	if text, _ := (charset.Charset{}).DecodeFile(head); bytes.HasPrefix(bytes.TrimSpace(text), []byte(armor.Header)) {
		return armor.NewReader(charset.Charset{}.NewFileReader(streams.Open(ctx, f))), nil
	}
	return nil, errors.New("the content is not encrypted with age")
}
