package advice

import (
	"fmt"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/lang/sqlselect"
	"github.com/weirflow/weir/internal/plan"
)

const unquoted = "pastes the attribute %q into SQL text outside quotes, so the data can change the query's meaning; " +
	"write '${...}' for a value or \"${...}\" for a name, which stay text"

// pastesIntoQueries warns of each query in which an attribute becomes SQL.
func pastesIntoQueries(step *plan.Step) (all []flow.Advice) {
	for _, v := range step.Config.Properties {
		if declared := step.Component.Property(v.Name); declared != nil && declared != step.Component.Property("SQL") {
			continue
		}
		if attribute := unquotedAttribute(step, v.Text); attribute != "" {
			all = append(all, flow.Advice{Step: step.ID, Property: v.Name, Message: fmt.Sprintf(unquoted, attribute)})
		}
	}
	return all
}

func unquotedAttribute(step *plan.Step, query string) string {
	template, err := step.Config.Compile(query)
	if err != nil {
		return ""
	}
	spy := &attributeSpy{variables: step.Config.Variables}
	var read []string // for each ${...}
	sql, err := template.EvalQuoted(spy, func(string) string {
		read, spy.first = append(read, spy.first), ""
		return sqlselect.Hole
	})
	if err != nil {
		return spy.first // without real data, where its value lands is not known
	}
	_, bare := sqlselect.Paste(sql, read)
	for _, i := range bare {
		if read[i] != "" {
			return read[i]
		}
	}
	return ""
}

// attributeSpy has every attribute, and notes the first that it is asked for.
type attributeSpy struct {
	variables map[string]string
	first     string
}

func (s *attributeSpy) Lookup(name string) (string, bool) {
	if _, isVariable := s.variables[name]; !isVariable && s.first == "" {
		s.first = name
	}
	return "0", true
}
