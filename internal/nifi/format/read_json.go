package format

import (
	"cmp"
	"errors"
	"slices"

	"github.com/weirflow/weir/internal/nifi"
)

var errOtherJSON = errors.New(`this JSON is not a NiFi flow: it has neither "flowContents" nor "rootGroup"`)

func readJSON(text string) (*nifi.Flow, error) {
	if len(text) > sniffed && !looksLikeNiFi(text[:sniffed]) {
		return nil, errOtherJSON
	}
	top, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	if top.first("Flow Controller") != nil { // the C++ agent also takes its YAML's keys in JSON
		return readMiNiFi(top)
	}
	// The Registry's storage, NiFi's REST API and its CLI each wrap a snapshot in their own way.
	for _, wrapper := range []string{"content", "versionedFlowSnapshot", "flowSnapshot"} {
		top = cmp.Or(top.first(wrapper), top)
	}
	root := top.first("flowContents|rootGroup")
	switch {
	case root != nil && root.leaf:
		return nil, errorAt(int(root.line), "%q holds a single value where NiFi writes a process group", root.key)
	case root != nil && root.key == "rootGroup":
		return readFlowJSON(top, root)
	case root != nil:
		return readDefinition(top, root)
	case top.is("componentType", "PROCESS_GROUP"), top.first("processors/identifier|processGroups/identifier") != nil:
		return readDefinition(top, top) // an early snapshot, or what NiFi 2 puts on the clipboard
	case top.first("processGroupFlow|component") != nil:
		return nil, errors.New(`this is an answer of NiFi's REST API, and not a flow; choose "Download flow definition" on the group`)
	}
	return nil, errOtherJSON
}

func readDefinition(top, root *node) (*nifi.Flow, error) {
	r := newReader(nifi.Definition, versionedDialect())
	for _, service := range top.first("externalControllerServices|externalControllerServiceReferences").entries() {
		if r.flow.External == nil {
			r.flow.External = map[string]string{}
		}
		r.flow.External[service.key] = service.text("name")
	}
	r.contexts(top.first("parameterContexts").entries(), top.first("parameterProviders").entries())
	r.canvas(root, nil)
	if top != root {
		r.flow.Residue = residue(top)
	}
	g := &r.flow.Root
	g.Name, g.Comments = cmp.Or(g.Name, top.text("flow/name")), cmp.Or(g.Comments, top.text("flow/description"))
	for _, about := range []string{"snapshotMetadata", "flow", "bucket"} {
		top.first(about).settle()
	}
	oldest := nifi.Version{Major: 1, Minor: 5}
	if g.Engine != "" {
		oldest = nifi.Version{Major: 2}
	} else if top.first("parameterContexts") != nil {
		oldest = firstWithParameters
	}
	return r.finish(top, oldest)
}

func readFlowJSON(top, root *node) (*nifi.Flow, error) {
	r := newReader(nifi.FlowJSON, versionedDialect())
	r.id = "instanceIdentifier|identifier" // the one that NiFi's canvas and state go by
	if slices.ContainsFunc(root.all("processors/type"), isCppClass) {
		r.flow.Format, r.queue = nifi.MiNiFiCpp, cppQueue
	}
	r.list("reporting task", top.all("reportingTasks"))
	r.list("registry client", top.all("registries"))
	r.list("template", top.all("templates"))
	r.list("flow analysis rule", top.all("flowAnalysisRules"))
	r.list("connector", top.all("connectors"))
	r.contexts(r.parts(top, "parameterContexts"), top.all("parameterProviders"))
	r.canvas(root, r.parts(top, "controllerServices"))
	oldest := nifi.Version{Major: 1, Minor: 16}
	if top.has("maxTimerDrivenThreadCount") && !top.has("maxEventDrivenThreadCount") { // NiFi 2 has no such threads
		oldest = nifi.Version{Major: 2}
	}
	return r.finish(top, oldest)
}
