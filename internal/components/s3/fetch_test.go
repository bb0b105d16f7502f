package s3

import (
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/weirflow/weir/sdk/sdktest"
)

func TestFetchGivesContentAndAttributes(t *testing.T) {
	r := newRig(t)
	content := noise(3 << 20)
	info, err := r.tryToWrite("in/a b.bin", content, minio.PutObjectOptions{ContentType: "x/y", UserMetadata: map[string]string{"Origin": "mill"}})
	check(t, err)
	r.write("empty", "")
	result := r.start("fetch", props{"Bucket": nil}).Put("old", "filename", info.Key, "s3.bucket", r.Bucket).Put("old", "filename", "empty", "s3.bucket", r.Bucket).Run()
	wantAttributes(t, result.Want("success", content, "").Files("success")[0], "filename", info.Key, "mime.type", "x/y", "origin", "mill",
		"s3.etag", info.ETag, "s3.url", r.url+"/"+r.Bucket+"/in/a%20b.bin")
}

func TestAMissingObjectOrBucketFailsAlone(t *testing.T) {
	r := newRig(t)
	r.write("a", "1")
	fetch := r.start("fetch", props{"Bucket": "${b}"})
	for _, at := range [][2]string{{r.Bucket, "gone"}, {"no-such-bucket", "a"}, {"b/../" + r.Bucket, "a"}, {r.Bucket, "x/../a"}, {r.Bucket, "/"}, {r.Bucket, "a"}} {
		fetch.Put("old", "b", at[0], "filename", at[1])
	}
	failed := fetch.Run().Want("success", "1").Want("failure", "old", "old", "old", "old", "old").Files("failure")
	wantAttributes(t, failed[0], "s3.errorCode", "NoSuchKey", "s3.statusCode", "404")
	wantAttributes(t, failed[1], "s3.errorCode", "NoSuchBucket")
	wantHeld(t, r.start("fetch", props{"Bucket": "no-such-bucket"}).Put("", "filename", "a"), "NoSuchBucket")
}

func TestRanges(t *testing.T) {
	r := newRig(t)
	r.write("a", "0123456789")
	for span, want := range map[[2]any]string{{"2 B", "3 B"}: "234", {"7 B", nil}: "789", {nil, "1 B"}: "0", {"8 B", "1 KB"}: "89", {"${n} B", "${n} B"}: "4567"} {
		r.start("fetch", props{"Range Start": span[0], "Range Length": span[1]}).Put("", "filename", "a", "n", "4").Run().Want("success", want)
	}
	wantAttributes(t, r.start("fetch", props{"Range Start": "11 B"}).Put("", "filename", "a").Run().One("failure"), "s3.statusCode", "416")
}

func TestAContentDispositionNamesTheFile(t *testing.T) {
	r := newRig(t)
	for disposition, want := range map[any][]string{
		nil:          {"filename", "Zoë 1+1.csv", "absolute.path", ""},
		"inline":     {"filename", "key", "path", "in/deep", "absolute.path", "in/deep/key"},
		"attachment": {"filename", "key", "path", "in/deep"},
	} {
		r.start("put", props{"Object Key": "in/deep/key", "Content Disposition": disposition}).Put("x", "filename", "Zoë 1+1.csv").Run().Want("success", "x")
		wantAttributes(t, r.start("fetch", props{"Object Key": "in/deep/key"}).Put("").Run().One("success"), want...)
	}
}

func objectReply(w http.ResponseWriter, pairs ...string) {
	w.Header().Set("Last-Modified", "Mon, 02 Jan 2006 15:04:05 GMT")
	for i := 0; i < len(pairs); i += 2 {
		w.Header().Set(pairs[i], pairs[i+1])
	}
}

func TestAReplyCountsOnlyWhenItIsWhole(t *testing.T) {
	var calls atomic.Int32
	url := serve(t, func(w http.ResponseWriter, request *http.Request) {
		switch objectReply(w); request.URL.Path {
		case "/bucket/cut":
			if w.Header().Set("Content-Length", "6"); calls.Add(1) == 1 {
				_, _ = io.WriteString(w, "abc")
				return
			}
		case "/bucket/chunks":
			_ = http.NewResponseController(w).Flush()
		case "/bucket/sound":
			objectReply(w, "X-Amz-Checksum-Crc32", "S4457w==", "X-Amz-Checksum-Type", "FULL_OBJECT",
				"X-Amz-Expiration", `expiry-date="Sun, 23 Dec 2012 00:00:00 GMT", rule-id="old"`)
		case "/bucket/damaged":
			objectReply(w, "X-Amz-Checksum-Crc32", "AAAAAA==", "X-Amz-Checksum-Type", "FULL_OBJECT")
		}
		_, _ = io.WriteString(w, "abcdef")
	})
	fetch := sdktest.Start(t, component("fetch"), against(url, nil))
	for _, key := range []string{"cut", "chunks", "sound", "damaged"} {
		fetch.Put("old", "filename", key)
	}
	result := fetch.Run().Want("success", "abcdef", "abcdef", "abcdef").Want("failure", "old")
	wantAttributes(t, result.Files("success")[2], "hash.algorithm", "CRC32", "hash.value", "S4457w==",
		"s3.expirationTime", "1356220800000", "s3.expirationTimeRuleId", "old")

	ranged := sdktest.Start(t, component("fetch"), against(url, props{"Range Start": "2 B"}))
	wantText(t, ranged.Put("", "filename", "whole").Run().One("failure").Reason, "not the range")
}
