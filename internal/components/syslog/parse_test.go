package syslog

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestHeaders(t *testing.T) {
	for message, want := range map[string]header{
		"<34>Oct 11 22:14:15 gate su: failed\n":                  {"34", "", "Oct 11 22:14:15", "gate", "su: failed"},
		"<0>Feb  5 01:02:03 10.0.0.9 x\r\n":                      {"0", "", "Feb  5 01:02:03", "10.0.0.9", "x"},
		"<13>1 Feb 5 01:02:03 fe80::1 two\nlines":                {"13", "1", "Feb 5 01:02:03", "fe80::1", "two\nlines"},
		"<165>1 2024-08-24T05:14:15.000003-07:00 a.b app 1 - hi": {"165", "1", "2024-08-24T05:14:15.000003-07:00", "a.b", "app 1 - hi"},
		"<13>2024-08-24T05:14:15Z me@host ¿qué?":                 {"13", "", "2024-08-24T05:14:15Z", "me@host", "¿qué?"},
		"<13>1 2024-08-24T05:14:15 host ":                        {"13", "1", "2024-08-24T05:14:15", "host", ""},
		"<13>1 - - app":                                          {"13", "1", "", "", "app"},
	} {
		if got, valid := parse(message); !valid || got != want {
			t.Errorf("%q gives %q, %v", message, got, valid)
		}
	}
	for _, message := range []string{
		"", "<", "<>", "<13>", "13 Oct 11 22:14:15 h b", "<1234>Oct 11 22:14:15 h b", "<13>oct 11 22:14:15 h b", "<13>Oct 11 22:14 h b",
		"<13>Oct 11 22:14:15 host", "<13>Oct 11 22:14:15 su[1]: no host", "<13>1 2024-08-24T05:14:15+0700 h b",
	} {
		if got, valid := parse(message); valid {
			t.Errorf("%q gives %q", message, got)
		}
	}
	if facility, severity := (header{priority: "165"}).facilityAndSeverity(); facility != "20" || severity != "5" {
		t.Errorf("165 is facility %s and severity %s", facility, severity)
	}
}

// frames marks a damaged message with "!".
func frames(t *testing.T, stream io.Reader, delimiter string) (messages []string) {
	scanner := bufio.NewScanner(stream)
	f := framer{delimiter: []byte(delimiter), limit: 8, interrupted: func() bool { return scanner.Err() != nil }}
	scanner.Buffer(nil, f.bufferSize())
	scanner.Split(f.split)
	for scanner.Scan() {
		if text := scanner.Text(); text != "" && f.damaged {
			messages = append(messages, "!"+text)
		} else if text != "" {
			messages = append(messages, text)
		}
	}
	if err := scanner.Err(); err != nil && !errors.Is(err, io.ErrClosedPipe) {
		t.Fatal(err)
	}
	return messages
}

func TestFrames(t *testing.T) {
	for stream, want := range map[string]string{
		"a\n\n12345678\nlast":       `["a" "12345678" "last"]`,
		"12 apples\nb\n":            `["!12 apple" "!s" "b"]`,
		"a\n3 <b>\n":                `["a" "3 <b>"]`,
		"42":                        `["42"]`,
		"5 <1>\nx4 <2>y":            `["<1>\nx" "<2>y"]`,
		"4 <1>x\n4 <2>y\r\n":        `["<1>x" "<2>y"]`,
		"10 <1>45678904 <2>y":       `["!<1>45678" "!90" "<2>y"]`,
		"4 <1>x7 <2>y":              `["<1>x" "!<2>y"]`,
		"4 <1>xyz\n<2>y\n":          `["<1>x" "!yz" "<2>y"]`,
		"999999999 <1>4567890":      `["!<1>45678" "!90"]`,
		"12345678901234567890\nb\n": `["!12345678" "!90123456" "!7890" "b"]`,
	} {
		for _, r := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
			if got := fmt.Sprintf("%q", frames(t, r, "\n")); got != want {
				t.Errorf("%q gives %s, want %s", stream, got, want)
			}
		}
	}
	broken := io.MultiReader(strings.NewReader("12345678\r\nhal"), iotest.ErrReader(io.ErrClosedPipe))
	if got := frames(t, iotest.OneByteReader(broken), "\r\n"); !slices.Equal(got, []string{"12345678", "!hal"}) {
		t.Errorf("a broken stream gives %q", got)
	}
}

func FuzzStream(f *testing.F) {
	f.Add("5 <1>\nx4 <2>y")
	f.Add("<165>1 2024-08-24T05:14:15.3-07:00 a.b app\n<0>Feb  5 01:02:03 h x")
	f.Fuzz(func(t *testing.T, stream string) {
		if h, valid := parse(stream); valid && !strings.HasSuffix(strings.TrimSuffix(strings.TrimSuffix(stream, "\n"), "\r"), h.body) {
			t.Errorf("the body is %q", h.body)
		}
		whole := frames(t, strings.NewReader(stream), "\n")
		if slow := frames(t, iotest.OneByteReader(strings.NewReader(stream)), "\n"); !slices.Equal(slow, whole) {
			t.Errorf("at once it gives %q, and by bytes %q", whole, slow)
		}
		text := func(s string) string {
			return strings.NewReplacer("\n", "", "\r", "", " ", "", "!", "", "0", "", "1", "", "2", "", "3", "", "4", "", "5", "", "6", "", "7", "", "8", "", "9", "").Replace(s)
		}
		if text(strings.Join(whole, "")) != text(stream) {
			t.Errorf("more than framing is missing from %q", whole)
		}
	})
}
