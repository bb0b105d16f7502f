package flow

import (
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/plan"
)

const soundSteps = "  read: {type: Read, routes: {success: z}}\n  z: {type: Write}\n"

func strictly(t *testing.T, body string, groups ...string) (*plan.Plan, string) {
	t.Helper()
	options := testOptions(t)
	options.Groups = groups
	compiled, problems := Compile(mustParse(t, "weir: 1\nname: x\n"+body), options)
	var lines []string
	for _, p := range problems {
		p.Line = 0
		lines = append(lines, p.String())
	}
	if (compiled == nil) != (problems.Errors() > 0) {
		t.Errorf("%s\nthe plan is %v, with %v", body, compiled, problems)
	}
	return compiled, strings.Join(lines, "\n")
}

func running(p *plan.Plan) (ids []string) {
	for _, s := range p.Steps {
		if !s.Disabled {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

func TestAMistakeInWhatIsDisabledIsAWarning(t *testing.T) {
	for body, want := range map[string]string{
		"processors:\n  a: {type: Nothing, disabled: true}\n":                                                                         "warning: a: before it can be enabled: ",
		"processors:\n  a: {type: Edit, disabled: true}\n":                                                                            `warning: a: before it can be enabled: relationship "success" needs a route`,
		"groups: {g: {disabled: true, processors: {a: {type: Write, workers: many}}}}\nprocessors:\n":                                 `warning: g/a: before it can be enabled: "workers"`,
		"groups: {g: {disabled: true, intake: two}}\nprocessors:\n":                                                                   `warning: g: before it can be enabled: "intake"`,
		"groups: {g: {disabled: true, services: {db: {type: Database}}}}\nprocessors:\n":                                              "warning: g/db: before it can be enabled: ",
		"parameters: {p: }\nprocessors:\n  a: {type: Write, disabled: true, penalty: '#{p}'}\n":                                       `warning: only disabled parts use it, but parameter "p" has no value`,
		"services: {db: {type: Database, disabled: true}}\nprocessors:\n  a: {type: Write, disabled: true, properties: {Pool: db}}\n": "warning: db: before it can be enabled: ",
	} {
		compiled, problems := strictly(t, body+soundSteps)
		if !strings.HasPrefix(problems, want) || strings.Contains(problems, "\n") || compiled == nil {
			t.Errorf("%s\ngave %s", body, problems)
			continue
		}
		same(t, body, running(compiled), []string{"read", "z"})
		for _, s := range compiled.Steps {
			if strings.HasSuffix(s.ID, "a") && s.Invalid == "" {
				t.Errorf("%s\n%s could be started", body, s.ID)
			}
		}
	}
}

func TestWhatARunningStepNeedsMustBeSound(t *testing.T) {
	const user = "processors:\n  a: {type: Write, properties: {Pool: db}}\n"
	for body, want := range map[string]string{
		"services: {db: {type: Database, disabled: true}}\n" + user:                                                                  "error: db: ",
		"services: {db: {type: Database, properties: {Port: 1, Via: in}}, in: {type: Nothing, disabled: true}}\n" + user:             "error: in: ",
		"services: {db: {type: Database}}\nprocessors:\n  a: {type: Write, disabled: true, properties: {Pool: db}}\n":                "error: db: ",
		"parameters: {p: }\nprocessors:\n  a: {type: Write, disabled: true, penalty: '#{p}'}\n  b: {type: Write, penalty: '#{p}'}\n": `error: parameter "p"`,
		"processors:\n  a: {type: Write, disabled: perhaps}\n":                                                                       "error: a: ",
		"processors:\n  a: {type: Write, disabled: true, id: z}\n":                                                                   "error: z: its id",
	} {
		if compiled, problems := strictly(t, body+soundSteps); compiled != nil || !strings.HasPrefix(problems, want) || strings.Contains(problems, "\n") {
			t.Errorf("%s\ngave %s", body, problems)
		}
	}
}

const severalGroups = `
parameters: {missing: }
services:
  db: {type: Database, properties: {Port: 1}}
  broken: {type: Database, properties: {Port: "#{missing}"}}
processors:
  top: {type: Nothing}
groups:
  good:
    processors:
      read: {type: Read, routes: {success: write}}
      write: {type: Write, properties: {Pool: db}}
  goodish:
    services: {own: {type: Database, properties: {Port: 2}}}
    processors:
      read: {type: Read, routes: {success: write}}
      write: {type: Write, properties: {Pool: broken}}
    groups:
      inner:
        processors:
          read: {type: Read, routes: {success: drop}}
  off: {disabled: true}
`

func TestOnlyTheChosenGroupsRun(t *testing.T) {
	for groups, want := range map[string]string{
		"good":                "good/read good/write",
		"goodish/inner good/": "good/read good/write goodish/inner/read",
	} {
		compiled, problems := strictly(t, severalGroups, strings.Fields(groups)...)
		if problems != "" {
			t.Fatalf("%s gave %s", groups, problems)
		}
		same(t, groups, running(compiled), strings.Fields(want))
		off := slices.ContainsFunc(compiled.Services, func(s plan.Service) bool { return s.Name == "goodish/own" && s.Disabled })
		same(t, groups+": the other group's service is off", off, groups == "good")
	}
	for group, want := range map[string]string{
		"goodish": `error: parameter "missing" has no value: give one with -p missing=VALUE`,
		"godo":    `error: --group names "godo", which is not a group of the flow; did you mean "good"?`,
		"inner":   `error: --group takes a path from the top of the flow; did you mean "goodish/inner"?`,
		"off":     `error: --group names "off", which is disabled`,
	} {
		_, problems := strictly(t, severalGroups, group)
		same(t, group, problems, want)
	}
}

func TestAPlaceholderHasOneProblemAndKeepsItsQueues(t *testing.T) {
	const body = `
parameters: {password: {secret: true}}
services: {db: {type: Database, properties: {Port: 1}}}
processors:
  read: {type: Read, routes: {success: a}}
  a:
    type: Read
    placeholder: it keeps state
    properties: {Pool: db, Odd: "#{password}"}
    retry: {on: [unheard of], attempts: 2}
    routes: {unheard of: z}
  z: {type: Write}
`
	_, problems := strictly(t, body)
	same(t, "problems", problems, "error: a: it is a placeholder: it keeps state")

	compiled, all := tolerantly(t, body, nil)
	same(t, "on a server", len(all), 1)
	same(t, "running", running(compiled), []string{"read", "z"})
	same(t, "queues", len(compiled.Connections), 2)
	same(t, "reason", stepWithID(t, compiled, "a").Invalid, "it is a placeholder: it keeps state")

	_, problems = strictly(t, "services: {db: {type: Database, placeholder: it is elsewhere}}\nprocessors:\n  a: {type: Write, properties: {Pool: db}}\n")
	same(t, "a service", problems, "error: db: it is a placeholder: it is elsewhere")
}

func TestADisabledJunctionMayLeadNowhereAndAQueueHaveNoLimit(t *testing.T) {
	compiled, problems := strictly(t, `
processors:
  read: {type: Read, routes: {success: [{to: parked, limit: none, size: None}, out, g]}}
funnels: {parked: {disabled: true}}
groups: {g: {inputs: {in: {disabled: true}}, outputs: {end: {disabled: true}}}}
outputs: {out: {disabled: true}}
`)
	if problems != "" {
		t.Fatal(problems)
	}
	same(t, "limits", []int64{compiled.Connections[0].Limit, compiled.Connections[0].Size, compiled.Connections[1].Limit}, []int64{NoLimit, NoLimit, 0})
}

func TestAConvertedFileBringsItsSecretsAndHasNoLines(t *testing.T) {
	file := File{Path: "x.json", Converted: true, Secrets: map[string]string{"pw": "hunter2"}, Text: []byte(`
weir: 1
name: x
parameters: {pw: {env: WEIR_TEST_CONVERTED}}
services: {db: {type: Database, properties: {Port: 1, Password: "#{pw}"}}}
processors: {z: {type: Write, properties: {Pool: db}}}
`)}
	compiled, problems := file.Compile(testOptions(t))
	same(t, "secrets", compiled.Secrets, []string{"hunter2"})
	same(t, "overrides", len(compiled.Overrides), 0)
	same(t, "the warning", problems[0].String(), "x.json: warning: z: no route leads here, so it gets no FlowFiles")

	t.Setenv("WEIR_TEST_CONVERTED", "other")
	compiled, _ = file.Compile(testOptions(t))
	same(t, "from the environment", compiled.Secrets, []string{"other"})
}

func TestTheAdviceForAMissingParameterCanBeTyped(t *testing.T) {
	for _, name := range []string{"Broker List", "password"} {
		_, problems := strictly(t, "parameters: {"+name+": }\nprocessors:\n  a: {type: Write, penalty: '#{"+name+"}'}\n")
		same(t, name, problems, `error: parameter "`+name+`" has no value: give one with -p NAME=VALUE`)
	}
}

func TestAdviceSeesNoStepWithAMistake(t *testing.T) {
	options, seen := testOptions(t), plan.Plan{}
	options.Advise = func(p *plan.Plan) []Advice {
		seen = *p
		return nil
	}
	compiled, _ := Compile(mustParse(t, `
weir: 1
name: x
processors:
  read: {type: Read, routes: {success: [a, z]}}
  a: {type: Nothing, disabled: true, properties: {b: c}, routes: {success: z}}
  z: {type: Write}
`), options)
	same(t, "steps and queues", []int{len(seen.Steps), len(seen.Connections), len(compiled.Steps), len(compiled.Connections)}, []int{2, 1, 3, 3})
}
