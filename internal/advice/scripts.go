package advice

import (
	"errors"
	"io/fs"

	"github.com/weirflow/weir/internal/decl"
)

// ScriptFile compiles a component's Script File. One that cannot be read is only a warning, since a flow may be checked
// on another machine than it runs on.
func ScriptFile(component any) []*decl.Problem {
	script, ok := component.(interface{ CompileScriptFile() error })
	if !ok {
		return nil
	}
	err := script.CompileScriptFile()
	if err == nil {
		return nil
	}
	if _, unread := errors.AsType[*fs.PathError](err); unread {
		return []*decl.Problem{{Property: "Script File", Message: "was not checked: " + err.Error(), Warning: true}}
	}
	return []*decl.Problem{{Property: "Script File", Message: "cannot be used: " + err.Error()}}
}
