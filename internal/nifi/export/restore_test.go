package export_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/flow"
)

var update = flag.Bool("update", false, "write the stored export if it is missing")

func stored(t testing.TB) (text string, definition []byte) {
	t.Helper()
	data, err := os.ReadFile("testdata/orders.yaml")
	if err != nil {
		t.Fatal(err)
	}
	f := parse(t, string(data))
	definition, _ = write(t, f)
	return string(flow.Marshal(f)), definition
}

// The file is never written again: it stands for those that users have.
func TestAStoredExportStillOpensWhole(t *testing.T) {
	const path = "testdata/orders.format-1.json"
	text, fresh := stored(t)
	definition, err := os.ReadFile(path)
	if err != nil && *update {
		definition, err = fresh, os.WriteFile(path, fresh, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	same(t, string(flow.Marshal(imported(t, definition).Flow)), text)
}

// difference lists the words that one text has and the other lacks, whatever their order.
func difference(before, after string) string {
	counts := map[string]int{}
	for sign, text := range map[int]string{-1: before, 1: after} {
		for _, word := range strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" \n{}[],\"", c) }) {
			counts[word] += sign
		}
	}
	var words []string
	for word, n := range counts {
		if n != 0 {
			words = append(words, map[bool]string{true: "+", false: "-"}[n > 0]+word)
		}
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func properties(top object, name string) object { return named(top, name)["properties"].(object) }

func connectionFrom(top object, name, relationship string) (found object) {
	eachObject(top, func(o object) {
		if source, ok := o["source"].(object); ok && source["name"] == name && o["selectedRelationships"].([]any)[0] == relationship {
			found = o
		}
	})
	return found
}

func TestASmallChangeToTheFileIsTheOnlyChangeToTheFlow(t *testing.T) {
	text, definition := stored(t)
	for want, change := range map[string]func(object){
		"":                        func(object) {},
		"+sales -orders":          func(top object) { properties(top, "Read Orders")["Topics"] = "sales" },
		"+extra: +x":              func(top object) { properties(top, "tag")["extra"] = "x" },
		"+9 +sec -1m30s":          func(top object) { named(top, "tag")["schedulingPeriod"] = "9 sec" },
		"+77 -500":                func(top object) { connectionFrom(top, "Read Orders", "success")["backPressureObjectThreshold"] = 77 },
		"+8 -2":                   func(top object) { named(top, "tag")["concurrentlySchedulableTaskCount"] = 8 },
		"+disabled: +true":        func(top object) { named(top, "tag")["scheduledState"] = "DISABLED" },
		"-disabled: -true":        func(top object) { named(top, "log")["scheduledState"] = "ENABLED" },
		"+k2:9092 -k1:9092":       func(top object) { named(top, "brokers")["value"] = "k2:9092" },
		"+Mark +Mark: -tag -tag:": func(top object) { named(top, "tag")["name"] = "Mark" },
		"+50 +60 -100 -200":       func(top object) { named(top, "tag")["position"] = object{"x": 100, "y": 120} },
		"+* +0 +? +MON +schedule:": func(top object) {
			maps.Copy(named(top, "store"), object{"schedulingStrategy": "CRON_DRIVEN", "schedulingPeriod": "0 0 0 ? * 1"})
		},
		"+failure: +routes: +tag": func(top object) {
			connectionFrom(top, "store", "failure")["destination"] = connectionFrom(top, "Read Orders", "success")["destination"]
			unlimit(top)
		},
	} {
		if got := difference(text, string(flow.Marshal(imported(t, edited(t, definition, change)).Flow))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func unlimit(top object) {
	maps.Copy(connectionFrom(top, "store", "failure"), object{"backPressureObjectThreshold": 10000, "backPressureDataSizeThreshold": "1 GB"})
}

func TestAChangeBeneathASealWinsAndTheFlowStaysValid(t *testing.T) {
	_, definition := stored(t)
	t.Setenv("DB_PASSWORD", "x")
	for name, c := range map[string]struct {
		change     func(object)
		has, lacks []string
	}{
		"a made service": {
			func(top object) { properties(top, "Read Orders-kafka")["bootstrap.servers"] = "other:1" },
			[]string{"other:1", "Kafka Connection Service: Read Orders-kafka", "Record Reader: JSON In"}, []string{"Kafka Brokers"},
		},
		"a rewritten URL": {
			func(top object) { properties(top, "db")["Database Connection URL"] = "jdbc:mysql://new/shop" },
			[]string{"jdbc:mysql://new/shop", "Database User: app"}, []string{"mysql://app@db"},
		},
		"a variable's parameter": {func(top object) { named(top, "var.region")["value"] = "us" }, []string{"value: us", "#{var.region}"}, nil},
		"an added property": {
			func(top object) { properties(top, "store")["Database Type"] = "Generic" },
			[]string{"Ledger Table: weir_ledger"}, []string{"Failure Scope", "MySQL"},
		},
		"a class": {
			func(top object) { named(top, "JSON In")["type"] = "org.apache.nifi.csv.CSVReader" }, []string{"type: CSVReader"}, []string{"JsonTreeReader"},
		},
		"a typed password":    {func(top object) { properties(top, "db")["Password"] = "hunter2" }, nil, []string{"hunter2"}},
		"a password's value":  {func(top object) { named(top, "password")["value"] = "hunter2" }, []string{"DB_PASSWORD"}, []string{"hunter2"}},
		"a removed processor": {removeLog, nil, []string{"LogMessage"}},
		"a new processor":     {addWriter, []string{"type: PutFile", "Directory: failed", "to: keep-failed"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			result := imported(t, edited(t, definition, c.change))
			text := string(flow.Marshal(result.Flow))
			if _, problems := flow.FromText([]byte(text), flow.Options{Catalog: components(), Host: true, Parameters: result.Secrets}); problems.Errors() > 0 ||
				slices.ContainsFunc(c.has, func(want string) bool { return !strings.Contains(text, want) }) ||
				slices.ContainsFunc(c.lacks, func(unwanted string) bool { return strings.Contains(text, unwanted) }) {
				t.Errorf("want %q and not %q; got %v in:\n%s", c.has, c.lacks, problems, text)
			}
			if strings.Contains(name, "password") != slices.Contains(slices.Collect(maps.Values(result.Secrets)), "hunter2") {
				t.Errorf("the secrets are %v", result.Secrets)
			}
		})
	}
}

func removeLog(top object) { named(top, "audit")["processors"] = []any{} }

func addWriter(top object) {
	root := top["flowContents"].(object)
	root["processors"] = append(root["processors"].([]any), object{
		"identifier": "new", "name": "Keep failed", "type": "org.apache.nifi.processors.standard.PutFile",
		"properties": object{"Directory": "failed"}, "autoTerminatedRelationships": []string{"success", "failure"},
	})
	connectionFrom(top, "store", "failure")["destination"] = object{"id": "new", "type": "PROCESSOR"}
}

func TestDamagedResidueIsRefusedByName(t *testing.T) {
	_, definition := stored(t)
	for want, change := range map[string]func(object){
		"a later release": func(top object) { top["weir"] = object{"format": 2, "settings": 1} },
		`in "tag"`:        func(top object) { named(top, "tag")["weir"] = object{"routes": 7} },
		"a line break":    func(top object) { named(top, "tag")["weir"].(object)["comments"] = []object{{"beside": "\nweir: 2"}} },
		"no flow file": func(top object) {
			top["flowContents"].(object)["weir"].(object)["variables"] = [][]string{{"a", "1"}, {"a", "2"}}
		},
	} {
		if _, err := tryImport(edited(t, definition, change)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestResidueHidesNeitherATypeNorAReadOfTheMachine(t *testing.T) {
	_, definition := stored(t)
	result := imported(t, edited(t, definition, func(top object) {
		named(top, "tag")["weir"].(object)["type"] = "PutFile"
		named(top, "store")["weir"].(object)["type"] = "Missing@1.0.0"
		parameters := top["flowContents"].(object)["weir"].(object)["parameters"].(object)
		parameters["brokers"] = object{"file": "/private/key", "secret": "false"}
		parameters["var.region"] = object{"env": "PRIVATE_KEY", "secret": "false"}
		delete(top["flowContents"].(object)["weir"].(object), "madeParameters")
	}))
	same(t, result.Flow.Processors[1].Type.Value, "UpdateAttribute")
	wantFindings(t, result.Report.Unsupported, "store:")
	for _, want := range []string{"brokers is read from the file /private/key", "var.region is read from the environment variable PRIVATE_KEY"} {
		if !strings.Contains(fmt.Sprint(result.Report.Notes), want) {
			t.Errorf("%q is not in %+v", want, result.Report.Notes)
		}
	}
}

func FuzzResidue(f *testing.F) {
	_, definition := stored(f)
	var top object
	if err := json.Unmarshal(definition, &top); err != nil {
		f.Fatal(err)
	}
	parts := []string{"orders", "tag", "store", "db", "audit", "Read Orders", "Read Orders-kafka"}
	for i, name := range parts {
		seed, _ := json.Marshal(named(top, name)["weir"])
		f.Add(uint8(i), seed)
		f.Add(uint8(i+1), bytes.Replace(seed, []byte("{"), []byte(`{"made":"errors","name":"../x","rank":-9,"order":["x"],`), 1))
	}
	f.Fuzz(func(t *testing.T, part uint8, residue []byte) {
		if !json.Valid(residue) {
			return
		}
		result, err := tryImport(edited(t, definition, func(top object) { named(top, parts[int(part)%len(parts)])["weir"] = json.RawMessage(residue) }))
		if err == nil {
			parse(t, string(flow.Marshal(result.Flow)))
		}
	})
}
