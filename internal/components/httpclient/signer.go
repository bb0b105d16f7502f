package httpclient

import (
	"context"
	"encoding/base64"
	"strings"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// A signer proves to a server who is asking. It is safe for concurrent use.
type signer interface {
	// sign returns the Authorization header, or "" for none.
	sign(ctx context.Context, r *request) (string, error)
	// refused learns from a 401, and tells whether the request is worth sending once more.
	refused(r *request, signature string, answer *reply) bool
}

// passwordSigner returns nil without a user.
func passwordSigner(user string, password sdk.Secret, digest bool) signer {
	switch user, secret := strings.TrimSpace(user), strings.TrimSpace(password.Reveal()); {
	case user == "":
		return nil
	case digest:
		return newChallenged(user, secret, false)
	default:
		return basic(user, secret)
	}
}

// askedSigner answers whichever of Digest and Basic the server asks for. It returns nil without a user.
func askedSigner(user string, password sdk.Secret) signer {
	if user == "" {
		return nil
	}
	return newChallenged(user, password.Reveal(), true)
}

func validateUser(property, user string) error {
	if strings.ContainsAny(strings.TrimSpace(user), ":\r\n") {
		return sdk.Invalid(property, "cannot have a colon or a line break")
	}
	return nil
}

// fixed is a header that never changes.
type fixed string

func basic(user, password string) fixed {
	return fixed("Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
}

func (f fixed) sign(context.Context, *request) (string, error) { return string(f), nil }

func (fixed) refused(*request, string, *reply) bool { return false }

type bearer struct {
	tokens network.TokenProvider
	renews bool
}

func (b bearer) sign(ctx context.Context, _ *request) (string, error) {
	token, err := b.tokens.AccessToken(ctx)
	return "Bearer " + token, err
}

func (b bearer) refused(_ *request, signature string, _ *reply) bool {
	if b.renews {
		b.tokens.RejectToken(strings.TrimPrefix(signature, "Bearer "))
	}
	return b.renews
}
