package migrate

import "strings"

// listenerFamily has the components that wait for clients.
func listenerFamily() family {
	leftOut := func(property string) condition { return func(j *job) bool { return j.given(property) == nil } }
	// NiFi listens on every address unless a property of its own names one.
	everyAddress := func(own string) rule {
		return when(func(j *job) bool { return leftOut("Listen Address")(j) && strings.TrimSpace(j.text(own)) == "" },
			always("Listen Address", "0.0.0.0"),
			differs("Listen Address", "it listens for other machines, as in NiFi; remove the property if only this one uses it"))
	}
	boundsBodies := when(leftOut("Maximum Request Size"),
		differs("Maximum Request Size", "a body of more than 1 GB is refused unless this is raised; NiFi has no limit"))
	return family{
		packages: []string{"http"},
		rules: map[string][]rule{
			"ListenHTTP":        {everyAddress(""), boundsBodies},
			"HandleHttpRequest": {everyAddress("Hostname"), boundsBodies},
			"ListenSyslog": {
				when(anySet("Port"), when(is("Protocol", "TCP"), renamed("Port", "TCP Port")), when(anySet("Port"), renamed("Port", "UDP Port"))),
				usual("Port", ""),
				everyAddress("Local Network Interface"),
				needless("Max Number of TCP Connections", "it only sets how many threads NiFi uses", "2"),
				needless("Worker Threads", "it only sets how many threads NiFi uses", "2"),
				needless("socket-keep-alive", "keep-alive is always on", "false", "true"),
				needless("Socket Keep Alive", "keep-alive is always on", "false", "true"),
			},
		},
		nearest: map[string]replacement{
			"ListenTCP":   "[ListenSyslog] over TCP, with Parse Messages set to false",
			"ListenUDP":   "[ListenSyslog], with Parse Messages set to false",
			"ParseSyslog": "[ListenSyslog], which parses what it receives, or a [GrokReader]",
		},
	}
}
