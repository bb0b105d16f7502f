package wire

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// TestTheProtocolIsAsReleased compares samples of each message with those that released plug-ins send and expect.
// If it fails, mend the code. The file never changes, but for lines that are added.
func TestTheProtocolIsAsReleased(t *testing.T) {
	var got strings.Builder
	sample := func(name string, w *Writer) { fmt.Fprintf(&got, "%s: %x | %x\n", name, w.head[headerSize:], w.body) }

	fmt.Fprintln(&got, "handshake:", CookieName, CookieValue, Version, LinkName)
	fmt.Fprintln(&got, "kinds:", kindCall, kindBegin, kindRequest, kindAnswer, kindFailure, kindCancel, kindEnd, kindNotice)
	fmt.Fprintln(&got, "component ops:", OpDescribe, OpBuild, OpOpen, OpClose, OpDiscard, OpVerify, OpFinish, OpDurable, OpTransform, OpBatch, OpPoll, OpSeek, OpChange)
	fmt.Fprintln(&got, "env ops:", OpService, OpRun, OpUpdate, OpSync, OpDrain, OpLog, OpLag, ServiceAbroad, ServiceOpen, ServiceUnbuilt)
	fmt.Fprintln(&got, "mirror ops:", opState, opStateUnder, opIDs, opRelease, opData, opReadContent, opCreateContent, opWriteContent, opCloseContent)
	fmt.Fprintln(&got, "interfaces:", crossing)
	fmt.Fprintln(&got, "limits of schemas:", maxKnownSchemas, maxKnownSize)

	for _, err := range []error{
		io.EOF, &txn.TransientError{Err: context.Canceled}, &txn.TransientError{Err: io.ErrUnexpectedEOF, Pauses: true}, &txn.HaltError{Err: record.ErrSchemaChanged},
		&txn.LostError{Err: context.DeadlineExceeded}, &record.BadError{Content: []byte("c"), Err: errors.New("bad")}, &txn.PanicError{Value: "v", Stack: "s"},
	} {
		sample("error", NewWriter().Error(err))
	}
	sample("unit", NewWriter().Surroundings(Surroundings{ID: "i", Store: "s", Boot: 2, LogLevel: slog.LevelDebug}).Unit(Unit{Number: 1, Component: "C", Config: decl.Config{
		Properties: []decl.Value{{Name: "n", Text: "t"}}, Parameters: map[string]string{"p": "1"}, Variables: map[string]string{"v": "2"}, Environment: true, Sealed: []string{"p"},
	}}))
	sample("built", NewWriter().Built(Built{
		Problems: []*decl.Problem{{Property: "p", Message: "m", Warning: true}}, Relationships: []Route{{"r", true}}, Secrets: []string{"s"}, Keys: []string{"k"},
		Traits: decl.Traits{Batch: 1, BatchBytes: 2, Period: 3, Endless: true, DurableInput: true},
	}))
	sample("log", NewWriter().LogAttrs([]slog.Attr{
		slog.Group("g", "s", "t", "i", -1, "u", uint64(2), "f", 0.5, "b", true, "d", time.Second, "t", time.Unix(5, 6).In(time.FixedZone("", 3600))),
	}))
	when := []Condition{{Property: "p", Values: []string{"v"}}}
	property := Property{"F", "n", []string{"o"}, "h", "text", new("d"), true, true, true, decl.Attributes, []string{"v"}, "1", "2", when, "u", 3, []string{"S"}}
	manifest, _ := json.Marshal(Manifest{"n", "1.0.0", []Component{{
		"C", []string{"O"}, decl.Transform, "h", []Property{property}, &Property{}, []Relationship{{"F", "r", []string{"o"}, "h", decl.Data, when}},
		[]State{{"s", 1, true}}, []string{"w"}, true, true, true, true, true, true, []string{"Transform"}, 1,
	}}, "m"})
	fmt.Fprintf(&got, "manifest: %s\n", manifest)

	request, result := sampleCall()
	sample("batch", request)
	sample("result", result)
	got.WriteString(sampleTalks(t))
	sample("transformed", sampleTransform())
	answer := NewWriter()
	_ = serveTLS(sampleTLS{}, nil, nil, answer)
	sample("TLS", answer)
	answer = NewWriter()
	_ = cacheRequest(opCacheGet).serve(sampleCache{}, new(Talk), readerOf(NewWriter().Text("k").Bytes(nil).Bytes(nil)), answer)
	sample("cache", answer)
	original, _ := sampleBatch()
	request = NewWriter()
	Slice{Takes: 1, Passes: 2, StopAt: []string{"retry"}}.Send(request, original.inputs[:1], Habits{AsksForState: true})
	sample("slice", request)

	if want, err := os.ReadFile("testdata/protocol1.txt"); err != nil || !bytes.Equal(want, []byte(got.String())) {
		t.Errorf("the protocol has changed (%v); it is now:\n%s", err, got.String())
	}
}

func sampleTransform() *Writer {
	_, request := sampleBatch()
	m, result := Receive(nil, readerOf(request), nil), NewWriter()
	m.Inputs[0].Set("a", "b")
	m.Tx.Count("records", 1)
	m.WriteTransformed(result, m.Inputs[0], txn.Mark{}, "success", nil)
	m.WriteTransformed(result, m.Inputs[1], m.Tx.Mark(), "success", nil)
	m.WriteTransformed(result, m.Inputs[2], m.Tx.Mark(), "failure", errors.New("no"))
	m.WriteSummary(result)
	return result
}

type sampleTLS struct{}

func (sampleTLS) Authorities() []*x509.Certificate {
	return []*x509.Certificate{{Raw: []byte("authority")}}
}

func (sampleTLS) TLSConfig() *tls.Config {
	own := tls.Certificate{Certificate: [][]byte{[]byte("leaf")}, PrivateKey: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))}
	return &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{own}, RootCAs: x509.NewCertPool()}
}

type sampleCache struct{ sdk.Cache }

func (sampleCache) Get(context.Context, string) ([]byte, bool, error) { return []byte("v"), true, nil }
