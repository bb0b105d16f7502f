// Package httpserver has the components that receive HTTP requests and answer them.
//
// Each request has a goroutine, which reads the whole body into a spool, so that no transaction waits for a client.
// A poll takes all the requests that are ready, and one checkpoint confirms all that were taken meanwhile.
package httpserver

import "github.com/weirflow/weir/sdk"

// Components lists the package's components.
func Components() []sdk.Component {
	ofParts := sdk.Writes("http.multipart.name", "http.multipart.filename", "http.multipart.size", "http.multipart.content.type",
		"http.multipart.fragments.sequence.number", "http.multipart.fragments.total.number", "http.headers.multipart.*")
	return []sdk.Component{
		sdk.Source[ListenHTTP](sdk.Restricted(), sdk.Writes("filename", "restlistener.remote.source.host", "restlistener.request.uri",
			"restlistener.remote.user.dn", "restlistener.remote.issuer.dn"), ofParts),
		sdk.Source[HandleHttpRequest](sdk.Restricted(), sdk.Writes(contextAttribute, "mime.type", "http.method", "http.protocol",
			"http.request.uri", "http.request.url", "http.servlet.path", "http.context.path", "http.dispatcher.type", "http.remote.host",
			"http.remote.addr", "http.local.name", "http.local.addr", "http.server.name", "http.server.port", "http.locale",
			"http.character.encoding", "http.query.string", "http.query.param.*", "http.param.*", "http.cookie.*", "http.headers.*",
			"http.subject.dn", "http.issuer.dn", "http.certificate.sans.*"), ofParts),
		sdk.Sink[HandleHttpResponse](),
		sdk.Service[StandardHttpContextMap](),
	}
}
