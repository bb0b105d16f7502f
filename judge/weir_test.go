package judge

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/nifi/migrate"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// imported is what `weir import` makes of NiFi's export of a case, in the real engine.
type imported struct {
	exported  []nifi.Component
	source    migrate.Source
	processor migrate.Result
	settings  []sdktest.Setting
	problems  []string
	runner    *sdktest.Runner
}

func importComponents(known *catalog.Catalog, exported []nifi.Component, hasInput bool) *imported {
	processor := exported[len(exported)-1]
	version, _ := nifi.ParseVersion(processor.Bundle.Version)
	w := &imported{exported: slices.Clone(exported)}
	w.source = migrate.Source{
		Catalog: known, HasInput: hasInput, Service: w.service,
		Flow: &nifi.Flow{Format: nifi.Definition, Version: version, Root: nifi.Group{
			Services: exported[:len(exported)-1], Processors: []nifi.Processor{{Component: processor}},
		}},
	}
	w.processor, w.settings = w.migrate(&processor)
	if len(w.problems) == 0 {
		if _, err := sdktest.Check(handle(w.declared()), w.settings...); err != nil {
			w.problems = append(w.problems, err.Error())
		}
	}
	return w
}

func (w *imported) declared() *decl.Component {
	if w.source.HasInput {
		return w.processor.Declared.Fed()
	}
	return w.processor.Declared
}

func handle(c *decl.Component) sdk.Component { return sdk.Component(decl.NewHandle(c)) }

func (w *imported) service(id string) *nifi.Component {
	if i := slices.IndexFunc(w.exported, func(c nifi.Component) bool { return c.ID == id }); i >= 0 {
		return &w.exported[i]
	}
	return nil
}

func (w *imported) migrate(c *nifi.Component) (migrate.Result, []sdktest.Setting) {
	result := migrate.Component(c, w.source)
	if result.Declared == nil || result.Placeholder != "" || len(result.Unsupported) > 0 {
		w.problems = append(w.problems, fmt.Sprintf("%s is a placeholder: %s %v", result.Type, result.Placeholder, result.Unsupported))
	}
	var settings []sdktest.Setting
	for _, p := range result.Properties {
		if service := w.service(p.Value); p.Service && service != nil {
			migrated, own := w.migrate(service)
			settings = append(settings, sdktest.Props{p.Name: sdktest.Service(handle(migrated.Declared), own...)})
		} else if !p.Unset {
			settings = append(settings, sdktest.Props{p.Name: p.Value})
		}
	}
	return result, settings
}

func (w *imported) run(t *testing.T, inputs []flowFile) (files []flowFile, log []string) {
	if w.runner == nil {
		w.runner = sdktest.Start(quiet{t}, handle(w.declared()), append(w.settings, sdktest.GiveUp(time.Second))...)
	}
	for _, in := range inputs {
		w.runner.PutFile(sdktest.File{Content: string(in.Content), Attributes: in.Attributes})
	}
	result, err := w.runner.Try()
	if err != nil {
		log = append(log, err.Error())
	}
	for _, relationship := range w.relationships() {
		for _, f := range result.Files(relationship) {
			files = append(files, flowFile{w.nifiName(relationship), []byte(f.Content), f.Attributes})
			if f.Reason != "" {
				log = append(log, f.Reason)
			}
		}
	}
	if err != nil && files == nil { // the run gave up on them, so they are still queued
		for _, in := range inputs {
			files = append(files, flowFile{Content: in.Content, Attributes: maps.Clone(in.Attributes)})
			files[len(files)-1].Attributes["uuid"] = "<uuid>"
		}
	}
	return files, log
}

// relationships returns all ways out. The last is "", for the error queue.
func (w *imported) relationships() (names []string) {
	var config decl.Config
	for _, p := range w.processor.Properties {
		config.Properties = append(config.Properties, decl.Value{Name: p.Name, Text: p.Value})
	}
	instance, _ := w.declared().Build(config, nil) // it lacks only its services, which add no relationship
	for _, r := range instance.Relationships {
		names = append(names, r.Name)
	}
	return append(names, "")
}

// nifiName is the relationship whose connections an import attaches to one of Weir's.
func (w *imported) nifiName(relationship string) string {
	for theirs, ours := range w.processor.Relationships {
		if ours == relationship {
			return theirs
		}
	}
	return relationship
}

// quiet keeps the engine's whole log out of a report of differences, which has the reasons already.
type quiet struct{ *testing.T }

func (quiet) Logf(string, ...any) {}
