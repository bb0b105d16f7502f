package mqtt

import (
	"crypto/tls"
	"fmt"
	"strings"
	"testing"
	"time"

	paho3 "github.com/eclipse/paho.mqtt.golang"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/connectortest"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

type bed struct {
	testserver.Broker
	t       *testing.T
	version string
}

func (b bed) settings(own ...sdktest.Setting) []sdktest.Setting {
	common := props{"Broker URI": "tcp://" + b.Address, "Username": b.User, "Password": b.Password, "MQTT Specification Version": b.version}
	var others []sdktest.Setting
	for _, setting := range own {
		if more, ok := setting.(props); !ok {
			others = append(others, setting)
		} else {
			for name, value := range more {
				common[name] = value
			}
		}
	}
	return append(others, common)
}

// consumer has subscribed.
func (b bed) consumer(own ...sdktest.Setting) *sdktest.Runner {
	r := sdktest.Start(b.t, sdk.Source[ConsumeMQTT](), b.settings(append([]sdktest.Setting{props{"Topic Filter": b.Topic + "/#"}}, own...)...)...)
	r.Run().WantNothing()
	return r
}

func (b bed) publisher(own ...sdktest.Setting) *sdktest.Runner {
	return sdktest.Start(b.t, sdk.Sink[PublishMQTT](), b.settings(append([]sdktest.Setting{props{"Topic": b.Topic + "/a"}}, own...)...)...)
}

// produce is another client than Weir's.
func (b bed) produce(payload string) error {
	c := paho3.NewClient(paho3.NewClientOptions().AddBroker(b.Address).SetUsername(b.User).SetPassword(b.Password).SetAutoReconnect(false))
	token := c.Connect()
	if token.Wait(); token.Error() == nil {
		defer c.Disconnect(1000)
		token = c.Publish(b.Topic+"/a", 1, false, payload)
		token.Wait()
	}
	return token.Error()
}

func contents(r *sdktest.Result) (all []string) {
	for _, f := range r.Files("Message") {
		all = append(all, f.Content)
	}
	return all
}

func awaitCount(live *sdktest.Live, count int) *sdktest.Result {
	return live.Await(func(r *sdktest.Result) bool { return len(r.Files("Message")) >= count })
}

func mentions(t *testing.T, text any, part string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(text), part) {
		t.Errorf("%.500q lacks %q", text, part)
	}
}

func inBothVersions(t *testing.T, test func(*testing.T, bed)) {
	t.Parallel()
	for _, version := range []string{"0", "5"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(t, bed{testserver.Mosquitto(t), t, version})
		})
	}
}

func suites(t *testing.T, version string) {
	t.Run("source", func(t *testing.T) {
		connectortest.Sources(t, func(t *testing.T) connectortest.Source {
			b := bed{testserver.Mosquitto(t), t, version}
			return connectortest.Source{
				Component: sdk.Source[ConsumeMQTT](), Settings: b.settings(props{"Topic Filter": b.Topic + "/+"}), Relationship: "Message",
				Produce: b.produce, Delivery: connectortest.AtLeastOnce, Server: testserver.Control(t, "mosquitto"),
			}
		})
	})
	t.Run("sink", func(t *testing.T) {
		connectortest.Sinks(t, func(t *testing.T) connectortest.Sink {
			b := bed{testserver.Mosquitto(t), t, version}
			reader := b.consumer()
			var stored []string
			return connectortest.Sink{
				Component: sdk.Sink[PublishMQTT](), Settings: b.settings(props{"Topic": b.Topic + "/${to}"}),
				Good:   func(item string) sdktest.File { return sdktest.File{Content: item} },
				Bad:    sdktest.File{Content: "bad", Attributes: map[string]string{"to": "#"}},
				Server: testserver.Control(t, "mosquitto"),
				Stored: func() []string {
					stored = append(stored, contents(reader.Run())...)
					return stored
				},
			}
		})
	})
}

func TestTheSuitesInVersion3(t *testing.T) {
	testserver.Slow(t)
	suites(t, "4")
}

func TestOnlyWhatIsSavedIsAcknowledged(t *testing.T) {
	inBothVersions(t, func(t *testing.T, b bed) {
		r := b.consumer()
		b.publisher().Put("1").Put("2").Run()
		r.Run(sdktest.CrashBeforeCommit).WantNothing()
		r.Run().Want("Message", "1", "2")
		r.Restart().Run().WantNothing()
	})
}

func TestTheSuitesInVersion5(t *testing.T) {
	testserver.Slow(t)
	suites(t, "5")
}

func TestABacklogKeepsItsOrderUnderBackPressure(t *testing.T) {
	inBothVersions(t, func(t *testing.T, b bed) {
		var lines []string
		for i := range 600 {
			lines = append(lines, fmt.Sprint(i))
		}
		r := b.consumer(props{"Quality of Service": 2, "Max Queue Size": 15, "Keep Alive": 1}, sdktest.Limit(5))
		p := b.publisher(props{"Quality of Service": "${qos}", "Message Demarcator": "||"})
		p.Put(strings.Join(lines[:300], "||"), "qos", "1").Run()
		release := r.Block()
		live := r.Go()
		time.Sleep(2500 * time.Millisecond) // longer than the broker waits for a sign of life
		release()
		awaitCount(live, 300).Want("Message", lines[:300]...)
		p.Put("||"+strings.Join(lines[300:], "||")+"||||", "qos", "2").Run()
		awaitCount(live, 300).Want("Message", lines[300:]...)
		if strings.Contains(r.Log(), "closed the connection") {
			t.Error("the connection did not last")
		}
	})
}

func TestAttributesAndRetainedMessages(t *testing.T) {
	inBothVersions(t, func(t *testing.T, b bed) {
		b.publisher(props{"Retain Message": true}).Put("kept").Run()
		r := sdktest.Start(t, sdk.Source[ConsumeMQTT](), b.settings(props{"Topic Filter": b.Topic + "/a"})...)
		a := r.Run().Want("Message", "kept").One("Message").Attributes
		mentions(t, []string{a["mqtt.topic"], a["mqtt.topic.segment.1"], a["mqtt.qos"], a["mqtt.isRetained"], a["mqtt.broker"]}, b.Topic+"/a a 1 true tcp://"+b.Address)
		r.Run().WantNothing()

		r.Configure(b.settings(props{"Topic Filter": b.Topic + "/b", "Message Demarcator": "+"})...).Run().WantNothing()
		b.publisher(props{"Topic": b.Topic + "/${to}"}).Put("old", "to", "a").Put("1", "to", "b").Put("2", "to", "b").Run()
		mentions(t, "<"+strings.Join(contents(r.Run()), "+")+">", "<1+2>")
	})
}

func TestRecords(t *testing.T) {
	t.Parallel()
	b := bed{testserver.Mosquitto(t), t, "5"}
	records := props{
		"Record Reader": sdktest.Service(sdk.Service[records.JsonTreeReader]()),
		"Record Writer": sdktest.Service(sdk.Service[records.JsonRecordSetWriter](), props{"Output Grouping": "output-oneline"}),
	}
	r := b.consumer(records, props{"Group ID": "g"})
	b.publisher(records).Put("{\"n\":1,\"_topic\":\"forged\"}\n{broken\n{\"m\":\"x\"}\n").Run().Want("failure", "{broken")
	b.publisher().Put("not JSON").Run()
	result := r.Run().Want("parse.failure", "not JSON")
	got := strings.Join(contents(result), "\n")
	mentions(t, got, fmt.Sprintf(`"_topic":"%s/a","_topicSegments":["%[1]s","a"],"_qos":1,"_isDuplicate":false,"_isRetained":false}`, b.Topic))
	if !strings.Contains(got, `"n":1`) || !strings.Contains(got, `"m":"x"`) || strings.Contains(got, "forged") {
		t.Errorf("got %s", got)
	}
}

type trust struct{ config *tls.Config }

func (s trust) TLSConfig() *tls.Config { return s.config.Clone() }

func TestTransports(t *testing.T) {
	inBothVersions(t, func(t *testing.T, b bed) {
		r := b.consumer(props{"Broker URI": "tcp://" + testserver.FreeAddress(t) + ", " + b.WebSocket})
		b.publisher(props{"Broker URI": b.TLS, "SSL Context Service": trust{testserver.Certs(t).ClientTLS(t)}}).Put("secure").Run()
		b.publisher(props{"MQTT Specification Version": "3"}).Put("oldest").Run()
		r.Run().Want("Message", "secure", "oldest")
	})
}

func TestWrongSettingsFailNoData(t *testing.T) {
	inBothVersions(t, func(t *testing.T, b bed) {
		wrong := map[string]props{"uthori": {"Password": "wrong"}, "certificate": {"Broker URI": b.TLS}}
		if b.version == "5" {
			wrong["does not allow"] = props{"Topic": "forbidden/a"}
		}
		for cause, settings := range wrong {
			result, err := b.publisher(settings, sdktest.GiveUp(time.Hour)).Put("good").Try()
			mentions(t, err, cause)
			result.WantNothing()
		}
		mentions(t, b.publisher(props{"Password": "wrong"}).Verify(), "uthori")
	})
}

func TestAMessageThatIsTooLargeFailsAlone(t *testing.T) {
	inBothVersions(t, func(t *testing.T, b bed) {
		result := b.publisher(sdktest.GiveUp(time.Minute)).Put("1").Put(strings.Repeat("x", 5<<20)).Put("2").Run().Want("success", "1", "2")
		mentions(t, result.One("failure").Reason, "too large")
	})
}

func TestAStalledBroker(t *testing.T) {
	inBothVersions(t, func(t *testing.T, b bed) {
		proxy := testserver.NewProxy(t, b.Address)
		through := props{"Broker URI": "tcp://" + proxy.Addr(), "Connection Timeout": 2, "Keep Alive": 2}
		c, p := b.consumer(through), b.publisher(through)
		consuming, publishing := c.Go(), p.Put("1").Go()
		awaitCount(consuming, 1)
		proxy.Stall()
		p.Put("2")
		publishing.Await(func(*sdktest.Result) bool {
			return strings.Contains(p.Log(), "WARN") && strings.Contains(c.Log(), "WARN")
		})
		proxy.Resume()
		consuming.Await(func(r *sdktest.Result) bool { return strings.Contains(fmt.Sprint(contents(r)), "2") })
	})
}

func TestTheLastWill(t *testing.T) {
	inBothVersions(t, func(t *testing.T, b bed) {
		proxy, live := testserver.NewProxy(t, b.Address), b.consumer().Go()
		b.publisher(props{"Broker URI": "tcp://" + proxy.Addr(), "Last Will Message": "gone", "Last Will Topic": b.Topic + "/will"}).Put("here").Go()
		awaitCount(live, 1).Want("Message", "here")
		proxy.Cut()
		live.Await(func(r *sdktest.Result) bool { return strings.Contains(fmt.Sprint(contents(r)), "gone") })
	})
}

func TestSettingsAreChecked(t *testing.T) {
	for part, settings := range map[string][2]string{"must be like": {"host:1883", "a"}, "must not hold": {"tcp://u:p@h", "a"}, "wildcard": {"tcp://h", "a/#/b"}} {
		_, err := sdktest.Check(sdk.Source[ConsumeMQTT](), props{"Broker URI": settings[0], "Topic Filter": settings[1]})
		mentions(t, err, part)
	}
}

func TestARetryGoesOnWhereItFailed(t *testing.T) {
	t.Parallel()
	b := bed{testserver.Mosquitto(t), t, "4"}
	c, records := b.consumer(), props{
		"Record Reader": sdktest.Service(sdk.Service[records.JsonTreeReader]()),
		"Record Writer": sdktest.Service(sdk.Service[records.JsonRecordSetWriter](), props{"Output Grouping": "output-oneline"}),
		"Topic":         b.Topic + "/a",
	}
	p := b.publisher(records, props{"Failure Scope": "flowfile"}).Put("{\"n\":1}\n{broken\n{\"n\":2}\n")
	mentions(t, p.Run().One("failure").Attributes, ".mqtt.publish.failed.index:1")
	p.Configure(b.settings(records)...).RetryFailures().Run().Want("failure", "{broken").One("success")
	c.Run().Want("Message", `{"n":1}`, `{"n":2}`)
}
