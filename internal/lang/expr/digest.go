package expr

// Digest returns the hash function that Java knows by a name, such as SHA-256. RecordPath takes the same names.
func Digest(name string) (func(message []byte) []byte, error) { return findDigest(name) }
