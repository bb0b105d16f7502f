package httpserver

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/weirflow/weir/internal/kit/inside"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

const contextAttribute = "http.context.identifier"

// HandleHttpResponse answers a request that HandleHttpRequest received, with the FlowFile's content. The answer leaves
// only once the FlowFile has passed this step and that is on disk, with all that the request has caused so far. A FlowFile
// whose client is gone, as after a restart, goes to failure, and that client was never told of success.
type HandleHttpResponse struct {
	// The status to answer with, from 200 to 599.
	Status sdk.Expr[int] `prop:"HTTP Status Code"`
	// The service that HandleHttpRequest uses.
	Requests ContextMap `prop:"HTTP Context Map"`
	// Attributes whose names match become headers.
	Attributes *java.Regex `prop:"Attributes for HTTP Response,optional" was:"Attributes to add to the HTTP Response (Regex)"`
	// Headers to send. One whose value is blank is left out.
	Headers sdk.Dynamic[sdk.Expr[string]]

	Success, Failure sdk.Rel

	confirmer *confirmer
}

// Traits has one worker do all, as it never waits for a client.
func (p *HandleHttpResponse) Traits() sdk.Traits { return sdk.Traits{OneWorker: true} }

func (p *HandleHttpResponse) Validate() error {
	var problems []error
	if status, constant := p.Status.Constant(); constant && !isFinalStatus(status) {
		problems = append(problems, sdk.Invalid("HTTP Status Code", "must be from 200 to 599"))
	}
	for _, header := range p.Headers {
		if !httpguts.ValidHeaderFieldName(header.Name) {
			problems = append(problems, sdk.Invalid(header.Name, "cannot be the name of a header"))
		} else if isFraming(header.Name) {
			problems = append(problems, sdk.Warning(header.Name, "is not sent, since the content's own length is"))
		}
	}
	return errors.Join(problems...)
}

func isFinalStatus(status int) bool { return status >= 200 && status <= 599 }

// isFraming tells whether a header says where an answer ends. A wrong one could make content pass for a second answer.
func isFraming(name string) bool {
	return strings.EqualFold(name, "Content-Length") || strings.EqualFold(name, "Transfer-Encoding") || strings.EqualFold(name, "Trailer")
}

func (p *HandleHttpResponse) Open(_ context.Context, env *sdk.Env) error {
	p.confirmer = startConfirmer(env)
	return nil
}

func (p *HandleHttpResponse) Send(_ context.Context, _ *sdk.Tx, files []*sdk.File) error {
	for _, f := range files {
		if err := p.respond(f); err != nil {
			f.Fail(err)
		} else {
			f.Route(p.Success)
		}
	}
	return nil
}

func (p *HandleHttpResponse) respond(f *sdk.File) error {
	id := f.Get(contextAttribute)
	if id == "" {
		return errors.New("it has no attribute " + contextAttribute + ", so it belongs to no request")
	}
	prepared, err := p.prepare(f)
	if err != nil {
		return err
	}
	x := p.Requests.Claim(id)
	if x == nil {
		prepared.close()
		return errors.New("its request waits no longer: it was answered or has expired, the client has gone, or the listener was stopped")
	}
	x.answered <- prepared
	p.confirmer.add(prepared.saved)
	f.Sent(x.address)
	return nil
}

func (p *HandleHttpResponse) prepare(f *sdk.File) (a *answer, err error) {
	a = &answer{size: f.Size(), saved: make(chan error, 1)}
	if a.status, err = p.Status.Eval(f); err != nil {
		return nil, err
	} else if !isFinalStatus(a.status) {
		return nil, fmt.Errorf("the HTTP Status Code is %d, and must be from 200 to 599", a.status)
	}
	if a.header, err = p.header(f); err != nil {
		return nil, err
	}
	if a.content, err = inside.Lend(f); err != nil {
		return nil, fmt.Errorf("read the content: %w", err)
	}
	return a, nil
}

func (p *HandleHttpResponse) header(f *sdk.File) (http.Header, error) {
	header := http.Header{}
	for _, each := range p.Headers {
		value, err := each.Value.Eval(f)
		if err == nil {
			err = setHeader(header, each.Name, value)
		}
		if err != nil {
			return nil, err
		}
	}
	if p.Attributes == nil {
		return header, nil
	}
	for name, value := range f.Attributes() {
		wanted, err := p.Attributes.Matches(name)
		if wanted {
			err = setHeader(header, name, value)
		}
		if err != nil {
			return nil, err
		}
	}
	return header, nil
}

func setHeader(header http.Header, name, value string) error {
	switch {
	case strings.TrimSpace(value) == "" || isFraming(name):
	case !httpguts.ValidHeaderFieldName(name):
		return fmt.Errorf("%.100q cannot be the name of a header", name)
	case !httpguts.ValidHeaderFieldValue(value):
		return fmt.Errorf("the header %.100q would have a line break or a control character in it", name)
	default:
		header.Set(name, value)
	}
	return nil
}

func (p *HandleHttpResponse) Close(context.Context) error {
	p.confirmer.close()
	return nil
}
