//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/weirflow/weir/bench/synthetic"
)

// postAll posts each number once, and fails unless each gets 200. Every connection waits for an answer before its next
// request. It writes to the socket itself: net/http's client would take more of the machine than either server, and so
// flatter the slower one.
func postAll(ctx context.Context, address string) error {
	var next atomic.Int64
	clients, ctx := errgroup.WithContext(ctx)
	for seed := range byte(connections) {
		clients.Go(func() error { return post(ctx, address, rand.NewChaCha8([32]byte{seed}), &next) })
	}
	return clients.Wait()
}

func post(ctx context.Context, address string, random io.Reader, next *atomic.Int64) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() }) // it ends when all have returned
	head := fmt.Appendf(nil, "POST /contentListener HTTP/1.1\r\nHost: %s\r\nContent-Type: application/octet-stream\r\nContent-Length: %d\r\n\r\n",
		address, synthetic.Size)
	request, answers := append(head, make([]byte, synthetic.Size)...), bufio.NewReader(conn)
	for number := next.Add(1) - 1; number < requests; number = next.Add(1) - 1 {
		body := request[len(head):]
		_, _ = random.Read(body) // it never fails
		binary.BigEndian.PutUint64(body, uint64(number))
		if _, err := conn.Write(request); err != nil {
			return err
		}
		answer, err := http.ReadResponse(answers, nil)
		if err != nil {
			return err
		}
		if err := answer.Body.Close(); err != nil || answer.StatusCode != http.StatusOK {
			return fmt.Errorf("request %d got %s", number, answer.Status)
		}
	}
	return nil
}
