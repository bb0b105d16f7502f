package httpclient

import (
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/weirflow/weir/sdk"
)

func hasBody(method string) bool { return isAmong(method, "POST", "PUT", "PATCH") }

func (p *InvokeHTTP) method(attributes sdk.Attributes) (string, error) {
	method, err := p.Method.Eval(attributes)
	if method = strings.ToUpper(strings.TrimSpace(method)); err == nil && (!httpguts.ValidHeaderFieldName(method) || method == http.MethodConnect) {
		err = unfit{fmt.Errorf("%.100q is not a method that can be sent", method)}
	}
	return method, err
}

// attributesOf keeps a missing FlowFile from becoming an interface that is not nil.
func attributesOf(f *sdk.File) sdk.Attributes {
	if f == nil {
		return nil
	}
	return f
}

// newRequest also returns the URL as it goes into an attribute. f is nil in a poll.
func (p *InvokeHTTP) newRequest(f *sdk.File) (r *request, address string, err error) {
	r = &request{jar: p.jar}
	if r.method, err = p.method(attributesOf(f)); err != nil {
		return nil, "", err
	}
	if address, err = p.evalURL(p.URL, attributesOf(f)); err != nil {
		return nil, "", err
	}
	if r.url, err = parseURL(address); err != nil {
		return nil, "", err
	}
	if r.url.User != nil {
		address = r.url.Redacted()
	}
	if r.header, err = p.requestHeader(f); err == nil && hasBody(r.method) {
		err = p.addBody(r, f)
	}
	return r, strings.TrimSpace(address), err
}

func (p *InvokeHTTP) requestHeader(f *sdk.File) (header, error) {
	h, err := evalHeaders(p.headers, attributesOf(f))
	if err != nil {
		return nil, err
	}
	agent, err := p.UserAgent.Eval(attributesOf(f))
	if err != nil {
		return nil, err
	}
	h, err = h.withAttributes(f, p.HeaderAttributes, "path", attrStatus, attrMessage, attrBody, attrRequestURL, attrResponseURL,
		attrTransaction, attrPeer, attrFaultClass, attrFaultMessage)
	if h = h.otherwise("User-Agent", strings.TrimSpace(agent)); p.SendDate {
		h = h.otherwise("Date", time.Now().UTC().Format(http.TimeFormat))
	}
	return h, err
}

func (p *InvokeHTTP) addBody(r *request, f *sdk.File) error {
	contentType, typeErr := evalContentType(p.ContentType, f)
	name, nameErr := p.FormName.Eval(f)
	if err := errors.Join(typeErr, nameErr); err != nil {
		return err
	}
	switch {
	case name != "" || len(p.fields) > 0:
		parts, err := p.formParts(f, name, contentType)
		if err != nil {
			return err
		}
		r.body, contentType = formPayload(parts)
		r.header = r.header.without("Content-Type").with("Content-Type", contentType)
	case p.SendBody:
		r.body, r.header = contentPayload(f), r.header.otherwise("Content-Type", contentType)
	default:
		return nil
	}
	if p.Encoding == "GZIP" {
		r.body, r.header = r.body.gzipped(gzip.DefaultCompression), r.header.with("Content-Encoding", "gzip")
	}
	r.body.chunked = p.Chunked
	return nil
}

func (p *InvokeHTTP) formParts(f *sdk.File, name, contentType string) (parts []part, _ error) {
	for _, field := range p.fields {
		value, err := field.Value.Eval(f)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part{name: field.Name, value: value})
	}
	if p.SendBody {
		content := part{name: name, contentType: contentType, content: contentPayload(f)}
		if p.FormFilename {
			content.filename = f.Get("filename")
		}
		parts = append(parts, content)
	}
	return parts, nil
}
