// Package mailer hands letters to an SMTP server, for PutEmail and for alerts.
package mailer

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"slices"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail/smtp"

	"github.com/weirflow/weir/internal/kit/network"
)

// Security is how a connection is encrypted.
type Security int

// The kinds of security.
const (
	None Security = iota
	StartTLS
	StartTLSIfOffered
	TLS
)

// A Server is where letters go. The Dialer's TLS, which may be nil, is used as Security says.
type Server struct {
	network.Dialer
	Host     string
	Port     int
	Security Security
	// Hello is this machine's name.
	Hello string
	// Without a User, nobody signs in. For XOAUTH2, Password is the token.
	User, Password string
	// Mechanisms are those that may be used, the best first. Unless set, they are all but XOAUTH2.
	Mechanisms []string
	// SignInOptional goes on without, where the server offers no sign-in.
	SignInOptional bool
}

// Mechanisms lists the ways to sign in with a password.
func Mechanisms() []string {
	return []string{"PLAIN", "LOGIN", "SCRAM-SHA-256", "SCRAM-SHA-1", "CRAM-MD5", "NTLM"}
}

// Stage is a part of the talk with a server.
type Stage string

// The stages.
const (
	Connecting Stage = "connect"
	SigningIn  Stage = "sign in"
	Sender     Stage = "name the sender"
	Recipient  Stage = "name the recipient"
	Content    Stage = "send the message"
)

// Error is a fault at some stage.
type Error struct {
	Stage Stage
	Err   error
}

func (e *Error) Error() string { return string(e.Stage) + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Code is that of the server's reply, or 0 if there was none.
func (e *Error) Code() int {
	if reply, ok := errors.AsType[*textproto.Error](e.Err); ok {
		return reply.Code
	}
	return 0
}

// A Session is one connection. After an error of Send it must be closed.
type Session struct {
	client  *smtp.Client
	conn    *boundedConn
	release func() bool
}

// Connect opens a session, which ends with ctx.
func (s Server) Connect(ctx context.Context) (_ *Session, err error) {
	config := cmp.Or(s.TLS, &tls.Config{}).Clone()
	config.ServerName = cmp.Or(config.ServerName, s.Host)
	dialer := s.Dialer
	if dialer.TLS = nil; s.Security == TLS {
		dialer.TLS = config
	}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(s.Host, strconv.Itoa(s.Port)))
	if err != nil {
		return nil, &Error{Connecting, err}
	}
	session := &Session{conn: &boundedConn{Conn: conn}, release: context.AfterFunc(ctx, func() { _ = conn.Close() })}
	defer func() {
		if err != nil {
			session.Abort()
		}
	}()
	if session.client, err = smtp.NewClient(session.conn, s.Host); err == nil {
		err = session.client.Hello(cmp.Or(s.Hello, "localhost"))
	}
	if err == nil && (s.Security == StartTLS || s.Security == StartTLSIfOffered) {
		if offered, _ := session.client.Extension("STARTTLS"); offered {
			err = session.client.StartTLS(config)
		} else if s.Security == StartTLS {
			err = errors.New("the server does not support STARTTLS")
		}
	}
	if err != nil {
		return nil, &Error{Connecting, err}
	}
	if err := s.signIn(session.client); err != nil {
		return nil, &Error{SigningIn, err}
	}
	return session, nil
}

func (s Server) signIn(client *smtp.Client) error {
	possible, offered := client.Extension("AUTH")
	if s.User == "" || !possible && s.SignInOptional {
		return nil
	}
	wanted := s.Mechanisms
	if wanted == nil {
		wanted = Mechanisms()
	}
	for _, name := range wanted {
		if slices.Contains(strings.Fields(strings.ToUpper(offered)), name) {
			return client.Auth(map[string]smtp.Auth{
				"PLAIN": smtp.PlainAuth("", s.User, s.Password, s.Host, true), "LOGIN": smtp.LoginAuth(s.User, s.Password, s.Host, true),
				"SCRAM-SHA-256": smtp.ScramSHA256Auth(s.User, s.Password), "SCRAM-SHA-1": smtp.ScramSHA1Auth(s.User, s.Password),
				"CRAM-MD5": smtp.CRAMMD5Auth(s.User, s.Password), "NTLM": smtp.NTLMAuth(s.User, s.Password, ""),
				"XOAUTH2": smtp.XOAuth2Auth(s.User, s.Password),
			}[name])
		}
	}
	return fmt.Errorf("the server offers none of %s, but %.200q", strings.Join(wanted, ", "), offered)
}

// Send delivers a letter to all of its recipients or to none. Addresses are in angle brackets.
func (s *Session) Send(from string, to []string, write func(io.Writer) error) error {
	s.conn.read = 0
	if err := s.client.Mail(from); err != nil {
		return &Error{Sender, err}
	}
	for _, address := range to {
		if err := s.client.Rcpt(address); err != nil {
			return &Error{Recipient, fmt.Errorf("%s: %w", address, err)}
		}
	}
	data, err := s.client.Data()
	if err == nil {
		err = write(data)
	}
	if err == nil { // or the server would take what it has for the whole
		err = data.Close()
	}
	if err != nil {
		return &Error{Content, err}
	}
	return nil
}

// Close says goodbye. A failure of that must not have anything sent twice.
func (s *Session) Close() {
	_ = s.client.Quit()
	s.Abort()
}

// Abort hangs up, which discards a letter that was begun.
func (s *Session) Abort() {
	s.release()
	_ = s.conn.Close()
}

// maxReplies is the most that a server may say while connecting, or about one letter.
const maxReplies = 1 << 20

type boundedConn struct {
	net.Conn
	read int
}

func (c *boundedConn) Read(p []byte) (int, error) {
	if c.read > maxReplies {
		return 0, errors.New("the server's replies are longer than 1 MB")
	}
	n, err := c.Conn.Read(p)
	c.read += n
	return n, err
}
