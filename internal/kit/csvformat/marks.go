package csvformat

// Marks is Layout for a component that has no Record Separator.
type Marks struct{ Layout }

// Check is for the component's Validate method. format is its CSV Format.
func (m *Marks) Check(format string) error { return m.Layout.Check(format, "") }
