package advice

import (
	"fmt"
	"slices"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/lang/expr"
	"github.com/weirflow/weir/internal/plan"
)

// exposedSecrets warns of each secret parameter that a step writes into FlowFiles. Their data is never masked.
func exposedSecrets(step *plan.Step, secrets []string) (all []flow.Advice) {
	for _, v := range step.Config.Properties {
		if !becomesData(step, v.Name) {
			continue
		}
		for _, name := range expr.Parameters(v.Text) {
			if value := step.Config.Parameters[name]; value != "" && slices.Contains(secrets, value) {
				all = append(all, flow.Advice{Step: step.ID, Property: v.Name, Message: fmt.Sprintf(
					"puts the secret parameter %q into FlowFiles, which are stored unmasked and shown by `weir errors`; "+
						"if it is no secret, give it `secret: false`", name)})
			}
		}
	}
	return all
}

func becomesData(step *plan.Step, property string) bool {
	declared := step.Component.Property(property)
	switch typeOf(step) {
	case "GenerateFlowFile":
		return declared == nil || declared.Name == "Custom Text"
	case "UpdateAttribute":
		return declared == nil
	case "ReplaceText":
		return declared != nil && slices.Contains(replacements, declared.Name)
	}
	return false
}
