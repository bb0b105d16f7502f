package migrate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/kit/js"
	"github.com/weirflow/weir/internal/nifi"
)

func scriptFamily() family {
	const inJavaScript = "[ExecuteScript] in JavaScript, or a plug-in"
	return family{
		packages: []string{"processors.script", "record.script"},
		rules: map[string][]rule{
			"ExecuteScript": {
				when(func(j *job) bool { return !j.from.HasInput }, otherwise("Run Without Input", "true")),
				script,
			},
			"ScriptedFilterRecord":    {script},
			"ScriptedTransformRecord": {script},
			"ScriptedReader":          {script, implementsInterfaces},
			"ScriptedRecordSetWriter": {script, implementsInterfaces},
		},
		nearest: map[string]replacement{
			"/Script Engine":    "the script in JavaScript, with the Script Engine ECMAScript, or a plug-in",
			"/Script Body":      "the script with only the Java classes that docs/scripts.md lists, or a plug-in",
			"/Module Directory": "the functions in the script itself, or a plug-in",

			"ExecuteGroovyScript":     inJavaScript,
			"ExecutePythonProcessor":  inJavaScript,
			"InvokeScriptedProcessor": inJavaScript,
			"ScriptedLookupService":   "[ScriptedTransformRecord] in JavaScript, or a plug-in",
			"ScriptedPartitionRecord": "[ScriptedTransformRecord] in JavaScript, and [PartitionRecord]",
			"ScriptedValidateRecord":  "[ScriptedFilterRecord] in JavaScript",

			"SimpleScriptedLookupService": "[ScriptedTransformRecord] in JavaScript, or a plug-in",
		},
	}
}

const engine, body = "Script Engine", "Script Body"

func isJavaScript(language string) bool {
	return slices.Contains([]string{"ecmascript", "javascript", "js", "nashorn", "graal.js"}, strings.ToLower(language))
}

func script(j *job) {
	j.shown[engine] = true
	usual("Script File", "")(j)
	if strings.TrimSpace(j.text(body)) == "" {
		j.remove(body)
	}
	language := j.value(engine)
	switch {
	case language == "":
		j.listScript("unknown", j.value(body), j.text("Script File"))
		j.need(engine, "the file does not say which language the script is in")
	case varies(language): // a parameter without a value, which is a need of its own
	case !isJavaScript(language):
		j.listScript(language, j.value(body), j.text("Script File"))
		j.unsupported(engine, "Weir runs no %s", j.Script.Language)
		otherwise(engine, language)(j)
	default:
		j.checkJavaScript()
	}
	if !j.is(body) && !j.is("Script File") {
		j.need(body, "the file holds no script")
	}
}

// javaClass finds the classes that a script for Nashorn names, in Java.type or not.
var javaClass = regexp.MustCompile(`\b(?:java|javax|org|com|net|io|groovy)(?:\.[a-z_]\w*)+\.[A-Z]\w*`)

var javaImport = regexp.MustCompile(`\b(?:JavaImporter|importPackage|importClass|Java\.extend)\b`)

func (j *job) checkJavaScript() {
	source := j.value(body)
	named := append(javaClass.FindAllString(source, -1), javaImport.FindAllString(source, -1)...)
	slices.Sort(named)
	lacking := js.LackingJavaClasses(slices.Compact(named))
	switch {
	case len(lacking) > 0:
		j.listScript("ECMAScript with Java classes", source, "")
		j.block(body, "the script uses %s, which Weir lacks", strings.Join(lacking, ", "))
	case j.is("Script File"):
		j.note("Script File", "an import reads no other file, so check that the script uses only the Java classes that docs/scripts.md lists")
	case strings.Contains(source, "tateManager"):
		j.note(body, "the script's state in NiFi is not carried over")
	}
}

func implementsInterfaces(j *job) {
	if j.Script == nil && isJavaScript(j.value(engine)) && (j.is(body) || j.is("Script File")) {
		j.listScript("ECMAScript with Java classes", j.value(body), j.text("Script File"))
		j.block(body, "in NiFi the script implements Java interfaces, and in Weir it defines functions")
	}
}

// listForeignScript lists the script of a component that Weir lacks.
func (j *job) listForeignScript() {
	first := func(names ...string) (text string) {
		for _, name := range names {
			text = cmp.Or(text, j.text(name))
		}
		return text
	}
	source := first(body, "groovyx-script-body")
	file := first("Script File", "groovyx-script-file")
	language := j.resolve(first(engine, "Script Language"))
	switch {
	case j.class == "ExecuteGroovyScript":
		language = "Groovy"
	case j.class == "ExecutePythonProcessor":
		language = "Python"
	case language == "" && j.find(body) == nil && file == "":
		return
	}
	j.listScript(cmp.Or(language, "Groovy"), j.resolve(source), file)
}

func (j *job) listScript(language, source, file string) {
	switch {
	case language == "python" && j.cpp:
		language = "Python"
	case language == "python":
		language = "Jython"
	}
	j.Script = &nifi.Script{Language: language, File: file}
	if source = strings.TrimSpace(source); source != "" {
		j.Script.Lines = strings.Count(source, "\n") + 1
	}
}
