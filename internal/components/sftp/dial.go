package sftp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// dial signs in. What only a person can mend pauses the step, since trying a wrong password again locks an account.
func (c *connector) dial(ctx context.Context, a account) (*session, error) {
	s, err := c.signIn(ctx, a)
	if err == nil {
		return s, nil
	}
	if err = fmt.Errorf("connect to %s as %q: %w", a.address(), a.user, err); sdk.IsTransient(err) {
		return nil, err
	}
	return nil, sdk.Pause(err)
}

// signIn asks for each of the server's keys in turn, since a fingerprint does not tell the type of its key.
func (c *connector) signIn(ctx context.Context, a account) (*session, error) {
	methods, methodsErr := c.methods(a.keyFile)
	check, checkErr := c.keyCheck()
	if err := cmp.Or(methodsErr, checkErr); err != nil {
		return nil, err
	}
	config := ssh.ClientConfig{Config: c.allowed, User: a.user, Auth: methods, HostKeyCallback: check, HostKeyAlgorithms: c.hostKeys}
	if types, ok := c.keyTypes.Load(a.address()); ok {
		config.HostKeyAlgorithms = types.([]string)
	}
	var firstRefused error
	for len(config.HostKeyAlgorithms) > 0 {
		s, err := c.connect(ctx, a, config)
		_, noneLeft := errors.AsType[*ssh.AlgorithmNegotiationError](err)
		if refused, ok := errors.AsType[*untrustedError](err); ok {
			firstRefused, config.HostKeyAlgorithms = cmp.Or(firstRefused, error(refused)), without(config.HostKeyAlgorithms, refused.key)
			continue
		}
		if firstRefused != nil && noneLeft {
			break
		} else if firstRefused != nil && err == nil {
			c.keyTypes.Store(a.address(), config.HostKeyAlgorithms)
		}
		return s, err
	}
	c.keyTypes.Delete(a.address())
	return nil, firstRefused
}

func (c *connector) connect(ctx context.Context, a account, config ssh.ClientConfig) (*session, error) {
	ctx, cancel := context.WithTimeout(ctx, c.ConnectTimeout)
	defer cancel()
	conn, err := network.Dialer{Proxy: c.via(), Connect: c.ConnectTimeout, Idle: -1}.DialContext(ctx, "tcp", a.address())
	if network.Misconfigured(err) {
		return nil, err
	} else if err != nil {
		return nil, sdk.Transient(err)
	}
	inTime := context.AfterFunc(ctx, func() { _ = conn.Close() })
	var s *session
	link, channels, requests, err := ssh.NewClientConn(conn, a.address(), &config)
	if err == nil {
		s, err = startSession(ssh.NewClient(link, channels, requests), c.DataTimeout, c.KeepAlive)
	}
	switch {
	case !inTime():
		err = sdk.Transient(fmt.Errorf("no sign-in within the Connection Timeout of %v: %w", c.ConnectTimeout, ctx.Err()))
	case err == nil:
		return s, nil
	default:
		err = explain(err, config)
	}
	_ = conn.Close()
	return nil, err
}

// explain marks a fault of the handshake as transient, unless it is a refusal. The library has no types for some.
func explain(err error, config ssh.ClientConfig) error {
	_, untrusted := errors.AsType[*untrustedError](err)
	_, mismatch := errors.AsType[*ssh.AlgorithmNegotiationError](err)
	switch text := strings.ToLower(err.Error()); {
	case mismatch:
		return fmt.Errorf(`%w; the "Algorithm Negotiation" CUSTOM can allow others`, err)
	case untrusted, sdk.IsTransient(err), errors.Is(err, errPrompt):
		return err
	case strings.Contains(text, "subsystem request failed"):
		return fmt.Errorf("the server does not offer SFTP: %w", err)
	case !strings.Contains(text, "unable to authenticate") && !strings.Contains(text, "authentication failures"):
		return sdk.Transient(err)
	case len(config.Auth) == 0:
		return errors.New(`the server wants a sign-in, and there is no "Password", "Private Key" or "Private Key Path"`)
	default:
		return fmt.Errorf("the server refuses the user, password or key: %w", err)
	}
}
