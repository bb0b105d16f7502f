package httpclient

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"

	"github.com/weirflow/weir/internal/kit/network"
)

const formType = "application/x-www-form-urlencoded"

// tokenTransport carries the OAuth2 library's requests through the package's client, for its proxy, TLS and limits.
type tokenTransport struct{ *client }

func (t tokenTransport) RoundTrip(out *http.Request) (*http.Response, error) {
	form, err := io.ReadAll(out.Body)
	if err != nil {
		return nil, err
	}
	answer, err := t.do(out.Context(), &request{
		method: out.Method, url: out.URL, body: textPayload(string(form)),
		header: header{}.with("Content-Type", formType).with("Accept", "application/json"),
	})
	if err != nil {
		return nil, err
	}
	defer answer.close()
	body, err := io.ReadAll(answer.body) // the library would hide that a fault in reading may pass
	if err != nil {
		return nil, err
	}
	// It also takes text/plain for a form, where servers mean JSON by it.
	contentType := "application/json"
	if strings.HasPrefix(answer.header.get("Content-Type"), formType) {
		contentType = formType
	}
	return &http.Response{
		StatusCode: answer.status, Status: answer.message, Header: http.Header{"Content-Type": {contentType}}, Body: io.NopCloser(bytes.NewReader(body)),
	}, nil
}

// withoutSecrets rewords the library's errors that quote the URL or the body, where a key or a token may be.
func withoutSecrets(err error) error {
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		reason := network.Excerpt(strings.NewReader(refused.ErrorCode + " " + refused.ErrorDescription))
		return &refusal{refused.Response.StatusCode, refused.Response.Status, reason}
	} else if unsent, ok := errors.AsType[*url.Error](err); ok {
		return unsent.Err
	}
	return fmt.Errorf("the answer is not JSON with an access_token: %w", err)
}
