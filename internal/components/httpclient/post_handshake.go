package httpclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/weirflow/weir/internal/formats/flowpack"
	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// NiFi's sender first asks with a HEAD what the listener takes. The listener answers a POST with the address of a hold,
// and keeps the data only if that is deleted in time.
const (
	confirmHeader     = "x-prefer-acknowledge-uri"
	versionHeader     = "x-nifi-transfer-protocol-version"
	transactionHeader = "x-nifi-transaction-id"
	gzipHeader        = "flowfile-gzipped"
)

// offer is what a server takes.
type offer struct {
	packages flowpack.Version // zero unless they are to be sent
	gzip     bool
}

func (p *PostHTTP) offerOf(ctx context.Context, to *url.URL) (offer, error) {
	if !p.AsFlowFile && p.Compression == 0 {
		return offer{}, nil
	}
	if known, ok := p.offers.Get(network.Address(to)); ok {
		return known, nil
	}
	r := &request{method: http.MethodHead, url: to, header: header{}.otherwise("User-Agent", p.UserAgent)}
	answer, err := p.client.do(ctx, r)
	if err != nil {
		return offer{}, p.client.blame(r, err)
	}
	defer answer.close()
	knowsNoHead := answer.status == http.StatusMethodNotAllowed || answer.status == http.StatusNotImplemented
	if !answer.ok() && !knowsNoHead && (p.AsFlowFile || network.PassingStatus(answer.status)) {
		err = p.client.blame(r, answer.refusal(answer.body))
		if _, constant := p.URL.Constant(); constant && !holdsUp(err) { // no FlowFile is to blame
			err = sdk.Halt(err)
		}
		return offer{}, err
	}
	takes := offer{gzip: answer.ok() && lists(answer, "Accept-Encoding", "gzip")}
	if p.AsFlowFile {
		for takes.packages = flowpack.V3; takes.packages > flowpack.V1 && !lists(answer, "Accept", takes.packages.MIMEType()); {
			takes.packages--
		}
	}
	p.offers.Put(network.Address(to), takes)
	return takes, nil
}

func lists(answer *reply, name, item string) bool {
	return isAmong(item, strings.Split(strings.ReplaceAll(answer.header.get(name), " ", ""), ",")...)
}

// confirm deletes the hold on what was posted. If that fails the listener forgets the data, so it is sent again.
func (p *PostHTTP) confirm(ctx context.Context, post *request, held *reply) error {
	hold := holdAddress(post.url, held)
	if hold == nil || !sameServer(post.url, hold) {
		return post.describe(errors.New("the server wants the delivery confirmed, and gives no address of its own for that"))
	}
	r := &request{method: http.MethodDelete, url: hold, header: post.header.only(transactionHeader, "User-Agent")}
	answer, err := p.client.do(ctx, r)
	if err == nil {
		defer answer.close()
		if answer.ok() {
			return nil
		}
		err = answer.refusal(answer.body)
	}
	return sdk.Transient(fmt.Errorf("confirm the delivery: %w", r.describe(err)))
}

func holdAddress(posted *url.URL, held *reply) *url.URL {
	// A listener behind a proxy gives its own default path, which stands for the one that was posted to.
	if rest, ok := strings.CutPrefix(held.header.get("Location"), "/contentListener/"); ok {
		return posted.JoinPath(rest)
	}
	hold := held.location(posted.JoinPath("/"))
	if hold != nil {
		hold.User = posted.User
	}
	return hold
}
