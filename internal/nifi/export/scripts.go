package export

import (
	"strings"

	"github.com/weirflow/weir/internal/nifi"
)

func scriptEngine(c *component) {
	language := c.value("Script Engine")
	if strings.EqualFold(language, "Groovy") || strings.EqualFold(language, "Clojure") {
		return
	}
	c.lacks("Script Engine", "NiFi 2 runs no "+language, "Groovy")
	script := nifi.Script{Component: c.path, Language: language, File: c.value("Script File")}
	if body := c.find("Script Body"); body != nil {
		script.Lines = strings.Count(strings.TrimSpace(body.value), "\n") + 1
	}
	c.report.Scripts = append(c.report.Scripts, script)
}
