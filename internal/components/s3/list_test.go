package s3

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"golang.org/x/sync/errgroup"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func wantKeys(t *testing.T, result *sdktest.Result, want ...string) {
	t.Helper()
	if got := slices.Sorted(slices.Values(filenames(result))); !slices.Equal(got, want) {
		t.Errorf("listed %.300q (%d), want %.300q (%d)", got, len(got), want, len(want))
	}
}

func TestAnObjectIsListedOnceUntilItChanges(t *testing.T) {
	r := newRig(t)
	info := r.write("in/é +%20&.txt", "abc")
	list := r.start("list", props{"Region": "eu-west-1"})
	f := list.Run().One("success")
	wantAttributes(t, f, "filename", info.Key, "s3.bucket", r.Bucket, "s3.region", "eu-west-1", "s3.etag", info.ETag,
		"s3.length", "3", "s3.isLatest", "true", "s3.storeClass", "STANDARD", "s3.version", "")
	if millis, _ := strconv.ParseInt(f.Attributes["s3.lastModified"], 10, 64); time.Since(time.UnixMilli(millis)).Abs() > time.Hour {
		t.Errorf("s3.lastModified is %d", millis)
	}
	list.Restart().Run().WantNothing()
	r.write(info.Key, "xyz") // of the same size, and most likely in the same second
	wantKeys(t, list.Run(), info.Key)
}

func TestAListingGoesPastAThousandKeys(t *testing.T) {
	testserver.Slow(t)
	r := newRig(t)
	var want []string
	var writes errgroup.Group
	writes.SetLimit(8)
	for i := range 1030 {
		key := fmt.Sprintf("k%04d", i)
		want = append(want, key)
		writes.Go(func() error {
			_, err := r.tryToWrite(key, "", minio.PutObjectOptions{})
			return err
		})
	}
	check(t, writes.Wait())
	for _, settings := range []props{{"List Type": 1}, {"List Type": 2}, {"Use Versions": true}} {
		list := r.start("list", settings)
		wantKeys(t, list.Run(), want...)
		list.Run().WantNothing()
	}
}

func (r *rig) tree(options minio.ListObjectsOptions, pageSize int) *tree {
	var address endpoint
	check(r.t, address.UnmarshalText([]byte(r.url)))
	store := newStore(&Connection{Endpoint: address}, true)
	store.keys = &renewing{source: func(context.Context) (credentials.Value, error) { return pair(r.AccessKey, r.SecretKey), nil }}
	r.t.Cleanup(store.close)
	return &tree{store: store, in: bucket{name: r.Bucket, region: "us-east-1"}, options: options, pageSize: pageSize}
}

func TestEachVersionIsListedOnce(t *testing.T) {
	r := newRig(t)
	check(t, r.admin.EnableVersioning(t.Context(), r.Bucket))
	versions := map[string]string{}
	for _, content := range []string{"a1", "a2", "a3", "b1", "b2", "c1"} {
		versions[r.write(content[:1], content).VersionID] = content
	}
	check(t, r.admin.RemoveObject(t.Context(), r.Bucket, "c", minio.RemoveObjectOptions{}))

	wantKeys(t, r.start("list", nil).Run(), "a", "b")
	listing := r.start("list", props{"Use Versions": true}).Run()
	wantKeys(t, listing, "a", "a", "a", "b", "b", "c")
	fetch := r.start("fetch", props{"Version": "${s3.version}"})
	for _, f := range listing.Files("success") {
		content := versions[f.Attributes["s3.version"]]
		wantAttributes(t, f, "s3.isLatest", fmt.Sprint(content == "a3" || content == "b2"))
		fetch.PutFile(f).Run().Want("success", content)
	}

	paged, sizes := r.tree(minio.ListObjectsOptions{Recursive: true, WithVersions: true, MaxKeys: 2}, 2), []int{}
	for cursor := ""; len(sizes) == 0 || cursor != ""; {
		page, next, err := paged.List(t.Context(), "", cursor)
		check(t, err)
		cursor, sizes = next, append(sizes, len(page))
	}
	if !slices.Equal(sizes, []int{3, 2, 1}) {
		t.Errorf("the pages have %v versions", sizes)
	}
}

func TestPagesJoinUp(t *testing.T) {
	r := newRig(t)
	want := []string{"a", "b", "c", "d/1", "d/2", "e", "f"}
	for _, key := range want {
		r.write(key, "")
	}
	for _, first := range []bool{true, false} {
		paged, got := r.tree(minio.ListObjectsOptions{Recursive: true, UseV1: first, MaxKeys: 2}, 3), []string{}
		for cursor := ""; len(got) == 0 || cursor != ""; {
			page, next, err := paged.List(t.Context(), "", cursor)
			check(t, err)
			for _, entry := range page {
				got = append(got, entry.Path)
			}
			cursor = next
		}
		if !slices.Equal(got, want) {
			t.Errorf("the pages have %q", got)
		}
	}
}

// A listing that passed for whole would make the step forget the other objects, and list them again.
func TestAnInterruptedListingIsNotWhole(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r := &rig{t: t, url: serve(t, func(http.ResponseWriter, *http.Request) {})}
	r.Bucket = "bucket"
	if _, _, err := r.tree(minio.ListObjectsOptions{}, 10).List(ctx, "", ""); !sdk.IsTransient(err) {
		t.Errorf("got %v", err)
	}
}

func TestPrefixAndDelimiterChooseKeys(t *testing.T) {
	r := newRig(t)
	for _, key := range []string{"in/a", "in/b-1", "in/deep/c", "inner", "out/d"} {
		r.write(key, "x")
	}
	for _, kind := range []props{{"List Type": 1}, {"List Type": 2}, {"Use Versions": true}} {
		for settings, want := range map[[2]string]string{
			{"in", ""}: "in/a in/b-1 in/deep/c inner", {"in/", "/"}: "in/a in/b-1", {"in/", "-"}: "in/a in/deep/c", {"", "/"}: "inner",
		} {
			wantKeys(t, r.start("list", props{"Prefix": settings[0], "Delimiter": settings[1]}, kind).Run(), strings.Fields(want)...)
		}
	}
}

func TestTagsAndMetadataAreListed(t *testing.T) {
	r := newRig(t)
	r.start("put", props{"Object Tags Prefix": "tag.", "Remove Tag Prefix": true, "Author": "Zoë"}).
		Put("abc", "filename", "a", "tag.city", "Zürich 1").Run().Want("success", "abc")
	details := props{"Write Object Tags": true, "Write User Metadata": true}
	wantAttributes(t, r.start("list", details).Run().One("success"), "s3.tag.city", "Zürich 1", "s3.user.metadata.author", "Zoë")

	details["Record Writer"] = sdktest.Service(sdk.Service[records.JsonRecordSetWriter]())
	f := r.start("list", details).Run().One("success")
	wantAttributes(t, f, "record.count", "1", "s3.region", "us-west-2")
	wantText(t, f.Content, `[{"key":"a","bucket":"`+r.Bucket+`"`)
	wantText(t, f.Content, `"size":3,"storageClass":"STANDARD","latest":true,"versionId":null,"tags":{"city":"Zürich 1"},"userMetadata":{"author":"Zoë"}}]`)

	r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
		return request.URL.Query().Has("tagging") && refuse(w, request, 403, "AccessDenied")
	})
	list := r.start("list", props{"Write Object Tags": true})
	wantKeys(t, list.Run(), "a")
	wantText(t, list.Log(), "listed without its tags")
}

func TestSeekAndStrategies(t *testing.T) {
	r := newRig(t)
	r.write("a", "x")
	list := r.start("list", nil)
	said, err := list.Seek("end")
	check(t, err)
	wantText(t, said, "1 will count as listed")
	list.Run().WantNothing()
	_, err = list.Seek("2020-01-01T00:00:00Z")
	check(t, err)
	wantKeys(t, list.Run(), "a")

	each := r.start("list", props{"Listing Strategy": "none"})
	wantKeys(t, each.Run(), "a")
	wantKeys(t, each.Run(), "a")
}

// The server's clock is a year ahead. An object that a long upload has dated before the last listing still comes.
func TestAgesGoByTheServersClock(t *testing.T) {
	now, ages := time.Now().AddDate(1, 0, 0).UTC(), make(chan map[string]time.Duration, 1)
	url := serve(t, func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get(payerHeader) != payer {
			refuse(w, request, 403, "AccessDenied")
			return
		}
		w.Header().Set("Date", now.Format(http.TimeFormat))
		current, body := <-ages, ""
		for key, age := range current {
			body += fmt.Sprintf("<Contents><Key>%s</Key><LastModified>%s</LastModified></Contents>", key, now.Add(-age).Format(time.RFC3339))
		}
		ages <- current
		_, _ = fmt.Fprintf(w, "<ListBucketResult>%s</ListBucketResult>", body)
	})
	ages <- map[string]time.Duration{"young": time.Minute, "ripe": 2 * time.Hour, "old": 48 * time.Hour}
	list := sdktest.Start(t, component("list"), against(url, props{"Minimum Object Age": "1 hour", "Maximum Object Age": "1 day", "Requester Pays": true}))
	wantKeys(t, list.Run(), "ripe")
	window := props{"Requester Pays": true, "Listing Strategy": "entities", "Entity Tracking Initial Listing Target": "window"}
	wantKeys(t, sdktest.Start(t, component("list"), against(url, window)).Run(), "ripe", "young")
	<-ages
	ages <- map[string]time.Duration{"ripe": 2 * time.Hour, "late": 5 * time.Hour}
	wantKeys(t, list.Run(), "late")
}
