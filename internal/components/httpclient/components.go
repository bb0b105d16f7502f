// Package httpclient has the components that call HTTP servers.
package httpclient

import (
	"time"

	"github.com/weirflow/weir/sdk"
)

// Components lists the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Source[InvokeHTTP](sdk.TakesInput(), sdk.OutsideEffects(), sdk.Writes(attrStatus, attrMessage, attrBody, attrRequestURL,
			attrDuration, attrResponseURL, attrTransaction, attrPeer, attrFaultClass, attrFaultMessage, "mime.type")),
		sdk.Source[GetHTTP](sdk.Writes("filename", "mime.type", attrSource)),
		sdk.Sink[PostHTTP](),
		sdk.Service[RestLookupService](),
		sdk.Service[StandardOauth2AccessTokenProvider](),
		sdk.Service[StandardProxyConfigurationService](),
	}
}

const (
	attrStatus       = "invokehttp.status.code"
	attrMessage      = "invokehttp.status.message"
	attrBody         = "invokehttp.response.body"
	attrRequestURL   = "invokehttp.request.url"
	attrDuration     = "invokehttp.request.duration"
	attrResponseURL  = "invokehttp.response.url"
	attrTransaction  = "invokehttp.tx.id"
	attrPeer         = "invokehttp.remote.dn"
	attrFaultClass   = "invokehttp.java.exception.class"
	attrFaultMessage = "invokehttp.java.exception.message"
	attrSource       = "gethttp.remote.source"
)

const (
	// pollPeriod is how often a source without a schedule calls its server.
	pollPeriod = time.Minute
	// smallReply limits the answers that only say how a request went.
	smallReply = 1 << 20
)
