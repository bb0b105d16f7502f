package sdk_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// API is what a processor needs of an APIClient.
type API interface {
	Call(ctx context.Context, method, path string, body io.Reader) ([]byte, error)
}

// APIClient signs requests to one server.
type APIClient struct {
	// The server's address.
	URL string `prop:"URL,env"`
	// Sent with each request.
	Token sdk.Secret `prop:"Token"`
	// The longest that a request may take.
	Timeout time.Duration `prop:"Timeout" default:"30 sec" min:"1 sec"`
}

func (s *APIClient) Validate() error {
	if !strings.HasPrefix(s.URL, "https://") {
		return sdk.Warning("URL", "is not https, so the token travels in the clear")
	}
	return nil
}

func (s *APIClient) Call(ctx context.Context, method, path string, body io.Reader) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.URL+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.Token.Reveal())
	response, err := (&http.Client{Timeout: s.Timeout}).Do(request)
	if err != nil {
		return nil, sdk.Transient(err)
	}
	defer func() { _ = response.Body.Close() }()
	switch refusal := fmt.Errorf("%s %s: %s", method, path, response.Status); {
	case response.StatusCode >= 500, response.StatusCode == http.StatusTooManyRequests:
		return nil, sdk.Transient(refusal)
	case response.StatusCode >= 300:
		return nil, refusal
	}
	answer, err := io.ReadAll(response.Body)
	return answer, sdk.Transient(err)
}

func ExampleService() {
	warnings, err := sdktest.Check(sdk.Service[APIClient](), sdktest.Props{"URL": "http://localhost", "Token": "s3cret"})
	fmt.Println(warnings, err)
	// Output: ["URL" is not https, so the token travels in the clear] <nil>
}
