package file

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// Each case is what a writer and a crash can leave between the look at a file and its deletion.
func TestGetFileDeletesOnlyTheFileThatItMovedAside(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string // what a writer renames to the file's name, around the move
		want          []string
	}{
		"no writer":    {want: []string{"old"}},
		"writer first": {before: "newer", want: []string{"old", "newer"}},
		"writer last":  {after: "newest", want: []string{"old", "newest"}},
		"both":         {before: "newer", after: "newest", want: []string{"old", "newer", "newest"}},
	} {
		t.Run(name, func(t *testing.T) {
			in := newFolder(t, tree{"a": "old"})
			arrive := func(content string) {
				if content != "" {
					in.write("next", content)
					in.must(os.Rename(in.path("next"), in.path("a")))
				}
			}
			aside := files.AsideName(in.path("a"), versionOf(in.stat("a")))
			r := in.get(nil)
			r.Run(sdktest.CrashAfterCommit)
			arrive(c.before)
			in.must(os.Rename(in.path("a"), aside))
			arrive(c.after)

			got := map[string]int{}
			for _, f := range append(r.Run().Files("success"), r.Run().Files("success")...) {
				got[f.Content]++
			}
			for _, content := range c.want {
				if got[content] != 1 || len(got) != len(c.want) {
					t.Errorf("took %v, want each of %q once", got, c.want)
				}
			}
			in.want(tree{})
		})
	}
}

// Powerless is a GetFile that may not delete.
type Powerless struct{ GetFile }

func (*Powerless) Durable(context.Context, []files.Note) error { return nil }

func (p *Powerless) Poll(ctx context.Context, tx *sdk.Tx) error {
	err := p.GetFile.Poll(ctx, tx)
	p.env.Log().Info("polled", "remembered", len(p.Taken.All(tx)))
	return err
}

func TestGetFileForgetsAnUndeletedFileOnceItIsGone(t *testing.T) {
	in := newFolder(t, tree{"a %b?#": "1", "stays": "1"})
	r := sdktest.Start(t, sdk.Source[Powerless](), sdktest.Props{"Input Directory": in.root, "Quiet Time": "0 sec"})
	r.Run().Want("success", "1", "1")

	in.must(os.Rename(in.root, in.root+"-away")) // as if a share were not mounted
	in.must(os.Mkdir(in.root, 0o777))
	r.Run().WantNothing()
	in.must(os.Remove(in.root))
	in.must(os.Rename(in.root+"-away", in.root))
	r.Run().WantNothing()

	in.must(os.Remove(in.path("a %b?#")))
	r.Run().WantNothing()
	r.Run().WantNothing()
	if last := r.Log()[strings.LastIndex(r.Log(), "remembered="):]; !strings.HasPrefix(last, "remembered=1") {
		t.Errorf("at the end, %s", last)
	}
}
