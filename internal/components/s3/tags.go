package s3

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/encrypt"
)

// S3 allows letters of any script in a tag. The client library takes only ASCII: it refuses to read others, and stores
// an object without any of its tags. So they go past it, both ways.

// S3's limits.
const (
	maxTags     = 10
	maxTagName  = 128
	maxTagValue = 256
)

func readTags(ctx context.Context, client *minio.Core, of object, version string) (map[string]string, error) {
	var reply bytes.Buffer
	_, err := client.GetObjectTagging(context.WithValue(ctx, copyKey{}, &reply), of.name, of.key, minio.GetObjectTaggingOptions{VersionID: version})
	var parsed struct {
		XMLName xml.Name                      `xml:"Tagging"`
		Tags    []struct{ Key, Value string } `xml:"TagSet>Tag"`
	}
	if xml.Unmarshal(reply.Bytes(), &parsed) != nil {
		return nil, err
	}
	tags := map[string]string{}
	for _, tag := range parsed.Tags {
		tags[tag.Key] = tag.Value
	}
	return tags, nil
}

// addTags has an object stored with tags.
func addTags(options *minio.PutObjectOptions, tags url.Values) error {
	if len(tags) > maxTags {
		return fmt.Errorf("there are %d tags, and an object may have %d", len(tags), maxTags)
	}
	for name := range tags {
		if name == "" || utf8.RuneCountInString(name) > maxTagName || utf8.RuneCountInString(tags.Get(name)) > maxTagValue {
			return fmt.Errorf("the tag %.80q needs a name of 1 to %d characters, and a value of at most %d", name, maxTagName, maxTagValue)
		}
	}
	if len(tags) > 0 {
		options.ServerSideEncryption = tagged{options.ServerSideEncryption, strings.ReplaceAll(tags.Encode(), "+", "%20")}
	}
	return nil
}

// tagged rides on the encryption, which is the library's one option that may set any header.
type tagged struct {
	encryption encrypt.ServerSide
	tags       string
}

func (t tagged) Type() encrypt.Type {
	if t.encryption == nil {
		return ""
	}
	return t.encryption.Type()
}

func (t tagged) Marshal(header http.Header) {
	if header.Set("X-Amz-Tagging", t.tags); t.encryption != nil {
		t.encryption.Marshal(header)
	}
}
