package migrate

import "github.com/weirflow/weir/internal/nifi"

func s3Family() family {
	const service, ownState = "AWS Credentials Provider Service", "Weir keeps what it has listed in its own data folder"
	connection := []rule{
		when(is("Region", "attribute-defined-region"), always("Region", "use-custom-region"), always("Custom Region", "${s3.region}")),
		when(is(service), needless("Credentials File", "NiFi prefers the credentials service")),
		when(anySet(service, "Credentials File"),
			needless("Access Key", "NiFi prefers the other credentials"), needless("Secret Key", "NiFi prefers the other credentials")),
		when(not(anySet(service, "Credentials File")), when(hidesSecrets, askForKeys("Access Key", "Secret Key"))),
		when(is("Proxy Configuration Service"), needless("Proxy Host", "NiFi prefers the proxy service")),
	}
	return family{
		packages: []string{"processors.aws.s3", "processors.aws.s3.encryption", "processors.aws.credentials.provider.service"},
		rules: map[string][]rule{
			"ListS3": append([]rule{
				needless("Entity Tracking State Cache", ownState),
				when(is("Listing Strategy", "timestamps"), position(viewState+"MILLISECONDS is the value of currentTimestamp.", "MILLISECONDS")),
				when(is("Listing Strategy", "entities"), position("NiFi keeps each object in a cache that it does not show. "+
					"TIME is when it last listed, with its zone, as in 2026-03-01T08:00:00Z.", "TIME")),
			}, connection...),
			"FetchS3Object": connection,
			"PutS3Object": append([]rule{
				changed("Storage Class", "ReducedRedundancy", "REDUCED_REDUNDANCY", "StandardInfrequentAccess", "STANDARD_IA",
					"OneZoneInfrequentAccess", "ONEZONE_IA", "IntelligentTiering", "INTELLIGENT_TIERING", "DeepArchive", "DEEP_ARCHIVE",
					"GlacierInstantRetrieval", "GLACIER_IR"),
				needless("Temporary Directory Multipart State", "Weir keeps the state of an upload in memory"),
				needless("Expiration Time Rule", "NiFi never sent it to the server"),
				needless("Write Permission User List", "S3 has no such right on an object"),
				needless("Owner", "NiFi never sent it to the server"),
				when(is("Encryption Service"), needless("Server Side Encryption", "the Encryption Service decides")),
			}, connection...),
			"AWSCredentialsProviderControllerService": {when(namesNoCredentials,
				when(hidesSecrets, askForKeys("Access Key ID", "Secret Access Key"),
					differs("Access Key ID", "the file does not show whether NiFi had keys; if it used the machine's credentials, "+
						"remove the keys and set Use Default Credentials")),
				when(not(hidesSecrets), always("Use Default Credentials", "true")),
			)},
			"StandardS3EncryptionService": {
				when(is("Encryption Strategy", "SSE_KMS"), olderKey("KMS Key ID")),
				when(is("Encryption Strategy", "SSE_C"), olderKey("Key Material")),
				needless("key-id-or-key-material", "this strategy takes no key"), needless("Key ID or Key Material", "this strategy takes no key"),
				needless("kms-region", "only encryption on the client uses it", "us-west-2"),
				needless("KMS Region", "only encryption on the client uses it", "us-west-2"),
			},
		},
		nearest: map[string]replacement{
			"GetS3ObjectMetadata": "[ListS3] with Write User Metadata, or [FetchS3Object] with a Range Length of 1 B",
			"GetS3ObjectTags":     "[ListS3] with Write Object Tags",
			"TagS3Object":         "[PutS3Object] with an Object Tags Prefix",
		},
	}
}

func addCppS3(classes map[string]class) {
	own := usual("Use Default Credentials", "false")
	classes["AWSCredentialsService"] = class{becomes: "AWSCredentialsProviderControllerService"}
	classes["ListS3"] = class{"ListS3", []rule{own}}
	classes["FetchS3Object"] = class{"FetchS3Object", []rule{
		own, differs("Object Key", "MiNiFi C++ splits the key into path and filename, and Weir does so only for an object with a Content-Disposition"),
	}}
}

// hidesSecrets holds for a file that does not even show which secrets were set.
func hidesSecrets(j *job) bool {
	return j.from.Flow != nil && (j.from.Flow.Format == nifi.Definition || j.from.Flow.Format == nifi.Template) && j.component.Bundle.Group != ownBundle
}

func namesNoCredentials(j *job) bool {
	return !anySet("Access Key ID", "Secret Access Key", "Credentials File", "Profile Name")(j) &&
		isNever("Use Default Credentials", "true")(j) && isNever("Use Anonymous Credentials", "true")(j)
}

// askForKeys leaves blank secrets, for which the import makes parameters.
func askForKeys(properties ...string) rule {
	return func(j *job) {
		for _, name := range properties {
			if j.text(name) == "" {
				j.set(name, "")
			}
		}
	}
}

// olderKey moves the one property that NiFi 1 had for both kinds of key.
func olderKey(property string) rule {
	return func(j *job) {
		j.apply([]rule{renamed("key-id-or-key-material", property), renamed("Key ID or Key Material", property)})
		askForKeys(property)(j)
	}
}
