package s3

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/weirflow/weir/internal/components/tls"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestPutStoresContentAndDetails(t *testing.T) {
	r := newRig(t)
	for _, way := range []props{{"Use Chunked Encoding": true}, {"Use Chunked Encoding": false}} {
		put := r.start("put", props{"Object Key": "out/${filename}", "Content Type": "${mime.type}", "Cache Control": "max-age=5",
			"Storage Class": "STANDARD_IA", "Content Disposition": "attachment", "From": "${who}"}, way)
		result := put.Put("abc", "filename", "é ?#%.csv", "mime.type", "text/csv", "who", "mill").Put("", "filename", "empty").Run().Want("success", "abc", "")
		wantAttributes(t, result.Files("success")[0], "s3.bucket", r.Bucket, "s3.key", "out/é ?#%.csv", "s3.etag", "900150983cd24fb0d6963f7d28e17f72",
			"s3.contenttype", "text/csv", "s3.cachecontrol", "max-age=5", "s3.storeClass", "STANDARD_IA", "s3.usermetadata", "From=mill", "s3.apimethod", "putobject")
		content, header := r.read("out/é ?#%.csv")
		got := []string{content, header.Get("Content-Type"), header.Get("Cache-Control"), header.Get("X-Amz-Meta-From"), header.Get("Content-Disposition")}
		if want := []string{"abc", "text/csv", "max-age=5", "mill", `attachment; filename="%C3%A9+%3F%23%25.csv"`}; !slices.Equal(got, want) {
			t.Errorf("%v stored %q", way, got)
		}
	}
}

// SeaweedFS checks such a signature against the unescaped key, so this one is plain.
func TestSignaturesOfVersion2(t *testing.T) {
	r, old := newRig(t), props{"Signer Override": "S3SignerType"}
	r.start("put", old).Put("abc", "filename", "a").Run().Want("success", "abc")
	r.start("fetch", old).Put("", "filename", "a").Run().Want("success", "abc")
	_, header := lastPut(t, old)
	wantText(t, header.Get("Authorization"), "AWS access:")
}

// lastPut runs one FlowFile against a server that takes anything, and returns the request's headers.
func lastPut(t *testing.T, settings props, attributes ...string) (*sdktest.Result, http.Header) {
	t.Helper()
	headers := make(chan http.Header, 1)
	url := serve(t, func(_ http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodPut {
			headers <- request.Header
		}
	})
	result := sdktest.Start(t, component("put"), against(url, settings)).Put("abc", attributes...).Run()
	select {
	case header := <-headers:
		return result, header
	default:
		return result, nil
	}
}

func TestWhatPutAsksOfTheServer(t *testing.T) {
	kms := sdktest.Service(component("encryption"), props{"Encryption Strategy": "SSE_KMS", "KMS Key ID": "alias/k"})
	for _, c := range []struct {
		settings            props
		attributes          []string
		header, want, never string
	}{
		{nil, nil, "Content-Md5", "kAFQmDzST7DWlj99KOF/cg==", "X-Amz-Acl"},
		{props{"Storage Class": "GLACIER"}, nil, "X-Amz-Storage-Class", "GLACIER", ""},
		{props{"Canned ACL": "BucketOwnerFullControl"}, nil, "X-Amz-Acl", "bucket-owner-full-control", ""},
		{props{"Canned ACL": "Private"}, []string{"s3.permissions.read.users", "12ab, a@example.com"}, "X-Amz-Grant-Read", `id="12ab", emailAddress="a@example.com"`, "X-Amz-Acl"},
		{props{"Server Side Encryption": "AES256", "Object Tags Prefix": "t."}, []string{"t.a", "1"}, "X-Amz-Server-Side-Encryption", "AES256", ""},
		{props{"Encryption Service": kms}, nil, "X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id", "alias/k", ""},
		{props{"Object Tags Prefix": "t."}, []string{"t.a", "1&b=2 3"}, "X-Amz-Tagging", "t.a=1%26b%3D2%203", ""},
		{props{"x-amz-acl": "public-read"}, nil, "X-Amz-Meta-X-Amz-Acl", "public-read", "X-Amz-Acl"},
		{props{"note": "${n}"}, []string{"n", "a\r\nX-Amz-Acl: b"}, "X-Amz-Meta-Note", "=?UTF-8?b?YQ0KWC1BbXotQWNsOiBi?=", "X-Amz-Acl"},
	} {
		if _, header := lastPut(t, c.settings, c.attributes...); header.Get(c.header) != c.want || header.Get(c.never) != "" {
			t.Errorf("%v sent %v", c.settings, header)
		}
	}
}

func TestBadAttributesFailBeforeAnyRequest(t *testing.T) {
	var manyTags []string
	for i := range 11 {
		manyTags = append(manyTags, fmt.Sprint("t.", i), "x")
	}
	for reason, attributes := range map[string][]string{
		"line break": {"type", "a/b\r\nX-Amz-Acl: public-read"}, "11 tags": manyTags, "at most 256": {"t.a", strings.Repeat("x", 257)},
		"User List": {"s3.permissions.read.users", `a", uri="http://everyone`}, "canned ACL": {"s3.permissions.cannedacl", "Open"},
		`".."`: {"filename", "../x"}, "1024 bytes": {"filename", strings.Repeat("k", 1025)}, "region's name": {"region", "x/../y"},
	} {
		settings := props{"Content Type": "${type}", "Object Tags Prefix": "t.", "Region": customRegion, "Custom Region": "${region:replaceNull('r')}"}
		result, header := lastPut(t, settings, attributes...)
		if wantText(t, result.One("failure").Reason, reason); header != nil {
			t.Errorf("%q was sent", attributes)
		}
	}
}

func inParts() props { return props{"Multipart Threshold": "5 MB", "Multipart Part Size": "5 MB"} }

func TestAnInterruptedUploadGoesOnAtItsPart(t *testing.T) {
	r, content := newRig(t), noise(11<<20)
	var mu sync.Mutex
	var parts string
	var completions atomic.Int32
	r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
		mu.Lock()
		defer mu.Unlock()
		parts += request.URL.Query().Get("partNumber")
		if request.Method == http.MethodPost && request.URL.Query().Has("uploadId") && completions.Add(1) == 1 {
			return refuse(w, request, 200, "InternalError")
		}
		return parts == "12" && refuse(w, request, 503, "SlowDown")
	})
	f := r.start("put", inParts()).Put(content, "filename", "big").Run().One("success")
	if stored, _ := r.read("big"); stored != content || parts != "1223" || r.unfinishedUploads() != 0 {
		t.Errorf("stored %d bytes, in the parts %s", len(stored), parts)
	}
	wantAttributes(t, f, "s3.apimethod", "multipartupload")
	wantText(t, f.Attributes["s3.etag"], "-3")
}

func TestAnAbandonedUploadIsAborted(t *testing.T) {
	for status, code := range map[int]string{400: "InvalidRequest", 503: "SlowDown"} {
		r, begun := newRig(t), atomic.Int32{}
		r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
			if request.URL.Query().Get("partNumber") != "2" {
				return false
			}
			begun.Store(int32(r.unfinishedUploads()))
			return refuse(w, request, status, code)
		})
		result, err := r.start("put", inParts(), sdktest.GiveUp(50*time.Millisecond)).Put(noise(6<<20), "filename", "big").Try()
		if failed := len(result.Files("failure")) == 1; failed != (status == 400) || (err == nil) != failed {
			t.Errorf("%s gave %v, and failed: %v", code, err, failed)
		}
		if begun.Load() != 1 || r.unfinishedUploads() != 0 || len(r.keys()) != 0 {
			t.Errorf("after %s, %d of %d uploads and the keys %q are left", code, r.unfinishedUploads(), begun.Load(), r.keys())
		}
	}
}

func TestOldUploadsAgeOff(t *testing.T) {
	aborted := make(chan string, 9)
	url := serve(t, func(w http.ResponseWriter, request *http.Request) {
		upload := func(id string, age time.Duration) string {
			return fmt.Sprintf("<Upload><Key>k</Key><UploadId>%s</UploadId><Initiated>%s</Initiated></Upload>", id, time.Now().Add(-age).UTC().Format(time.RFC3339))
		}
		switch query := request.URL.Query(); {
		case request.Method == http.MethodDelete:
			aborted <- query.Get("uploadId")
			w.WriteHeader(http.StatusNoContent)
		case query.Get("upload-id-marker") == "young":
			_, _ = io.WriteString(w, "<R>"+upload("older", 900*time.Hour)+"<Upload><Key>k</Key><UploadId>undated</UploadId></Upload></R>")
		case query.Has("uploads"):
			_, _ = io.WriteString(w, "<R><IsTruncated>true</IsTruncated><NextKeyMarker>k</NextKeyMarker><NextUploadIdMarker>young</NextUploadIdMarker>"+
				upload("old", 200*time.Hour)+upload("young", time.Hour)+"</R>")
		}
	})
	sdktest.Start(t, component("put"), against(url, nil)).Put("1").Put("2").Run().Want("success", "1", "2")
	if len(aborted) != 2 || <-aborted+<-aborted != "oldolder" {
		t.Error("want the two old uploads aborted, once")
	}
}

func TestPartsKeepToTheLimits(t *testing.T) {
	const mb, gb = 1 << 20, 1 << 30
	for size, want := range map[int64]int64{6 * gb: 5 * mb, 50_000 * mb: 5 * mb, 50_000*mb + 1: 5*mb + 1, 50_000 * gb: 5 * gb, 50_000*gb + 1: 0} {
		if got, err := partSizeFor(size, 5*mb); got != want || (err != nil) != (want == 0) {
			t.Errorf("%d bytes get parts of %d, %v", size, got, err)
		}
	}
}

func TestEncryptionOverTLS(t *testing.T) {
	r, content := newRig(t), noise(6<<20)
	r.url = r.TLSURL
	wantHeld(t, r.start("put", nil).Put("x"), "certificate")
	trust := props{"SSL Context Service": sdktest.Service(sdk.Service[tls.StandardSSLContextService](), props{"Truststore Filename": testserver.Certs(t).CA, "Truststore Type": "PEM"})}
	for strategy, key := range map[string]props{"SSE_S3": {}, "SSE_C": {"Key Material": base64.StdEncoding.EncodeToString([]byte(noise(32)))}} {
		encrypted := props{"Encryption Service": sdktest.Service(component("encryption"), key, props{"Encryption Strategy": strategy})}
		put := r.start("put", inParts(), trust, encrypted, props{"Object Tags Prefix": "t"})
		stored := put.Put("small", "filename", "a", "t", "1").Put(content, "filename", "b", "t", "1").Run().Want("success", "small", content)
		wantAttributes(t, stored.Files("success")[0], "s3.encryptionStrategy", strategy)
		fetched := r.start("fetch", encrypted, trust).Put("", "filename", "a").Put("", "filename", "b").Run().Want("success", "small", content)
		wantAttributes(t, fetched.Files("success")[1], "s3.encryptionStrategy", strategy)
		if _, err := r.admin.StatObject(t.Context(), r.Bucket, "a", minio.StatObjectOptions{}); (err != nil) != (strategy == "SSE_C") {
			t.Errorf("without the key, an object in %s gives %v", strategy, err)
		}
	}
}
