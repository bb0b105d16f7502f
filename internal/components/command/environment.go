package command

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

// ordinaryVariables tell where things are, and how the user wants text and time. Windows needs the last two rows.
const ordinaryVariables = `HOME USER LOGNAME SHELL HOSTNAME TERM DISPLAY LANG LANGUAGE TZ TMPDIR VIRTUAL_ENV SSH_AUTH_SOCK KRB5CCNAME
	KRB5_CONFIG SSL_CERT_FILE HTTP_PROXY HTTPS_PROXY NO_PROXY
	SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP OS USERNAME USERDOMAIN USERPROFILE HOMEDRIVE COMPUTERNAME APPDATA
	LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) NUMBER_OF_PROCESSORS PROCESSOR_ARCHITECTURE`

func isOrdinary(name string) bool {
	return slices.Contains(strings.Fields(ordinaryVariables), name) || strings.HasPrefix(name, "LC_") ||
		strings.HasSuffix(name, "PATH") || strings.HasSuffix(name, "_HOME") || strings.HasSuffix(name, "_DIR")
}

// inheritance is how much of Weir's environment a command gets. Any variable there may hold a parameter's password.
type inheritance struct {
	// Names of further variables of Weir's environment that the command gets. Without it, it gets only PATH, HOME, the
	// locale and the like. Weir's own, which begin with WEIR_, are never passed on.
	Inherited *java.Regex `prop:"Inherited Variables,optional"`
}

// environment is never nil, which would give a command all of Weir's.
func (i inheritance) environment() ([]string, error) {
	kept := []string{}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		upper := strings.ToUpper(name)
		wanted := isOrdinary(upper)
		if !wanted && i.Inherited != nil {
			var err error
			if wanted, err = i.Inherited.Matches(name); err != nil {
				return nil, fmt.Errorf(`match "Inherited Variables": %w`, err)
			}
		}
		if wanted && !strings.HasPrefix(upper, "WEIR_") {
			kept = append(kept, entry)
		}
	}
	return slices.Clip(kept), nil
}

type variables []sdk.Named[sdk.Expr[string]]

func (v variables) validate() (problems error) {
	for _, variable := range v {
		if strings.ContainsAny(variable.Name, "=\x00") {
			problems = errors.Join(problems, sdk.Invalid(variable.Name, "cannot be the name of an environment variable"))
		}
	}
	return problems
}

func (v variables) appendTo(environment []string, f sdk.Attributes) ([]string, error) {
	for _, variable := range v {
		value, err := variable.Value.Eval(f)
		if err != nil {
			return nil, err
		}
		environment = append(environment, variable.Name+"="+value)
	}
	return environment, nil
}
