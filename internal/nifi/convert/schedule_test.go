package convert

import (
	"testing"

	"github.com/weirflow/weir/internal/lang/cron"
	"github.com/weirflow/weir/internal/nifi"
)

func TestSchedules(t *testing.T) {
	for _, c := range []struct {
		major                  int
		strategy, period, want string
	}{
		{2, "TIMER_DRIVEN", "0 sec", "0 sec"}, // by default it would rest a minute
		{2, "TIMER_DRIVEN", "365000 days", "36500 days"},
		{1, "CRON_DRIVEN", "0 0 2 ? * 2", "0 0 2 ? * 2"},
		{2, "CRON_DRIVEN", "0 0 2 ? * 2", "0 0 2 ? * TUE"},
		{1, "PRIMARY_NODE_ONLY", "5 min", "5 min primary: true"},
	} {
		from := fed(tagger("tag", "x"))
		from.Version.Major, from.Root.Processors[0].Strategy, from.Root.Processors[0].Period = c.major, c.strategy, c.period
		convert(t, from).finds().has("schedule: " + c.want + " routes: {success: tag}")
	}

	get, event := processor("get", "GetFile", "Input Directory", "in"), tagger("tag", "x")
	event.Strategy, event.Period, event.Tasks = "EVENT_DRIVEN", "5 sec", 0
	convert(t, definition(nifi.Group{Processors: []nifi.Processor{get, event}, Connections: []nifi.Connection{connection("get", "tag", "success")}})).
		finds().lacks("schedule", "workers")

	both := fed(tagger("tag", "x"))
	both.Root.Processors[0].Strategy, both.Root.Processors[0].Period = "CRON_DRIVEN", "0 0 0 13 * 5"
	convert(t, both).finds("unsupported make: both a day and a weekday")
	both.Root.Processors[0].Disabled = true
	convert(t, both).finds("unsupported make: both a day and a weekday")
}

func TestSpringWeekdays(t *testing.T) {
	for spring, want := range map[string]string{
		"*": "*", "?": "?", "mon-fri": "mon-fri", "0": "SUN", "7": "SUN", "1-5": "MON-FRI", "6-7": "SAT-SUN", "0,3": "SUN,WED", "0-7": "*",
		"5L": "FRIL", "5#2": "FRI#2", "*/2": "MON,WED,FRI,SUN", "0/3": "SUN,WED,SAT", "MON-FRI/2": "MON,WED,FRI", "SUN-THU/2": "SUN,TUE,THU",
	} {
		got := fromSpring("0 0 2 * * " + spring)
		if _, err := cron.Parse(got); err != nil || got != "0 0 2 * * "+want {
			t.Errorf("%s: got %q (%v), want %s", spring, got, err, want)
		}
	}
	if got := fromSpring("@midnight"); got != "@daily" {
		t.Errorf("@midnight: got %q", got)
	}
}

func TestTasksBecomeWorkersWhereTheyHaveAnEffect(t *testing.T) {
	from := fed(tagger("tag", "x"))
	from.Root.Processors[0].Tasks, from.Root.Processors[1].Tasks = 2, 4
	convert(t, from).finds().notes("one worker").has("workers: 4").lacks("workers: 2")

	from = fed(ending(processor("put", "PutSQL", "JDBC Connection Pool", "db", "Support Fragmented Transactions", "false"), "success", "failure", "retry"))
	from.Root.Services = []nifi.Component{component("db", "DBCPConnectionPool", "Database Connection URL", "jdbc:postgresql://db.example/shop")}
	from.Root.Processors[1].Tasks = 3
	convert(t, from).finds().has("workers: 3 key: ${uuid} routes: {retry: drop, failure: drop}")

	from = fed(ending(processor("call", "InvokeHTTP", "HTTP URL", "http://example.com"), "Original", "Response", "Retry", "No Retry", "Failure"))
	from.Root.Processors[1].Tasks = 3
	convert(t, from).finds().has("workers: 3 key: ${uuid}")
}

func TestRetries(t *testing.T) {
	for want, edit := range map[string]func(*nifi.Processor){
		"attempts: 10, backoff: 30 sec, max-backoff: 10 mins}":           func(*nifi.Processor) {},
		"attempts: 2, backoff: 1 sec, max-backoff: 10 mins}":             func(p *nifi.Processor) { p.Retries, p.Backoff = 2, "YIELD_PROCESSOR" },
		"attempts: 10, backoff: 10 sec}":                                 func(p *nifi.Processor) { p.MaxBackoff = "10 sec" },
		"attempts: 10, backoff: 1 ms, max-backoff: 1 ms} penalty: 0 sec": func(p *nifi.Processor) { p.Penalty = "0 sec" },
	} {
		p := splitter("split", "original", "failure")
		p.Retried = []string{"failure"}
		edit(&p)
		convert(t, fed(p)).finds().has("retry: {on: [failure], " + want)
	}
	from := fed(tagger("tag", "x"))
	from.Root.Processors[0].Retried = []string{"success"}
	convert(t, from).finds().lacks("retry").notes("no effect on a source")
}

func TestASpringCronLosesTheFieldThatRulesOutNothing(t *testing.T) {
	for spring, want := range map[string]string{
		"1 * 1-7": "1 * ?", "L * SUN-SAT": "L * ?", "*/2 * */1": "*/2 * ?", "1-31 * 1": "? * MON", "1/1 * 5": "? * FRI", "1-30 * 1-6": "1-30 * MON-SAT",
	} {
		if got := fromSpring("0 0 2 " + spring); got != "0 0 2 "+want {
			t.Errorf("%s: got %q, want %s", spring, got, want)
		}
	}
}

func TestASpringStepThatIsTooLongIsItsStart(t *testing.T) {
	for spring, want := range map[string]string{"0 */60 * * * ?": "0 0 * * * ?", "5/60 0 3/24 * * ?": "5 0 3 * * ?", "0 */59 */23 * * ?": "0 */59 */23 * * ?"} {
		if got := fromSpring(spring); got != want {
			t.Errorf("%s: got %q, want %s", spring, got, want)
		}
	}
}

func TestACronThatIsAPeriodDoesNotBecomeATimer(t *testing.T) {
	from := fed(tagger("tag", "x"))
	from.Root.Processors[0].Strategy, from.Root.Processors[0].Period = "CRON_DRIVEN", "0 sec"
	convert(t, from).finds("need make: is a period").has("placeholder: its schedule was not valid in NiFi")
}
