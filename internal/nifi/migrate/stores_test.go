package migrate

import (
	"slices"
	"testing"

	"github.com/weirflow/weir/internal/nifi"
)

func TestS3AndHDFSComeOutAsNiFiRanThem(t *testing.T) {
	const put, credentials = "processors.aws.s3.PutS3Object", "processors.aws.credentials.provider.service.AWSCredentialsProviderControllerService"
	for _, c := range []struct {
		format nifi.Format
		from   *nifi.Component
		want   []string
	}{
		{nifi.FlowXML, component(credentials, "1.28.1", "default-credentials=false"), []string{"Use Default Credentials=true"}},
		{nifi.Template, component(credentials, "1.28.1"), []string{"Access Key ID=", "Secret Access Key="}},
		{nifi.Template, component(credentials, "1.28.1", "profile-name=p"), []string{"Profile Name=p"}},
		{nifi.Template, component(put, "1.28.1"), []string{"Access Key=", "Secret Key="}},
		{
			nifi.FlowXML,
			component(put, "1.28.1", "Region=attribute-defined-region", "Storage Class=StandardInfrequentAccess", "Owner=x", "Credentials File=f", "Access Key=a", "Secret Key=b"),
			[]string{"Region=use-custom-region", "Custom Region=${s3.region}", "Credentials File=f", "Storage Class=STANDARD_IA"},
		},
		{
			nifi.FlowXML, component("processors.aws.s3.encryption.StandardS3EncryptionService", "1.28.1", "encryption-strategy=SSE_KMS", "key-id-or-key-material=k"),
			[]string{"Encryption Strategy=SSE_KMS", "KMS Key ID=k"},
		},
		{
			nifi.FlowXML, component("processors.hadoop.GetHDFS", "1.28.1", "Hadoop Configuration Resources=c.xml", "IO Buffer Size=1 MB", "Kerberos Relogin Period=1 hour"),
			[]string{"Hadoop Configuration Resources=c.xml", "Quiet Time=0 sec", "Unfinished File Filter="},
		},
	} {
		r := Component(c.from, Source{Catalog: builtins(), Flow: &nifi.Flow{Format: c.format}})
		if got := pairs(r.Properties); !slices.Equal(got, c.want) || len(r.Unsupported) > 0 {
			t.Errorf("%s from a %s has %q and %v, want %q", r.Type, c.format, got, r.Unsupported, c.want)
		}
	}
	if r := migrated(component("processors.hadoop.PutHDFS", "1.28.1", "Kerberos Principal=a@B")); propertiesOf(r.Unsupported) != "Kerberos Principal" {
		t.Errorf("Kerberos gave %v", r.Unsupported)
	}
}
