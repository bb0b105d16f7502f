package testserver

import (
	"bufio"
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"testing"
	"time"
)

// echoServer answers each line with its name and that line.
func echoServer(t *testing.T, name string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, "listen", err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				for lines := bufio.NewScanner(conn); lines.Scan(); {
					_, _ = io.WriteString(conn, name+" "+lines.Text()+"\n")
				}
				_ = conn.Close()
			}()
		}
	}()
	return listener.Addr().String()
}

type lineClient struct {
	t    *testing.T
	conn net.Conn
}

func dial(t *testing.T, p *Proxy) lineClient {
	conn, err := net.Dial("tcp", p.Addr())
	must(t, "dial", err)
	t.Cleanup(func() { _ = conn.Close() })
	return lineClient{t, conn}
}

func (c lineClient) send(text string) lineClient {
	c.t.Helper()
	_, err := io.WriteString(c.conn, text)
	must(c.t, "send", err)
	return c
}

func (c lineClient) read(patience time.Duration) (string, error) {
	must(c.t, "set a deadline", c.conn.SetReadDeadline(time.Now().Add(patience)))
	return bufio.NewReader(c.conn).ReadString('\n')
}

func (c lineClient) expect(want string) lineClient {
	c.t.Helper()
	if got, err := c.read(time.Minute); got != want {
		c.t.Fatalf("got %q, %v; want %q", got, err, want)
	}
	return c
}

func (c lineClient) expectSilence() lineClient {
	c.t.Helper()
	if got, err := c.read(50 * time.Millisecond); !errors.Is(err, os.ErrDeadlineExceeded) {
		c.t.Fatalf("got %q, %v; want silence", got, err)
	}
	return c
}

func (c lineClient) expectCut() {
	c.t.Helper()
	if got, err := c.read(time.Minute); got != "" || errors.Is(err, os.ErrDeadlineExceeded) {
		c.t.Fatalf("got %q, %v; want a closed connection", got, err)
	}
}

func TestProxyCutsAndRetargets(t *testing.T) {
	p := NewProxy(t, echoServer(t, "a"))
	old := dial(t, p).send("1\n").expect("a 1\n")
	p.Retarget(echoServer(t, "b"))
	old.send("2\n").expect("a 2\n")
	p.Cut()
	old.expectCut()
	dial(t, p).send("3\n").expect("b 3\n")
}

func TestProxyStallLosesNothing(t *testing.T) {
	p := NewProxy(t, echoServer(t, "a"))
	p.Stall()
	client := dial(t, p).send("1\n").expectSilence()
	p.Resume()
	client.expect("a 1\n")
	p.Stall() // Clean-up must not wait for a Resume.
	client.send("2\n").expectSilence()
}

func TestProxyRefusesUntilResumed(t *testing.T) {
	p := NewProxy(t, echoServer(t, "a"))
	old := dial(t, p).send("1\n").expect("a 1\n")
	p.Refuse()
	old.expectCut()
	if _, err := net.Dial("tcp", p.Addr()); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Fatalf("got %v, want a refusal", err)
	}
	p.Resume()
	dial(t, p).send("2\n").expect("a 2\n")
}

func TestProxyDropsOneReplyAfterASplitPayload(t *testing.T) {
	p := NewProxy(t, echoServer(t, "a"))
	dropped := p.DropReplyAfter("COMMIT")
	bystander := dial(t, p).send("1\n").expect("a 1\n")
	dial(t, p).send("COM").expectSilence().send("MIT\n").expectCut()
	<-dropped
	bystander.send("COMMIT\n").expect("a COMMIT\n")
}
