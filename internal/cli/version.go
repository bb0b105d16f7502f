package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/weirflow/weir/internal/flow"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print Weir's version",
		Args:  takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			if a.json {
				return a.printJSON(map[string]any{"version": version(), "flowFormat": flow.Version, "go": runtime.Version(), "platform": platform})
			}
			fmt.Fprintf(a.out, "weir %s (%s, %s)\n", version(), runtime.Version(), platform)
			return nil
		},
	}
}

// version returns the tag or commit that Go stamped on Weir's module, which in a user's own binary is not the main one.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == "github.com/weirflow/weir" && m.Replace == nil && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "development"
}
