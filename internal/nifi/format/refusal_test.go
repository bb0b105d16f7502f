package format

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/nifi"
)

func TestABadFileIsRefusedWithItsCause(t *testing.T) {
	zipped := gzipped(sample(t, "flow.xml"))
	for want, text := range map[string]string{
		"the file is empty":                         " \n",
		"this is not a NiFi flow; Weir imports":     "id,name\n1,a\n",
		"not UTF-8 text, and so not a NiFi flow":    "\x89PNG\r\n\x1a\n\x00\x00",
		"line 2: this is not UTF-8 text; save":      "<template>\n<name>caf\xe9</name></template>",
		"one of Weir's own files":                   "weir: 1\nname: x\n",
		"Weir's own files, and needs no import":     `{"name": "x", "weir": 1}`,
		"a zip archive":                             "PK\x03\x04rest",
		"a tar archive":                             gzipped("conf" + strings.Repeat("\x00", 253) + "ustar"),
		"compressed twice":                          gzipped(zipped),
		"the gzip file is cut off":                  zipped[:len(zipped)/2],
		"the gzip file is damaged":                  zipped[:len(zipped)-8] + "12345678",
		"Registry 0.1":                              "Flows\x00\x00\x00\x01<x/>",
		"from a Markdown page":                      "```json\n{}\n```",
		"there is text before the flow":             "// ours\n" + sample(t, "definition.json"),
		"this JSON is not a NiFi flow":              `{"rows": [` + strings.Repeat("1,", sniffed),
		"a Git LFS pointer":                         "version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
		"NiFi's settings":                           "nifi.flow.configuration.file=./conf/flow.xml.gz\n",
		"users or policies":                         "<tenants/>",
		"a web page":                                "<!DOCTYPE html>\n<html lang=en>",
		"it starts with <project>":                  "<project><broken",
		"has no <snippet>":                          "<template><div/></template>",
		"has no <rootGroup>":                        "<flowController/>",
		"line 1: this XML has a DOCTYPE":            `<!DOCTYPE template [<!ENTITY a SYSTEM "secret.txt">]><template><name>&a;</name></template>`,
		"line 2: the XML is broken: invalid char":   "<template>\n&a;</template>",
		"line 2: a second document":                 "<template/>\n<template/>",
		"text outside the XML":                      "<template/>rest",
		`neither "flowContents" nor "rootGroup"`:    `{"name": "package"}`,
		"an answer of NiFi's REST API":              `{"processGroupFlow": {"id": "x"}}`,
		"line 2: the JSON is broken":                "{\"flowContents\":\n{,}}",
		`line 2: "name" appears twice`:              "{\"flowContents\": {\"name\": \"a\",\n\"name\": \"b\"}}",
		"line 2: there is more after the end":       "{\"flowContents\": {}}\n{}",
		`"flowContents" holds a single value`:       `{"flowContents": 1}`,
		`"processors" holds a single value`:         `{"flowContents": {"processors": "x"}}`,
		`line 1: "P" has no class`:                  `{"flowContents": {"processors": [{"name": "P"}]}}`,
		`"retryCount" is "x", which is not a whole`: `{"flowContents": {"processors": [{"type": "P", "retryCount": "x"}]}}`,
		"lacks its source or its destination":       `{"flowContents": {"connections": [{"source": {"id": "a"}}]}}`,
		"Weir knows 1, 2 and 3":                     "MiNiFi Config Version: 4\n",
		`has no "Processors"`:                       "Flow Controller: {name: x}\n",
		"deeper than the limit of 200":              "<template>" + strings.Repeat("<a>", MaxDepth),
		"line 1: the nesting is deeper":             `{"flowContents": ` + strings.Repeat("[", 100_000),
		"more values than the limit":                `{"flowContents": [` + strings.Repeat("[],", MaxValues),
		"more parts than the limit":                 `{"flowContents": {"funnels": [{}` + strings.Repeat(",{}", MaxParts) + "]}}",
		"unpacked, the file is larger than":         strings.Repeat(gzipped(strings.Repeat(" ", 1<<20)), MaxSize>>20+1),
	} {
		if _, err := Read([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if _, err := Read(make([]byte, MaxSize+1)); err == nil || !strings.Contains(err.Error(), "larger than the limit of 128 MB") {
		t.Errorf("a huge file gave %v", err)
	}
}

func TestXMLOrJSONThatIsCutAnywhereSaysSo(t *testing.T) {
	for _, name := range samples[:3] {
		text := strings.TrimSpace(sample(t, name))
		for length := 20; length < len(text); length += 7 {
			cut := []byte(text[:length])
			if _, err := Read(cut); err == nil || !strings.Contains(err.Error(), "cut off") || !Is(cut) {
				t.Fatalf("%s cut at %d: Is = %v, error %v", name, length, Is(cut), err)
			}
		}
	}
	if _, err := Read([]byte("<template><name>\xc3")); err == nil || !strings.Contains(err.Error(), "cut off") {
		t.Errorf("a cut within a character gave %v", err)
	}
}

func TestWeirsOwnFilesAreNotTakenForNiFis(t *testing.T) {
	for _, text := range []string{
		"", "weir: 1\nname: x\n", "name: x\nProcessors:\n", "from: a\nto: b\n", `{"weir": 1, "processors": {}}`, "{weir: 1}",
		"weir: 1\nFlow Controller: x\n", "<<<<<<< ours\nweir: 1\n", "# <template>\nweir: 1\n",
	} {
		if Is([]byte(text)) {
			t.Errorf("%q was taken for NiFi's", text)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range samples {
		f.Add([]byte(sample(f, name)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		Is(data)
		flow, err := Read(data)
		if err != nil {
			return
		}
		seen := map[string]bool{}
		eachGroup(&flow.Root, func(g *nifi.Group) {
			for _, p := range g.Processors {
				if p.ID == "" || p.Class == "" || seen[p.ID] {
					t.Fatalf("processor %q has class %q, or is there twice", p.ID, p.Class)
				}
				seen[p.ID] = true
			}
		})
	})
}
