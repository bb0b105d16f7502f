package migrate

func contentFamily() family {
	return family{
		packages: []string{"processors.standard", "processors.avro", "processors.kite", "processors.jolt", "processors.jolt.record"},
		classes: map[string]class{
			// NiFi renamed it, and kept the older one for a while.
			"EvaluateRegularExpression": {"ExtractText", []rule{otherwise("Include Capture Group 0", "false")}},
		},
		rules: map[string][]rule{
			"EvaluateJsonPath": {
				// For an attribute, NiFi's auto-detect fails on an array or an object.
				when(is("Destination", "flowfile-attribute"), usual("Return Type", "auto-detect"), otherwise("Return Type", "scalar")),
			},
			"EvaluateXPath": {when(before(1, 17), otherwise("Allow DTD", "true"))},
			"GenerateFlowFile": {
				when(usesCustomText, needless("File Size", "a Custom Text gives the content")),
			},
			"MergeContent": {
				when(before(1, 13), otherwise("Delimiter Strategy", "Filename")),
				when(not(anySet("Header", "Demarcator", "Footer")), usual("Delimiter Strategy", "Filename", "Text")),
				when(is("Merge Strategy", "Defragment"), when(not(is("Maximum Bin Memory")),
					differs("Maximum Bin Memory", "the fragments that wait may take 512 MB in all, unless this is set higher; NiFi has no limit"))),
			},
			"MergeRecord": {
				when(func(j *job) bool { return j.is("Maximum Bin Size") || !j.is("Minimum Bin Size", "0 B") },
					differs("", "a bin's size counts the FlowFiles that enter it; in NiFi it counts what is written")),
			},
			"ReplaceText": {
				when(before(1, 13), otherwise("Evaluation Mode", "Entire text")),
				when(func(j *job) bool { return varies(j.text("Replacement Value")) }, otherwise("Backslashes In Results", "escape")),
			},
			"RouteText": {
				when(is("Matching Strategy", "Satisfies Expression"), differs("Matching Strategy", "in an expression, line has no line ending; in NiFi it has")),
			},
			"SplitText": {
				when(isNever("Header Line Count", "0"), needless("Header Line Marker Characters", "the Header Line Count gives the header")),
			},
		},
		nearest: map[string]replacement{
			"/Custom Module Directory":          "the standard Jolt operations, or [ExecuteScript]",
			"/Custom Transformation Class Name": "the standard Jolt operations, or [ExecuteScript]",

			"EvaluateXQuery":         "[EvaluateXPath]",
			"GenerateRecord":         "[GenerateFlowFile] with a Custom Text",
			"JSLTTransformJSON":      "[JoltTransformJSON] or [ScriptedTransformRecord]",
			"ReplaceTextWithMapping": "[LookupRecord], or [ReplaceText]",
			"ScanContent":            "[RouteOnContent]",
			"TransformXml":           "an [XMLReader] with [JoltTransformRecord] or [QueryRecord]",
		},
	}
}

func usesCustomText(j *job) bool {
	return j.text("Custom Text") != "" && isAlways("Data Format", "Text")(j) && isAlways("Unique FlowFiles", "false")(j)
}
