package export_test

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/lang/expr"
)

func TestNoSecretIsInTheFile(t *testing.T) {
	f := parse(t, `
parameters:
  plain: hunter2
  fallback: {env: DB_PW, value: hunter2}
  marked: {secret: true, value: hunter2}
  address: mysql://app:hunter2@db/shop
  both: {env: BOTH}
  behind: hunter2
  inner: mysql://app:hunter2@db/shop
  reads: "${deep}"
  template: "mysql://app:${deeper}@db/shop"
variables:
  pw: hunter2
  url: postgres://app:hunter2@db/shop
  unused: "jdbc:mysql://app:hunter2@db/shop?password=hunter2"
  chain: "#{behind}"
  far: "#{inner}"
  deep: hunter2
  deeper: hunter2
services:
  a: {type: DBCPConnectionPool, properties: {Database Connection URL: "mysql://app:hunter2@db/shop", SENSITIVE.sslpassword: hunter2}}
  b: {type: DBCPConnectionPool, properties: {Database Connection URL: "jdbc:mysql://db/shop?password=hunter2", Password: hunter2}}
  c: {type: DBCPConnectionPool, properties: {Database Connection URL: "#{address}", Password: "#{plain}"}}
  d: {type: DBCPConnectionPool, properties: {Password: "${pw}", Database User: "#{marked}"}}
  e: {type: DBCPConnectionPool, properties: {Password: "hunter2#{fallback}"}}
  f: {type: DBCPConnectionPool, properties: {Database User: "#{both}", Password: "#{both}"}}
  g: {type: com.acme.Client, properties: {API Key: hunter2, Client Secret: "${literal('hunter2')}", Access Token: "${x}hunter2"}}
  h: {type: DBCPConnectionPool, properties: {Database Connection URL: "${url}"}}
  i: {type: DBCPConnectionPool, properties: {Database Connection URL: "${far}", Password: "${chain}"}}
  # was mysql://app:hunter2@db/shop
  j:
    type: DBCPConnectionPool
    properties:
      # Password: hunter2
      Database Connection URL: "#{template}" # with ?password=hunter2
      Password: "#{reads}"
processors:
  read: {type: ConsumeKafka, properties: {sasl.password: hunter2, sasl.jaas.config: hunter2}}
`)
	definition, _ := write(t, f)
	if at := strings.Index(string(definition), "hunter2"); at >= 0 {
		t.Errorf("a secret is in the file: %s", definition[at-200:at+20])
	}
	read, _ := exported(t, string(flow.Marshal(imported(t, definition).Flow)))
	sensitive := map[string]bool{}
	for _, p := range read.Contexts[0].Parameters {
		sensitive[p.Name] = p.Sensitive
	}
	for _, service := range read.Root.Services {
		for _, p := range service.Properties {
			for _, name := range expr.Parameters(p.Value) {
				if is, declared := sensitive[name]; !declared || is != p.Sensitive || is && p.Value != "#{"+name+"}" {
					t.Errorf("NiFi would refuse %+v of %s", p, service.Name)
				}
			}
		}
	}
}

func TestWhatOnlySoundsSecretStays(t *testing.T) {
	f := parse(t, `
variables: {sample: "ftp://anonymous:guest@host"}
processors:
  # The password: ask for it.
  # Password: "#{password}"
  tag: {type: UpdateAttribute, properties: {link: "${sample}"}}
  call: {type: com.acme.Call, properties: {Authorization: "Bearer ${token:trim()}", Use Password: "false"}}
`)
	definition, _ := write(t, f)
	same(t, string(flow.Marshal(imported(t, definition).Flow)), string(flow.Marshal(f)))
}

func TestAPasswordInProseIsReported(t *testing.T) {
	_, report := write(t, parse(t, `
description: Reads postgres://app:hunter2@db/shop.
processors:
  # Password: hunter2
  log: {type: LogMessage}
`))
	wantFindings(t, report.Notes, ":", "log:")
}
