package migrate

import "testing"

func TestHTTPClientsDoAsInNiFi(t *testing.T) {
	const invoke = "processors.standard.InvokeHTTP"
	wantProperties(t, migrated(component(invoke, "1.28.1", "Remote URL=${base}/a", "Proxy Type=http", "Trusted Hostname=", "Basic Authentication Password=")),
		"HTTP URL=${base}/a", "Fault Strategy=As NiFi")
	wantProperties(t, migrated(component(invoke, "1.28.1", "Remote URL=http://h/${id}", "Proxy Host=p", "Proxy Port=1", "Proxy Type=https", "X-Key=k")),
		"HTTP URL=http://h/${id}", "Results In URL=Verbatim", "Fault Strategy=As NiFi", "Proxy Host=p", "Proxy Port=1", "X-Key=k")
	wantProperties(t, migrated(component("lookup.RestLookupService", "1.28.1", "rest-lookup-url=http://h", "rest-lookup-basic-auth-username=u")),
		"URL=http://h", "Authentication Strategy=BASIC", "Basic Authentication Username=u")
	wantProperties(t, migrated(component("processors.standard.PostHTTP", "1.28.1", "URL=http://h")), "URL=http://h", "Status 500 Strategy=Fail")
	if got := propertiesOf(migrated(component(invoke, "1.9.0", "Trusted Hostname=h")).Unsupported); got != "Trusted Hostname" {
		t.Errorf("unsupported: %q", got)
	}

	r := migrated(component("minifi.processors.InvokeHTTP", "", "Remote URL=http://h", "Content-type=a/b", "Send Message Body=false", "Upload Speed Limit=1 KB/s"))
	wantProperties(t, r, "HTTP URL=http://h", "Fault Strategy=As NiFi", "Request Body Enabled=false", "Request Content-Type=a/b", "Upload Speed Limit=1 KB/s")
	if r.Relationships["success"] != "Original" || propertiesOf(r.Unsupported) != "Upload Speed Limit" {
		t.Errorf("MiNiFi C++'s became %+v", r)
	}
}
