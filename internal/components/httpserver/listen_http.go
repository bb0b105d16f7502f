package httpserver

import (
	"context"
	"crypto/tls"
	"errors"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/weirflow/weir/internal/kit/listening"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// ListenHTTP makes FlowFiles of what is posted to it: one of a body, one of each part of a form, and one of each entry of
// a FlowFile package. It answers success only once they are on disk, so a crash loses nothing that was acknowledged. While
// the flow is backed up, paused or short of disk, it answers 503. Only this machine can reach it, unless Listen Address
// says otherwise.
type ListenHTTP struct {
	// The port to listen on.
	Port int `prop:"Listening Port,env" min:"0" max:"65535"`
	// The path to post to. A GET of "healthcheck" below it is answered with OK.
	BasePath string `prop:"Base Path,env" default:"contentListener"`
	// A second port, which answers only health checks and asks for no client's certificate.
	HealthPort *int `prop:"Listening Port for Health Check Requests,optional,env" was:"health-check-port" min:"0" max:"65535"`
	Serving
	// Whether a client needs a trusted certificate. AUTO is REQUIRED if there is a truststore or a DN pattern, else NONE.
	ClientAuth string `prop:"Client Authentication" was:"client-authentication" default:"AUTO" values:"AUTO|WANT|REQUIRED|NONE" when:"SSL Context Service"`
	// What the subject of a client's certificate must match, written as in "CN=meter, O=Example". Otherwise it gets 403.
	Subjects *java.Regex `prop:"Authorized Subject DN Pattern" was:"Authorized DN Pattern" default:".*"`
	// What the issuer of a client's certificate must match.
	Issuers *java.Regex `prop:"Authorized Issuer DN Pattern" was:"authorized-issuer-dn-pattern" default:".*"`
	// Headers whose names match become attributes.
	Headers *java.Regex `prop:"HTTP Headers for Attributes,optional" was:"HTTP Headers to receive as Attributes (Regex)"`
	// The status of success.
	ReturnCode int `prop:"Return Code" default:"200" min:"200" max:"599"`
	// How long FlowFiles wait for a sender that asked to confirm them, as NiFi's PostHTTP does. Then they are dropped.
	HoldTime time.Duration `prop:"Max Unconfirmed Flowfile Time" default:"60 secs"`
	// The most bodies that are read at once. Other requests wait for their turn.
	MaxReaders int `prop:"Maximum Thread Pool Size" was:"max-thread-pool-size" default:"200" min:"1" max:"100000"`
	// The most bytes of bodies to read each second, from all clients together.
	MaxRate *sdk.Size `prop:"Max Data to Receive per Second,optional" min:"1 B"`
	// Reads the records of a plain body. If one is bad, the request gets 400 and nothing of it is kept.
	Reader record.ReaderService `prop:"Record Reader,optional" was:"record-reader"`
	// Writes those records to the FlowFile.
	Writer record.WriterService `prop:"Record Writer" was:"record-writer" when:"Record Reader"`

	Success sdk.Rel

	path, below string // to post to, and the start of the paths below that
	env         *sdk.Env
	servers     []*server
	readers     readers
	inbox       *inbox // nil unless it listens
	confirmer   *confirmer
	holds       holds
	complaints  *listening.Complaints
}

// inboxSize bounds the requests of one poll, and so how far they overshoot a queue's limit.
const inboxSize = 256

func (p *ListenHTTP) Confine() error { return p.ConfineAddress() }

func (p *ListenHTTP) Validate() error {
	p.path = "/" + strings.Trim(p.BasePath, "/")
	p.below = strings.TrimSuffix(p.path, "/") + "/"
	var problems []error
	if p.HealthPort != nil && *p.HealthPort == p.Port && p.Port != 0 {
		problems = append(problems, sdk.Invalid("Listening Port for Health Check Requests", "must differ from Listening Port"))
	}
	if p.TLS == nil || p.ClientAuth == "WANT" || p.ClientAuth == "NONE" {
		for _, pattern := range p.namePatterns() {
			if pattern.Value.String() != ".*" {
				problems = append(problems, sdk.Warning(pattern.Name,
					"does not stop a client without a certificate; set SSL Context Service, and Client Authentication to REQUIRED"))
			}
		}
	}
	return errors.Join(problems...)
}

func (p *ListenHTTP) namePatterns() [2]sdk.Named[*java.Regex] {
	return [2]sdk.Named[*java.Regex]{{Name: "Authorized Subject DN Pattern", Value: p.Subjects}, {Name: "Authorized Issuer DN Pattern", Value: p.Issuers}}
}

func (p *ListenHTTP) ports() []port {
	clients := tls.ClientAuthType(listening.ClientAuth(0).Options()[p.ClientAuth])
	if p.TLS != nil && p.ClientAuth == "AUTO" && (p.TLS.TLSConfig().ClientCAs != nil || p.Subjects.String() != ".*" || p.Issuers.String() != ".*") {
		clients = tls.RequireAndVerifyClientCert
	}
	ports := []port{{number: p.Port, clients: clients, spelled: p.Headers != nil, handle: p.handle}}
	if p.HealthPort != nil {
		ports = append(ports, port{number: *p.HealthPort, handle: p.handleHealth})
	}
	return ports
}

func (p *ListenHTTP) Verify(ctx context.Context) error { return p.verify(ctx, p.ports()...) }

func (p *ListenHTTP) Open(ctx context.Context, env *sdk.Env) error {
	if !listening.Wanted(env) {
		return nil
	}
	if p.MaxRate != nil {
		p.throttle = rate.NewLimiter(rate.Limit(*p.MaxRate), int(min(*p.MaxRate, stride)))
	}
	p.readers, p.inbox, p.confirmer = make(readers, p.MaxReaders), newInbox(inboxSize), startConfirmer(env)
	p.env, p.complaints = env, listening.NewComplaints(env.Log())
	for _, each := range p.ports() {
		started, err := p.serve(ctx, env, each)
		if err != nil {
			return errors.Join(err, p.Close(ctx))
		}
		p.servers = append(p.servers, started)
	}
	return nil
}

func (p *ListenHTTP) Poll(ctx context.Context, tx *sdk.Tx) error {
	if p.inbox == nil {
		return nil
	}
	for _, entered := range p.inbox.poll(ctx, tx, p.Success) {
		p.confirmer.add(entered.outcome)
	}
	return nil
}

func (p *ListenHTTP) Close(ctx context.Context) error {
	if p.inbox == nil {
		return nil
	}
	p.inbox.close()
	p.holds.close()
	p.confirmer.close()
	for _, s := range p.servers {
		s.close(ctx)
	}
	return nil
}
