package content

import (
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"hash"

	"golang.org/x/crypto/blake2b"

	"github.com/weirflow/weir/internal/kit/streams"
	"github.com/weirflow/weir/sdk"
)

// CryptographicHashContent puts a hash of the content in an attribute, as hexadecimal digits in lower case.
type CryptographicHashContent struct {
	// The hash. BLAKE2 is BLAKE2b. MD5 and SHA-1 show accidents, but can be forged.
	Algorithm sdk.Choice[algorithm] `prop:"Hash Algorithm" was:"hash_algorithm" default:"SHA-256"`
	// The attribute to set. Without it, that is named after the algorithm, as content_SHA-256 is.
	Attribute string `prop:"Hash Attribute Name,optional"`
	// Fails a FlowFile that has no content.
	FailEmpty bool `prop:"Fail When Content Empty" was:"fail_when_empty|Fail if the content is empty" default:"false"`

	// FlowFiles with their hash.
	Success sdk.Rel
	// FlowFiles that are empty, if those are to fail.
	Failure sdk.Rel
}

type algorithm func() hash.Hash

func (algorithm) Options() map[string]algorithm {
	blake := func(bits int) algorithm {
		return func() hash.Hash {
			h, _ := blake2b.New(bits/8, nil) // the sizes below are valid
			return h
		}
	}
	keccak := func(start func() *sha3.SHA3) algorithm { return func() hash.Hash { return start() } }
	return map[string]algorithm{
		"MD5": md5.New, "SHA-1": sha1.New, "SHA-224": sha256.New224, "SHA-256": sha256.New,
		"SHA-384": sha512.New384, "SHA-512": sha512.New, "SHA-512/224": sha512.New512_224, "SHA-512/256": sha512.New512_256,
		"SHA3-224": keccak(sha3.New224), "SHA3-256": keccak(sha3.New256), "SHA3-384": keccak(sha3.New384), "SHA3-512": keccak(sha3.New512),
		"BLAKE2-160": blake(160), "BLAKE2-256": blake(256), "BLAKE2-384": blake(384), "BLAKE2-512": blake(512),
	}
}

func (p *CryptographicHashContent) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	if p.FailEmpty && f.Size() == 0 {
		return p.Failure, errors.New("the content is empty")
	}
	h := p.Algorithm.Value()
	if _, err := streams.Copy(h, streams.Open(ctx, f)); err != nil {
		return p.Failure, err
	}
	f.Set(cmp.Or(p.Attribute, "content_"+p.Algorithm.Name), hex.EncodeToString(h.Sum(nil)))
	return p.Success, nil
}
