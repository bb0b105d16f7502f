package content

import (
	"bytes"
	"encoding/base32"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func inBlocks(w io.Writer, data []byte, size uint8) error {
	for block := range slices.Chunk(data, int(size)+1) {
		if _, err := w.Write(slices.Clone(block)); err != nil {
			return err
		}
	}
	return nil
}

func FuzzPiecesDoNotDependOnBlocks(f *testing.F) {
	for size := range uint8(9) {
		f.Add([]byte("aabaab-aaab-abaabb-aa"), []byte("aab"), size)
		f.Add([]byte("aaaaa-aaa"), []byte("aa"), size)
	}
	f.Fuzz(func(t *testing.T, data, sequence []byte, size uint8) {
		if len(sequence) == 0 {
			return
		}
		plan := cutting{sequence: sequence, startAfter: int64(len(sequence))}
		if err := inBlocks(&plan, data, size); err != nil || plan.endPiece(int64(len(data))) != nil {
			t.Fatal(err)
		}
		want := slices.DeleteFunc(bytes.Split(data, sequence), func(piece []byte) bool { return len(piece) == 0 })
		if !slices.EqualFunc(plan.pieces, want, func(e extent, piece []byte) bool { return bytes.Equal(data[e.offset:e.offset+e.size], piece) }) {
			t.Errorf("got %v, want %q", plan.pieces, want)
		}
	})
}

func FuzzEncodingDoesNotDependOnBlocks(f *testing.F) {
	for size := range uint8(9) {
		f.Add([]byte("\x00\xff some bytes")[size:], size)
	}
	alphabets := alphabet{}.Options()
	f.Fuzz(func(t *testing.T, data []byte, size uint8) {
		for name, want := range map[string]string{
			"base64": base64.StdEncoding.EncodeToString(data), "base32": base32.StdEncoding.EncodeToString(data), "hex": fmt.Sprintf("%X", data),
		} {
			var text, back bytes.Buffer
			e, d := &encoder{alphabet: alphabets[name], to: &text, lineLength: 8, lineEnding: "\n"}, &decoder{alphabet: alphabets[name], to: &back}
			if inBlocks(e, data, size) != nil || e.Close() != nil || strings.ReplaceAll(text.String(), "\n", "") != want || text.Len() != len(want)+(len(want)+7)/8 {
				t.Errorf("%s is %q, want %q in lines", name, text.String(), want)
			}
			if inBlocks(d, text.Bytes(), size) != nil || d.Close() != nil || !bytes.Equal(back.Bytes(), data) {
				t.Errorf("%s came back as %q", name, back.Bytes())
			}
			_ = inBlocks(&decoder{alphabet: alphabets[name], to: io.Discard}, data, size) // it must only end
		}
	})
}

// Content past 4 MB is in a file, and is read in blocks whose edges fall inside characters and line endings.
func TestLargeContent(t *testing.T) {
	const line, lines = "Zoë 中 went\r\n", 300_001
	large := strings.Repeat(line, lines)
	run := func(c sdk.Component, settings sdktest.Props, content string) *sdktest.Result {
		return sdktest.Start(t, c, settings).Put(content).Run()
	}

	counter := sdktest.Start(t, sdk.Transform[CountText](), sdktest.Props{"Count Words": true, "Count Characters": true})
	counted := counter.Put("\ufeff" + large).Run().One("success")
	for attribute, perLine := range map[string]int{attrLines: 1, attrWords: 3, attrCharacters: 10} {
		if got := counted.Attributes[attribute]; got != strconv.Itoa(perLine*lines) {
			t.Errorf("%s is %s, want %d", attribute, got, perLine*lines)
		}
	}
	if got := counter.Counter("Lines Counted"); got != lines {
		t.Errorf("the counter is %d", got)
	}

	converted := large
	for _, sets := range [][2]string{{"UTF-8", "GB18030"}, {"GB18030", "UTF-8"}} {
		converted = run(sdk.Transform[ConvertCharacterSet](), sdktest.Props{"Input Character Set": sets[0], "Output Character Set": sets[1]}, converted).One("success").Content
	}
	pieces := run(sdk.Transform[SplitContent](), sdktest.Props{"Byte Sequence": "00 01"}, large+"\x00\x01end").Files("splits")
	trimmed := run(sdk.Transform[ModifyBytes](), sdktest.Props{"Start Offset": "1 B", "End Offset": "2 B"}, large).One("success")
	for step, right := range map[string]bool{
		"ConvertCharacterSet": converted == large,
		"SplitContent":        len(pieces) == 2 && pieces[0].Content == large && pieces[1].Content == "end",
		"ModifyBytes":         trimmed.Content == large[1:len(large)-2],
		"RouteOnContent":      len(run(sdk.Transform[RouteOnContent](), sdktest.Props{"start": "Zoë", "Content Buffer Size": "4 B"}, large).Files("start")) == 1,
	} {
		if !right {
			t.Errorf("%s gave something else", step)
		}
	}
}

func TestTheLimitOfPieces(t *testing.T) {
	r := sdktest.Start(t, sdk.Transform[SplitContent](), sdktest.Props{"Byte Sequence": "0A"})
	content := strings.Repeat("a\n", maxPieces) + "a"
	if failed := r.Put(content).Run().Want("splits").One(""); failed.Content != content || !strings.Contains(failed.Reason, "limit of 2000000 pieces") {
		t.Errorf("it failed with %d bytes, because %s", len(failed.Content), failed.Reason)
	}
}
