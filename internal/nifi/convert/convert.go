// Package convert makes a Weir flow of a whole NiFi flow, and reports what it met.
package convert

import (
	"errors"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
)

// Options is what a conversion needs beside the flow.
type Options struct {
	Catalog *catalog.Catalog
	// Name is the flow's, if the file gives none.
	Name string
	// File is how the report's commands name the flow file.
	File string
}

// Result is a converted flow.
type Result struct {
	Flow   *flow.Flow
	Report nifi.Report
	// Paths has the path of each group, step and service, by its ID in NiFi.
	Paths map[string]string
	// Secrets has the values that the file gave for secret parameters, by name. None of them is in Flow.
	Secrets map[string]string
}

// Flow converts a flow. It reads neither files nor the environment, and connects to nothing.
func Flow(*nifi.Flow, Options) (Result, error) {
	return Result{}, errors.New("the conversion is not built yet")
}
