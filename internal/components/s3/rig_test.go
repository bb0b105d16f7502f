package s3

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

func component(name string) sdk.Component {
	return Components()[map[string]int{"list": 0, "fetch": 1, "put": 2, "credentials": 3, "encryption": 4}[name]]
}

// rig is a bucket of the test's own on the real server.
type rig struct {
	testserver.S3Server
	t     *testing.T
	admin *minio.Core
	url   string // by which the steps reach the server
}

func newRig(t *testing.T) *rig { return newRigFor(t, testserver.S3(t)) }

func newRigFor(t *testing.T, server testserver.S3Server) *rig {
	t.Helper()
	r := &rig{S3Server: server, t: t, url: "http://" + server.Address}
	var err error
	r.admin, err = minio.NewCore(r.Address, &minio.Options{Creds: credentials.NewStaticV4(r.AccessKey, r.SecretKey, ""), Region: "us-east-1"})
	check(t, err)
	check(t, r.admin.MakeBucket(t.Context(), r.Bucket, minio.MakeBucketOptions{}))
	t.Cleanup(func() { check(t, r.admin.RemoveBucket(context.Background(), r.Bucket)) }) // SeaweedFS removes a full one
	return r
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) settings(more props) props {
	all := props{"Endpoint Override URL": r.url, "Bucket": r.Bucket, "Access Key": r.AccessKey, "Secret Key": r.SecretKey}
	maps.Copy(all, more)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	return all
}

func (r *rig) start(name string, more props, others ...sdktest.Setting) *sdktest.Runner {
	r.t.Helper()
	return sdktest.Start(r.t, component(name), append(others, r.settings(more))...)
}

func (r *rig) tryToWrite(key, content string, options minio.PutObjectOptions) (minio.UploadInfo, error) {
	return r.admin.Client.PutObject(r.t.Context(), r.Bucket, key, strings.NewReader(content), int64(len(content)), options)
}

func (r *rig) write(key, content string) minio.UploadInfo {
	r.t.Helper()
	info, err := r.tryToWrite(key, content, minio.PutObjectOptions{})
	check(r.t, err)
	return info
}

func (r *rig) read(key string) (string, http.Header) {
	r.t.Helper()
	body, _, header, err := r.admin.GetObject(r.t.Context(), r.Bucket, key, minio.GetObjectOptions{})
	check(r.t, err)
	content, err := io.ReadAll(body)
	check(r.t, err)
	check(r.t, body.Close())
	return string(content), header
}

func (r *rig) keys() (all []string) {
	for info := range r.admin.ListObjectsIter(r.t.Context(), r.Bucket, minio.ListObjectsOptions{Recursive: true}) {
		check(r.t, info.Err)
		all = append(all, info.Key)
	}
	return all
}

func (r *rig) unfinishedUploads() int {
	page, err := r.admin.ListMultipartUploads(r.t.Context(), r.Bucket, "", "", "", "", 100)
	check(r.t, err)
	return len(page.Uploads)
}

// intercept shows the steps' requests to a function, and passes on those that it does not answer.
func (r *rig) intercept(answer func(http.ResponseWriter, *http.Request) (answered bool)) {
	onward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: r.Address})
	r.url = serve(r.t, func(w http.ResponseWriter, request *http.Request) {
		if !answer(w, request) {
			onward.ServeHTTP(w, request)
		}
	})
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// refuse answers as Amazon does.
func refuse(w http.ResponseWriter, request *http.Request, status int, code string) bool {
	_, _ = io.Copy(io.Discard, request.Body)
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>so it is</Message><RequestId>r1</RequestId></Error>", code)
	return true
}

// against gives settings for a server that the test plays.
func against(url string, more props) props {
	return (&rig{url: url, S3Server: testserver.S3Server{Bucket: "bucket", AccessKey: "access", SecretKey: "s3cret"}}).settings(more)
}

func wantAttributes(t *testing.T, f sdktest.File, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := f.Attributes[pairs[i]]; got != pairs[i+1] {
			t.Errorf("%s is %q, want %q", pairs[i], got, pairs[i+1])
		}
	}
}

func wantText(t *testing.T, got any, part string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), part) {
		t.Errorf("got %.600v, want %q in it", got, part)
	}
}

// wantHeld runs a step that must end with a reason, and with its FlowFiles still queued.
func wantHeld(t *testing.T, r *sdktest.Runner, reason string) {
	t.Helper()
	result, err := r.Try()
	wantText(t, err, reason)
	result.WantNothing()
}

func filenames(result *sdktest.Result) (all []string) {
	for _, f := range result.Files("success") {
		all = append(all, f.Attributes["filename"])
	}
	return all
}

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	return string(data)
}
