package avro

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/componenttest"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

const (
	numberSchema = `{"type":"record","name":"r","namespace":"a.b","doc":"x","fields":[{"name":"n","type":"long","default":0}]}`
	marker       = "0123456789abcdef"
)

func TestMain(m *testing.M) {
	formattest.Seed()
	os.Exit(m.Run())
}

func TestCases(t *testing.T) { componenttest.Run(t, Components()) }

func long(n int) string        { return string(binary.AppendVarint(nil, int64(n))) }
func sized(text string) string { return long(len(text)) + text }

// header spells out the start of a container file. more is pairs of key and value.
func header(schema string, more ...string) string {
	text := "Obj\x01" + long(1+len(more)/2) + sized("avro.schema") + sized(schema)
	for _, each := range more {
		text += sized(each)
	}
	return text + "\x00" + marker
}

func block(datums ...string) string {
	return long(len(datums)) + sized(strings.Join(datums, "")) + marker
}

// shown gives the records of a container file as JSON.
func shown(t *testing.T, content string) string {
	t.Helper()
	return formattest.Show(formattest.ReadAll(t, formattest.Service[records.AvroReader](t), content)...)
}

// origins makes a sidecar of keys. One that starts with a minus is a tombstone.
func origins(keys ...string) (all []record.Origin) {
	for _, key := range keys {
		all = append(all, record.Origin{Stream: "t", Key: []byte(key), Delete: key[0] == '-'})
	}
	return all
}

func keysOf(f sdktest.File) string {
	var keys []string
	for _, origin := range f.Origins {
		keys = append(keys, string(origin.Key))
	}
	return strings.Join(keys, " ")
}

func wantText(t testing.TB, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got  %.900v\nwant %.900s", got, want)
	}
}

func wantWords(t testing.TB, got any, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(fmt.Sprint(got), word) {
			t.Errorf("want %q in: %.900v", word, got)
		}
	}
}

// wantAttributes takes pairs of name and value.
func wantAttributes(t testing.TB, f sdktest.File, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := f.Attributes[pairs[i]]; got != pairs[i+1] {
			t.Errorf("%s is %q, want %q", pairs[i], got, pairs[i+1])
		}
	}
}
