package debug_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/debug"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestRandomContent(t *testing.T) {
	notText := regexp.MustCompile(`[^ -~\n]`)
	for _, c := range []struct {
		size   int64
		format string
		unique bool
	}{{1000, "Text", false}, {1000, "Text", true}, {1000, "Binary", true}, {4<<20 + 1, "Binary", false}} {
		files := sdktest.Start(t, sdk.Source[debug.GenerateFlowFile](), sdktest.Props{
			"File Size": fmt.Sprint(c.size, " B"), "Data Format": c.format, "Unique FlowFiles": c.unique, "Batch Size": 2,
		}).Run().Files("success")
		if len(files) != 2 {
			t.Fatalf("%v: %d FlowFiles", c, len(files))
		}
		a, b := files[0].Content, files[1].Content
		if int64(len(a)) != c.size || len(b) != len(a) || (a != b) != c.unique || notText.MatchString(a) != (c.format == "Binary") {
			t.Errorf("%v: got %d bytes of %.40q and %d of %.40q", c, len(a), a, len(b), b)
		}
	}
}

func TestLogAttributeGivesPropertiesAndLeavesOutLargeContent(t *testing.T) {
	r := sdktest.Start(t, sdk.Transform[debug.LogAttribute](), sdktest.Props{"Log Payload": true, "Output Format": "Single Line"})
	r.Put(strings.Repeat("x", 1<<20)).Run().One("success")
	want := regexp.MustCompile(`entryDate=2\S+ lineageStartDate=2\S+ fileSize=1048576 .* content="\(1 MB, too large to log\)"`)
	if !want.MatchString(r.Log()) {
		t.Errorf("the log does not match %s", want)
	}
}

type secret struct {
	Token sdk.Secret `prop:"Token"`
}

// These give a log component a secret, as any other part of its flow might.
type (
	logAttribute struct {
		debug.LogAttribute
		secret
	}
	logMessage struct {
		debug.LogMessage
		secret
	}
)

func TestTheFlowsSecretsAreNeverLogged(t *testing.T) {
	const token = "hunter\"2\\\t\x1bë"
	for _, r := range []*sdktest.Runner{
		sdktest.Start(t, sdk.Transform[logAttribute](), sdktest.Props{"Token": token, "Log Payload": true, "Log Prefix": "${a}"}),
		sdktest.Start(t, sdk.Transform[logMessage](), sdktest.Props{"Token": token, "Log Message": "is ${a}"}),
	} {
		r.Put("in "+token, "a", token, token, "as a name").Run().One("success")
		if log := r.Log(); strings.Contains(log, "hunter") || !strings.Contains(log, "********") {
			t.Error("the secret is not masked")
		}
	}
}
