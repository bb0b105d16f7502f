package format

import (
	"testing"

	"github.com/weirflow/weir/internal/nifi"
)

func TestOneVersionedFlowInTwoGroupsKeepsItsOwnReferences(t *testing.T) {
	const contents = `"controllerServices": [{"identifier": "s", "type": "S"}], "inputPorts": [{"identifier": "in"}],
		"processors": [{"identifier": "p", "type": "P", "properties": {"Use": "s"}, "propertyDescriptors": {"Use": {"identifiesControllerService": true}}}],
		"connections": [{"source": {"id": "in"}, "destination": {"id": "p"}}]`
	f := mustRead(t, `{"flowContents": {"funnels": [{"identifier": "f"}],
		"processGroups": [{"identifier": "a", `+contents+`}, {"identifier": "b", `+contents+`}],
		"connections": [{"source": {"id": "f"}, "destination": {"id": "in", "groupId": "b"}}]}}`)
	b := f.Root.Groups[1]
	expect(t, "references",
		[]string{f.Root.Connections[0].To, b.Connections[0].From, b.Connections[0].To, b.Processors[0].Properties[0].Value},
		[]string{b.Inputs[0].ID, "in~2", "p~2", "s~2"})
}

func TestADefinitionKeepsWhatStandsBesideItsGroup(t *testing.T) {
	f := mustRead(t, `{
		"weir": {"v": [1, 2]},
		"externalControllerServices": {"ext": {"identifier": "ext", "name": "Shared pool"}},
		"parameterProviders": {"pp": {"identifier": "pp", "name": "Vault", "type": "org.example.Vault"}},
		"parameterContexts": {"Prod": {"name": "Prod", "inheritedParameterContexts": ["Z", "A"], "parameterProvider": "pp", "parameters": [
			{"name": "pw", "sensitive": true, "provided": true},
			{"name": "driver", "description": "d", "referencedAssets": [{"identifier": "1", "name": "x.jar"}]}]}},
		"flowContents": {"parameterContextName": "Prod", "executionEngine": "STATELESS", "defaultBackPressureObjectThreshold": 7,
			"processors": [{"identifier": "p", "name": "P", "type": "P", "weir": {"k": "é"}, "style": {"background-color": "#fff"}, "novel": 1,
				"properties": {"Pool": "ext", "weir": "enc{text}"},
				"propertyDescriptors": {"Pool": {"identifiesControllerService": true}, "weir": {}, "Token": {"sensitive": true}}}],
			"processGroups": [{"identifier": "g", "versionedFlowCoordinates": {"flowId": "f", "version": 2, "bucketId": "b"}}],
			"connections": [{"source": {"id": "p"}, "destination": {"id": "in", "groupId": "g", "name": "In"}}]}}`)
	expect(t, "contexts", f.Contexts, []nifi.Context{{Name: "Prod", Inherits: []string{"Z", "A"}, Provider: "Vault", Parameters: []nifi.Parameter{
		{Property: nifi.Property{Name: "pw", Unset: true, Sensitive: true}},
		{Property: nifi.Property{Name: "driver", Unset: true}, Description: "d", Assets: []string{"x.jar"}},
	}}})
	expect(t, "external", f.External, map[string]string{"ext": "Shared pool"})
	expect(t, "properties", f.Root.Processors[0].Properties, []nifi.Property{
		{Name: "Pool", Value: "ext", Service: true}, {Name: "weir", Value: "enc{text}"}, {Name: "Token", Unset: true, Sensitive: true},
	})
	expect(t, "residue", []string{string(f.Residue), string(f.Root.Processors[0].Residue)}, []string{`{"v": [1, 2]}`, `{"k": "é"}`})
	expect(t, "group", []string{f.Root.Context, f.Root.Engine, f.Root.Connections[0].Limit}, []string{"Prod", "STATELESS", "7"})
	expect(t, "left out", f.Root.Groups, []nifi.Group{{
		Part: nifi.Part{ID: "g"}, Versioned: "flow f, version 2, bucket b", Inputs: []nifi.Port{{Part: nifi.Part{ID: "in", Name: "In"}}},
	}})
	expect(t, "extras", f.Extras, []nifi.Extra{
		{Kind: "parameter provider", Name: "Vault", Class: "org.example.Vault"},
		{Kind: "setting", Name: "colours and fonts (in P)"}, {Kind: "setting", Name: "novel (in P)"},
	})
}

func TestFlowJSONGoesByInstances(t *testing.T) {
	const instance = "5e000000-0000-1000-8000-000000000001"
	f := mustRead(t, `{"encodingVersion": {"majorVersion": 2},
		"reportingTasks": [{"name": "Metrics", "type": "org.example.Task", "properties": {"Password": "enc{00}"}}],
		"flowAnalysisRules": [{"name": "Rule"}], "templates": [{"name": "Old", "templateDto": {"snippet": {"processors": [{"id": "x"}]}}}],
		"controllerServices": [{"identifier": "s", "instanceIdentifier": "`+instance+`", "type": "S", "scheduledState": "DISABLED"}],
		"rootGroup": {"inputPorts": [{"identifier": "v1", "instanceIdentifier": "i1", "allowRemoteAccess": false}],
			"processors": [{"identifier": "v2", "instanceIdentifier": "i2", "type": "a.P", "properties": {"Use": "`+instance+`", "Key": "enc{00}"}}],
			"connections": [{"source": {"id": "v1", "instanceIdentifier": "i1"}, "destination": {"id": "v2"}}]}}`)
	expect(t, "ends", []string{f.Root.Connections[0].From, f.Root.Connections[0].To}, []string{"i1", "i2"})
	expect(t, "properties", f.Root.Processors[0].Properties, []nifi.Property{
		{Name: "Use", Value: instance, Service: true}, {Name: "Key", Value: "enc{00}", Sensitive: true, Encrypted: true},
	})
	expect(t, "disabled and public", []bool{f.Services[0].Disabled, f.Root.Inputs[0].Public}, []bool{true, false})
	expect(t, "extras", f.Extras, []nifi.Extra{
		{Kind: "reporting task", Name: "Metrics", Class: "org.example.Task"}, {Kind: "template", Name: "Old"}, {Kind: "flow analysis rule", Name: "Rule"},
	})
}

func TestFlowXMLNamesItsContextsAndListsTheRest(t *testing.T) {
	f := mustRead(t, `<flowController><maxTimerDrivenThreadCount>40</maxTimerDrivenThreadCount>
		<registries><flowRegistry><name>Registry</name></flowRegistry></registries>
		<parameterContexts>
			<parameterContext><id>1</id><name>Prod</name><inheritedParameterContextId>2</inheritedParameterContextId>
				<parameter><name>pw</name><sensitive>true</sensitive><value>enc{00}</value></parameter></parameterContext>
			<parameterContext><id>2</id><name>Base</name></parameterContext>
		</parameterContexts>
		<rootGroup><parameterContextId>1</parameterContextId>
			<processor><id>p</id><class>P</class><schedulingStrategy>PRIMARY_NODE_ONLY</schedulingStrategy><position x="NaN" y="1"/></processor>
			<inputPort><id>in</id><name>In</name><userAccessControl>CN=edge</userAccessControl></inputPort>
			<template><name>Old</name><snippet><processors><id>x</id></processors></snippet></template>
		</rootGroup>
		<controllerServices><controllerService><id>s</id><class>S</class><enabled>false</enabled></controllerService></controllerServices>
		<reportingTasks><reportingTask><name>Metrics</name><class>org.example.Task</class></reportingTask></reportingTasks>
	</flowController>`)
	p := f.Root.Processors[0]
	expect(t, "contexts", []any{f.Root.Context, f.Contexts[0].Inherits, f.Contexts[0].Parameters[0].Encrypted}, []any{"Prod", []string{"Base"}, true})
	expect(t, "processor", []any{p.Strategy, p.Primary, *p.At, f.Version}, []any{"TIMER_DRIVEN", true, nifi.Point{Y: 1}, nifi.Version{}})
	expect(t, "disabled and public", []bool{f.Services[0].Disabled, f.Root.Inputs[0].Public}, []bool{true, true})
	expect(t, "extras", f.Extras, []nifi.Extra{
		{Kind: "reporting task", Name: "Metrics", Class: "org.example.Task"}, {Kind: "registry client", Name: "Registry"},
		{Kind: "policy", Name: "user CN=edge may use port In"}, {Kind: "template", Name: "Old"}, {Kind: "setting", Name: "maxTimerDrivenThreadCount"},
	})
}

func TestMiNiFiForJava(t *testing.T) {
	f := mustRead(t, sample(t, "minifi.yml"))
	p := f.Root.Processors[0]
	expect(t, "flow", []any{f.Format, f.Root.Name, f.Root.Comments, p.Tasks, p.RunDurationMS}, []any{nifi.MiNiFiJava, "Edge", "On a café's till", 2, int64(25)})
	expect(t, "properties", p.Properties, []nifi.Property{
		{Name: "File to Tail", Value: "app.log"}, {Name: "Word", Value: "null"}, {Name: "Count", Value: "007"},
		{Name: "Unset", Unset: true}, {Name: "Blank", Unset: true}, {Name: "Record Writer", Value: "writer", Service: true},
	})
	expect(t, "connection", f.Root.Connections, []nifi.Connection{
		{Part: nifi.Part{ID: "c1", Name: "up"}, From: "tail", To: "far", Relationships: []string{"success"}, Limit: "0", Size: "0 MB"},
	})
	expect(t, "remote", f.Root.Remotes[0].Settings, []nifi.Property{{Name: "Proxy Password", Value: "swordfish", Sensitive: true}})
	expect(t, "extras", f.Extras, []nifi.Extra{{Kind: "reporting task", Name: "Provenance Reporting"}, {Kind: "setting", Name: "Core Properties"}})

	first := mustRead(t, `
Flow Controller: {name: First}
Processors:
- {name: Tail, class: a.TailFile, scheduling period: 0 sec}
Remote Processing Groups:
- {name: Central, url: 'http://a.example', Input Ports: [{id: far, name: Far}]}
Connections:
- {name: up, source name: Tail, source relationship name: success, destination name: far}
`)
	c := first.Root.Connections[0]
	expect(t, "version 1", []any{first.Format, c.From, c.To, c.Relationships}, []any{nifi.MiNiFiJava, "Tail", "far", []string{"success"}})
}

func TestMiNiFiForCpp(t *testing.T) {
	f := mustRead(t, `
Flow Controller: {name: Edge}
Parameter Contexts:
- {id: c, name: Site, Parameters: [{name: host, value: h, sensitive: false}]}
Parameter Context Name: Site
Processors:
- id: q
  name: Query
  class: org.apache.nifi.minifi.processors.QueryDatabaseTable
  auto-terminated relationships list: failure
  Properties:
    DB Controller Service: orders
    Table Name: orders
    Columns: [{value: a}, {value: b}]
Controller Services:
- {id: s, name: orders, class: ODBCService}
Funnels: [{id: f}]
Connections:
- {name: one, source name: Query, source relationship name: success, destination id: f, drop empty: true}
- {name: two, source id: f, source relationship name: success, destination id: q}
`)
	p, c := f.Root.Processors[0], f.Root.Connections
	expect(t, "flow", []any{f.Format, f.Root.Context, len(f.Contexts[0].Parameters), p.AutoTerminated}, []any{nifi.MiNiFiCpp, "Site", 1, []string{"failure"}})
	expect(t, "properties", p.Properties, []nifi.Property{
		{Name: "DB Controller Service", Value: "s", Service: true}, {Name: "Table Name", Value: "orders"}, {Name: "Columns", Value: "a,b"},
	})
	expect(t, "connections", []any{c[0].From, c[0].Limit, c[0].Size, len(c[1].Relationships)}, []any{"q", "2000", "100 MB", 0})
	expect(t, "extras", f.Extras, []nifi.Extra{{Kind: "setting", Name: "drop empty (in one)"}})
}

func TestUsersAndPoliciesAreListed(t *testing.T) {
	var access Access
	for _, text := range []string{
		`<authorizations><policies><policy resource="/process-groups/inner" action="W"><group identifier="g"/><user identifier="u"/></policy></policies></authorizations>`,
		`<tenants><groups><group identifier="g" name="ops"><user identifier="u"/></group></groups><users><user identifier="u" identity="CN=admin"/></users></tenants>`,
	} {
		if err := access.Add([]byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, "extras", access.Extras(&nifi.Flow{Root: orders()}), []nifi.Extra{
		{Kind: "user", Name: "CN=admin"}, {Kind: "user group", Name: "ops"}, {Kind: "policy", Name: "CN=admin and ops may change /process-groups/Inner"},
	})
	if access.Add([]byte(sample(t, "flow.xml"))) == nil {
		t.Error("a flow passed for users.xml")
	}
}

func TestTheReleaseIsThatOfMostBundlesOrElseTheOldestThatFits(t *testing.T) {
	bundled := func(group, version string) string {
		return `{"type": "a.P", "bundle": {"group": "` + group + `", "version": "` + version + `"}}`
	}
	ours := bundled("org.apache.nifi", "1.18.0.2.1.5.0-215")
	for text, want := range map[string]string{
		`{"flowContents": {"processors": [` + ours + `,` + bundled("org.apache.nifi", "2.0") + `,` + ours + `]}}`: "1.18",
		`{"flowContents": {"processors": [` + bundled("com.example", "3.1") + `]}}`:                               "1.5",
		`{"flowContents": {}, "parameterContexts": {}}`:                                                           "1.10",
		`{"flowContents": {"executionEngine": "INHERITED"}}`:                                                      "2.0",
		`{"maxTimerDrivenThreadCount": 1, "maxEventDrivenThreadCount": 1, "rootGroup": {}}`:                       "1.16",
		`{"maxTimerDrivenThreadCount": 1, "rootGroup": {}}`:                                                       "2.0",
		`<template encoding-version="1.3"><snippet/></template>`:                                                  "1.10",
		`<template><snippet/></template>`:                                                                         "before 1.2",
	} {
		expect(t, text, mustRead(t, text).Version.String(), want)
	}
}
