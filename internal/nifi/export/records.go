package export

import "strings"

// schemaReferences says NiFi 1's strategies for a schema's id in NiFi 2's way, with a service.
func schemaReferences(c *component) {
	for _, side := range []struct{ strategy, role string }{{"Schema Access Strategy", "Reader"}, {"Schema Write Strategy", "Writer"}} {
		switch value := strings.ToLower(c.value(side.strategy)); {
		case value == "confluent-encoded":
			c.set(side.strategy, "schema-reference-"+strings.ToLower(side.role))
			c.makeService("Schema Reference "+side.role, "schema-"+strings.ToLower(side.role), "ConfluentEncodedSchemaReference"+side.role)
		case strings.HasPrefix(value, "hwx-"):
			c.lacks(side.strategy, "NiFi 2 has no Hortonworks encodings", "confluent-encoded")
		}
	}
}

func schemaByName(c *component) {
	if strings.EqualFold(c.value("Schema Access Strategy"), "schema-name-property") {
		c.set("Schema Access Strategy", "schema-name")
	}
}

func jsonComments(c *component) {
	if strings.EqualFold(c.value("Allow Comments"), "true") {
		c.take("Allow Comments")
		c.set("Parsing Strategy", "LENIENT")
	}
}

func fieldNames(c *component) {
	if strings.EqualFold(c.value("avro-reg-validated-field-names"), "false") {
		c.take("avro-reg-validated-field-names")
		c.set("Validation Strategy", "NONE")
	}
}
