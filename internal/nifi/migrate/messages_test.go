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
