package sdk_test

import (
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// Fingerprint stores a hash of the content in an attribute.
type Fingerprint struct {
	// The hash to compute.
	Algorithm sdk.Choice[algorithm] `prop:"Hash Algorithm" default:"SHA-256"`
	// The attribute to set.
	Attribute sdk.Expr[string] `prop:"Attribute" default:"fingerprint"`

	Success, Failure sdk.Rel
}

type algorithm func() hash.Hash

func (algorithm) Options() map[string]algorithm {
	return map[string]algorithm{"SHA-256": sha256.New, "SHA-512": sha512.New}
}

func (p *Fingerprint) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	if f.Size() == 0 {
		return p.Failure, errors.New("the content is empty")
	}
	name, err := p.Attribute.Eval(f)
	if err != nil {
		return p.Failure, err
	}
	h := p.Algorithm.Value()
	if _, err := io.Copy(h, f.Content()); err != nil {
		return p.Failure, fmt.Errorf("read the content: %w", err)
	}
	f.Set(name, hex.EncodeToString(h.Sum(nil)))
	return p.Success, nil
}

// The declaration alone is enough to check a user's settings.
func ExampleTransform() {
	_, err := sdktest.Check(sdk.Transform[Fingerprint](), sdktest.Props{"Hash Algorithm": "SHA256", "Attributes": "id"})
	fmt.Println(err)
	// Output:
	// "Attributes" is not a property of Fingerprint; did you mean "Attribute"?
	// "Hash Algorithm" is not valid: "SHA256" is not one of: SHA-256, SHA-512; did you mean "SHA-256"?
}
