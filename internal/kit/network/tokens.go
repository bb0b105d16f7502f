package network

import "context"

// TokenProvider is what a component needs of a StandardOauth2AccessTokenProvider. It is safe for concurrent use.
type TokenProvider interface {
	// AccessToken returns a token that has not expired. Its error is Transient, or a Halt if the grant is refused.
	AccessToken(ctx context.Context) (string, error)
	// RejectToken says that a server refused the token, so that AccessToken gets another.
	RejectToken(token string)
}
