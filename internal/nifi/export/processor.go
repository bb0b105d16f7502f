package export

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/lang/expr"
	"github.com/weirflow/weir/internal/nifi"
)

// The defaults of Weir's settings, and NiFi's words for them.
const (
	whenThereIsWork   = "0 sec"
	defaultPenalty    = "30 sec"
	defaultBackoff    = "100 ms"
	defaultMaxBackoff = "5 sec"
	timerDriven       = "TIMER_DRIVEN"
	cronDriven        = "CRON_DRIVEN"
	yieldProcessor    = "YIELD_PROCESSOR"
)

// step is a processor on its way out.
type step struct {
	*component
	processor *flow.Processor
	kind      decl.Kind
	instance  *decl.Instance
	out       nifi.Processor
}

func (s *scope) exportProcessor(model *flow.Processor) {
	part, kept := s.part(s.stepID(model.Identity), model.Identity)
	s.place(&part, &kept)
	p := &step{component: s.component(&model.Service, part, &kept), processor: model, instance: s.instance(&model.Service)}
	if p.out.Component = p.result; p.declared != nil {
		if p.kind = p.declared.Kind; s.fed[part.Name] {
			p.kind = p.declared.Fed().Kind
		}
	}
	p.out.Disabled = s.disable(model.Identity, model.Disabled, p.held, &kept)
	p.out.Primary = s.flag(p.path, model.Primary)
	p.out.Penalty = spellPeriod(cmp.Or(s.setting(p.path, model.Penalty), defaultPenalty))
	p.exportWorkers()
	p.exportSchedule()
	p.exportRetry()
	kept.routesResidue = p.exportRoutes()
	kept.processorResidue = processorResidue{
		Workers: keep(model.Workers.Value, readWorkers(&p.out)), Key: model.Key.Value,
		Schedule: keep(scheduleOf(model.Schedule), readSchedule(&p.out)), Retry: keep(retryOf(model.Retry), readRetry(&p.out)),
		Penalty: keep(model.Penalty.Value, unless(p.out.Penalty, defaultPenalty)), Primary: keep(model.Primary.Value, readFlag(p.out.Primary)),
	}
	p.out.Residue = encode(kept)
	s.result.Processors = append(s.result.Processors, p.out)
	s.report.Processors++
}

// instance builds a component as far as the flow file allows, for its relationships and its pace.
func (s *scope) instance(model *flow.Service) *decl.Instance {
	if s.instances[model] != nil {
		return s.instances[model]
	}
	s.instances[model] = new(decl.Instance) // services may name each other
	declared, err := s.catalog.Find(model.Type.Value)
	if err != nil {
		return s.instances[model]
	}
	config := decl.Config{Parameters: map[string]string{}}
	for _, p := range model.Properties {
		value := s.withVariables(p.Value)
		config.Properties = append(config.Properties, decl.Value{Name: p.Name.Value, Text: value})
		for _, name := range expr.Parameters(value) {
			if config.Parameters[name], _ = s.valueOf(name); config.Parameters[name] == "" {
				config.Parameters[name] = name
			}
		}
	}
	s.instances[model], _ = declared.Build(config, func(name string) (any, error) {
		if service, in := s.service(name); service != nil && in.instance(service).Value != nil {
			return in.instance(service).Value, nil
		}
		return nil, errors.New("there is no such service")
	})
	return s.instances[model]
}

func (p *step) exportWorkers() {
	workers, _ := strconv.Atoi(p.setting(p.path, p.processor.Workers)) // `weir check` reports what is no number
	key := p.processor.Key.Value
	alone := p.kind == decl.Source || p.kind == decl.Processor || p.instance.Traits.OneWorker || p.kind == decl.Sink && key == ""
	switch p.out.Tasks = 1; {
	case workers <= 1 || alone:
	case key != "" && key != "${uuid}":
		p.lacks("key", "NiFi cannot keep equal keys on one worker, so the step has only one there", "")
	default:
		if p.out.Tasks = workers; key == "" {
			p.note(p.finding("workers", "with several workers, NiFi does not keep FlowFiles in order"))
		}
	}
}

func (p *step) exportSchedule() {
	s := p.processor.Schedule
	every, cron := p.setting(p.path, s.Every), p.setting(p.path, s.Cron)
	if len(strings.Fields(every)) > 2 {
		cron = every // a parameter held it
	}
	p.out.Strategy, p.out.Period = timerDriven, whenThereIsWork
	switch pace := p.instance.Traits.Period; {
	case cron != "":
		var err error
		p.out.Strategy = cronDriven
		if p.out.Period, err = springCron(cron); err != nil {
			p.lacks("schedule", err.Error(), "")
		}
		if s.Zone.Value != "" {
			p.lacks("schedule", "NiFi reads a cron in its machine's zone, and not in "+s.Zone.Value, "")
		}
	case every != "":
		p.out.Period = spellPeriod(every)
	case p.kind == decl.Source && pace > 0 && p.declared.Property("Polling Interval") == nil:
		p.out.Period = periodOf(pace) // NiFi would poll without a pause
	}
}

// exportRetry has the processor yield, so that nothing overtakes what is tried again.
func (p *step) exportRetry() {
	r := p.processor.Retry
	attempts, _ := strconv.Atoi(p.setting(p.path, r.Attempts))
	if attempts <= 0 {
		return
	}
	p.out.Retries, p.out.Backoff = attempts, yieldProcessor
	p.out.Yield = spellPeriod(cmp.Or(p.setting(p.path, r.Backoff), defaultBackoff))
	p.out.MaxBackoff = spellPeriod(cmp.Or(p.setting(p.path, r.MaxBackoff), longer(p.out.Yield, defaultMaxBackoff)))
	p.out.Retried = each(r.On, func(on flow.Text) string { return p.relationship(on.Value) })
	for _, relationship := range p.instance.Relationships {
		routed := slices.ContainsFunc(p.processor.Routes, func(route flow.Route) bool {
			return route.Relationship.Value == relationship.Name && (len(route.Targets) != 1 || route.Targets[0].To.Value != p.out.Name)
		})
		if len(r.On) == 0 && (relationship.Role == decl.Failure || relationship.Role == decl.Retry && routed) {
			p.out.Retried = append(p.out.Retried, p.relationship(relationship.Name))
		}
	}
}

// unless returns "" for a value that is the default.
func unless(value, standard string) string {
	if sameValue(value, standard) {
		return ""
	}
	return value
}

func readWorkers(p *nifi.Processor) string { return unless(strconv.Itoa(max(p.Tasks, 1)), "1") }

func readSchedule(p *nifi.Processor) schedule {
	if p.Strategy == cronDriven {
		return schedule{Cron: p.Period}
	}
	return schedule{Every: unless(p.Period, whenThereIsWork)}
}

func readRetry(p *nifi.Processor) retry {
	if len(p.Retried) == 0 || p.Retries == 0 {
		return retry{}
	}
	backoff := p.Penalty
	if p.Backoff == yieldProcessor {
		backoff = p.Yield
	}
	return retry{slices.Sorted(slices.Values(p.Retried)), strconv.Itoa(p.Retries), unless(backoff, defaultBackoff), unless(p.MaxBackoff, defaultMaxBackoff)}
}
