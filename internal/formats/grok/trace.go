package grok

import "strings"

// startsTrace tells whether a line starts a Java stack trace, as "java.io.IOException: closed" does.
func startsTrace(line string) bool {
	if strings.HasPrefix(line, `Exception in thread "`) {
		return true
	}
	class, _, _ := strings.Cut(line, ": ")
	return !strings.Contains(class, " ") && (strings.HasSuffix(class, "Exception") || strings.HasSuffix(class, "Error"))
}

// continuesTrace tells whether a line is one that Java writes within a stack trace.
func continuesTrace(line string) bool {
	text := strings.TrimLeft(line, " \t")
	if strings.HasPrefix(text, "Caused by: ") || strings.HasPrefix(text, "Suppressed: ") {
		return true
	}
	indented := len(text) < len(line)
	return indented && (strings.HasPrefix(text, "at ") || strings.HasPrefix(text, "... ") || strings.HasPrefix(text, "[CIRCULAR REFERENCE:"))
}
