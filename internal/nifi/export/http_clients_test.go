package export_test

import "testing"

func TestAnInvokeHTTPKeepsItsProxyAndHidesItsKey(t *testing.T) {
	const text = `
parameters: {key: {env: API_KEY}}
processors:
  call:
    type: InvokeHTTP
    properties: {HTTP URL: "http://h", Fault Strategy: As NiFi, Proxy Host: p, Proxy Port: 3128, X-API-Key: "#{key}"}
    routes: {Response: drop}
`
	f, report := exported(t, text)
	wantProperties(t, &f.Root, "call", "HTTP URL=http://h", "X-API-Key=#{key}", "Proxy Configuration Service=@call-proxy")
	wantProperties(t, &f.Root, "call-proxy", "Proxy Type=HTTP", "Proxy Server Host=p", "Proxy Server Port=3128")
	if !componentIn(t, &f.Root, "call").Properties[1].Sensitive {
		t.Error("NiFi would show the key")
	}
	wantFindings(t, report.Unsupported)
	roundTrip(t, parse(t, text))
}
