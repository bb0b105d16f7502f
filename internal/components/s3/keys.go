package s3

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/weirflow/weir/internal/formats/charset"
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
