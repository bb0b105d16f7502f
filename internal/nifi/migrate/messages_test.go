package migrate

import "testing"

func TestAnMQTTDemarcatorBecomesTheTextThatItMatched(t *testing.T) {
	for written, want := range map[string]string{`\r\n`: "\r\n", `\|;`: "|;", "\n": "\n", `\s+`: "", `a|b`: "", `\`: ""} {
		r := migrated(component("processors.mqtt.PublishMQTT", "1.28.1", "message-demarcator="+written))
		if want != "" {
			wantProperties(t, r, "Message Demarcator="+want)
		} else if got := propertiesOf(r.Unsupported); got != "Message Demarcator" {
			t.Errorf("%s gave %v", written, r.Unsupported)
		}
	}
}

func TestImportedMessageStepsKeepNiFisDefaults(t *testing.T) {
	wantProperties(t, migrated(component("processors.mqtt.ConsumeMQTT", "2.11.0")), "Session State=true", "Quality of Service=0")
	wantProperties(t, migrated(component("processors.standard.ExecuteStreamCommand", "2.11.0")), "Time Limit=-1")
}

func TestMiNiFiCppsPublishMQTT(t *testing.T) {
	r := migrated(component("minifi.processors.PublishMQTT", "", "Broker URI=h:1883", "Topic=t", "MQTT Version=5.0", "Keep Alive Interval=5 sec"))
	wantProperties(t, r, "Broker URI=tcp://h:1883", "MQTT Specification Version=5", "Connection Timeout=10", "Keep Alive=5", "Topic=t", "Quality of Service=0")
}
