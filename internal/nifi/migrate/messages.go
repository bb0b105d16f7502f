package migrate

import "strings"

// messageFamily has commands, TailFile, MQTT and e-mail.
func messageFamily() family {
	command := []rule{
		otherwise("Time Limit", "-1"),
		when(not(anySet("Inherited Variables")), differs("Inherited Variables",
			"the command gets only PATH, HOME, the locale and the like from Weir's environment; name any other variable here")),
		environmentExpressions,
	}
	const ownQueue = "Weir's own queue holds what the broker has not confirmed"
	return family{
		packages: []string{"processors.mqtt"},
		rules: map[string][]rule{
			"ExecuteProcess": command,
			"ExecuteStreamCommand": append([]rule{
				when(hasExpression("Command Arguments"), differs("Command Arguments", "what an expression gives stays within one argument, where NiFi would split it")),
			}, command...),
			"TailFile": {
				needless("Preallocated Buffer Size", "Weir sizes its own buffers"),
				needless("State File", "Weir keeps the position in its own data folder"),
				when(is("Tailing Mode", "Single file"), position(viewState+"OFFSET is the value of file.0.position.", "OFFSET")),
				when(is("Tailing Mode", "Multiple files"), position("NiFi keeps a position for each file. Let it read to their ends, and stop what writes them.", "end")),
			},
			"ConsumeMQTT": {
				otherwise("Session State", "true"), otherwise("Quality of Service", "0"),
				when(func(j *job) bool { return j.is("Session State", "true") || j.is("Quality of Service", "0") },
					differs("Session State", "as in NiFi, messages are lost while it is not connected; false and a Quality of Service of 1 keep them")),
			},
			"PublishMQTT": {needless("Session State", ownQueue), needless("Session Expiry Interval", ownQueue), plainDemarcator},
			"PutEmail": {
				otherwise("Subject", "Message from NiFi"), otherwise("SMTP X-Mailer Header", "NiFi"),
				when(func(j *job) bool { return hasExpression("Message")(j) && !j.is("Content Type", "text/plain") }, otherwise("Escape HTML", "false")),
				when(hasExpression("To", "CC", "BCC", "Reply-To"), differs("Address Lists in Expressions",
					"an expression gives one address; set this to true if one may give several, as in NiFi")),
				when(hasExpression("SMTP Password"), differs("SMTP Password", "its expression reads variables, and no attributes")),
			},
		},
	}
}

func hasExpression(properties ...string) condition {
	return func(j *job) bool {
		for _, name := range properties {
			if strings.Contains(j.text(name), "${") {
				return true
			}
		}
		return false
	}
}

func environmentExpressions(j *job) {
	for _, p := range j.Properties {
		if j.Declared.Property(p.Name) == nil && !strings.HasPrefix(p.Name, "command.argument.") && strings.Contains(p.Value, "${") {
			j.note(p.Name, "Weir evaluates the expression in this variable, where NiFi passes its text")
		}
	}
}

// plainDemarcator turns what NiFi reads as a regular expression into the text that it matches.
func plainDemarcator(j *job) {
	const syntax = `\.[]{}()*+?^$|`
	p := j.given("Message Demarcator")
	if p == nil || varies(p.Value) {
		return
	}
	var text strings.Builder
	for rest := p.Value; rest != ""; rest = rest[1:] {
		c, escaped := rest[0], rest[0] == '\\' && len(rest) > 1
		if escaped {
			rest = rest[1:]
			c = rest[0]
		}
		if control := strings.IndexByte("nrt", c); escaped && control >= 0 {
			c = "\n\r\t"[control]
		} else if escaped != strings.Contains(syntax, rest[:1]) {
			j.block("Message Demarcator", "NiFi reads it as a regular expression, and Weir as plain text")
			return
		}
		text.WriteByte(c)
	}
	p.Value = text.String()
}

// cppPublishMQTT is MiNiFi C++'s. Its other settings, such as those of TLS, are refused by name.
func cppPublishMQTT() class {
	return class{rules: []rule{
		changed("MQTT Version", "3.x AUTO", "0", "3.1.0", "3", "3.1.1", "4", "5.0", "5"), renamed("MQTT Version", "MQTT Specification Version"),
		renamed("Retain", "Retain Message"), renamed("Last Will QoS", "Last Will QoS Level"), renamed("Keep Alive Interval", "Keep Alive"),
		otherwise("Quality of Service", "0"), otherwise("Connection Timeout", "10"),
		func(j *job) {
			if p := j.given("Broker URI"); p != nil && !varies(p.Value) && !strings.Contains(p.Value, "://") {
				p.Value = "tcp://" + p.Value
			}
			for _, name := range []string{"Connection Timeout", "Keep Alive"} {
				if p := j.given(name); p != nil {
					p.Value = strings.TrimSuffix(p.Value, " sec")
				}
			}
		},
	}}
}
