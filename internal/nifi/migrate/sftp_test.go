package migrate

import (
	"slices"
	"testing"
)

func TestAnSFTPStepKeepsItsHostKeyCheckingAndTheReportSaysWhenItIsOff(t *testing.T) {
	for _, c := range []struct {
		given, want []string
		noted       string
	}{
		{nil, []string{"Strict Host Key Checking=false"}, "Strict Host Key Checking"},
		{[]string{"Strict Host Key Checking=false", "Host Key File=/k"}, []string{"Strict Host Key Checking=false", "Host Key File=/k"}, "Host Key File"},
		{[]string{"Strict Host Key Checking=true", "Use Compression=true"}, nil, "Use Compression"},
		{[]string{"Strict Host Key Checking=true", "Ciphers Allowed=aes128-ctr"}, []string{"Algorithm Negotiation=CUSTOM", "Ciphers Allowed=aes128-ctr"}, ""},
	} {
		r := migrated(component("processors.standard.PutSFTP", "1.28.1", c.given...))
		got := slices.DeleteFunc(pairs(r.Properties), func(p string) bool { return p == "Strict Host Key Checking=true" })
		slices.Sort(got)
		if slices.Sort(c.want); !slices.Equal(got, c.want) || propertiesOf(r.Notes) != c.noted || len(r.Unsupported) > 0 {
			t.Errorf("%q became %q, with notes %v and %v unsupported", c.given, got, r.Notes, r.Unsupported)
		}
	}
}
