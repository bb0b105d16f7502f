package migrate

import "testing"

func TestListenersStayWhereNiFiHadThem(t *testing.T) {
	const standard, everywhere = "processors.standard.", "Listen Address=0.0.0.0"
	wantProperties(t, migrated(component(standard+"ListenHTTP", "2.11.0", "Listening Port=81")), "Listening Port=81", everywhere)
	wantProperties(t, migrated(component(standard+"HandleHttpRequest", "1.28.1", "Hostname=localhost")), "Hostname=localhost")
	wantProperties(t, migrated(component(standard+"HandleHttpRequest", "1.28.1", "Hostname= ")), "Hostname= ", everywhere)
	wantProperties(t, migrated(component(standard+"ListenSyslog", "1.28.1", "Port=514", "socket-keep-alive=true")), "UDP Port=514", everywhere)

	r := migrated(component(standard+"ListenSyslog", "1.28.1", "Protocol=TCP", "Port=514", "Local Network Interface=eth0", "Max Number of TCP Connections=9"))
	wantProperties(t, r, "Protocol=TCP", "TCP Port=514", "Local Network Interface=eth0")
	if len(r.Notes) != 1 || len(problems(r)) > 0 {
		t.Errorf("it has the notes %v and the problems %q", r.Notes, problems(r))
	}
}
