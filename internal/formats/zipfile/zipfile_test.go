package zipfile

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
	"testing"
)

var passwords = map[string]string{
	"infozip-zipcrypto": "sésame", "7zip-zipcrypto": "sesame", "7zip-aes128": "sesame", "7zip-aes256": "sesame", "7zip-bzip2": "", "7zip-xz": "",
}

func sample(t testing.TB, name string) []byte {
	content, err := os.ReadFile("testdata/" + name + ".zip")
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func list(archive []byte) ([]Entry, error) {
	return List(io.NewSectionReader(bytes.NewReader(archive), 0, int64(len(archive))))
}

func extractAll(archive []byte, password string) (map[string]string, error) {
	entries, err := list(archive)
	files := map[string]string{}
	for _, entry := range entries {
		if err := entry.Extract(password, func(r io.Reader) error {
			content, err := io.ReadAll(io.LimitReader(r, 1<<20))
			files[entry.Name] = string(content)
			return err
		}); err != nil {
			return nil, err
		}
	}
	return files, err
}

func TestTheLimitOfTheDirectory(t *testing.T) {
	var archive bytes.Buffer
	w, comment := zip.NewWriter(&archive), strings.Repeat("c", 60<<10)
	for range MaxDirectoryBytes/len(comment) + 1 {
		if _, err := w.CreateRaw(&zip.FileHeader{Name: "a", Comment: comment}); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := list(archive.Bytes()); err == nil || !strings.Contains(err.Error(), "limit of 64 MB") {
		t.Errorf("got %v", err)
	}
}

func TestWhatOtherProgramsPacked(t *testing.T) {
	want := map[string]string{"short.txt": "hi", "empty.txt": ""}
	for i := range 100 {
		want["long.txt"] += fmt.Sprintf("line %d\n", i)
	}
	for name, password := range passwords {
		if got, err := extractAll(sample(t, name), password); err != nil || !maps.Equal(got, want) {
			t.Errorf("%s has %q: %v", name, got, err)
		}
	}
	if _, err := extractAll(sample(t, "7zip-deflate64"), ""); err == nil || !strings.Contains(err.Error(), "Deflate64") {
		t.Errorf("Deflate64 gave %v", err)
	}
}

// One wrong password in 256 passes ZipCrypto's check at the start.
func TestEveryWrongPasswordIsNamed(t *testing.T) {
	for name, tries := range map[string]int{"infozip-zipcrypto": 2000, "7zip-aes256": 3} {
		archive := sample(t, name)
		for i := range tries {
			if _, err := extractAll(archive, fmt.Sprint(i)); err == nil || !strings.Contains(err.Error(), "the Password is wrong") {
				t.Fatalf("%s, try %d: %v", name, i, err)
			}
		}
	}
}

func TestAChangedByteOfEncryptedDataIsNoticed(t *testing.T) {
	for _, name := range []string{"7zip-aes128", "infozip-zipcrypto"} {
		entries, _ := list(sample(t, name))
		for _, entry := range entries {
			start, _ := entry.DataOffset()
			for _, at := range []int64{start, start + int64(entry.CompressedSize64)/2, start + int64(entry.CompressedSize64) - 1} {
				archive := sample(t, name)
				archive[at] ^= 1
				if _, err := extractAll(archive, passwords[name]); err == nil {
					t.Errorf("%s: byte %d of %s can be changed", name, at-start, entry.Name)
				}
			}
		}
	}
}

func FuzzExtract(f *testing.F) {
	for name := range passwords {
		f.Add(sample(f, name))
	}
	f.Fuzz(func(t *testing.T, archive []byte) {
		entries, _ := list(archive)
		for _, entry := range entries {
			entry.UnicodeName()
			var size int64
			err := entry.Extract("sesame", func(r io.Reader) (err error) {
				size, err = io.Copy(io.Discard, io.LimitReader(r, 1<<20))
				return err
			})
			if err == nil && uint64(size) != entry.UncompressedSize64 {
				t.Errorf("%d bytes came of %d", size, entry.UncompressedSize64)
			}
		}
	})
}
