package migrate

import "testing"

func TestOlderContentStepsKeepTheirResults(t *testing.T) {
	const standard = "processors.standard."
	mail := []string{"Line Output Mode=MULTIPLE_LINES", "Line Ending=CRLF"}
	for _, c := range []struct {
		class, version string
		given          []string
		becomes        string
		want           []string
	}{
		{standard + "Base64EncodeContent", "1.9.2", nil, "EncodeContent", mail},
		{standard + "Base64EncodeContent", "1.9.2", []string{"Mode=Decode"}, "EncodeContent", []string{"Mode=Decode"}},
		{standard + "EncodeContent", "1.28.1", nil, "EncodeContent", mail},
		{standard + "EncodeContent", "1.28.1", []string{"Encoding=base32"}, "EncodeContent", []string{"Encoding=base32"}},
		{standard + "EncodeContent", "2.6.0", nil, "EncodeContent", nil},
		{standard + "HashContent", "1.9.2", nil, "CryptographicHashContent", []string{"Hash Algorithm=MD5", "Hash Attribute Name=hash.value"}},
		{
			standard + "HashContent", "1.9.2", []string{"Hash Attribute Name=sum", "Hash Algorithm=SHA"},
			"CryptographicHashContent", []string{"Hash Algorithm=SHA-1", "Hash Attribute Name=sum"},
		},
		{standard + "CountText", "1.28.1", []string{"ajust-immediately=true"}, "CountText", nil},
		{
			"processors.poi.ConvertExcelToCSVProcessor", "1.28.1", []string{"CSV Format=excel", "Include Header Line=false"},
			"ConvertExcelToCSVProcessor", []string{"Columns From=first row", "CSV Format=excel"},
		},
	} {
		t.Run(c.class, func(t *testing.T) {
			r := migrated(component(c.class, c.version, c.given...))
			if r.Type != c.becomes || len(r.Unsupported) > 0 || len(problems(r)) > 0 {
				t.Errorf("it became %s, with %v and %q", r.Type, r.Unsupported, problems(r))
			}
			wantProperties(t, r, c.want...)
		})
	}
}
