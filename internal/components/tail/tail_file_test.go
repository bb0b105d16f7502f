package tail

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/connectortest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func rolling() props { return props{"Rolling Filename Pattern": "${filename}.log.*"} }

func TestOnlyWholeLinesCome(t *testing.T) {
	d := newFolder(t)
	r := d.tail()
	d.add("app.log", "a\nb")
	if a := r.Run().Want("success", "a\n").One("success").Attributes; a["filename"] != "app.0-2.log" || a["tailfile.original.path"] != d.at("app.log") {
		t.Errorf("attributes %v", a)
	}
	for _, step := range [][2]string{{"c\r", ""}, {"\n", "bc\r\n"}, {"d\re", "d\r"}, {"\x00\x00\x00\x00\xff\n", "e\x00\x00\x00\x00\xff\n"}} {
		d.add("app.log", step[0])
		d.want(r, step[1])
	}
}

func TestRotations(t *testing.T) {
	for name, c := range map[string]struct {
		rotate       func(folder)
		needsPattern bool
		between      string
	}{
		"rename":           {rotate: func(d folder) { d.rename("app.log", "app.log.1") }},
		"rename by date":   {rotate: func(d folder) { d.rename("app.log", "app-2026-03-01.log") }},
		"copy, truncate":   {rotate: func(d folder) { d.copyTruncate("app.log.1") }},
		"rename, compress": {rotate: func(d folder) { d.rename("app.log", "app.log.1"); d.gzip("app.log.1") }},
		"compressing":      {rotate: func(d folder) { d.rename("app.log", "app.log.1"); d.put("app.log.1.gz", "\x1f\x8b") }},
		"several": {needsPattern: true, between: "second\nthird\n", rotate: func(d folder) {
			d.rename("app.log", "app.log.10")
			d.put("app.log.9", "second\n")
			d.put("app.log.1", "third\n")
			for _, name := range []string{"app.log.10", "app.log.9", "app.log.1"} {
				d.must(os.Chtimes(d.at(name), time.Time{}, time.Unix(1e9, 0)))
			}
			d.gzip("app.log.10")
			d.gzip("app.log.9")
		}},
	} {
		for _, pattern := range []props{rolling(), {}} {
			if c.needsPattern && len(pattern) == 0 {
				continue
			}
			t.Run(name, func(t *testing.T) {
				d := newFolder(t)
				d.put("app.log.20", "before its time\n")
				d.add("app.log", "one\n")
				r := d.tail(pattern)
				d.want(r, "one\n")
				d.add("app.log", "two\nunended")
				c.rotate(d)
				d.add("app.log", "a new file, longer than the old\n")
				d.want(r, "two\nunended"+c.between+"a new file, longer than the old\n")
				d.gzip("app.log.20")
				d.copyTruncate("app.log.0")
				d.add("app.log", "last\n")
				d.want(r, "last\n")
			})
		}
	}
}

func TestRolledFilesInEachCompression(t *testing.T) {
	d := newFolder(t)
	r := d.tail(rolling())
	for _, extension := range []string{".gz", ".bz2", ".xz", ".zst", ".lz4"} {
		d.add("app.log", "read "+extension+"\n")
		d.want(r, "read "+extension+"\n")
		d.add("app.log", "rolled\n")
		d.rename("app.log", "app.log.2")
		d.compress("app.log.2", extension)
		d.put("app.log.1", "never seen "+extension+"\n")
		d.compress("app.log.1", extension)
		d.want(r.Restart(), "rolled\nnever seen "+extension+"\n")
	}
}

func TestADeletedFileIsReadToItsEnd(t *testing.T) {
	d := newFolder(t)
	d.add("app.log", "one\n")
	live := d.tail().Go()
	d.await(live, "one\n")
	writer, err := os.OpenFile(d.at("app.log"), os.O_WRONLY|os.O_APPEND, 0)
	d.must(err)
	d.remove("app.log")
	_, err = writer.WriteString("two\n")
	d.must(err)
	d.must(writer.Close())
	d.add("app.log", "three\n")
	d.await(live, "two\nthree\n")
}

func TestTheSameInodeAndSizeWithOtherText(t *testing.T) {
	d := newFolder(t)
	r, header := d.tail(), strings.Repeat("#", 2*sample)+"\n"
	d.put("app.log", header+"one\n")
	d.want(r, header+"one\n")
	d.put("app.log", header+"two\n")
	d.want(r, header+"two\n")
	mentions(t, r.Log(), "truncated or replaced")
}

func TestAFileThatIsReplacedByALongerCopyGoesOn(t *testing.T) {
	d := newFolder(t)
	r := d.tail()
	d.put("app.log", "one\n")
	d.want(r, "one\n")
	d.put("new", "one\ntwo\n")
	d.rename("new", "app.log")
	d.want(r, "two\n")
}

func TestGenerationsThatReadTheSame(t *testing.T) {
	d := newFolder(t)
	r := d.tail(rolling())
	for i := range 3 {
		d.add("app.log", "started\n")
		d.want(r, "started\n")
		d.rename("app.log", fmt.Sprint("app.log.", i))
	}
}

func TestBetweenTheCopyAndTheTruncation(t *testing.T) {
	d := newFolder(t)
	r, text := d.tail(rolling()), strings.Repeat("line\n", sample)
	d.want(r, "")
	d.put("app.log", text)
	d.put("app.log.1", text)
	d.add("app.log", "not in the copy\n")
	d.want(r, text+"not in the copy\n")
	d.put("app.log", "new\n")
	d.want(r, "new\n")
}

func TestAWriterThatStaysWithTheRolledFile(t *testing.T) {
	d := newFolder(t)
	r := d.tail(rolling())
	d.put("app.log", "one\ntw")
	d.want(r, "one\n")
	d.rename("app.log", "app.log.1")
	d.put("app.log", "")
	d.age("app.log.1", -time.Hour) // however slow the test is
	d.want(r, "")
	d.add("app.log.1", "o\n")
	d.add("app.log", "three\n")
	d.want(r, "two\nthree\n")
	d.add("app.log.1", "late\n")
	d.rename("app.log.1", "app.log.2")
	d.rename("app.log", "app.log.1")
	d.want(r, "late\n")
}

func TestPostRolloverTailPeriod(t *testing.T) {
	d := newFolder(t)
	d.put("app.log", "one\n")
	live := d.tail(props{"Post-Rollover Tail Period": "1 hour"}).Go()
	d.await(live, "one\n")
	d.rename("app.log", "app.log.1")
	d.put("app.log", "new\n")
	for _, line := range []string{"two\n", "three\n"} {
		d.add("app.log.1", line)
		d.await(live, line)
	}
	d.age("app.log.1", 2*time.Hour)
	d.await(live, "new\n")
}

func TestNULs(t *testing.T) {
	d := newFolder(t)
	r := d.tail()
	d.put("app.log", strings.Repeat("\x00", 3*partSize+5)+"after a hole\n")
	d.want(r, "after a hole\n")

	r = d.tail(props{"Reread on NUL Encountered": true})
	d.put("app.log", "one\nt\x00\x00\nthree\n")
	d.want(r, "one\n")
	d.put("app.log", "one\ntwo\nthree\n")
	d.want(r, "two\nthree\n")
}

func TestMessagesOfSeveralLines(t *testing.T) {
	d := newFolder(t)
	r := d.tail(props{"Line Start Pattern": `\d+ `, "Max Buffer Size": "40 B"})
	long := "3 long\n" + strings.Repeat(" at x\n", 10)
	for _, step := range [][2]string{{"1 a\n at 5 x\r\n", ""}, {" at y\n2 b\n", "1 a\n at 5 x\r\n at y\n"}, {long, "2 b\n" + long}, {"4 d\n", ""}} {
		d.add("app.log", step[0])
		d.want(r, step[1])
	}
	d.rename("app.log", "app.log.1")
	d.add("app.log", "5 e\n")
	d.want(r, "4 d\n")
}

func TestLargeFilesComeInPartsOfWholeLines(t *testing.T) {
	d := newFolder(t)
	var text strings.Builder
	for i := 0; text.Len() < 3*partSize; i++ {
		fmt.Fprintf(&text, "line %60d\n", i)
	}
	all := text.String() + strings.Repeat("x", 3*partSize) + "\n"
	d.put("app.log.1", all)
	d.gzip("app.log.1")
	d.put("app.log", "live\n")
	result := d.tail(rolling(), props{"Initial Start Position": "Beginning of Time"}).Run()
	for i, f := range result.Files("success") {
		if !strings.HasSuffix(f.Content, "\n") || len(f.Content) > partSize && i < 3 {
			t.Errorf("part %d has %d bytes", i, len(f.Content))
		}
	}
	if joined(result) != all+"live\n" {
		t.Error("the parts are not the files")
	}

	d.put("app.log", strings.Repeat("x", maxLine+1))
	r := d.tail()
	d.want(r, strings.Repeat("x", maxLine))
	mentions(t, r.Log(), "passed on in parts")
}

func TestADamagedArchiveDoesNotBlockTheRest(t *testing.T) {
	d := newFolder(t)
	d.put("app.log.2.gz", "not gzip")
	d.put("app.log.1", "one\n")
	d.gzip("app.log.1")
	d.must(os.Truncate(d.at("app.log.1.gz"), int64(len(d.text("app.log.1.gz"))-4)))
	d.age("app.log.2.gz", 2*time.Hour)
	d.age("app.log.1.gz", time.Hour)
	d.put("app.log", "two\n")
	r := d.tail(rolling(), props{"Initial Start Position": "Beginning of Time"})
	d.want(r, "one\ntwo\n")
	mentions(t, r.Log(), "app.log.1.gz is damaged")
	mentions(t, r.Log(), "app.log.2.gz is damaged")
}

func TestStartAndSeek(t *testing.T) {
	d := newFolder(t)
	d.put("app.log.1", "rolled\n")
	d.put("app.log", "one\ntw")
	r := d.tail(rolling(), props{"Initial Start Position": "Current Time", "State Location": "Remote"})
	d.want(r, "")
	d.add("app.log", "o\n")
	d.want(r, "two\n")
	for to, text := range map[string]string{"start": "one\ntwo\n", "4": "two\n", "end": ""} {
		said, err := r.Seek(to)
		d.must(err)
		mentions(t, said, fmt.Sprint(len(text), " will be read"))
		d.want(r, text)
	}
	for _, to := range []string{"99", "-1", "soon"} {
		if _, err := r.Seek(to); err == nil {
			t.Errorf("%s was taken", to)
		}
	}
}

func TestSeveralFiles(t *testing.T) {
	d := newFolder(t)
	for _, name := range []string{"a.log", "old.log", "sub/b.log", "c.txt"} {
		d.add(name, "header\n")
	}
	d.age("old.log", 48*time.Hour)
	d.want(d.tailAll(`.*\.log`), "header\n")
	r := d.tailAll(`.*\.log`, props{"Recursive Lookup": true})
	if got := r.Run().Want("success", "header\n", "header\n").Files("success")[1].Attributes["tailfile.original.path"]; got != d.at("sub/b.log") {
		t.Errorf("the path is %s", got)
	}
	d.age("a.log", 48*time.Hour)
	d.want(r, "")
	d.add("a.log", "again\n")
	d.add("old.log", "woke\n")
	d.want(r, "again\nheader\nwoke\n")

	r = d.tailAll(`.*\.log`, props{"Initial Start Position": "Current Time"})
	d.want(r, "")
	d.add("later.log", "all of it\n")
	d.want(r, "all of it\n")
}

func TestANewFileDoesNotOpenEveryLogBesideIt(t *testing.T) {
	d := newFolder(t)
	for _, name := range []string{"app.a.log", "app.a.log.1", "app.b.log"} {
		d.put(name, "x\n")
	}
	fresh := (&TailFile{}).newTrail(d.at("app.a.log"))
	if got, err := fresh.relatives(); err != nil || len(got) != 1 || got[0] != d.at("app.a.log.1") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRolledFilesThatMatchTooAreNotReadTwice(t *testing.T) {
	for _, pattern := range []props{rolling(), {}} {
		d := newFolder(t)
		r := d.tailAll(`app\..*`, pattern)
		for i := range 4 {
			line := fmt.Sprintln("generation", i)
			d.add("app.log", line)
			d.want(r, line)
			d.add("app.log", "more of "+line)
			for n := i; n > 0; n-- {
				d.rename(fmt.Sprint("app.log.", n), fmt.Sprint("app.log.", n+1))
			}
			d.rename("app.log", "app.log.1")
			d.want(r, "more of "+line)
		}
	}
}

func TestWhatCannotBeTailed(t *testing.T) {
	d := newFolder(t)
	r := d.tail(sdktest.GiveUp(50 * time.Millisecond))
	mentions(t, fmt.Sprint(r.Verify()), "app.log")
	d.want(r, "")
	mentions(t, r.Log(), "does not exist yet")
	d.put("app.log", "\xff\xfea\x00\n\x00")
	r.Run()
	mentions(t, r.Log(), "UTF-16")
	d.remove("app.log")
	d.must(os.Mkdir(d.at("app.log"), 0o700))
	_, err := r.Try()
	mentions(t, fmt.Sprint(err), "not a regular file")
	_, err = sdktest.Check(sdk.Source[TailFile](), props{"Files to Tail": "x", "Rolling Filename Pattern": "x.{1,2"})
	mentions(t, fmt.Sprint(err), "not closed")
}

func TestGlobs(t *testing.T) {
	for glob, want := range map[string]bool{
		"*": true, "${filename}.log.?": true, "a+é.log.[0-9]": true, "*.[!1]": false, "*.{gz,1}": true, "*.{gz,2}": false, `a+é.log\.1`: true, "a+é.log": false,
	} {
		if pattern, err := rolledNames(glob, "a+é.log"); err != nil || pattern.MatchString("a+é.log.1") != want {
			t.Errorf("%s gave %v, %v", glob, pattern, err)
		}
	}
}

func FuzzGlob(f *testing.F) {
	f.Add("${filename}.[!a-z]{1,2}*\\?")
	f.Fuzz(func(t *testing.T, glob string) {
		if pattern, err := rolledNames(glob, "a.log"); err == nil && !strings.ContainsAny(glob, `[{\`) && !pattern.MatchString(glob) {
			t.Errorf("%q does not match itself", glob)
		}
	})
}

func TestAsASource(t *testing.T) {
	connectortest.Sources(t, func(t *testing.T) connectortest.Source {
		d := newFolder(t)
		d.add("logs/app.log", "")
		return connectortest.Source{
			Component: sdk.Source[TailFile](),
			Settings:  []sdktest.Setting{props{"Files to Tail": d.at("logs/app.log")}, sdktest.Every(10 * time.Millisecond)},
			Produce: func(item string) error {
				d.add("logs/app.log", item+"\n")
				return nil
			},
			Server: connectortest.Switch{Off: func() { d.rename("logs", "unmounted") }, On: func() { d.rename("unmounted", "logs") }},
		}
	})
}
