package excel

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
)

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func biffRecord(kind uint16, data string) []byte {
	return append(le.AppendUint16(le.AppendUint16(nil, kind), uint16(len(data))), data...)
}

func TestXLSFormulasGiveTheirSavedResults(t *testing.T) {
	const place, sharedFormula = "\x00\x00\x00\x00\x00\x00", 0x04bc
	formula := func(saved string) []byte { return biffRecord(biffFormula, place+saved+"the formula") }
	stream := slices.Concat(
		biffRecord(biffBOF, ""),
		formula(string(le.AppendUint64(nil, math.Float64bits(42)))),
		formula("\x00\x00\x00\x00\x00\x00\xff\xff"), biffRecord(sharedFormula, ""),
		biffRecord(biffString, "\x03\x00\x00a\xe9"), biffRecord(biffContinue, "\x01\xb3\x6c"),
		formula("\x01\x00\x01\x00\x00\x00\xff\xff"),
		formula("\x02\x00\x17\x00\x00\x00\xff\xff"),
		biffRecord(biffBOF, ""), biffRecord(biffRK, place+"\x06\x00\x00\x00"), biffRecord(biffEOF, ""), // a chart's own data
		biffRecord(biffEOF, ""),
	)
	cells := &biffCells{biff: newBIFF(section(stream), 0), book: &workbook{}}
	for _, want := range []cell{{kind: cellNumber, text: "42"}, {kind: cellText, text: "aé河"}, {kind: cellBool, text: "1"}, {kind: cellError, text: "#REF!"}} {
		if got, err := cells.next(); err != nil || got.kind != want.kind || got.text != want.text {
			t.Errorf("got %+v, %v, want %+v", got, err, want)
		}
	}
	if got, err := cells.next(); !errors.Is(err, io.EOF) {
		t.Errorf("got %+v, %v at the end", got, err)
	}
}

func TestALongListOfPartsIsRefused(t *testing.T) {
	const nameBytes = 60_000
	content, err := pack(slices.Repeat([][2]string{{strings.Repeat("n", nameBytes)}}, MaxDirectoryBytes/nameBytes+1))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := openArchive(section(content)); err == nil || !strings.Contains(err.Error(), "limit of 8 MB") {
		t.Errorf("got %v", err)
	}
}

func TestTooManyStylesAreRefused(t *testing.T) {
	content, err := pack([][2]string{{"styles", "<cellXfs>" + strings.Repeat("<xf/>", maxStyles+1)}})
	if err != nil {
		t.Fatal(err)
	}
	parts, err := openArchive(section(content))
	if err == nil {
		err = new(workbook).readStyles(parts, "styles")
	}
	if err == nil || !strings.Contains(err.Error(), "limit of 262144 styles") {
		t.Errorf("got %v", err)
	}
}

func TestAChainThatRunsInACircleIsEmpty(t *testing.T) {
	v := volume{sectorSize: 512, following: []uint32{1, 0}}
	if size := v.chain(0).Size(); size != 0 {
		t.Errorf("it has %d bytes", size)
	}
}
