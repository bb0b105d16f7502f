// Package s3 lists, fetches and stores objects in Amazon S3, and in the stores that speak its protocol.
package s3

import "github.com/weirflow/weir/sdk"

// Components lists the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Source[ListS3](sdk.Restricted(), sdk.Writes("filename", "s3.bucket", "s3.region", "s3.owner", "s3.etag", "s3.isLatest",
			"s3.lastModified", "s3.length", "s3.storeClass", "s3.version", "s3.tag.NAME", "s3.user.metadata.NAME")),
		sdk.Transform[FetchS3Object](sdk.Restricted(), sdk.Writes("filename", "path", "absolute.path", "mime.type", "hash.value",
			"hash.algorithm", "s3.url", "s3.bucket", "s3.etag", "s3.version", "s3.expirationTime", "s3.expirationTimeRuleId",
			"s3.sseAlgorithm", "s3.encryptionStrategy", "s3.exception", "s3.statusCode", "s3.errorCode", "s3.errorMessage", "s3.additionalDetails")),
		sdk.Sink[PutS3Object](sdk.Restricted(), sdk.Writes("s3.url", "s3.bucket", "s3.key", "s3.etag", "s3.version", "s3.contenttype",
			"s3.contentdisposition", "s3.cachecontrol", "s3.storeClass", "s3.usermetadata", "s3.apimethod", "s3.uploadId",
			"s3.expirationTime", "s3.expirationTimeRuleId", "s3.sseAlgorithm", "s3.encryptionStrategy",
			"s3.exception", "s3.statusCode", "s3.errorCode", "s3.errorMessage", "s3.additionalDetails")),
		sdk.Service[AWSCredentialsProviderControllerService](sdk.Restricted()),
		sdk.Service[StandardS3EncryptionService](),
	}
}
