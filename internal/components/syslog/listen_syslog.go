package syslog

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"strings"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/kit/listening"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// ListenSyslog receives syslog messages over UDP, TCP or TLS. Syslog has no acknowledgement, so a crash loses the messages
// that came since the last checkpoint, and those in the message queue. While the flow is backed up, TCP senders wait; UDP
// messages beyond the queue are dropped and counted. Only this machine can reach it, unless Listen Address or Local Network
// Interface says otherwise.
type ListenSyslog struct {
	// How messages come. Over TCP each ends at the Message Delimiter, or follows its length as in RFC 5425.
	Protocol string `prop:"Protocol" default:"UDP" values:"TCP|UDP"`
	// The port to listen on.
	TCPPort int `prop:"TCP Port,env" min:"0" max:"65535" when:"Protocol=TCP"`
	// The port to listen on.
	UDPPort int `prop:"UDP Port,env" min:"0" max:"65535" when:"Protocol=UDP"`
	listening.Binding
	// The interface to listen on, such as eth0, in place of Listen Address.
	Interface string `prop:"Local Network Interface,optional,env"`
	// Turns TLS on. It must have a certificate and its key.
	TLS sdk.TLSService `prop:"SSL Context Service,optional" when:"Protocol=TCP"`
	// Whether a sender needs a certificate that the SSL Context Service trusts.
	ClientAuth sdk.Choice[listening.ClientAuth] `prop:"Client Auth" default:"REQUIRED" when:"SSL Context Service"`
	// The longest message. A longer one goes to invalid, over TCP in pieces of this size.
	MaxMessage sdk.Size `prop:"Receive Buffer Size" default:"65507 B" min:"1 B" max:"1 GB"`
	// The most messages that wait for the flow to take them. They may hold 16 MB.
	QueueSize int `prop:"Max Size of Message Queue" default:"10000" min:"1"`
	// The size of buffer to ask the system for. It takes up bursts.
	SocketBuffer sdk.Size `prop:"Max Size of Socket Buffer" default:"1 MB" min:"1 B" max:"1 GB"`
	// The most messages of one sender in a FlowFile. More than one needs Parse Messages to be false.
	BatchSize int `prop:"Max Batch Size" default:"1" min:"1"`
	// What ends a message over TCP, and stands between the messages of a FlowFile. \n, \r and \t can be written so.
	Delimiter string `prop:"Message Delimiter" default:"\\n"`
	// Whether to make attributes of each message's header.
	Parse bool `prop:"Parse Messages" default:"true"`
	// The messages' character set. Their content stays as it came.
	Charset charset.Charset `prop:"Character Set,env" default:"UTF-8"`

	Success sdk.Rel
	// Messages whose header cannot be parsed, that are too long, or whose connection broke before their end.
	Invalid sdk.Rel

	delimiter  []byte
	env        *sdk.Env
	port       string
	shared     []record.Attribute
	backlog    *backlog // nil unless it listens
	complaints *listening.Complaints
	stop       context.CancelFunc
	stopped    chan struct{}
}

const (
	countReceived = "Messages Received"
	countDropped  = "Messages Dropped"
	filesPerPoll  = 1024
)

func (p *ListenSyslog) Confine() error {
	if p.Interface != "" {
		return errors.Join(listening.Exposes("Local Network Interface"), p.ConfineAddress())
	}
	return p.ConfineAddress()
}

func (p *ListenSyslog) Validate() (err error) {
	var problems []error
	if p.Parse && p.BatchSize > 1 {
		problems = append(problems, sdk.Invalid("Parse Messages", "must be false when Max Batch Size is more than 1"))
	}
	if p.Interface != "" {
		problems = append(problems, p.Yield("Local Network Interface"))
	}
	p.delimiter, err = p.Charset.Encode([]byte(strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t").Replace(p.Delimiter)))
	if err != nil {
		problems = append(problems, sdk.Invalid("Message Delimiter", "is not in the Character Set: %v", err))
	} else if len(p.delimiter) == 0 {
		problems = append(problems, sdk.Invalid("Message Delimiter", "must not be empty"))
	}
	return errors.Join(problems...)
}

func (p *ListenSyslog) Verify(ctx context.Context) error {
	socket, err := p.listen(ctx)
	if err != nil {
		return err
	}
	return socket.Close()
}

func (p *ListenSyslog) Open(ctx context.Context, env *sdk.Env) error {
	if !listening.Wanted(env) {
		return nil
	}
	socket, err := p.listen(ctx)
	if err != nil {
		return err
	}
	p.env, p.port, p.backlog, p.complaints = env, socket.port(), newBacklog(p.QueueSize), listening.NewComplaints(env.Log())
	p.shared = []record.Attribute{{Name: "syslog.protocol", Value: p.Protocol}, {Name: "syslog.port", Value: p.port}, {Name: "mime.type", Value: "text/plain"}}
	ctx, p.stop = context.WithCancel(context.WithoutCancel(ctx))
	p.stopped = make(chan struct{})
	go func() {
		defer close(p.stopped)
		socket.run(ctx)
	}()
	env.Log().Info("listens", "protocol", p.Protocol, "port", p.port)
	return nil
}

func (p *ListenSyslog) Poll(ctx context.Context, tx *sdk.Tx) error {
	for p.backlog != nil {
		select {
		case <-ctx.Done():
			return nil
		case <-p.backlog.arrived:
			if p.emit(tx, max(filesPerPoll, p.BatchSize)) {
				tx.WakeAfter(0) // senders cannot wait for the next time of a schedule
				return nil
			}
		}
	}
	return nil
}

// emit takes messages from the backlog, and tells whether there were any.
func (p *ListenSyslog) emit(tx *sdk.Tx, most int) bool {
	messages, dropped := p.backlog.take(most)
	if dropped > 0 {
		tx.Count(countDropped, dropped)
	}
	if len(messages) == 0 {
		return false
	}
	tx.Count(countReceived, int64(len(messages)))
	for _, m := range p.batched(messages) {
		f := tx.Receive(strings.ToLower(p.Protocol)+"://"+net.JoinHostPort(m.sender, p.port), m.data)
		f.SetAll(p.shared)
		f.Set("syslog.sender", m.sender)
		if m.damaged || p.Parse && !p.describe(f, m.data) {
			f.Route(p.Invalid)
		} else {
			f.Route(p.Success)
		}
	}
	return true
}

// batched joins each sender's messages.
func (p *ListenSyslog) batched(messages []message) (batches []message) {
	if p.BatchSize == 1 {
		return messages
	}
	type openBatch struct{ index, count int }
	open := map[string]openBatch{}
	for _, m := range messages {
		switch batch := open[m.sender]; {
		case m.damaged:
			batches = append(batches, m)
		case batch.count == 0 || batch.count == p.BatchSize:
			open[m.sender], batches = openBatch{len(batches), 1}, append(batches, m)
		default:
			batches[batch.index].data = append(append(batches[batch.index].data, p.delimiter...), m.data...)
			open[m.sender] = openBatch{batch.index, batch.count + 1}
		}
	}
	return batches
}

func (p *ListenSyslog) describe(f *sdk.File, data []byte) (valid bool) {
	text, err := p.Charset.Decode(data)
	h, valid := parse(strings.ToValidUTF8(string(text), "\uFFFD"))
	if err != nil || !valid {
		return false
	}
	facility, severity := h.facilityAndSeverity()
	f.Set("syslog.priority", h.priority)
	f.Set("syslog.severity", severity)
	f.Set("syslog.facility", facility)
	for _, optional := range [...][2]string{{"syslog.version", h.version}, {"syslog.timestamp", h.timestamp}, {"syslog.hostname", h.host}} {
		if optional[1] != "" {
			f.Set(optional[0], optional[1])
		}
	}
	f.Set("syslog.body", h.body)
	f.Set("syslog.valid", "true")
	return true
}

// Close puts all that was received into the flow, whatever its back pressure, since no sender will repeat it.
func (p *ListenSyslog) Close(ctx context.Context) error {
	if p.backlog == nil {
		return nil
	}
	p.stop()
	for stopped := false; !stopped; {
		select {
		case <-p.backlog.arrived:
		case <-p.stopped:
			stopped = true
		}
		if err := p.env.Update(ctx, func(tx *sdk.Tx) error { p.emit(tx, math.MaxInt); return nil }); err != nil {
			p.backlog.abandon()
			<-p.stopped
			return fmt.Errorf("save the last messages: %w", err)
		}
	}
	return nil
}
