package httpclient

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"github.com/weirflow/weir/internal/formats/flowpack"
	"github.com/weirflow/weir/internal/kit/lookups"
	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// PostHTTP posts each FlowFile's content to a URL, or batches of whole FlowFiles to a ListenHTTP of Weir or NiFi.
//
// A 408, a 429, a 5xx and a request without an answer are tried again in place, so the server may get a FlowFile twice.
type PostHTTP struct {
	// The address.
	URL sdk.Expr[string] `prop:"URL"`
	urlQuoting
	// Send packages that hold the attributes too, in the newest form that the server takes.
	AsFlowFile bool `prop:"Send as FlowFile" default:"false"`
	// The most content in one package. A larger FlowFile goes alone.
	MaxBatch sdk.Size `prop:"Max Batch Size" default:"100 MB" when:"Send as FlowFile=true"`
	// The most to send in a second, after compression.
	MaxRate sdk.Size `prop:"Max Data to Post per Second,optional" min:"1 B"`
	// Send the body in chunks, without its length. A large package or compressed body always is.
	Chunked bool `prop:"Use Chunked Encoding,optional"`
	// The level of gzip, or 0 for none. It is used if the server says that it takes gzip.
	Compression int `prop:"Compression Level" default:"0" min:"0" max:"9"`
	// Attributes whose whole names match are sent as headers, but for Host, Content-Type, Content-Length and their like.
	HeaderAttributes *java.Regex `prop:"Attributes to Send as HTTP Headers (Regex),optional" when:"Send as FlowFile=false"`
	// The type of the content. If it is empty, application/octet-stream.
	ContentType sdk.Expr[string] `prop:"Content-Type" default:"${mime.type}" when:"Send as FlowFile=false"`
	// What comes of the status 500, by which a server may mean itself or the data. Wait tries again in place, so a
	// FlowFile that always gets it holds up the rest. Fail sends that FlowFile to failure. Any other 5xx is waited out.
	On500 string `prop:"Status 500 Strategy" default:"Wait" values:"Wait|Fail"`
	server

	// What the server took, and confirmed if it asks for that.
	Success sdk.Rel
	// What the server refused.
	Failure sdk.Rel

	pace   *rate.Limiter
	offers *lookups.Cache[string, offer] // by address
}

func (p *PostHTTP) Validate() error { return errors.Join(validateURL("URL", p.URL), p.validate()) }

// Traits keeps batches of single requests short, since a crash has every request of one sent again.
func (p *PostHTTP) Traits() sdk.Traits {
	if p.AsFlowFile {
		return sdk.Traits{}
	}
	return sdk.Traits{Batch: 16}
}

func (p *PostHTTP) Open(context.Context, *sdk.Env) error {
	p.client, p.offers = p.newClient(p.URL).open(), lookups.NewCache[string, offer](256, 10*time.Minute)
	if p.MaxRate > 0 {
		p.pace = rate.NewLimiter(rate.Limit(p.MaxRate), int(min(p.MaxRate/10+1, smallBody)))
	}
	return nil
}

func (p *PostHTTP) Verify(ctx context.Context) error { return p.newClient(p.URL).verify(ctx) }

// parcel is what goes in one request.
type parcel struct {
	to    *url.URL
	offer offer
	files []*sdk.File
	size  int64
}

func (p *PostHTTP) Send(ctx context.Context, _ *sdk.Tx, files []*sdk.File) error {
	var open parcel
	for _, f := range files {
		next, err := p.wrap(ctx, f)
		if err == nil && open.offer.packages >= flowpack.V2 && open.to.String() == next.to.String() && open.size+next.size <= int64(p.MaxBatch) {
			open.files, open.size = append(open.files, f), open.size+next.size
			continue
		}
		if err := p.deliver(ctx, open); err != nil {
			return err
		}
		if open = next; holdsUp(err) {
			return err
		} else if err != nil {
			f.Fail(err)
		}
	}
	return p.deliver(ctx, open)
}

func holdsUp(err error) bool { return sdk.IsTransient(err) || sdk.IsHalt(err) }

// wrap returns the parcel of one FlowFile, or an empty one with the error.
func (p *PostHTTP) wrap(ctx context.Context, f *sdk.File) (parcel, error) {
	address, err := p.evalURL(p.URL, f)
	if err != nil {
		return parcel{}, err
	}
	to, err := parseURL(address)
	if err != nil {
		return parcel{}, err
	}
	takes, err := p.offerOf(ctx, to)
	if err != nil {
		return parcel{}, err
	}
	return parcel{to: to, offer: takes, files: []*sdk.File{f}, size: f.Size()}, nil
}

// deliver routes the FlowFiles of a parcel, or returns why they and all after them must wait.
func (p *PostHTTP) deliver(ctx context.Context, whole parcel) error {
	if len(whole.files) == 0 {
		return nil
	}
	switch err := p.post(ctx, whole); {
	case holdsUp(err):
		return err
	case err == nil:
		for _, f := range whole.files {
			f.Sent(network.Address(whole.to))
			f.Route(p.Success)
		}
	case len(whole.files) == 1:
		whole.files[0].Penalize()
		whole.files[0].Fail(err)
	default: // one FlowFile may be to blame, or only the size of them all
		first, second, half := whole, whole, len(whole.files)/2
		first.files, second.files = whole.files[:half], whole.files[half:]
		if err := p.deliver(ctx, first); err != nil {
			return err
		}
		return p.deliver(ctx, second)
	}
	return nil
}

func (p *PostHTTP) post(ctx context.Context, what parcel) error {
	r, err := p.newRequest(what)
	if err != nil {
		return err
	}
	answer, err := p.client.do(ctx, r)
	if err != nil {
		return p.client.blame(r, err)
	}
	isHeld := answer.status == http.StatusSeeOther && answer.header.get("x-location-uri-intent") == "flowfile-hold"
	if answer.status == http.StatusInternalServerError && p.On500 == "Fail" {
		err = r.describe(answer.refusal(answer.body))
	} else if !isHeld && !answer.ok() {
		err = p.client.blame(r, answer.refusal(answer.body))
	}
	if answer.close(); isHeld {
		return p.confirm(ctx, r, answer)
	}
	return err
}

func (p *PostHTTP) newRequest(what parcel) (r *request, err error) {
	r = &request{method: http.MethodPost, url: what.to}
	contentType := what.offer.packages.MIMEType()
	if p.AsFlowFile {
		r.body, err = packagePayload(what.offer.packages, what.files)
	} else if contentType, err = evalContentType(p.ContentType, what.files[0]); err == nil {
		r.body = contentPayload(what.files[0])
		r.header, err = r.header.withAttributes(what.files[0], p.HeaderAttributes)
	}
	if err != nil {
		return nil, err
	}
	r.header = r.header.without(confirmHeader, versionHeader, transactionHeader, gzipHeader).with("Content-Type", contentType).
		with(confirmHeader, "true").with(versionHeader, "3").with(transactionHeader, uuid.NewString()).otherwise("User-Agent", p.UserAgent)
	if p.Compression > 0 && what.offer.gzip {
		if r.body = r.body.gzipped(p.Compression); p.AsFlowFile {
			r.header = r.header.with(gzipHeader, "true")
		} else {
			r.header = r.header.with("Content-Encoding", "gzip")
		}
	}
	r.body.chunked, r.body.pace = p.Chunked, p.pace
	return r, nil
}

func packagePayload(form flowpack.Version, files []*sdk.File) (*payload, error) {
	body, attributes := &payload{roughSize: true}, make([][]record.Attribute, len(files))
	for i, f := range files {
		for name, value := range f.Attributes() {
			attributes[i] = append(attributes[i], record.Attribute{Name: name, Value: value})
			body.size += int64(len(name) + len(value))
		}
		if err := form.Check(attributes[i]); err != nil {
			return nil, err
		}
		body.size += f.Size()
	}
	body.write = func(w io.Writer) error {
		for i, f := range files {
			if err := form.Write(w, flowpack.Entry{Attributes: attributes[i], Size: f.Size(), Content: f.Content()}); err != nil {
				return err
			}
		}
		return nil
	}
	return body, nil
}
