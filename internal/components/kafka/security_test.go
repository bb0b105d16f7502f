package kafka

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/tls"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func trusting(t *testing.T, presenting bool) props {
	certs := testserver.Certs(t)
	stores := props{"Truststore Filename": certs.CA}
	if presenting {
		stores["Keystore Filename"], stores["Private Key Filename"] = certs.ClientCert, certs.ClientKey
	}
	return props{"SSL Context Service": sdktest.Service(sdk.Service[tls.StandardSSLContextService](), stores)}
}

func listener(address, protocol string, more ...props) props {
	return merge(props{"Kafka Brokers": address, "Security Protocol": protocol}, more...)
}

func account(mechanism, password string) props {
	return props{"SASL Mechanism": mechanism, "Username": testserver.KafkaUser, "Password": password}
}

func TestEveryListener(t *testing.T) {
	t.Parallel()
	const password = testserver.KafkaPassword
	for name, settings := range map[string]props{
		"TLS":           listener(testserver.KafkaTLS(t), "SSL", trusting(t, false)),
		"mutual TLS":    listener(testserver.KafkaMutualTLS(t), "SSL", trusting(t, true)),
		"PLAIN":         listener(testserver.KafkaSASL(t), "SASL_PLAINTEXT", account("PLAIN", password)),
		"SCRAM-SHA-256": listener(testserver.KafkaSASL(t), "SASL_PLAINTEXT", account("SCRAM-SHA-256", password)),
		"SCRAM and TLS": listener(testserver.KafkaSASLOverTLS(t), "SASL_SSL", account("SCRAM-SHA-512", password), trusting(t, false)),
	} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, 1)
			b.publisher(settings).Put("a").Run().Want("success", "a")
			b.awaitStable(2)
			consumer := b.consumer(b.service(settings, props{"Bootstrap Servers": nil}))
			b.must(consumer.Verify())
			consumer.Run().Want("success", "a")
		})
	}
}

func TestAWrongSecuritySettingIsNamed(t *testing.T) {
	t.Parallel()
	const wrong = "not-the-password"
	for name, c := range map[string]struct {
		settings props
		says     string
		stops    bool // at once, since waiting cannot help
	}{
		"PLAIN password":  {listener(testserver.KafkaSASL(t), "SASL_PLAINTEXT", account("PLAIN", wrong)), `"Password"`, true},
		"SCRAM password":  {listener(testserver.KafkaSASL(t), "SASL_PLAINTEXT", account("SCRAM-SHA-512", wrong)), `"Password"`, true},
		"needless SASL":   {listener(testserver.RealKafka(t), "SASL_PLAINTEXT", account("PLAIN", wrong)), `"Security Protocol"`, true},
		"unknown issuer":  {listener(testserver.KafkaTLS(t), "SSL"), `"SSL Context Service"`, true},
		"no certificate":  {listener(testserver.KafkaMutualTLS(t), "SSL", trusting(t, false)), `"SSL Context Service"`, false},
		"missing TLS":     {listener(testserver.KafkaTLS(t), "PLAINTEXT"), `"Security Protocol"`, false},
		"needless TLS":    {listener(testserver.RealKafka(t), "SSL"), `"Security Protocol"`, false},
		"missing sign-in": {listener(testserver.KafkaSASL(t), "PLAINTEXT"), `"Security Protocol"`, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := &bed{t: t, topic: "unreached"}
			for _, r := range []*sdktest.Runner{
				sdktest.Start(t, sdk.Source[ConsumeKafka](), b.consuming(c.settings), sdktest.GiveUp(1)),
				sdktest.Start(t, sdk.Sink[PublishKafka](), b.publishing(c.settings), sdktest.GiveUp(1)).Put("a"),
			} {
				result, err := r.Try()
				result.WantNothing()
				if wantText(t, err, c.says); err == nil {
					continue
				}
				if c.stops && strings.Contains(err.Error(), "gave up") || strings.Contains(err.Error()+r.Log(), wrong) {
					t.Errorf("it waited, or showed the password: %v", err)
				}
			}
		})
	}
}
