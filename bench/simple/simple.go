// Package simple has transforms that the plug-in benchmark runs both compiled in and as a plug-in.
package simple

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"

	"github.com/weirflow/weir/sdk"
)

// Components returns the transforms.
func Components() []sdk.Component {
	return []sdk.Component{sdk.Transform[Fingerprint](), sdk.Transform[Terminate](), sdk.Transform[Mark]()}
}

// Fingerprint stores a hash of the content in an attribute, as the first example of the SDK's manual does.
type Fingerprint struct {
	Attribute sdk.Expr[string] `prop:"Attribute" default:"fingerprint"`

	Success, Failure sdk.Rel
}

func (p *Fingerprint) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	name, err := p.Attribute.Eval(f)
	if err != nil {
		return p.Failure, err
	}
	h := sha256.New()
	if _, err := io.Copy(h, f.Content()); err != nil {
		return p.Failure, err
	}
	f.Set(name, hex.EncodeToString(h.Sum(nil)))
	return p.Success, nil
}

// Terminate adds a line break. It does next to nothing, and all content crosses both ways: the worst case.
type Terminate struct{ Success, Failure sdk.Rel }

func (p *Terminate) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	content, err := f.Bytes()
	f.SetContent(slices.Concat(content, []byte{'\n'}))
	return p.Success, err
}

// Mark sets one attribute, and leaves the content alone.
type Mark struct{ Success sdk.Rel }

func (p *Mark) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	f.Set("seen", "true")
	return p.Success, nil
}
