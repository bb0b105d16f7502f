package xml

import (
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

func TestLimitsOfSize(t *testing.T) {
	testserver.Slow(t)
	readers, schema := NewReaders(ReadOptions{}), new(record.Schema)
	_, err := readers.Open(t.Context(), record.Input{Large: io.NewSectionReader(endless{}, 0, 1<<40)}, Layout{}, schema).Next()
	wantRefusal(t, err, "limit of 128 MB")

	many := record.Input{Data: []byte("<a>" + strings.Repeat("<b/>", formats.MaxValues) + "</a>")}
	_, err = readers.Open(t.Context(), many, Layout{}, schema).Next()
	wantRefusal(t, err, "limit of 4000000 values")
}
