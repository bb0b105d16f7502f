package xml

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk/record"
)

// endless is "<a>" and then one text without end.
type endless struct{}

func (endless) ReadAt(p []byte, offset int64) (int, error) {
	for i := range p {
		p[i] = "<a>x"[min(offset+int64(i), 3)]
	}
	return len(p), nil
}

func wantRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want it to say %q", err, words)
	}
}

func TestALargeDocumentIsRefusedUnread(t *testing.T) {
	_, err := Parse(record.Input{Large: io.NewSectionReader(endless{}, 0, maxDocumentBytes+1)})
	wantRefusal(t, err, "limit of 64 MB")
}

func costlyPath(t *testing.T) (*Path, *Document) {
	doc, err := Parse(record.Input{Data: []byte("<a>" + strings.Repeat("<b>"+strings.Repeat("x", 100)+"</b>", 20_000) + "</a>")})
	path := new(Path)
	if err = errors.Join(err, path.UnmarshalText([]byte("count(//b[string-length(/a) = 0])"))); err != nil {
		t.Fatal(err)
	}
	return path, doc
}

func TestAPathStopsAtItsLimitOrWithItsContext(t *testing.T) {
	path, doc := costlyPath(t)
	_, err := path.Read(t.Context(), doc)
	wantRefusal(t, err, "limit of 54000200 steps")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := path.Read(ctx, doc); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestLimitsOfSize(t *testing.T) {
	testserver.Slow(t)
	readers, schema := NewReaders(ReadOptions{}), new(record.Schema)
	_, err := readers.Open(record.Input{Large: io.NewSectionReader(endless{}, 0, 1<<40)}, Layout{}, schema).Next()
	wantRefusal(t, err, "limit of 128 MB")

	many := record.Input{Data: []byte("<a>" + strings.Repeat("<b/>", formats.MaxValues) + "</a>")}
	_, err = readers.Open(many, Layout{}, schema).Next()
	wantRefusal(t, err, "limit of 4000000 values")
	_, err = Parse(many)
	wantRefusal(t, err, "limit of 2000000 nodes")
}
