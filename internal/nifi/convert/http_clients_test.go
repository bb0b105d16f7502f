package convert

import "testing"

func TestAFilenameCallsForNoPassword(t *testing.T) {
	from := fed(tagger("tag", "x"))
	from.Root.Processors = append(from.Root.Processors, ending(processor("get", "GetHTTP", "URL", "http://example.com", "Filename", "a", "Password", ""), "success"))
	convert(t, from).finds().has("Filename: a").lacks("Password")
}
