package preview

import (
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/builtin"
	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/flowtest"
	"github.com/weirflow/weir/internal/plan"
)

// A component that has something to verify has a server, unless it is listed here. `weir test` goes by the same marks.
func TestNothingReachesAServerUnasked(t *testing.T) {
	all, err := catalog.New(builtin.Components()...)
	if err != nil {
		t.Fatal(err)
	}
	onlyFiles := strings.Fields(`DecryptContentAge EncryptContentAge ExecuteScript JoltTransformJSON JoltTransformRecord MapTables ScriptedFilterRecord
		ScriptedReader ScriptedRecordSetWriter ScriptedTransformRecord StandardRestrictedSSLContextService StandardSSLContextService`)
	throughAService := strings.Fields("ConvertJSONToSQL GenerateTableFetch SearchElasticsearch")
	// Only steps that ask first use it.
	const keys = "AWSCredentialsProviderControllerService"
	for _, c := range all.All() {
		if !c.HasMethod("Verify") || c.Name == keys || slices.Contains(onlyFiles, c.Name) || slices.Contains(throughAService, c.Name) {
			continue
		}
		unit := plan.Unit{Component: c.Fed()}
		if c.Kind == decl.Service && !flowtest.Connects(unit) || c.Kind != decl.Service && Outside(&plan.Plan{Steps: []plan.Step{{Unit: unit}}}) == "" {
			t.Errorf("%s would reach its server", c.Name)
		}
	}
}
