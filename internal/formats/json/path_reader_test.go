package json

import (
	"errors"
	"testing"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/jsonpath"
	"github.com/weirflow/weir/sdk/record"
)

// The path $ gives each object as the reader without paths does.
func FuzzPathReader(f *testing.F) {
	f.Add([]byte("[{\"a\": [1.50, {\"b\":\"\\u00e9\"}], \"a\":2}, 5]\n{\"c\"\n{}"))
	whole, err := jsonpath.Compile("$")
	if err != nil {
		f.Fatal(err)
	}
	options := ReadOptions{MaxRecordBytes: 1 << 20, MaxStringBytes: 1 << 20}
	plain, picking := NewReaders(options), NewPathReaders(options, []PathField{{"all", whole}})
	f.Fuzz(func(t *testing.T, content []byte) {
		a, b := plain.Open(record.Input{Data: content}, nil), picking.Open(record.Input{Data: content}, nil)
		for {
			want, wantErr := a.Next()
			got, err := b.Next()
			if (err == nil) != (wantErr == nil) || err == nil && !convert.EqualRecords(got.Values[0].Record(), &want) {
				t.Fatalf("%s gave %v, want %v", b.Text().Body, err, wantErr)
			}
			if _, bad := errors.AsType[*record.BadError](err); err != nil && !bad {
				return
			}
		}
	})
}
