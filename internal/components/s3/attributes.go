package s3

import (
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/encrypt"

	"github.com/weirflow/weir/sdk"
)

const metadataPrefix = "x-amz-meta-"

// userMetadata has S3's names, which are in lower case. A value beyond ASCII travels as in mail.
func userMetadata(header http.Header) map[string]string {
	metadata := map[string]string{}
	for key, values := range header {
		if name, ok := strings.CutPrefix(strings.ToLower(key), metadataPrefix); ok {
			metadata[name] = strings.Join(values, ",")
			if decoded, err := new(mime.WordDecoder).DecodeHeader(metadata[name]); err == nil {
				metadata[name] = decoded
			}
		}
	}
	return metadata
}

func setUnlessEmpty(f *sdk.File, name, value string) {
	if value != "" {
		f.Set(name, value)
	}
}

// stored is what the server tells of an object, when it takes it or gives it.
type stored struct {
	url, etag, version, expiryRule string
	expires                        time.Time
	header                         http.Header
}

func (s stored) describe(f *sdk.File, o object) {
	f.Set("s3.bucket", o.name)
	f.Set("s3.url", s.url)
	setUnlessEmpty(f, "s3.etag", s.etag)
	setUnlessEmpty(f, "s3.version", s.version)
	if !s.expires.IsZero() {
		f.Set("s3.expirationTime", strconv.FormatInt(s.expires.UnixMilli(), 10))
		f.Set("s3.expirationTimeRuleId", s.expiryRule)
	}
	switch algorithm := s.header.Get(encrypt.SseGenericHeader); {
	case algorithm == "AES256":
		f.Set("s3.sseAlgorithm", algorithm)
		f.Set("s3.encryptionStrategy", "SSE_S3")
	case algorithm != "":
		f.Set("s3.sseAlgorithm", algorithm)
		f.Set("s3.encryptionStrategy", "SSE_KMS")
	case s.header.Get(encrypt.SseCustomerAlgorithm) != "":
		f.Set("s3.encryptionStrategy", "SSE_C")
	}
}
