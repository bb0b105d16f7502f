package migrate

import (
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/term"
)

const viewState = "Stop the processor in NiFi, and choose View state. "

// keeps lists a component that keeps a position. Each target is what --to takes, with capitals for the values to fill in.
func (j *job) keeps(find string, targets ...string) {
	j.Position = func(step, flowFile string) nifi.Position {
		commands := make([]string, len(targets))
		for i, target := range targets {
			commands[i] = resetCommand(step, flowFile, target)
		}
		return nifi.Position{Find: find, Command: strings.Join(commands, " && ")}
	}
}

func resetCommand(step, flowFile, target string) string {
	// The target is always in quotes, since the value that is filled in may have a space.
	flags := fmt.Sprintf("--to '%s'", strings.ReplaceAll(target, "'", `'\''`))
	if flowFile != "" {
		flags = "--flow " + term.Word(flowFile) + " " + flags
	}
	if strings.HasPrefix(step, "-") {
		return "weir state reset " + flags + " -- " + term.Word(step)
	}
	return "weir state reset " + term.Word(step) + " " + flags
}

// position is keeps, where the words depend on no setting.
func position(find, target string) rule { return func(j *job) { j.keeps(find, target) } }
