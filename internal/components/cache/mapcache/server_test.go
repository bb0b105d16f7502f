package mapcache

import (
	"bytes"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/txn/cache"
)

var quiet = slog.New(slog.DiscardHandler)

// recording is a connection whose client has said all that it will.
type recording struct {
	net.Conn
	said    io.Reader
	replies bytes.Buffer
}

func (r *recording) Read(p []byte) (int, error)  { return r.said.Read(p) }
func (r *recording) Write(p []byte) (int, error) { return r.replies.Write(p) }
func (r *recording) SetDeadline(time.Time) error { return nil }

func converse(store *Store, said string) string {
	conn := &recording{said: strings.NewReader(said)}
	_ = (&Server{Store: store, MaxRead: 100, Log: quiet}).converse(newWire(conn, 100))
	return conn.replies.String()
}

const (
	hello = "NiFi\x00\x00\x00\x03"
	a, b  = "\x00\x00\x00\x01a", "\x00\x00\x00\x01b"
	empty = "\x00\x00\x00\x00"
	putA  = "\x00\x03put" + a + b
	// The store's clock is set so that the first revision is 1.
	revision0, revision1 = empty + empty, empty + "\x00\x00\x00\x01"
)

var conversations = map[string][2]string{
	"a later version is talked down": {"NiFi\x00\x00\x00\x09\x00\x00\x00\x03", "\x15\x00\x00\x00\x03\x14"},
	"version 1":                      {"NiFi\x00\x00\x00\x01" + putA, "\x14\x01"},
	"another protocol":               {"GET / HTTP/1.1\r\n\r\n", ""},
	"get":                            {hello + "\x00\x03get" + a + putA + "\x00\x03get" + a, "\x14" + empty + "\x01" + b},
	"containsKey":                    {hello + putA + "\x00\x0bcontainsKey" + a + "\x00\x0bcontainsKey" + b, "\x14\x01\x01\x00"},
	"fetch":                          {hello + "\x00\x05fetch" + a + putA + "\x00\x05fetch" + a, "\x14" + strings.Repeat("\xff", 8) + empty + "\x01" + revision1 + b},
	"replace": {hello + "\x00\x07replace" + a + revision1 + b + "\x00\x07replace" + a + revision0 + b + "\x00\x07replace" + a + revision0 + b +
		"\x00\x07replace" + a + revision1 + a + "\x00\x07replace" + a + revision1 + b, "\x14\x00\x01\x00\x01\x00"},
	"putIfAbsent":           {hello + "\x00\x0bputIfAbsent" + a + b + "\x00\x0bputIfAbsent" + a + a, "\x14\x01\x00"},
	"getAndPutIfAbsent":     {hello + "\x00\x11getAndPutIfAbsent" + a + b + "\x00\x11getAndPutIfAbsent" + a + a, "\x14" + empty + b},
	"subMap":                {hello + putA + "\x00\x06subMap\x00\x00\x00\x02" + b + a, "\x14\x01" + empty + b},
	"keySet":                {hello + putA + "\x00\x06keySet", "\x14\x01\x00\x00\x00\x01" + a},
	"removeAndGet":          {hello + putA + "\x00\x0cremoveAndGet" + a + "\x00\x0cremoveAndGet" + a, "\x14\x01" + b + empty},
	"removeByPattern":       {hello + putA + "\x00\x0fremoveByPattern\x00\x00\x00\x0fremoveByPattern\x00\x03x|.", "\x14\x01" + revision0 + revision1},
	"removeByPatternAndGet": {hello + putA + "\x00\x15removeByPatternAndGet\x00\x01a", "\x14\x01\x00\x00\x00\x01" + a + b},
	"close":                 {hello + "\x00\x05close" + putA, "\x14"},
	"an unknown operation":  {hello + "\x00\x04drop" + putA, "\x14"},
	"a value too large":     {hello + "\x00\x03put" + a + "\x7f\xff\xff\xff", "\x14"},
}

func TestTheBytesOnTheWire(t *testing.T) {
	for name, c := range conversations {
		store := NewStore(10, cache.FirstIn)
		store.clock = 0
		if got := converse(store, c[0]); got != c[1] {
			t.Errorf("%s: got %q, want %q", name, got, c[1])
		}
	}
}

func TestARequestThatIsCutShortChangesNothing(t *testing.T) {
	store := NewStore(10, cache.FirstIn)
	converse(store, hello+"\x00\x03put"+empty+b)
	for _, request := range []string{putA, "\x00\x06remove" + a, "\x00\x0fremoveByPattern\x00\x02.*"} {
		for size := range len(request) {
			if converse(store, hello+request[:size]); len(store.keys()) != 1 {
				t.Fatalf("%q left the keys %q", request[:size], store.keys())
			}
		}
	}
}

func FuzzServer(f *testing.F) {
	for _, c := range conversations {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, said string) {
		store := NewStore(2, cache.LeastFrequentlyUsed)
		if converse(store, said); len(store.entries) > 2 || len(store.entries) != store.order.Len() {
			t.Errorf("there are %d entries, and %d in the order", len(store.entries), store.order.Len())
		}
	})
}
