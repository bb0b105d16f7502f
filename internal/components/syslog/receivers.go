package syslog

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/weirflow/weir/internal/kit/listening"
)

const (
	// lastWords is how long a listener that stops goes on reading what has reached the machine.
	lastWords   = 250 * time.Millisecond
	maxDatagram = 64 << 10
)

// A receiver has an open socket.
type receiver interface {
	io.Closer
	port() string
	// run fills the backlog until shortly after ctx ends, and closes the socket.
	run(ctx context.Context)
}

func (p *ListenSyslog) listen(ctx context.Context) (receiver, error) {
	host, err := interfaceAddress(p.Interface)
	if err != nil {
		return nil, err
	}
	if p.Protocol == "UDP" {
		socket, err := p.UDP(ctx, host, p.UDPPort)
		return &udpReceiver{p, socket}, err
	}
	secure, err := listening.ServerTLS(p.TLS, tls.ClientAuthType(p.ClientAuth.Value))
	if err != nil {
		return nil, err
	}
	listener, err := p.TCP(ctx, host, p.TCPPort)
	return &tcpReceiver{p, listener, secure}, err
}

// interfaceAddress prefers IPv4. It returns "" for no name.
func interfaceAddress(name string) (address string, err error) {
	if name == "" {
		return "", nil
	}
	device, err := net.InterfaceByName(name)
	var networks []net.Addr
	if err == nil {
		networks, err = device.Addrs()
	}
	if err != nil {
		return "", fmt.Errorf("find the Local Network Interface %q: %w", name, err)
	}
	for _, each := range networks {
		if network, ok := each.(*net.IPNet); ok && network.IP.To4() != nil {
			return network.IP.String(), nil
		} else if ok && address == "" {
			address = network.IP.String() + "%" + name
		}
	}
	if address == "" {
		return "", fmt.Errorf("the Local Network Interface %q has no address", name)
	}
	return address, nil
}

func finishAfter(ctx context.Context, conn net.Conn) (cancel func() bool) {
	return context.AfterFunc(ctx, func() { _ = conn.SetReadDeadline(time.Now().Add(lastWords)) })
}

type udpReceiver struct {
	owner *ListenSyslog
	*net.UDPConn
}

func (r *udpReceiver) port() string { return portOf(r.LocalAddr()) }

func (r *udpReceiver) run(ctx context.Context) {
	p := r.owner
	defer func() { _ = r.Close() }()
	defer finishAfter(ctx, r)()
	_ = r.SetReadBuffer(int(p.SocketBuffer)) // the system may allow less
	for buffer := make([]byte, maxDatagram); ; {
		n, from, err := r.ReadFromUDPAddrPort(buffer)
		switch {
		case err != nil && ctx.Err() != nil:
			return
		case err != nil:
			p.complaints.Warn("could not receive", "cause", err)
			time.Sleep(lastWords)
		case n > 0 && !p.backlog.offer(message{bytes.Clone(buffer[:n]), from.Addr().Unmap().String(), n > int(p.MaxMessage)}):
			p.complaints.Warn("drops messages, as the flow takes none and Max Size of Message Queue is reached")
		}
	}
}

type tcpReceiver struct {
	owner *ListenSyslog
	net.Listener
	tls *tls.Config
}

func (r *tcpReceiver) port() string { return portOf(r.Addr()) }

func (r *tcpReceiver) run(ctx context.Context) {
	p := r.owner
	listening.Acceptor{
		Listener: r.Listener, TLS: r.tls, Limit: p.MaxConnections, Complaints: p.complaints,
		Prepare: func(conn *net.TCPConn) { _ = conn.SetReadBuffer(int(p.SocketBuffer)) }, // the system may allow less
		Handle:  func(conn net.Conn) { r.read(ctx, conn) },
	}.Run(ctx)
}

func (r *tcpReceiver) read(ctx context.Context, conn net.Conn) {
	p := r.owner
	defer func() { _ = conn.Close() }()
	defer finishAfter(ctx, conn)()
	sender, _, _ := net.SplitHostPort(conn.RemoteAddr().String())
	stream := bufio.NewScanner(conn)
	frames := framer{delimiter: p.delimiter, limit: int(p.MaxMessage), interrupted: func() bool { return stream.Err() != nil }}
	stream.Buffer(nil, frames.bufferSize())
	stream.Split(frames.split)
	for stream.Scan() {
		if len(stream.Bytes()) > 0 {
			p.backlog.put(message{bytes.Clone(stream.Bytes()), sender, frames.damaged})
		}
	}
	if err := stream.Err(); err != nil && ctx.Err() == nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		p.complaints.Warn("a connection broke", "client", sender, "cause", err)
	}
}

func portOf(address net.Addr) string {
	_, port, _ := net.SplitHostPort(address.String())
	return port
}
