package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/nifi"
)

func (r *reader) extra(kind, name, class string) {
	r.flow.Extras = append(r.flow.Extras, nifi.Extra{Kind: kind, Name: name, Class: class})
}

// list names things that are no part of the flow. Their settings are left out, since those may be secret.
func (r *reader) list(kind string, nodes []*node) {
	for _, n := range nodes {
		if !n.blank() {
			r.extra(kind, cmp.Or(n.text("name"), n.key), n.word("class|type"))
		}
		n.settle()
	}
}

// bookkeeping has the keys that say nothing about a flow: ids, counts, status, and what NiFi knows of each type.
var bookkeeping = setOf(`id identifier instanceIdentifier versionedComponentId groupIdentifier groupId parentGroupId parent
	remoteGroupId componentType type sourceType destinationType uri timestamp zIndex getzIndex labelIndex
	encoding-version encodingVersion flowEncodingVersion latest version
	state scheduledState transmitting connected exists targetRunning targetSecure flowRefreshed loadBalanceStatus
	validationErrors validationStatus authorizationIssues referencingComponents permissions provided isSynchronized synchronized
	parameterGroupName runningCount stoppedCount invalidCount disabledCount inputPortCount outputPortCount
	activeRemotePortCount inactiveRemotePortCount activeRemoteInputPortCount activeRemoteOutputPortCount
	inactiveRemoteInputPortCount inactiveRemoteOutputPortCount localInputPortCount localOutputPortCount
	publicInputPortCount publicOutputPortCount upToDateCount locallyModifiedCount staleCount
	locallyModifiedAndStaleCount syncFailureCount availableRelationships
	controllerServiceApis description supportsEventDriven supportsParallelProcessing supportsBatching
	supportsSensitiveDynamicProperties persistsState restricted deprecated extensionMissing multipleVersionsAvailable
	executionNodeRestricted inputRequirement customUiUrl defaultConcurrentTasks defaultSchedulingPeriod
	sensitiveDynamicPropertyNames`)

// untouched has, for settings that the model lacks, the values that nobody chose.
var untouched = map[string][]string{
	"lossTolerant": {"false"}, "portFunction": {"STANDARD"}, "statelessFlowTimeout": {"1 min"},
	"maxConcurrentTasks": {"1"}, "concurrentlySchedulableTaskCount": {"1"}, "max concurrent tasks": {"1"},
	"useCompression": {"false"}, "use compression": {"false"}, "drop empty": {"false"}, "dropEmpty": {"false"},
	"maxTimerDrivenThreadCount": {"10"}, "maxEventDrivenThreadCount": {"1", "5"},
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// leftovers lists each setting that the reader did not take, once, with the parts that have it.
func leftovers(top *node) (extras []nifi.Extra) {
	var keys []string
	owners := map[string][]string{}
	var walk func(n *node, owner string)
	walk = func(n *node, owner string) {
		if n != top {
			owner = cmp.Or(n.word("name"), owner)
		}
		for _, child := range n.children {
			switch key := child.key; {
			case child.taken:
				walk(child, owner)
			case !bookkeeping[key] && !slices.Contains(untouched[key], child.value) && !child.blank():
				if key == "style" || key == "styles" {
					key = "colours and fonts"
				}
				if owners[key] == nil {
					keys = append(keys, key)
				}
				owners[key] = append(owners[key], owner)
			}
		}
	}
	walk(top, "")
	for _, key := range keys {
		extras = append(extras, nifi.Extra{Kind: "setting", Name: key + whose(asSet(owners[key]))})
	}
	return extras
}

func whose(owners []string) string {
	const shown = 3
	switch owners = slices.DeleteFunc(owners, func(name string) bool { return name == "" }); {
	case len(owners) == 0:
		return ""
	case len(owners) > shown:
		return fmt.Sprintf(" (in %s and %d more)", strings.Join(owners[:shown], ", "), len(owners)-shown)
	}
	return " (in " + strings.Join(owners, ", ") + ")"
}
