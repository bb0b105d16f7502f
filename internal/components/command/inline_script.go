package command

import (
	"path"
	"strings"
)

// inlineScript finds the script in a command such as sh -ec SCRIPT, also behind another program such as env or sudo.
func inlineScript(words []string) (program, script string) {
	for i, word := range words {
		name := strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/"))), ".exe")
		for at := i + 1; at < len(words)-1; at++ {
			if found, takesRest := beginsScript(strings.TrimRight(name, "0123456789."), words[at]); takesRest {
				return name, strings.Join(words[at+1:], " ")
			} else if found {
				return name, words[at+1]
			}
		}
	}
	return "", ""
}

// beginsScript tells whether an option is followed by a script, and whether all later arguments belong to that.
func beginsScript(program, option string) (found, takesRest bool) {
	short := strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "--")
	switch program {
	case "sh", "ash", "bash", "dash", "ksh", "zsh", "python":
		return short && strings.Contains(option, "c"), false
	case "perl", "ruby", "node":
		return short && strings.HasSuffix(option, "e"), false
	case "cmd":
		found = strings.EqualFold(option, "/c")
	case "powershell", "pwsh":
		found = strings.EqualFold(option, "-c") || strings.EqualFold(option, "-command")
	}
	return found, found
}
