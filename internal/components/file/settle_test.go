package file

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestP1AHalfWrittenFileIsLoadedOnceAndWhole(t *testing.T) {
	t.Parallel()
	loadWhileWriting(t, 150*time.Millisecond, time.Second, "1 sec")
}

func TestTheDefaultQuietTimeOutlastsALineASecond(t *testing.T) {
	testserver.Slow(t)
	t.Parallel()
	loadWhileWriting(t, time.Second, 3*time.Second, "")
}

func TestP1AHalfWrittenFileIsListedOnceAndFetchedWhole(t *testing.T) {
	t.Parallel()
	in := newFolder(t, nil)
	live := in.list(sdktest.Props{"Quiet Time": "1 sec"}).Go()
	want := writeSlowly(t, in, 150*time.Millisecond, time.Second)
	listed := live.Await(func(got *sdktest.Result) bool { return len(got.Files("success")) >= 2 }).Files("success")
	if size := listed[0].Attributes["file.size"]; size != fmt.Sprint(len(want)) {
		t.Errorf("it was listed with %s of its %d bytes", size, len(want))
	}
	fetcher := sdktest.Start(t, sdk.Transform[FetchFile](), sdktest.Props{"Completion Strategy": "Delete File"})
	fetcher.PutFile(listed...).Run().Want("success", want, "b\nwhole\n")
	rest, err := live.Stop()
	in.must(err)
	rest.WantNothing()
	in.want(tree{})
}

// writeSlowly makes a.csv line by line and b.csv by a rename, and returns the content of a.csv.
func writeSlowly(t *testing.T, in folder, pause, quiet time.Duration) string {
	lastWrite := time.Now()
	in.write("a.csv", "0\n")
	in.write("b.csv.part", "b\n")
	growing, err := os.OpenFile(in.path("a.csv"), os.O_WRONLY|os.O_APPEND, 0)
	in.must(err)
	want := "0\n"
	for i := 1; i <= 10; i++ {
		time.Sleep(pause)
		_, err := fmt.Fprintln(growing, i)
		in.must(err)
		want += fmt.Sprintln(i)
		if gap := time.Since(lastWrite); gap > quiet*9/10 {
			t.Skipf("the machine held the writer up for %v, so the file did look complete", gap)
		}
		lastWrite = time.Now()
	}
	in.must(growing.Close())
	in.write("b.csv.part", "b\nwhole\n")
	in.must(os.Rename(in.path("b.csv.part"), in.path("b.csv")))
	return want
}

func loadWhileWriting(t *testing.T, pause, quiet time.Duration, setting string) {
	in := newFolder(t, nil)
	live := in.get(sdktest.Props{"Quiet Time": setting, "Polling Interval": "20 ms"}).Go()
	want := writeSlowly(t, in, pause, quiet)
	live.Await(func(got *sdktest.Result) bool { return len(got.Files("success")) >= 2 }).Want("success", want, "b\nwhole\n")
	rest, err := live.Stop()
	in.must(err)
	rest.WantNothing()
	in.want(tree{})
}

func TestAFilesDatesCannotShortenOrStretchTheQuietTime(t *testing.T) {
	t.Parallel()
	const quiet = 300 * time.Millisecond
	for name, age := range map[string]time.Duration{"copied with an old date": time.Hour, "dated in the future": -time.Hour} {
		began := time.Now()
		in := newFolder(t, tree{"a": "1"})
		in.backdate("a", age)
		in.get(sdktest.Props{"Quiet Time": quiet, "Polling Interval": "20 ms"}).Run().Want("success", "1")
		if waited := time.Since(began); waited < quiet*9/10 { // a file's clock is coarse
			t.Errorf("a file %s was taken after %v", name, waited)
		}
	}
}

func TestAFileThatChangesAfterTheListingIsTakenAsItEnds(t *testing.T) {
	t.Parallel()
	in := newFolder(t, tree{"a": "first", "b": "second", "c": "third", "d": "half"})
	for i, name := range []string{"d", "c", "b", "a"} {
		in.backdate(name, time.Duration(i)*time.Hour)
	}
	r := sdktest.Start(t, getFile, sdktest.Limit(1),
		sdktest.Props{"Input Directory": in.root, "Quiet Time": "0 sec", "Batch Size": 1, "Polling Interval": "20 ms"})
	release := r.Block()
	live := r.Go()
	live.Await(func(*sdktest.Result) bool { // back pressure now holds the rest of the listing
		_, err := os.Stat(in.path("a"))
		return err != nil
	})
	in.write("d", "half and half")
	release()
	live.Await(func(got *sdktest.Result) bool { return len(got.Files("success")) >= 4 }).
		Want("success", "first", "second", "third", "half and half")
}

func TestAFileThatIsLeftIsMentionedOnce(t *testing.T) {
	in := newFolder(t, tree{"a.tmp": "", "b": "", "c": ""})
	r := in.get(sdktest.Props{"Batch Size": 1})
	r.Run()
	if n := strings.Count(r.Log(), "a.tmp"); n != 1 {
		t.Errorf("it was mentioned %d times", n)
	}
}
