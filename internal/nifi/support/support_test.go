package support_test

import (
	"bytes"
	"flag"
	"os"
	"testing"

	"github.com/weirflow/weir/internal/builtin"
	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/nifi/support"
)

var update = flag.Bool("update", false, "write the page")

func builtins(t *testing.T) *catalog.Catalog {
	t.Helper()
	c, err := catalog.New(builtin.Components()...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestThePageIsCurrent(t *testing.T) {
	const path = "../../../docs/nifi-support.md"
	page := support.Page(builtins(t))
	if *update {
		if err := os.WriteFile(path, page, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if written, err := os.ReadFile(path); err != nil || !bytes.Equal(written, page) {
		t.Errorf("docs/nifi-support.md is stale (%v); run `go generate ./internal/nifi/support`", err)
	}
}

func TestThePageSortsPropertiesAndNamesReplacements(t *testing.T) {
	page := support.Page(builtins(t))
	for _, want := range []string{
		"| Password Source, Database Password Provider | Refused: Weir has no password providers",
		"| Quiet Time, Unfinished File Filter | Weir's own |",
		"In NiFi 1 it is `org.apache.nifi.processors.standard.ConvertJSONToSQL`.",
		"| DeleteFile | FetchFile with",
	} {
		if !bytes.Contains(page, []byte(want)) {
			t.Errorf("the page lacks %s", want)
		}
	}
}
