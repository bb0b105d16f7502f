package s3

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// A keySource gets credentials afresh. Its errors are marked, since they are never a FlowFile's fault.
type keySource func(context.Context) (credentials.Value, error)

// renewing keeps credentials until they are about to expire. Those without an end are read again each minute.
type renewing struct {
	source keySource

	mu      sync.Mutex
	keys    credentials.Value
	renewAt time.Time
}

const (
	renewEarly = 5 * time.Minute
	keysLimit  = 30 * time.Second // for one request for credentials
)

func (r *renewing) AWSCredentials(ctx context.Context) (credentials.Value, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	if now.Before(r.renewAt) {
		return r.keys, nil
	}
	keys, err := r.source(ctx)
	if err != nil {
		return keys, err
	}
	r.keys, r.renewAt = keys, now.Add(time.Minute)
	if !keys.Expiration.IsZero() {
		r.renewAt = keys.Expiration.Add(-renewEarly)
	}
	return keys, nil
}

func noKeys(context.Context) (credentials.Value, error) {
	return credentials.Value{SignerType: credentials.SignatureAnonymous}, nil
}

// pair drops the spaces and line ends that come along when a key is pasted.
func pair(access, secret string) credentials.Value {
	return credentials.Value{AccessKeyID: strings.TrimSpace(access), SecretAccessKey: strings.TrimSpace(secret), SignerType: credentials.SignatureV4}
}

func fixedKeys(access, secret sdk.Secret) keySource {
	return func(context.Context) (credentials.Value, error) { return pair(access.Reveal(), secret.Reveal()), nil }
}

func checkPair(accessName string, access sdk.Secret, secretName string, secret sdk.Secret) error {
	switch hasAccess, hasSecret := access.Reveal() != "", secret.Reveal() != ""; {
	case hasAccess && !hasSecret:
		return sdk.Invalid(secretName, "must be set when %q is", accessName)
	case hasSecret && !hasAccess:
		return sdk.Invalid(accessName, "must be set when %q is", secretName)
	}
	return nil
}

func confineFile(path string) error {
	if path != "" {
		return sdk.Invalid("Credentials File", "reads a file of the machine")
	}
	return nil
}

func keysInFile(path string) keySource {
	return func(context.Context) (credentials.Value, error) {
		data, err := os.ReadFile(path)
		if err == nil {
			data, err = charset.Charset{}.DecodeFile(data)
		}
		if err != nil {
			return credentials.Value{}, sdk.Pause(fmt.Errorf("read the Credentials File: %w", err))
		}
		keys := parseKeys(string(data))
		if keys.AccessKeyID == "" || keys.SecretAccessKey == "" {
			return keys, sdk.Pause(fmt.Errorf(
				`the Credentials File %s needs the lines accessKey=... and secretKey=...; for a file of the AWS command line, use "Profile Name"`, path))
		}
		return keys, nil
	}
}

// parseKeys reads as much of Java's properties as two keys need. Java's own writer puts a backslash before = and :.
func parseKeys(text string) credentials.Value {
	const separators = "=: \t"
	values := map[string]string{}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		if end := strings.IndexAny(line, separators); end > 0 {
			values[line[:end]] = strings.NewReplacer(`\\`, `\`, `\`, "").Replace(strings.TrimLeft(line[end:], separators))
		}
	}
	return pair(strings.Trim(values["accessKey"], `"'`), strings.Trim(values["secretKey"], `"'`))
}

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

func keysOfProfile(name string, transport func() http.RoundTripper) keySource {
	return func(ctx context.Context) (credentials.Value, error) {
		keys, last, err := retrieve(ctx, &credentials.FileAWSCredentials{Profile: name}, transport())
		if err != nil {
			return keys, last.outageOrSetting(fmt.Errorf("read the AWS profile %q: %w", name, err))
		}
		return keys, nil
	}
}

func keysOfMachine(transport func() http.RoundTripper) keySource {
	return func(ctx context.Context) (credentials.Value, error) {
		var reasons []string
		for _, place := range []struct {
			name     string
			provider credentials.Provider
		}{{"the environment", &credentials.EnvAWS{}}, {"the profile", &credentials.FileAWSCredentials{}}, {"the machine's role", &credentials.IAM{}}} {
			keys, _, err := retrieve(ctx, place.provider, transport())
			if err == nil {
				return keys, nil
			}
			reasons = append(reasons, place.name+": "+err.Error())
		}
		return credentials.Value{}, sdk.Transient(fmt.Errorf("the machine has no default credentials (%s)", strings.Join(reasons, "; ")))
	}
}
