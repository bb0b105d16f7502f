package convert

import (
	"testing"

	"github.com/weirflow/weir/internal/nifi"
)

func converting(reader, writer string) nifi.Processor {
	return ending(processor("convert", "ConvertRecord", "Record Reader", reader, "Record Writer", writer), "success", "failure")
}

func named(name string, c nifi.Component) nifi.Component {
	c.Name = name
	return c
}

func TestAServiceDoesNotHideOneThatIsUsedAroundIt(t *testing.T) {
	inner := fed(converting("id-1", "#{writer}")).Root
	inner.Part, inner.Context = part("inner"), "base"
	inner.Services = []nifi.Component{named("JSON", component("id-2", "JsonRecordSetWriter"))}
	from := definition(nifi.Group{Groups: []nifi.Group{inner}})
	from.Services = []nifi.Component{named("JSON", component("id-1", "JsonTreeReader"))}
	from.Contexts = []nifi.Context{values("base", nil, "writer", "id-2")}
	convert(t, from).finds().lacks("id-").has(`Record Reader: json Record Writer: "#{writer}"`, "writer: json-2")
}

func TestAServiceFromElsewhereIsOneNeed(t *testing.T) {
	from := fed(converting("id-1", "id-2"))
	from.External = map[string]string{"id-1": "JsonTreeReader"}
	convert(t, from).finds("need json-tree-reader: outside the file", "need record-writer: outside the file").lacks("id-").
		has("# Placeholder: it is defined outside", "type: JsonTreeReader placeholder: it is defined outside the file", "Record Reader: json-tree-reader Record Writer: record-writer")
}

func TestAServicesTroubleIsReportedOnceAndStopsItsUsers(t *testing.T) {
	inner := fed(converting("reader", "writer")).Root
	inner.Part = part("inner")
	from := definition(nifi.Group{Groups: []nifi.Group{inner}, Services: []nifi.Component{component("reader", "com.acme.Reader"), component("writer", "JsonRecordSetWriter")}})
	if c := convert(t, from).finds("unsupported reader: Reader"); len(c.Report.Startable) > 0 {
		t.Errorf("startable: %v", c.Report.Startable)
	}

	from.Root.Services[0] = component("reader", "JsonTreeReader")
	from.Root.Services[0].Disabled = true
	convert(t, from).finds("need reader: it was disabled")
	inner.Processors[1].Disabled = true
	convert(t, from).finds()
}

func TestAnUnusedServiceThatCannotStartIsDisabled(t *testing.T) {
	from := fed(tagger("tag", "x"))
	from.Root.Services = []nifi.Component{component("old", "com.acme.Pool")}
	convert(t, from).finds("unsupported old: Pool").has("type: com.acme.Pool disabled: true")
}
