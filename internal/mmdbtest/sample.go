package mmdbtest

// Sample returns a City database that puts the address ranges reserved for documentation in places chosen at will.
func Sample() []byte {
	return Build("Sample-City", map[string]Map{
		"192.0.2.0/24":    city("Lisbon", "Lisbon", "11", "Portugal", "PT", "1100", 38.72, -9.14),
		"198.51.100.0/24": city("Nairobi", "Nairobi County", "30", "Kenya", "KE", "00100", -1.29, 36.82),
		"203.0.113.0/24":  city("Osaka", "Osaka", "27", "Japan", "JP", "530-0001", 34.69, 135.5),
		"2001:db8::/32":   city("Montréal", "Quebec", "QC", "Canada", "CA", "H2Y", 45.5, -73.57),
	})
}

func city(name, region, regionCode, country, countryCode, postalCode string, latitude, longitude float64) Map {
	return Map{
		"city":         Map{"names": Map{"en": name}},
		"subdivisions": []any{Map{"names": Map{"en": region}, "iso_code": regionCode}},
		"country":      Map{"names": Map{"en": country}, "iso_code": countryCode},
		"postal":       Map{"code": postalCode},
		"location":     Map{"latitude": latitude, "longitude": longitude, "accuracy_radius": uint16(20)},
	}
}
