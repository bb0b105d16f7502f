package convert

// Options makes a Suppression the choice of a property, under NiFi's names.
func (Suppression) Options() map[string]Suppression {
	return map[string]Suppression{"never-suppress": SuppressNone, "always-suppress": SuppressNulls, "suppress-missing": SuppressMissing}
}
