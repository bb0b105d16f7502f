package flow

import (
	"slices"
	"strings"
)

// A mistake in a part that will not run stops nothing, as in NiFi. This file finds those parts.

// standing is where a group lies in relation to Options.Groups.
type standing uint8

const (
	chosen    standing = iota // or nothing was chosen
	enclosing                 // its steps are off, and a chosen group may use its services
	leftOut
)

func (c *compiler) standingOf(path string) standing {
	found := leftOut
	for _, group := range c.Groups {
		if group = strings.Trim(group, "/"); strings.HasPrefix(path+"/", group+"/") {
			return chosen
		} else if path == "" || strings.HasPrefix(group, path+"/") {
			found = enclosing
		}
	}
	if len(c.Groups) == 0 {
		return chosen
	}
	return found
}

func (c *compiler) checkGroups() {
	var paths []string
	for _, s := range c.scopes[1:] {
		paths = append(paths, s.path)
	}
	for _, group := range c.Groups {
		at := slices.Index(paths, strings.Trim(group, "/"))
		if nested := slices.IndexFunc(paths, func(path string) bool { return strings.HasSuffix(path, "/"+group) }); at < 0 && nested >= 0 {
			c.fail(0, "--group takes a path from the top of the flow; did you mean %q?", paths[nested])
		} else if at < 0 {
			c.fail(0, "--group names %q, which is not a group of the flow%s", group, c.hint(group, paths))
		} else if c.scopes[1+at].disabled {
			c.fail(0, "--group names %q, which is disabled", group)
		}
	}
}

// owner is what a problem belongs to: a part, or a parameter of the group with that id.
type owner struct{ id, parameter string }

func (r reporter) owner() owner { return owner{r.partID, r.parameter} }

// need records that the part which r reports on uses a service or a parameter.
func (c *compiler) need(r reporter, used owner) {
	c.needs[r.owner()] = append(c.needs[r.owner()], used)
}

// idleness is why something will not run.
type idleness uint8

const (
	active idleness = iota
	switchedOff
	unneeded // by anything that is active
	unchosen
)

func (s *scope) idleness(disabled bool) idleness {
	if s.standing != chosen {
		return unchosen
	} else if disabled || s.disabled {
		return switchedOff
	}
	return active
}

// idle finds all that is disabled or left out, and that nothing active needs.
func (c *compiler) idle() map[owner]idleness {
	all, needed := map[owner]idleness{}, map[owner]idleness{}
	for _, s := range c.steps {
		all[s.owner()] = s.scope.idleness(s.Disabled)
	}
	for _, s := range c.scopes {
		if all[owner{id: s.id}] = s.idleness(false); s.standing == enclosing {
			all[owner{id: s.id}] = active
		}
		for _, service := range s.services {
			all[service.owner()] = s.idleness(service.disabled)
		}
	}
	for user, used := range c.needs {
		for _, each := range used {
			if all[user] == unchosen && needed[each] != unneeded {
				needed[each] = unchosen
			} else {
				needed[each] = unneeded
			}
		}
	}
	for _, s := range c.scopes {
		for _, p := range s.parameters {
			if all[p.owner()] = needed[p.owner()]; needed[p.owner()] == active {
				all[p.owner()] = all[owner{id: s.id}]
			}
		}
	}
	var activate func(owner)
	activate = func(user owner) {
		for _, each := range c.needs[user] {
			if all[each] != active {
				all[each] = active
				activate(each)
			}
		}
	}
	for user := range c.needs {
		if all[user] == active {
			activate(user)
		}
	}
	return all
}

// excuse makes warnings of the mistakes in idle parts. A missing grant stays an error, so that it is always asked for.
func (c *compiler) excuse(idle map[owner]idleness) {
	for i := range *c.problems {
		if p := &(*c.problems)[i]; !p.Warning && p.confined && !p.NeedsHost && idle[p.owner()] != active {
			p.Warning, p.excused = true, true
		}
	}
}

// How an excused mistake starts.
const (
	onlyDisabledUse = "only disabled parts use it, but "
	beforeEnabled   = "before it can be enabled: "
)

// Mistake tells whether a problem is an error, or would be if its part were enabled, and gives the error's message.
func (p Problem) Mistake() (message string, is bool) {
	if p.excused {
		return strings.CutPrefix(p.Message, beforeEnabled)
	}
	return p.Message, !p.Warning
}

// worthTelling leaves out what only repeats another problem, and what is about the groups that were not asked for.
func (c *compiler) worthTelling(idle map[owner]idleness) (told Problems) {
	caused := slices.ContainsFunc(*c.problems, func(p Problem) bool { return !p.Warning && !p.echo })
	for _, p := range *c.problems {
		why := idle[p.owner()]
		switch {
		case p.Warning && why == unchosen, p.echo && !c.Tolerant && (p.Warning || caused):
			continue
		case p.excused && why == unneeded:
			p.Message = onlyDisabledUse + p.Message
		case p.excused:
			p.Message = beforeEnabled + p.Message
		}
		told = append(told, p)
	}
	return told
}
