package migrate

import "strings"

func httpClientFamily() family {
	const byInvoke = "[InvokeHTTP]"
	return family{
		packages: []string{"oauth2", "proxy"},
		rules: map[string][]rule{
			"InvokeHTTP": {
				otherwise("Fault Strategy", "As NiFi"), pastesIntoURL("HTTP URL"),
				needless("Proxy Type", "NiFi speaks plain HTTP to a proxy, whatever this says", "http"),
				refusedName("Trusted Hostname", "Weir always holds a certificate to the name in the URL"),
			},
			"GetHTTP": {differs("", "what NiFi remembers of the last fetch is not carried over, so the first poll fetches the content again")},
			"PostHTTP": {
				pastesIntoURL("URL"), otherwise("Status 500 Strategy", "Fail"),
				differs("", "a server that is down, or answers 408, 429 or a status above 500, is waited for, where NiFi routed to failure"),
			},
			"RestLookupService": {
				pastesIntoURL("URL"),
				when(is("Basic Authentication Username"), when(not(is("Authentication Strategy", "OAUTH2")), always("Authentication Strategy", "BASIC"))),
			},
		},
		nearest: map[string]replacement{
			"InvokeHTTP/Trusted Hostname":        "a certificate that has the server's name",
			"JWTBearerOAuth2AccessTokenProvider": "[StandardOauth2AccessTokenProvider], if the server takes a client's secret",
			"OAuth2TokenProviderImpl":            "[StandardOauth2AccessTokenProvider]",
			"PostSlack":                          byInvoke, "PublishSlack": byInvoke, "PutSlack": byInvoke, "PutSplunkHTTP": byInvoke,
		},
	}
}

// cppInvokeHTTP sees the properties under MiNiFi C++'s keys.
func cppInvokeHTTP() []rule {
	const invalidNames, inAttribute = "Invalid HTTP Header Field Handling Strategy", "Put Response Body in Attribute"
	return []rule{
		when(is(inAttribute), always("Response Body Attribute Size", "2147483647")), // it cuts nothing
		renamed(inAttribute, "Response Body Attribute Name"), renamed("invokehttp-proxy-username", "Proxy Username"),
		renamed("Content-type", "Request Content-Type"), otherwise("Request Content-Type", "application/octet-stream"),
		when(anySet("Send Message Body"), renamed("Send Message Body", "send-message-body")),
		when(is("Attributes to Send"), when(not(is(invalidNames, "fail")),
			differs("Request Header Attributes Pattern", "an attribute whose name no header can have fails the request, and is not renamed or left out"))),
		usual(invalidNames, "fail", "transform", "drop"), usual("Disable Peer Verification", "false"),
		usual("Upload Speed Limit", ""), usual("Download Speed Limit", ""),
		onlyInCpp("Upload Speed Limit", "Download Speed Limit", "Disable Peer Verification"),
		when(func(j *job) bool { return !j.from.HasInput && !j.is("Response Body Attribute Name") },
			differs("", "without input it makes only the response, and no FlowFile for its other relationships")),
		func(j *job) {
			for from, to := range map[string]string{"success": "Original", "response": "Response", "retry": "Retry", "no retry": "No Retry", "failure": "Failure"} {
				j.renameRelationship(from, to)
			}
		},
	}
}

// pastesIntoURL keeps NiFi's way where it can make a difference. An expression at the start gives the server, and is never escaped.
func pastesIntoURL(property string) rule {
	return when(func(j *job) bool { return strings.LastIndex(j.value(property), "${") > 0 }, otherwise("Results In URL", "Verbatim"))
}

// refusedName is for a property that Weir would take for one of the user's own.
func refusedName(key, why string) rule {
	return func(j *job) {
		if j.text(key) == "" {
			j.remove(key)
		} else {
			j.unsupported(key, "%s", why)
		}
	}
}
