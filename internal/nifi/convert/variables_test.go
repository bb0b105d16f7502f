package convert

import (
	"testing"

	"github.com/weirflow/weir/internal/nifi"
)

// withVariables is a NiFi 1 flow whose pool reads its password from a variable.
func withVariables(password string, more ...nifi.Processor) *nifi.Flow {
	put := ending(processor("put", "PutSQL", "JDBC Connection Pool", "db"), "success", "failure", "retry")
	from := fed(append(more, put)...)
	from.Format, from.Version = nifi.FlowXML, nifi.Version{Major: 1, Minor: 23}
	from.Root.Variables = entries("db.password", password, "db.host", "db.example")
	from.Root.Services = []nifi.Component{component("db", "DBCPConnectionPool",
		"Database Connection URL", "jdbc:postgresql://${db.host}/shop", "Database User", "app", "Password", "${db.password}")}
	return from
}

func TestAPasswordInAVariableBecomesASecret(t *testing.T) {
	const password = "hunter$2#{x}"
	c := convert(t, withVariables(password)).finds().lacks("hunter").notes(`is now the secret parameter "db.password"`).
		has("db.password: {env: DB_PASSWORD}", `Password: "#{db.password}"`, "db.host: db.example")
	if c.Secrets["db.password"] != password {
		t.Errorf("secrets: %v", c.Secrets)
	}
}

func TestAVariableStaysWhereASecretCouldNotDoItsWork(t *testing.T) {
	for _, read := range []string{"${db.password}", "${'db.${kind}'}", "${template:evaluateELString()}"} {
		convert(t, withVariables("hunter2", tagger("tag", read))).has("db.password: hunter2", "Password: ${db.password}").notes("in plain text")
	}
	convert(t, withVariables("a${b}")).has("db.password: a${b}", "Password: ${db.password}")

	from := withVariables("hunter2")
	from.Root.Services[0].Properties[2].Value = "${db.password:trim()}"
	convert(t, from).has("db.password: hunter2").notes("in plain text")
}

func TestEachGroupsVariableIsItsOwnSecret(t *testing.T) {
	from, inner := withVariables("outer-one"), withVariables("inner-one").Root
	inner.Part, inner.Processors, inner.Connections, inner.Services[0].Part = part("inner"), nil, nil, part("other")
	from.Root.Groups = []nifi.Group{inner}
	c := convert(t, from).lacks("outer-one", "inner-one").has(`Password: "#{db.password}"`, `Password: "#{db.password-2}"`)
	if c.Secrets["db.password"] != "outer-one" || c.Secrets["db.password-2"] != "inner-one" {
		t.Errorf("secrets: %v", c.Secrets)
	}
}

func TestAPasswordThatMustStayInAURLIsPointedOut(t *testing.T) {
	convert(t, fed(tagger("tag", "https://app:hunter2@shop.example/"))).finds().notes("a URL with a password is in plain text")
}
