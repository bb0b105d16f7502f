package migrate

func attributeFamily() family {
	return family{
		packages: []string{"processors.attributes"},
		rules: map[string][]rule{
			"UpdateAttribute": {
				needless("Cache Value Lookup Cache Size", "Weir has no such cache"),
				advancedRules,
				when(is("Store State", "Store state locally"), keepsVariables),
			},
			"EnforceOrder": {position(viewState+"For each key GROUP.target, NUMBER is its value. Run the command once for each group.", "GROUP=NUMBER")},
		},
		nearest: map[string]replacement{
			"AttributeRollingWindow":     "[UpdateAttribute] with state, or [ExecuteScript]",
			"CryptographicHashAttribute": "[UpdateAttribute] with the function hash",
			"HashAttribute":              "[UpdateAttribute] with the function hash",
			"JsonToAttributes":           "[EvaluateJsonPath]",
			"ScanAttribute":              "[LookupAttribute] with a [SimpleCsvFileLookupService]",
		},
	}
}

func keepsVariables(j *job) {
	var targets []string
	for _, name := range j.attributesSet() {
		targets = append(targets, name+"=VALUE")
	}
	if len(targets) > 0 {
		j.keeps(viewState+"Each VALUE is that of the key with the same name.", targets...)
	}
}
