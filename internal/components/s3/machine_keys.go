package s3

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// shortLived keeps no connection, since credentials are seldom asked for.
func shortLived(dialer network.Dialer) http.RoundTripper {
	transport := dialer.Transport()
	transport.Base.DisableKeepAlives = true
	return transport
}

// retrieve asks one of the client library's providers, which reaches the network only through transport.
func retrieve(ctx context.Context, provider credentials.Provider, transport http.RoundTripper) (credentials.Value, *exchange, error) {
	last := &exchange{}
	client := &http.Client{Transport: watched{transport}, Timeout: keysLimit}
	keys, err := provider.RetrieveWithCredContext(&credentials.CredContext{Client: client, Context: last.within(ctx)})
	if err == nil && (keys.AccessKeyID == "" || keys.SecretAccessKey == "") {
		err = errors.New("it has no keys")
	}
	return keys, last, err
}

// profile bounds the wait for a credential_process, which the library runs with no limit and no way to end it.
type profile struct {
	credentials.FileAWSCredentials
	limit time.Duration
}

const processLimit = time.Minute

var errProcessHangs = errors.New("its credential_process has not ended")

func (p *profile) RetrieveWithCredContext(within *credentials.CredContext) (credentials.Value, error) {
	var keys credentials.Value
	done := make(chan error, 1)
	go func() {
		var err error
		keys, err = p.FileAWSCredentials.RetrieveWithCredContext(within)
		done <- err
	}()
	select {
	case err := <-done:
		return keys, err
	case <-within.Context.Done():
		return credentials.Value{}, sdk.Transient(within.Context.Err())
	case <-time.After(p.limit): // each retry would leave one more process behind
		return credentials.Value{}, sdk.Pause(fmt.Errorf("%w within %v", errProcessHangs, p.limit))
	}
}

func keysOfProfile(name string, limit time.Duration, transport func() http.RoundTripper) keySource {
	return func(ctx context.Context) (credentials.Value, error) {
		keys, last, err := retrieve(ctx, &profile{credentials.FileAWSCredentials{Profile: name}, limit}, transport())
		if err == nil {
			return keys, nil
		}
		if err = fmt.Errorf("read the AWS profile %q: %w", name, err); sdk.IsTransient(err) {
			return keys, err
		}
		return keys, last.outageOrSetting(err)
	}
}

func keysOfMachine(transport func() http.RoundTripper) keySource {
	return func(ctx context.Context) (credentials.Value, error) {
		var reasons []string
		for _, place := range []struct {
			name     string
			provider credentials.Provider
		}{{"the environment", &credentials.EnvAWS{}}, {"the profile", &profile{limit: processLimit}}, {"the machine's role", &credentials.IAM{}}} {
			keys, _, err := retrieve(ctx, place.provider, transport())
			if err == nil {
				return keys, nil
			}
			if errors.Is(err, errProcessHangs) { // the machine's role is not who was meant
				return keys, fmt.Errorf("read the default AWS profile: %w", err)
			}
			reasons = append(reasons, place.name+": "+err.Error())
		}
		return credentials.Value{}, sdk.Transient(fmt.Errorf("the machine has no default credentials (%s)", strings.Join(reasons, "; ")))
	}
}
