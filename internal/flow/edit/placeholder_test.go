package edit

import (
	"slices"
	"strings"
	"testing"
)

const imported = `weir: 1
name: imported
processors:
  read: {type: Read, routes: {success: enrich}}
  # Ask the data team.
  # Placeholder: Weir has no Enrich,
  # so write a plug-in.
  # Placeholder: It has a script.
  enrich:
    type: com.acme.Enrich
    properties: {Text: kept, Model: large}
    routes: {success: held, odd: drop}
  held:
    type: Shape
    placeholder: "its rules use #{state}"
    routes: {success: drop}
`

func (s stored) processor(t *testing.T, id string) Processor {
	t.Helper()
	all := Describe(s.Flow, components(), func([]string) bool { return true }).Processors
	at := slices.IndexFunc(all, func(p Processor) bool { return p.ID == id })
	if at < 0 {
		t.Fatalf("there is no %s in\n%s", id, written(s.Flow))
	}
	return all[at]
}

func (s stored) after(t *testing.T, ops ...Op) stored {
	t.Helper()
	next, _, err := s.try(t, ops...)
	if err != nil {
		t.Fatal(err)
	}
	return next
}

func TestAPlaceholderStaysOneThroughEdits(t *testing.T) {
	s := store(t, imported)
	copied, err := Copy(s.Flow, components(), []string{"enrich", "held"})
	if err != nil {
		t.Fatal(err)
	}
	s = s.after(t, Op{Op: "paste", Text: new(written(copied))}, Op{Op: "rename", ID: "held", Name: "other"},
		Op{Op: "fold", IDs: []string{"enrich", "held"}, Name: "inner"}, Op{Op: "set", ID: "held", Type: "Shape"})
	for _, suffix := range []string{"", "-2"} {
		if p := s.processor(t, "enrich"+suffix); !p.Unknown || p.ImportNote != "Weir has no Enrich, so write a plug-in.\nIt has a script." {
			t.Errorf("%s: unknown %t, note %q", p.ID, p.Unknown, p.ImportNote)
		}
		if p := s.processor(t, "held"+suffix); p.Unknown || p.Placeholder == nil || *p.Placeholder != "its rules use #{state}" {
			t.Errorf("%s lost its key:\n%s", p.ID, written(s.Flow))
		}
	}
}

func TestClearingAPlaceholderIsAChange(t *testing.T) {
	before := store(t, imported)
	cleared := Settings{Placeholder: new("")}
	after := before.after(t, Op{Op: "set", ID: "held", Settings: cleared}, Op{Op: "set", ID: "enrich", Settings: cleared})
	changes := Diff(before.Flow, after.Flow)
	if len(changes) != 1 || changes[0].ID != "held" || changes[0].Fields[0].Name != "placeholder" || changes[0].Fields[0].After != nil {
		t.Errorf("changes: %+v", changes)
	}
	if text := written(after.Flow); strings.Contains(text, "laceholder") || !strings.Contains(text, "# Ask the data team.\n  enrich:") {
		t.Errorf("the text is\n%s", text)
	}
	if !strings.Contains(written(before.Flow), "# Placeholder: Weir") {
		t.Error("the edit changed the flow that it started from")
	}
}

func TestAnotherTypeEndsAPlaceholderAndKeepsWhatFits(t *testing.T) {
	s := store(t, imported).after(t, Op{Op: "set", ID: "enrich", Type: "Shape"}, Op{Op: "set", ID: "held", Type: "PutSQL"})
	if text := written(s.Flow); strings.Contains(text, "laceholder") || strings.Contains(text, "Model") || strings.Contains(text, "odd") {
		t.Errorf("the text is\n%s", text)
	}
	if p := s.processor(t, "enrich"); len(p.Properties) != 1 || p.Properties[0].Value != "kept" || !p.Relationships[0].Routed {
		t.Errorf("it became %+v", p)
	}
	if _, problems := s.compile(t); problems.Errors() > 0 {
		t.Error(problems)
	}
}

func TestAVersionThatIsGoneIsReplacedWithoutLoss(t *testing.T) {
	s := store(t, strings.Replace(imported, "com.acme.Enrich", "Shape@1.2.0", 1)).after(t, Op{Op: "set", ID: "enrich", Type: "Shape"})
	if p := s.processor(t, "enrich"); p.Type != "Shape" || len(p.Properties) != 2 || !strings.Contains(written(s.Flow), "odd: drop") {
		t.Errorf("the text is\n%s", written(s.Flow))
	}
}

func TestAPlaceholdersSwitchIsNoSecret(t *testing.T) {
	s := store(t, strings.Replace(imported, "Model: large", `Default Credentials: "false", Password: hunter22`, 1))
	if p := s.processor(t, "enrich").Properties; len(s.secrets) != 1 || p[1].Value != "false" || !p[2].Secret {
		t.Errorf("the text is\n%s", written(s.Flow))
	}
}
