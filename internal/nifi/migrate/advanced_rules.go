package migrate

func advancedRules(j *job) {
	if j.component.Annotation != "" {
		j.set(annotationProperty, j.component.Annotation)
		j.block(annotationProperty, "its advanced rules are not converted")
	}
}

func (j *job) attributesSet() (names []string) {
	for _, p := range j.Properties {
		if !p.Unset && j.Declared.Property(p.Name) == nil {
			names = append(names, p.Name)
		}
	}
	return names
}
