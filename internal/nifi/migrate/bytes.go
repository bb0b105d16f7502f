package migrate

// byteFamily has the steps that compress, unpack, encrypt and recode content.
func byteFamily() family {
	const limit = "Maximum Decompressed Size"
	bounded := differs(limit, "a FlowFile may decompress to 200 times its size, or 256 MB, unless this is set higher; NiFi has no limit")
	// NiFi 1 has no setting for lines, and breaks Base64 as e-mail does.
	mailLines := when(not(isNever("Mode", "Encode")), otherwise("Line Output Mode", "MULTIPLE_LINES"), otherwise("Line Ending", "CRLF"))
	return family{
		packages: []string{"processors.cipher", "processors.compress", "processors.poi"},
		classes: map[string]class{
			"Base64EncodeContent": {"EncodeContent", []rule{mailLines}},
			"HashContent": {"CryptographicHashContent", []rule{
				otherwise("Hash Attribute Name", "hash.value"), otherwise("Hash Algorithm", "MD5"),
				changed("Hash Algorithm", "SHA", "SHA-1", "SHA1", "SHA-1"),
			}},
		},
		rules: map[string][]rule{
			"CompressContent":     {when(not(isNever("Mode", "decompress")), bounded)},
			"ConvertCharacterSet": {otherwise("Unconvertible Characters", "replace")},
			"ConvertExcelToCSVProcessor": {
				csvMarks, otherwise("Columns From", "first row"),
				when(not(isNever("CSV Format", "custom")), otherwise("Quote Mode", "NONE")),
				needless("Include Header Line", "NiFi writes the first row whatever it says"),
			},
			"CountText":         {needless("Call Immediate Adjustment", "counters change together with the FlowFiles", "false")},
			"EncodeContent":     {when(before(2, 0), when(not(isNever("Encoding", "base64")), mailLines))},
			"ModifyCompression": {when(not(isAlways("Input Compression Strategy", "no compression")), bounded)},
			"UnpackContent": {
				when(is("Packaging Format", "zip", "use mime.type attribute"), otherwise("Allow Stored Entries With Data Descriptor", "false")),
				when(is("Packaging Format", "zip", "use mime.type attribute"), bounded),
			},
		},
		nearest: map[string]replacement{
			"DecryptContent":    "[DecryptContentAge], for what is encrypted in the age format",
			"DecryptContentPGP": "[DecryptContentAge], for what is encrypted in the age format",
			"EncryptContent":    "[EncryptContentAge], if its readers can take the age format",
			"EncryptContentPGP": "[EncryptContentAge], if its readers can take the age format",
			"PackageFlowFile":   "[MergeContent] with the Merge Format FlowFile Stream, v3",
			"SegmentContent":    "[SplitContent] or [SplitText]",
		},
	}
}
