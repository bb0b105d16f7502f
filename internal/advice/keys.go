package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/plan"
)

const unkeyed = "reads kafka.key, which %q sets only on a FlowFile of one message, so a key's messages can reach " +
	"different workers and lose their order; use ${kafka.partition}, or set Separate By Key"

// unkeyedBundles warns of each step that divides a consumer's FlowFiles of many messages by the key of one.
func (g graph) unkeyedBundles(consumer *plan.Step) (all []flow.Advice) {
	if !bundlesKeys(consumer) {
		return nil
	}
	seen := map[string]bool{}
	for left := slices.Clone(g[consumer.ID]); len(left) > 0; left = left[1:] {
		step := left[0]
		if seen[step.ID] {
			continue
		}
		seen[step.ID], left = true, append(left, g[step.ID]...)
		if key, err := step.Config.Compile(step.Key); err == nil && step.Workers > 1 && slices.Contains(key.References(), "kafka.key") {
			all = append(all, flow.Advice{Step: step.ID, Property: "key", Message: fmt.Sprintf(unkeyed, consumer.Name)})
		}
	}
	return all
}

func bundlesKeys(consumer *plan.Step) bool {
	_, separate := written(consumer, "Separate By Key")
	_, strategy := written(consumer, "Processing Strategy")
	_, demarcator := written(consumer, "Message Demarcator")
	return !strings.EqualFold(separate, "true") &&
		(typeOf(consumer) == "ConsumeKafkaRecord" || strings.EqualFold(strategy, "RECORD") || demarcator != "")
}
