package text_test

import (
	"testing"

	"github.com/weirflow/weir/sdk/sdktest"
)

func TestBackslashesInResultsCanEscape(t *testing.T) {
	r := sdktest.Start(t, replaceText, sdktest.Props{"Search Value": "(x)", "Replacement Value": "${a}$1", "Backslashes In Results": "escape"})
	for value, want := range map[string]string{`C:\\new`: `C:\newx`, `a\"b`: `a"bx`, `$1 \$1`: `$1 $1x`, `\n $x`: `\n $x$1`, "": "x"} {
		r.Put("x", "a", value).Run().Want("success", want)
	}
}
