package export_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/flowtest"
)

// rewrittenFlow has what an export says in other words: variables, shadowed parameters, rules, defaults and ends.
const rewrittenFlow = `
parameters: {word: outer}
variables: {region: eu}
services:
  json: {type: JsonTreeReader, properties: {Allow Comments: "true"}}
  csv: {type: CSVRecordSetWriter}
processors:
  pick:
    type: EvaluateJsonPath
    properties: {Destination: flowfile-attribute, id: $.id, tags: $.tags}
    routes: {matched: tag, unmatched: drop}
  tag:
    type: UpdateAttribute
    properties:
      place: "${region:toUpper()}-#{word}"
      size: small
      Advanced Rules Policy: use-original
      Rule large, when: ${id:gt(9)}
      Rule large, set size: large in ${region}
    routes: {success: inner}
  keep: {type: PutFile, properties: {Directory: out}}
groups:
  inner:
    parameters: {word: inner}
    variables: {region: us}
    inputs: {in: [fill, drop]}
    processors:
      fill:
        type: UpdateRecord
        properties: {Record Reader: json, Record Writer: csv, /tags: "${region}\\#{word}"}
        routes: {success: out}
    outputs: [out]
    routes: {out: keep}
`

const rewrittenTest = `tests:
  the same output:
    given:
      pick:
        - {content: '{"id":1,"tags":"a"}'}
        - {content: '{"id":10,"tags":"b"}', attributes: {region: asia}}
    expect:
      keep:
        - {content: "id,tags\n1,us\\inner\n", attributes: {place: EU-outer, size: small, tags: a}}
        - {content: "id,tags\n10,asia\\inner\n", attributes: {place: ASIA-outer, size: large in asia}}
  an array goes into an attribute:
    given:
      pick: {content: '{"id":11,"tags":[1,2]}'}
    mock:
      inner/fill: {}
    expect:
      tag -> success: {attributes: {tags: "[1,2]", size: large in eu}}
`

func TestAnExportThatNiFiHasSavedGivesTheSameOutput(t *testing.T) {
	original := parse(t, rewrittenFlow)
	for name, f := range map[string]*flow.Flow{"original": original, "saved": imported(t, asNiFiSavesIt(t, original)).Flow} {
		folder := t.TempDir()
		for file, text := range map[string][]byte{"it.yaml": flow.Marshal(f), "it.test.yaml": []byte(rewrittenTest)} {
			if err := os.WriteFile(filepath.Join(folder, file), text, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		tests, problems := flowtest.Load(filepath.Join(folder, "it.test.yaml"), flow.Options{Catalog: components(), Host: true})
		if len(tests) != 2 {
			t.Fatalf("%s: %v in:\n%s", name, problems, flow.Marshal(f))
		}
		for _, test := range tests {
			if result, err := test.Run(t.Context(), time.Minute, slog.New(slog.DiscardHandler)); err != nil || !result.Passed {
				t.Errorf("%s: %v %+v in:\n%s", name, err, result.Failures, flow.Marshal(f))
			}
		}
	}
}
