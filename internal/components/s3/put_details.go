package s3

import (
	"cmp"
	"fmt"
	"mime"
	"net/url"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/encrypt"
	"golang.org/x/net/http/httpguts"

	"github.com/weirflow/weir/sdk"
)

// ObjectDetails has the properties that say what an object has besides its content.
type ObjectDetails struct {
	// How the object is kept and charged for.
	Class string `prop:"Storage Class" default:"STANDARD" values:"STANDARD|REDUCED_REDUNDANCY|STANDARD_IA|ONEZONE_IA|INTELLIGENT_TIERING|GLACIER|GLACIER_IR|DEEP_ARCHIVE|OUTPOSTS|SNOW|EXPRESS_ONEZONE|FSX_OPENZFS|FSX_ONTAP"`
	// The media type that readers get. Without one it is application/octet-stream.
	ContentType sdk.Expr[string] `prop:"Content Type,optional"`
	// Whether a browser shows the object or saves it. Without one the header holds the filename, for FetchS3Object.
	Disposition string `prop:"Content Disposition,optional" values:"inline|attachment"`
	// The Cache-Control that readers get.
	CacheControl sdk.Expr[string] `prop:"Cache Control,optional"`
	// The attributes whose names start with this become the object's tags, of which it may have 10.
	TagPrefix sdk.Expr[string] `prop:"Object Tags Prefix,optional" was:"s3-object-tags-prefix"`
	// Whether the tags' names leave that prefix out.
	TrimTags bool `prop:"Remove Tag Prefix" was:"s3-object-remove-tags-prefix" default:"false"`
	// How the server encrypts the object.
	Encryption Encryption `prop:"Encryption Service,optional" was:"encryption-service"`
	// AES256 has the server encrypt the object with its own key, as in NiFi 1.
	ServerSide string `prop:"Server Side Encryption" was:"server-side-encryption" default:"None" values:"None|AES256"`
	// A lifecycle rule's id, which NiFi 1 never sent.
	ExpiryRule sdk.Unsupported `prop:"Expiration Time Rule" why:"no request can choose a lifecycle rule; give the object a tag or a prefix that the rule selects"`
	// Each is stored as user metadata, under its name in lower case.
	Metadata sdk.Dynamic[sdk.Expr[string]]
}

func (d *ObjectDetails) checkDetails() error {
	if d.ServerSide != "None" && d.Encryption != nil {
		return sdk.Invalid("Server Side Encryption", `cannot be set beside an "Encryption Service"`)
	}
	for _, entry := range d.Metadata {
		if !httpguts.ValidHeaderFieldName(entry.Name) {
			return sdk.Invalid(entry.Name, "is no property of PutS3Object, and cannot name user metadata, which takes letters, digits and - _ .")
		}
	}
	return nil
}

func (d *ObjectDetails) optionsOf(f *sdk.File) (options minio.PutObjectOptions, err error) {
	options = minio.PutObjectOptions{ServerSideEncryption: encryptionOf(d.Encryption), UserMetadata: map[string]string{}}
	if d.ServerSide == "AES256" {
		options.ServerSideEncryption = encrypt.NewSSE()
	}
	if d.Class != "STANDARD" { // some stores know no classes
		options.StorageClass = d.Class
	}
	switch filename := url.QueryEscape(f.Get("filename")); d.Disposition {
	case "inline":
		options.ContentDisposition = "inline"
	case "attachment":
		options.ContentDisposition = `attachment; filename="` + filename + `"`
	default:
		options.ContentDisposition = filename
	}
	for _, entry := range d.Metadata {
		value, err := entry.Value.Eval(f)
		if err != nil {
			return options, err
		}
		// With its prefix, the library cannot take a name for another header's.
		options.UserMetadata[metadataPrefix+entry.Name] = mime.BEncoding.Encode("UTF-8", value)
	}
	var typeErr, cacheErr error
	options.ContentType, typeErr = headerValue(d.ContentType, "Content Type", f)
	options.CacheControl, cacheErr = headerValue(d.CacheControl, "Cache Control", f)
	tags, tagsErr := d.tagsOf(f)
	err = cmp.Or(typeErr, cacheErr, tagsErr, addTags(&options, tags))
	return options, err
}

func headerValue(property sdk.Expr[string], name string, f *sdk.File) (string, error) {
	value, err := property.Eval(f)
	if value = strings.TrimSpace(value); err == nil && !httpguts.ValidHeaderFieldValue(value) {
		return "", fmt.Errorf("the %s, %.80q, has a line break or a control character", name, value)
	}
	return value, err
}

func (d *ObjectDetails) tagsOf(f *sdk.File) (url.Values, error) {
	prefix, err := d.TagPrefix.Eval(f)
	if err != nil || prefix == "" {
		return nil, err
	}
	tags := url.Values{}
	for name, value := range f.Attributes() {
		if rest, ok := strings.CutPrefix(name, prefix); ok && d.TrimTags {
			tags.Set(rest, value)
		} else if ok {
			tags.Set(name, value)
		}
	}
	return tags, nil
}

func (d *ObjectDetails) describeDetails(f *sdk.File, sent minio.PutObjectOptions) {
	f.Set("s3.storeClass", d.Class)
	setUnlessEmpty(f, "s3.contenttype", sent.ContentType)
	setUnlessEmpty(f, "s3.cachecontrol", sent.CacheControl)
	if d.Disposition != "" {
		f.Set("s3.contentdisposition", sent.ContentDisposition)
	}
	var lines []string
	metadata := userMetadata(sent.Header())
	for _, entry := range d.Metadata {
		lines = append(lines, entry.Name+"="+metadata[strings.ToLower(entry.Name)])
	}
	setUnlessEmpty(f, "s3.usermetadata", strings.Join(lines, "\n"))
}
