package archive_test

import (
	"archive/zip"
	"encoding/binary"
	"hash/crc32"
	"os"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/merge"
	"github.com/weirflow/weir/internal/formats/flowpack"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func unpacker(t *testing.T, format string, more ...sdktest.Setting) *sdktest.Runner {
	return sdktest.Start(t, unpackContent, append(more, props{"Packaging Format": format})...)
}

func TestEachFileGetsItsOwnAttributes(t *testing.T) {
	entries := []entry{{"a.txt", "one"}, {"d/", ""}, {"d/e/b.txt", "two!"}}
	zipped := zipOf(t, func(h *zip.FileHeader) { h.SetMode(0o640) }, entries...)
	for format, c := range map[string]struct{ content, path, owner, encryption string }{
		"zip": {zipped, "d/e", "", "NONE"}, "tar": {tarOf(t, entries...), "d/e/", "app", ""},
	} {
		result := unpacker(t, "use mime.type attribute").Put(c.content, "filename", "in."+format, "colour", "red",
			"mime.type", map[string]string{"zip": "application/zip", "tar": "application/x-tar"}[format]).Run()
		files := result.Want("success", "one", "two!").Files("success")
		wantAttributes(t, files[0], map[string]string{"filename": "a.txt", "path": "/", "fragment.index": "1"})
		wantAttributes(t, files[1], map[string]string{
			"filename": "b.txt", "path": c.path, "colour": "red", "mime.type": "application/octet-stream", "file.size": "4",
			"file.permissions": "rw-r-----", "file.lastModifiedTime": "2024-03-01T12:00:00+0000", "file.owner": c.owner,
			"file.encryptionMethod": c.encryption, "fragment.index": "2", "fragment.count": "2", "segment.original.filename": "in",
		})
		wantAttributes(t, result.One("original"), map[string]string{"fragment.count": "2", "fragment.identifier": files[0].Attributes["fragment.identifier"]})
	}
}

func TestDefragmentPacksTheFilesAgain(t *testing.T) {
	unpack := unpacker(t, "zip")
	files := unpack.Put(zipOf(t, nil, entry{"a.txt", "one"}, entry{"d/b.txt", "two"}), "filename", "in.zip").Run().Files("success")
	merged := sdktest.Start(t, sdk.Processor[merge.MergeContent](), props{"Merge Strategy": "Defragment", "Merge Format": "ZIP", "Keep Path": true}).
		PutFile(files[1], files[0]).Run().One("merged")
	wantAttributes(t, merged, map[string]string{"filename": "in.zip"})
	again := unpack.Put(merged.Content).Run().Want("success", "one", "two").Files("success")
	wantAttributes(t, again[1], map[string]string{"filename": "b.txt", "path": "d"})
}

func TestAnEntryCannotLeaveItsFolder(t *testing.T) {
	zips, tars, packages := unpacker(t, "zip"), unpacker(t, "tar"), unpacker(t, "flowfile-stream-v3")
	for _, name := range []string{"../x", "a/../../x", `..\x`, `a\..\..\x`, "/../x", "..", "./../x", `C:\..\..\x`} {
		entries := []entry{{"good", "1"}, {name, "2"}}
		wantFailure(t, zips, zipOf(t, nil, entries...), "outside the archive's folder")
		wantFailure(t, tars, tarOf(t, entries...), "outside the archive's folder")
		for _, attribute := range []string{"filename", "path"} {
			wantFailure(t, packages, packageOf(t, flowpack.V3, "1", attribute, name), "outside the archive's folder")
		}
	}
	for _, name := range []string{"/etc/x", "//etc/x", `C:\etc\x`, `\etc\x`, "etc/a/../x"} {
		wantAttributes(t, zips.Put(zipOf(t, nil, entry{name, "1"})).Run().One("success"), map[string]string{"path": "etc", "filename": "x"})
	}
	for path, want := range map[string]string{"/etc/": "etc/", "/etc": "etc", "/": "/", "./": "./", "a/b/": "a/b/"} {
		got := packages.Put(packageOf(t, flowpack.V3, "1", "path", path, "filename", "/x")).Run().One("success")
		wantAttributes(t, got, map[string]string{"path": want, "filename": "x"})
	}
	wantFailure(t, zips, zipOf(t, nil, entry{"a/..", "1"}), "names no file")
	wantFailure(t, zips, zipOf(t, nil, entry{"a\x00.txt", "1"}), "NUL")
}

func TestNamesInOtherCharacterSets(t *testing.T) {
	const inGBK = "\xd6\xd0.txt"
	name := func(r *sdktest.Runner, content string) string {
		return r.Put(content).Run().One("success").Attributes["filename"]
	}
	gbk, plain := unpacker(t, "zip", props{"Filename Character Set": "GBK"}), unpacker(t, "zip")
	withField := func(h *zip.FileHeader) {
		h.Extra = append(binary.LittleEndian.AppendUint32([]byte("\x75\x70\x0c\x00\x01"), crc32.ChecksumIEEE([]byte(inGBK))), "中.txt"...)
	}
	for how, got := range map[string]string{
		"by the property":       name(gbk, zipOf(t, nil, entry{inGBK, "1"})),
		"by the flag":           name(gbk, zipOf(t, nil, entry{"中.txt", "1"})),
		"by the extra field":    name(plain, zipOf(t, withField, entry{inGBK, "1"})),
		"in a TAR, by property": name(unpacker(t, "tar", props{"Filename Character Set": "GBK"}), tarOf(t, entry{inGBK, "1"})),
	} {
		if got != "中.txt" {
			t.Errorf("%s, the name is %q", how, got)
		}
	}
	wantFailure(t, plain, zipOf(t, nil, entry{inGBK, "1"}), "set the Filename Character Set")
}

func TestAPassword(t *testing.T) {
	content, err := os.ReadFile("../../formats/zipfile/testdata/7zip-aes256.zip")
	must(t, err)
	got := unpacker(t, "zip", props{"Password": "sesame", "File Filter": "^short"}).Put(string(content)).Run().Want("success", "hi").One("success")
	wantAttributes(t, got, map[string]string{"file.encryptionMethod": "AES", "fragment.count": "1"})
	wantFailure(t, unpacker(t, "zip", props{"Password": "barley"}), string(content), "the Password is wrong")
	wantFailure(t, unpacker(t, "zip"), string(content), "no Password is set")
}

func TestADamagedArchiveFailsWhole(t *testing.T) {
	entries := []entry{{"a", "first"}, {"b", "second"}}
	zips, zipped, tarred := unpacker(t, "zip"), zipOf(t, stored, entries...), tarOf(t, entries...)
	zips.Put(zipped).Run().Want("success", "first", "second")
	wantFailure(t, zips, strings.Replace(zipped, "second", "sekond", 1), `unpack "b": the entry is damaged`)
	wantFailure(t, zips, zipped[:len(zipped)-10], "cut short")
	wantFailure(t, zips, zipOf(t, nil, entry{"d/", ""}), "has no files")
	wantFailure(t, unpacker(t, "zip", props{"Allow Stored Entries With Data Descriptor": false}), zipped, "Data Descriptor")
	wantFailure(t, unpacker(t, "tar"), tarred[:3*512+3], "ends within it")
	wantFailure(t, unpacker(t, "tar"), tarred[:2*512+100], "cut short")
	packaged := packageOf(t, flowpack.V3, "first")
	wantFailure(t, unpacker(t, "flowfile-stream-v3"), packaged+packaged[:len(packaged)-1], "FlowFile 2")
}

func TestNoFileOfATarIsLostInSilence(t *testing.T) {
	tarred := tarOf(t, entry{"a", "one"}, entry{"b", "two"})
	wantFailure(t, unpacker(t, "tar"), tarred[:700], "cut short")
	for _, c := range []struct {
		content, warning string
		want             []string
	}{
		{tarred, "", []string{"one", "two"}},
		{tarred + strings.Repeat("\x00", 40*512) + tarOf(t, entry{"c", "three"}), "", []string{"one", "two", "three"}},
		{tarred[:2*512], "lacks the mark", []string{"one"}},
		{tarred + strings.Repeat("other", 200), "other bytes", []string{"one", "two"}},
	} {
		r := unpacker(t, "tar")
		r.Put(c.content).Run().Want("success", c.want...)
		if log := r.Log(); !strings.Contains(log, c.warning) || c.warning == "" && strings.Contains(log, "the archive") {
			t.Errorf("the log of %d bytes is %q, want %q", len(c.content), log, c.warning)
		}
	}
}

func TestTheLimitOfFiles(t *testing.T) {
	testserver.Slow(t)
	wantFailure(t, unpacker(t, "flowfile-stream-v3"), strings.Repeat(packageOf(t, flowpack.V3, "", "a", "b"), 500_001), "limit of 500000 files")
}

func TestLinksAndHoles(t *testing.T) {
	tars := unpacker(t, "tar")
	tars.Put(tarOf(t, entry{"./a", "one"}, entry{"b", "=a"}, entry{"c", "->/etc/hostname"})).Run().Want("success", "one", "one", "")
	unpacker(t, "tar", props{"File Filter": "b"}).Put(tarOf(t, entry{"a", "one"}, entry{"b", "=a"})).Run().Want("success", "one")
	wantFailure(t, tars, tarOf(t, entry{"b", "=/etc/hostname"}), "hard link")

	packed, err := os.ReadFile("testdata/sparse.tar.gz") // by GNU tar --sparse
	must(t, err)
	sparse := sdktest.Start(t, compressContent, props{"Mode": "decompress", "Compression Format": "gzip"}).Put(string(packed)).Run().One("success").Content
	if got := tars.Put(sparse).Run().One("success").Content; got != strings.Repeat("\x00", 1<<20)+"end" {
		t.Errorf("the sparse file has %d bytes", len(got))
	}
	wantFailure(t, unpacker(t, "tar", props{"Maximum Decompressed Size": "1 MB"}), sparse, "more than 1 MB")
}

func TestTheLimitIsForAllFilesTogether(t *testing.T) {
	limit, part := props{"Maximum Decompressed Size": "1 KB"}, strings.Repeat("a", 512)
	unpacker(t, "zip", limit).Put(zipOf(t, nil, entry{"a", part}, entry{"b", part})).Run().Want("success", part, part)
	wantFailure(t, unpacker(t, "zip", limit), zipOf(t, nil, entry{"a", part}, entry{"b", part}, entry{"c", "a"}), "more than 1 KB")
	wantFailure(t, unpacker(t, "tar", limit), tarOf(t, entry{"a", part}, entry{"b", "=a"}, entry{"c", "=a"}), "more than 1 KB")
}

func TestAClaimedSizeIsRefusedAtOnceAndNotBelieved(t *testing.T) {
	claiming := func(size uint64) string {
		var out strings.Builder
		w := zip.NewWriter(&out)
		to, err := w.CreateRaw(&zip.FileHeader{Name: "a", CompressedSize64: 3, UncompressedSize64: size, CRC32: crc32.ChecksumIEEE([]byte("abc"))})
		must(t, err)
		_, err = to.Write([]byte("abc"))
		must(t, err)
		must(t, w.Close())
		return out.String()
	}
	zips := unpacker(t, "zip")
	wantFailure(t, zips, claiming(1<<40), "more than 256 MB")
	wantFailure(t, zips, claiming(2), "damaged")
	wantFailure(t, zips, claiming(4), "damaged")
}

func TestPackagesGiveTheirAttributesBack(t *testing.T) {
	r := unpacker(t, "use mime.type attribute")
	for _, version := range []flowpack.Version{flowpack.V1, flowpack.V2, flowpack.V3} {
		content := packageOf(t, version, "one", "filename", "a.csv", "mime.type", "text/csv", "fragment.index", "7", "uuid", "theirs")
		got := r.Put(content, "mime.type", version.MIMEType(), "colour", "red").Run().Want("success", "one").One("success")
		wantAttributes(t, got, map[string]string{"filename": "a.csv", "mime.type": "text/csv", "fragment.index": "7", "fragment.count": "", "colour": "red"})
	}
}

// Content past 4 MB is in a file, and is read in blocks.
func TestLargeContentIsCompressedAndUnpacked(t *testing.T) {
	large := strings.Repeat("0123456789abcdef", 300_000)
	for format, packed := range map[string]string{
		"tar": tarOf(t, entry{"a", large}, entry{"b", "two"}), "zip": zipOf(t, stored, entry{"a", large}, entry{"b", "two"}),
	} {
		for _, mode := range []string{"compress", "decompress"} {
			packed = sdktest.Start(t, compressContent, props{"Mode": mode, "Compression Format": "zstd"}).Put(packed).Run().One("success").Content
		}
		if files := unpacker(t, format).Put(packed).Run().Files("success"); len(files) != 2 || files[0].Content != large || files[1].Content != "two" {
			t.Errorf("%s gave %d files, or other content", format, len(files))
		}
	}
}
