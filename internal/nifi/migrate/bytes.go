package migrate

// byteFamily has the steps that compress, unpack, encrypt and recode content.
func byteFamily() family {
	const limit = "Maximum Decompressed Size"
	bounded := differs(limit, "a FlowFile fails if it decompresses to over 256 MB and 200 times its size, as a very repetitive log may, unless this is set higher; NiFi has no limit")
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
			"CompressContent": {
				when(not(isNever("Mode", "decompress")), bounded),
				when(is("Compression Format", "use mime.type attribute"),
					differs("Compression Format", "the types of xz, zlib and LZ4 count as compressed; NiFi may pass them on unchanged")),
				when(is("Mode", "compress"), deflateType("Compression Format")),
			},
			"ConvertCharacterSet": {otherwise("Unconvertible Characters", "replace")},
			"ConvertExcelToCSVProcessor": {
				csvMarks, otherwise("Columns From", "first row"),
				when(not(isNever("CSV Format", "custom")), otherwise("Quote Mode", "NONE")),
				needless("Include Header Line", "NiFi writes the first row whatever it says"),
			},
			"CountText":        {needless("Call Immediate Adjustment", "counters change together with the FlowFiles", "false")},
			"EncodeContent":    {when(before(2, 0), when(not(isNever("Encoding", "base64")), mailLines))},
			"FlattenJson":      {differs("", "numbers and strings keep their spelling; NiFi rounds a long number, and escapes what is not ASCII")},
			"IdentifyMimeType": {differs("", "common types have NiFi's names, and rare ones may not; the mime.charset of ASCII is UTF-8, and in NiFi ISO-8859-1")},
			"ModifyCompression": {
				when(not(isAlways("Input Compression Strategy", "no compression")), bounded), deflateType("Output Compression Strategy"),
			},
			"UnpackContent": {
				when(before(2, 0), differs("", "the files of a ZIP or TAR keep the archive's absolute.path; NiFi 1 makes one up under its own folder")),
				when(is("Packaging Format", "zip", "use mime.type attribute"), otherwise("Allow Stored Entries With Data Descriptor", "false"), bounded),
			},
		},
		nearest: map[string]replacement{
			"DecryptContent":    "[DecryptContentAge], for what is encrypted in the age format",
			"DecryptContentPGP": "[DecryptContentAge], for what is encrypted in the age format",
			"EncryptContent":    "[EncryptContentAge], if its readers can take the age format",
			"EncryptContentPGP": "[EncryptContentAge], if its readers can take the age format",
			"PackageFlowFile":   "[MergeContent] with a package of version 3 as its Merge Format",
			"SegmentContent":    "[SplitContent] or [SplitText]",
		},
	}
}

func deflateType(property string) rule {
	return when(is(property, "deflate"), differs(property, "mime.type becomes application/deflate; NiFi says application/gzip"))
}
