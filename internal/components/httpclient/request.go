package httpclient

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

const maxRedirects = 20

// request is one call. Its fields follow the redirects, so after a fault they tell where it got to.
type request struct {
	method string
	url    *url.URL
	header header
	body   *payload       // or nil
	jar    http.CookieJar // or nil

	// abroad is set once a redirect has led to another server, which gets no credentials.
	abroad bool
	// mayHaveActed is set once a server has got the whole of a request that is not safe to repeat.
	mayHaveActed bool
}

// repeatable tells whether sending the request twice does no more than sending it once, by RFC 9110.
func (r *request) repeatable() bool {
	return isAmong(r.method, "GET", "HEAD", "OPTIONS", "TRACE", "PUT", "DELETE") ||
		r.header.get("Idempotency-Key") != "" || r.header.get("X-Idempotency-Key") != ""
}

// do sends a request, signs in, and follows redirects. The caller closes the reply, and gives an error to blame.
func (c *client) do(ctx context.Context, r *request) (*reply, error) {
	if err := r.header.check(); err != nil {
		return nil, err
	}
	signer := c.signer
	if password, has := r.url.User.Password(); has && signer == nil {
		signer = basic(r.url.User.Username(), password)
	}
	for range maxRedirects + 1 {
		answer, err := c.signAndSend(ctx, r, signer)
		if err != nil || !c.redirects || !r.follow(answer) {
			return answer, err
		}
		answer.close()
	}
	return nil, fmt.Errorf("more than %d redirects", maxRedirects)
}

func (c *client) signAndSend(ctx context.Context, r *request, signer signer) (*reply, error) {
	if signer == nil || r.abroad {
		return c.cache.send(r, func(h header) (*reply, error) { return c.exchange(ctx, r, h) })
	}
	return c.cache.send(r, func(h header) (*reply, error) {
		for first := true; ; first = false {
			signature, err := signer.sign(ctx, r)
			if err != nil {
				return nil, err
			}
			signed := h
			if signature != "" {
				signed = h.without("Authorization").with("Authorization", signature)
			}
			answer, err := c.exchange(ctx, r, signed)
			if err != nil || answer.status != http.StatusUnauthorized || !first || !signer.refused(r, signature, answer) {
				return answer, err
			}
			answer.close()
		}
	})
}

// follow turns r into the request that a redirect asks for, and tells whether the reply was one.
func (r *request) follow(answer *reply) bool {
	keepsBody := answer.status == http.StatusTemporaryRedirect || answer.status == http.StatusPermanentRedirect
	if !keepsBody && (answer.status < http.StatusMultipleChoices || answer.status > http.StatusSeeOther) {
		return false
	}
	next := answer.location(r.url)
	if next == nil {
		return false
	}
	if !keepsBody && r.method != http.MethodHead {
		r.method, r.body, r.header = http.MethodGet, nil, r.header.without("Content-Type", "Content-Encoding")
	}
	if !sameServer(r.url, next) {
		// Any header of the user's may hold a key, so only those that cannot are kept.
		r.abroad, r.header = true, r.header.only("Accept", "Accept-Encoding", "Accept-Language", "Content-Encoding", "Content-Type",
			"Date", "If-Modified-Since", "If-None-Match", "Range", "User-Agent")
	}
	r.url = next
	return true
}

// sameServer holds for one origin, and for its move from http to https on the usual ports.
func sameServer(from, to *url.URL) bool {
	upgrade := to.Scheme == "https" && from.Port()+to.Port() == "" && strings.EqualFold(from.Host, to.Host)
	return upgrade || origin(from) == origin(to)
}
