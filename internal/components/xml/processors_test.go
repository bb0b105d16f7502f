package xml

import (
	"strconv"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

const prolog = `<?xml version="1.0" encoding="UTF-8"?>`

func TestSplitXmlKeepsOriginsAndCountsTombstones(t *testing.T) {
	r := sdktest.Start(t, sdk.Transform[SplitXml](), sdktest.Props{"Split Depth": 2})
	parts := r.PutFile(sdktest.File{
		Content: `<all><r><i/><i/></r><r><i/></r></all>`,
		Origins: []record.Origin{{Offset: 5}, {Offset: 6, Delete: true}, {Offset: 7}},
	}).Run().Files("split")

	var offsets string
	for _, part := range parts {
		for _, origin := range part.Origins {
			offsets += strconv.Itoa(int(origin.Offset))
		}
	}
	if skipped := r.Counter(sdk.CountTombstonesSkipped); offsets != "557" || skipped != 1 {
		t.Errorf("the parts have the offsets %s, and %d tombstones were counted", offsets, skipped)
	}
}

func TestSplitXmlStreamsLargeContentAsUTF8(t *testing.T) {
	large := "<b>" + strings.Repeat("<c>é, and more</c>\r\n", 100_000) + "</b>"
	content := encode(t, "latin1", `<?xml version="1.0" encoding="ISO-8859-1"?><a><b/>`+large+`<b>é</b></a>`)
	sdktest.Start(t, sdk.Transform[SplitXml]()).Put(content).Run().Want("split", prolog+"<b/>", prolog+large, prolog+"<b>é</b>")
}

func TestEvaluateXPathCanRunOnSeveralWorkers(t *testing.T) {
	props := sdktest.Props{"Destination": "flowfile-attribute", "n": "sum(//n[. > 0])"}
	r := sdktest.Start(t, sdk.Transform[EvaluateXPath](), props, sdktest.Workers(4, ""))
	for n := range 100 {
		r.Put("<a><n>-1</n><n>"+strconv.Itoa(n)+"</n></a>", "want", strconv.Itoa(n))
	}
	files := r.Run().Files("matched")
	for _, f := range files {
		if f.Attributes["n"] != f.Attributes["want"] {
			t.Errorf("%s gave %s", f.Content, f.Attributes["n"])
		}
	}
	if len(files) != 100 {
		t.Errorf("%d FlowFiles matched", len(files))
	}
}

func TestSplitXmlRefusesTooManyParts(t *testing.T) {
	testserver.Slow(t)
	result := sdktest.Start(t, sdk.Transform[SplitXml]()).Put("<a>" + strings.Repeat("<b/>", maxParts+1) + "</a>").Run()
	if reason := result.Want("split").One("failure").Reason; !strings.Contains(reason, "limit of 2000000") {
		t.Errorf("got %s", reason)
	}
}
