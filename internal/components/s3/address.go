package s3

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/weirflow/weir/sdk"
)

// bucket is where a request goes.
type bucket struct {
	name, region string
	// fixed tells that the flow names it, so that a fault of the bucket is no fault of a FlowFile.
	fixed bool
}

// object is a key in a bucket.
type object struct {
	bucket
	key string
}

func (o object) String() string { return "s3://" + o.name + "/" + o.key }

// bucketOf evaluates the bucket and the region. The attributes may be nil.
func (c *Connection) bucketOf(property sdk.Expr[string], attributes sdk.Attributes) (b bucket, err error) {
	if b.name, err = property.Eval(attributes); err != nil {
		return b, err
	}
	own, _ := property.Eval(nil) // what the flow's author wrote, with its variables
	b.fixed, b.name, b.region = own == b.name, strings.TrimSpace(b.name), c.Region
	if err := s3utils.CheckValidBucketName(b.name); err != nil {
		return b, fmt.Errorf("the Bucket, %s, gives %.80q: %w", property, b.name, err)
	}
	if c.Region == customRegion {
		if b.region, err = c.CustomRegion.Eval(attributes); err == nil && !isRegion(b.region) {
			err = fmt.Errorf("the Custom Region gives %.80q, which %s", b.region, notARegion)
		} else if err == nil && !c.reaches(b.region) {
			err = fmt.Errorf("the Custom Region gives %q, which %s", b.region, outOfReach)
		}
	}
	return b, err
}

// checkBucket refuses a name that is wrong for every FlowFile.
func checkBucket(property sdk.Expr[string]) error {
	if name, constant := property.Constant(); constant {
		if err := s3utils.CheckValidBucketName(strings.TrimSpace(name)); err != nil {
			return sdk.Invalid("Bucket", "must be a bucket's name alone, without s3:// or a folder: %v", err)
		}
	}
	return nil
}

// ObjectAddress has the properties that name a FlowFile's object.
type ObjectAddress struct {
	// The bucket's name.
	Bucket sdk.Expr[string] `prop:"Bucket" default:"${s3.bucket}"`
	// The object's whole key. A key with a ".." between its slashes or backslashes fails.
	Key sdk.Expr[string] `prop:"Object Key" default:"${filename}"`
}

const maxKeyBytes = 1024

func (a ObjectAddress) objectOf(c *Connection, f *sdk.File) (o object, err error) {
	if o.bucket, err = c.bucketOf(a.Bucket, f); err != nil {
		return o, err
	}
	switch o.key, err = a.Key.Eval(f); {
	case err != nil:
	case strings.Trim(o.key, "/ ") == "": // the request would be about the bucket
		err = fmt.Errorf("the Object Key, %s, is empty for this FlowFile", a.Key)
	case len(o.key) > maxKeyBytes || !utf8.ValidString(o.key):
		err = fmt.Errorf("the key %.80q is not UTF-8 of at most %d bytes", o.key, maxKeyBytes)
	case slices.Contains(strings.Split(strings.ReplaceAll(o.key, `\`, "/"), "/"), ".."): // some stores and proxies follow it, even out of the bucket
		err = fmt.Errorf(`the key %q has a "..", which could lead out of its folder`, o.key)
	}
	return o, err
}
