package expr

// UnknownParameterError reports a reference to a parameter that is not defined.
type UnknownParameterError struct{ Name string }

func (e *UnknownParameterError) Error() string { return "unknown parameter " + e.Name }

// Substitute replaces #{name}.
func Substitute(text string, insideExpressions bool, parameter func(name string) (string, bool)) (string, error) {
	return text, nil
}

// Parameters lists the parameters that text refers to.
func Parameters(text string) []string { return nil }
