package testserver

import "testing"

// MongoDB returns the server's address, and a name for a database of the test's own, which the test must drop.
func MongoDB(t testing.TB) (address, database string) {
	t.Helper()
	return optional(t, "WEIR_TEST_MONGODB", "mongodb"), uniqueName()
}

// OpenSearch returns the server's URL, and a name for an index of the test's own, which the test must delete.
func OpenSearch(t testing.TB) (url, index string) {
	t.Helper()
	return optional(t, "WEIR_TEST_OPENSEARCH", "opensearch"), uniqueName()
}
