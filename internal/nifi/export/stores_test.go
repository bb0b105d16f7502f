package export_test

import "testing"

func TestWhatS3StepsHadInNiFi1MovesToServices(t *testing.T) {
	const text = `
parameters: {key: {env: KEY}, secret: {env: SECRET}}
processors:
  list:
    type: ListS3
    properties: {Bucket: open}
    routes: {success: put}
  put:
    type: PutS3Object
    properties: {Access Key: "#{key}", Secret Key: "#{secret}", Proxy Host: proxy, Proxy Host Port: 3128, Server Side Encryption: AES256}
`
	f, report := exported(t, text)
	g := &f.Root
	wantProperties(t, g, "list-credentials", "Use Anonymous Credentials=true")
	wantProperties(t, g, "put", "AWS Credentials Provider Service=@put-credentials", "Proxy Configuration Service=@put-proxy", "Encryption Service=@put-encryption")
	wantProperties(t, g, "put-credentials", "Access Key ID=#{key}", "Secret Access Key=#{secret}")
	wantProperties(t, g, "put-proxy", "Proxy Type=HTTP", "Proxy Server Host=proxy", "Proxy Server Port=3128")
	wantProperties(t, g, "put-encryption", "Encryption Strategy=SSE_S3")
	wantFindings(t, report.Unsupported)
	roundTrip(t, parse(t, text))
}
