package export

import (
	"encoding/base64"
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/control"
)

func TestJSONHoldsEveryByte(t *testing.T) {
	for _, content := range []string{"", "Zoë\r\n\"<b>\"", "\xff\xfe", "\x00\x01", strings.Repeat("a", maxText+1)} {
		var out strings.Builder
		if err := JSONLine(&out, control.Entry{Reason: "why"}, strings.NewReader(content)); err != nil {
			t.Fatal(err)
		}
		var back struct {
			Reason, Content string
			ContentBase64   []byte
		}
		err := json.Unmarshal([]byte(out.String()), &back)
		if err != nil || back.Reason != "why" || back.Content+string(back.ContentBase64) != content || strings.Count(out.String(), "\n") != 1 {
			t.Errorf("%.20q came back as %.200s: %v", content, out.String(), err)
		}
	}
}

func TestCSVCellsStayText(t *testing.T) {
	encoded := func(text string) string { return "base64:" + base64.StdEncoding.EncodeToString([]byte(text)) }
	for content, want := range map[string]string{
		"a,\"b\"\nc": "a,\"b\"\nc",
		"=1+1":       "'=1+1",
		"\t -2":      "'\t -2",
		"\xfb\xff":   encoded("\xfb\xff"),
		"base64:AA":  encoded("base64:AA"),
	} {
		out := new(strings.Builder)
		out.WriteString(CSVHeader)
		entry := control.Entry{Step: "+step", Reason: "@reason", Origin: &control.Origin{Stream: "-topic", BinaryKey: []byte{0xff}}}
		if err := CSVRow(out, entry, strings.NewReader(content)); err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		if err != nil || len(rows) != 2 {
			t.Fatalf("%q: %v", out, err)
		}
		if row := rows[1]; strings.Join(row[2:8], " ") != "'+step '@reason '-topic 0 0 "+encoded("\xff") || row[9] != want {
			t.Errorf("%q gave %q", content, row)
		}
	}
}
