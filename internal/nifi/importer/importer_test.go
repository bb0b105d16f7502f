package importer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/nifi/convert"
	"github.com/weirflow/weir/internal/nifi/format"
)

// NiFi 1.16.3 encrypted the secret with its default key.
const (
	secret = "sécret of the 堰, {1}"
	sealed = "enc{a89b777b87b21e2a602bd506ab7a5047a2c080073a24dacbc9815f7cafaf96a6d8df9060b247dfd9db274abe1a47f9d7}"
)

func importWith(t *testing.T, key string, values ...string) (convert.Result, error) {
	t.Helper()
	components, err := catalog.New()
	if err != nil {
		t.Fatal(err)
	}
	var properties strings.Builder
	for i, value := range values {
		fmt.Fprintf(&properties, "<property><name>Token %d</name><value>%s</value></property>", i, value)
	}
	text := "<flowController><rootGroup><processor><class>com.example.Call</class>" + properties.String() + "</processor></rootGroup></flowController>"
	return Import([]byte(text), Options{Options: convert.Options{Catalog: components, Name: "x"}, Key: key})
}

func notes(result convert.Result, text string) bool {
	return slices.ContainsFunc(result.Report.Notes, func(f nifi.Finding) bool { return strings.Contains(f.Reason, text) })
}

func TestTheDefaultKeyIsTriedAndOwnedUpTo(t *testing.T) {
	result, err := importWith(t, "", sealed, "enc{00}")
	if err != nil {
		t.Fatal(err)
	}
	if got := slices.Collect(maps.Values(result.Secrets)); !slices.Equal(got, []string{secret}) {
		t.Errorf("the secrets are %q", got)
	}
	if !notes(result, "1 value with NiFi 1's default key") || !notes(result, "1 other is damaged") || !notes(result, "users.xml") {
		t.Errorf("the notes are %v", result.Report.Notes)
	}
	if text, err := Text(result.Flow); err != nil || strings.Contains(string(text), "of the 堰") {
		t.Errorf("error %v, and the flow is\n%s", err, text)
	}
}

func TestOnlyAKeyThatWasGivenCanBeWrong(t *testing.T) {
	if _, err := importWith(t, "wrong", sealed); !errors.Is(err, format.KeyError{}) {
		t.Errorf("a wrong key gave %v", err)
	}
	result, err := importWith(t, "", strings.Replace(sealed, "{", "{"+strings.Repeat("0", 32), 1))
	if err != nil || len(result.Secrets) > 0 || notes(result, "decrypted") {
		t.Errorf("without a key: error %v, secrets %v", err, result.Secrets)
	}
}

func TestAFlowThatCouldNotBeReadAgainIsRefused(t *testing.T) {
	f := &flow.Flow{}
	f.Name.Value, f.Description.Value = "x", strings.Repeat("a\n", 500_000)
	if _, err := Text(f); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}
