package testserver

import (
	"net/url"
	"strings"
	"testing"
)

// S3Server is SeaweedFS's gateway, which checks every signature.
type S3Server struct {
	// Address speaks HTTP, and TLSURL has a certificate of the test authority.
	Address, TLSURL string
	// These keys may do anything.
	AccessKey, SecretKey string
	// These may read and list.
	ReaderKey, ReaderSecret string
	// PublicBucket is the name of the one bucket that anyone may read. A test must make it.
	PublicBucket string
	// Bucket is a name of the test's own. The test makes that bucket too.
	Bucket string
}

// S3 returns the server.
func S3(t testing.TB) S3Server {
	t.Helper()
	u, err := url.Parse(optional(t, "WEIR_TEST_S3", "s3"))
	must(t, "read WEIR_TEST_S3", err)
	secret, _ := u.User.Password()
	return S3Server{
		Address: u.Host, TLSURL: lookup(t, "WEIR_TEST_S3_TLS", "s3"), AccessKey: u.User.Username(), SecretKey: secret,
		ReaderKey: "reader-key", ReaderSecret: "reader-s3-secret", PublicBucket: "weir-public", Bucket: strings.ReplaceAll(uniqueName(), "_", "-"),
	}
}
