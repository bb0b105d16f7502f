package merge

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/formats/flowpack"
)

func TestAttributesOfTheMergeAndItsOriginals(t *testing.T) {
	for strategy, want := range map[string]string{"Keep Only Common Attributes": "1||", "Keep All Unique Attributes": "1||3"} {
		r := merging(t, props{"Attribute Strategy": strategy})
		r.Put("a", "same", "1", "differs", "1", "mime.type", "text/plain").Put("b", "same", "1", "differs", "2", "once", "3")
		result := r.Put("c", "same", "1", "differs", "1").Run().Want("merged", "abc").Want("original", "a", "b", "c")
		got := result.One("merged").Attributes
		equal(t, got["same"]+"|"+got["differs"]+"|"+got["once"], want)
		equal(t, got[attrCount]+" "+got["mime.type"]+" "+got["filename"], "3 application/octet-stream "+got["uuid"])
		equal(t, result.Files("original")[2].Attributes[attrUUID], got["uuid"])
	}

	r := merging(t)
	got := r.Put("a", "filename", "a.txt", "mime.type", "text/plain").Run().One("merged").Attributes
	equal(t, got["filename"]+" "+got["mime.type"], "a.txt text/plain")
	equal(t, r.Put("a", "segment.original.filename", "whole").Put("b").Run().One("merged").Attributes["filename"], "whole")
}

func TestDelimitersAreTextOrFiles(t *testing.T) {
	text := props{"Delimiter Strategy": "Text", "Header File": "<${k}>", "Demarcator File": "\n", "Footer": " "}
	putAll(merging(t, text), "a b").Put("").Run().Want("merged", "<a>a\nb\n ")

	folder := t.TempDir()
	for name, content := range map[string]string{"a": "head\r\n", "between": "\x00"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r := merging(t, props{"Delimiter Strategy": "Filename", "Header": folder + "/${k}", "Demarcator": folder + "/between"})
	putAll(r, "a b").Run().Want("merged", "head\r\na\x00b")
	says(t, putAll(r, "x y").Run().Want("merged").Want("failure", "x", "y").Files("failure")[0].Reason, "read a delimiter from a file")
	says(t, r.Put("z").Run().One("failure").Reason, "must be a plain file of at most 4 MB")

	_, err := merging(t, props{"Delimiter Strategy": "Filename", "Footer": "]"}).Put("a").Try()
	says(t, err, `"Delimiter Strategy" is Filename`)
}

func TestContentInFilesIsStreamedAndTakesNoBinMemory(t *testing.T) {
	large := strings.Repeat("0123456789", 500_000)
	r := merging(t, plus, props{"Minimum Number of Entries": 3, "Maximum Bin Memory": "1 MB"})
	got := r.Put(large).Put("x").Put(large).Run().One("merged")
	equal(t, got.Content == large+"+x+"+large, true)
}

func TestEntriesStayInsideTheirArchive(t *testing.T) {
	for _, c := range []struct{ path, filename, want string }{
		{"./", "a.txt", "a.txt"}, {"/", "河.txt", "河.txt"}, {"./in/deep/", "a", "in/deep/a"}, {"/etc", "/a", "etc/a"},
		{`C:\in\`, `sub\a`, "in/sub/a"}, {"in", "../a", "a"}, {"", "a..b", "a..b"},
		{"..", "a", "outside"}, {"in", `..\..\a`, "outside"}, {"/../", "a", "outside"}, {"x", "../C:/a", "outside"}, {"", "C:a", "outside"},
		{"in", "..", "names no file"}, {"in", "", "names no file"}, {"in", "sub/", "names no file"},
		{"", "a\x00", "NUL"}, {"", strings.Repeat("a", 5000), "4096 bytes"},
	} {
		result := merging(t, props{"Merge Format": "TAR", "Keep Path": true}).Put("x", "path", c.path, "filename", c.filename).Run()
		if failed := result.Files("failure"); len(failed) > 0 {
			says(t, failed[0].Reason, c.want)
		} else {
			equal(t, must(tar.NewReader(strings.NewReader(result.One("merged").Content)).Next()).Name, c.want)
		}
	}
}

func TestZIP(t *testing.T) {
	long, sizes := strings.Repeat("b", 1000), map[int]int{}
	for _, level := range []int{0, 9} {
		r := merging(t, props{"Merge Format": "ZIP", "Compression Level": level})
		result := r.Put("1", "filename", "a", "path", "in").Put("2", "filename", "a").Put(long, "filename", "b").Run()
		says(t, result.Want("original", "1", long).Want("failure", "2").One("failure").Reason, `already has an entry "a"`)
		got, listing := result.One("merged"), ""
		for _, entry := range must(zip.NewReader(strings.NewReader(got.Content), int64(len(got.Content)))).File {
			listing += entry.Name + "=" + string(must(io.ReadAll(must(entry.Open()))))
		}
		equal(t, listing, "a=1b="+long)
		equal(t, got.Attributes["mime.type"]+" "+filepath.Ext(got.Attributes["filename"])+" "+got.Attributes[attrCount], "application/zip .zip 2")
		sizes[level] = len(got.Content)
	}
	equal(t, sizes[0] > 1000 && sizes[9] < 500, true)
}

func TestTAR(t *testing.T) {
	const modified = "file.lastModifiedTime"
	r := merging(t, props{"Merge Format": "TAR"})
	r.Put("1", "filename", "a", "tar.permissions", "750", modified, "2024-03-01T12:00:00+0100").Put("2", modified, "yesterday")
	result := r.Put("3", "filename", "a", "tar.permissions", "rwx", modified, "2024-03-01T12:00:00.9Z").Run()
	says(t, result.One("failure").Reason, `"Tar Modified Time" is "yesterday"`)
	archive, listing := tar.NewReader(strings.NewReader(result.One("merged").Content)), ""
	for entry, err := archive.Next(); !errors.Is(err, io.EOF); entry, err = archive.Next() {
		listing += fmt.Sprintf("%s=%s %o %s; ", entry.Name, must(io.ReadAll(archive)), entry.Mode, entry.ModTime.UTC().Format(time.TimeOnly))
	}
	equal(t, listing, "a=1 750 11:00:00; a=3 644 12:00:00; ")
}

func TestPackagesCarryEachFlowFilesAttributes(t *testing.T) {
	for format, version := range map[string]flowpack.Version{formatPackageV1: flowpack.V1, "FlowFile Stream, v2": flowpack.V2, "FlowFile Stream, v3": flowpack.V3} {
		most := map[bool]int{true: 1, false: 2}[version == flowpack.V1]
		merged := putAll(merging(t, props{"Merge Format": format, "Maximum Number of Entries": most}), "a1 b2").Run().Files("merged")
		listing := ""
		for _, f := range merged {
			equal(t, f.Attributes["mime.type"]+filepath.Ext(f.Attributes["filename"]), fmt.Sprintf("application/flowfile-v%d.pkg", version))
			for reader, i := version.NewReader(strings.NewReader(f.Content)), 0; i < most; i++ {
				e := must(reader.Next())
				listing += fmt.Sprintf("%s %v %s; ", e.Attributes[0].Name, e.Attributes[3:], must(io.ReadAll(e.Content)))
			}
		}
		equal(t, listing, "uuid [{k a}] a1; uuid [{k b}] b2; ")
	}
}
