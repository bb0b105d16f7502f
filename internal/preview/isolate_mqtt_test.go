package preview

import (
	"fmt"
	"testing"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/components/mqtt"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/plan"
)

func TestAPreviewLeavesTheMQTTSessionAlone(t *testing.T) {
	all, err := catalog.New(mqtt.Components()...)
	if err != nil {
		t.Fatal(err)
	}
	consumer, _ := all.Find("ConsumeMQTT")
	p := &plan.Plan{Steps: []plan.Step{{Unit: plan.Unit{Component: consumer, Config: decl.Config{Properties: []decl.Value{
		{Name: "Client ID", Text: "plant"}, {Name: "Session state", Text: "false"}, {Name: "Group ID", Text: "g"}, {Name: "Topic Filter", Text: "#"},
	}}}}}}
	keepApart(p)
	if got := fmt.Sprint(p.Steps[0].Config.Properties); got != "[{Topic Filter #} {Session State true}]" {
		t.Errorf("got %s", got)
	}
}
