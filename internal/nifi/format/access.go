package format

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/nifi"
)

// Access lists the users, groups and policies of NiFi's users.xml and authorizations.xml, which no flow file holds.
type Access struct {
	names    map[string]string // of users and groups, by id
	tenants  []nifi.Extra
	policies []*node
}

// Add reads one of the two files.
func (a *Access) Add(data []byte) error {
	const neither = "this is neither NiFi's users.xml nor its authorizations.xml"
	text, err := unpack(data)
	if err != nil {
		return err
	} else if !strings.HasPrefix(strings.TrimSpace(text), "<") {
		return errors.New(neither)
	}
	top, err := parseXML(text, func(root string) error {
		if root != "tenants" && root != "authorizations" {
			return errors.New(neither)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if a.names == nil {
		a.names = map[string]string{}
	}
	for _, kind := range [][2]string{{"user", "users/user"}, {"user group", "groups/group"}} {
		for _, n := range top.all(kind[1]) {
			name := n.text("identity|name")
			a.names[n.word("identifier")], a.tenants = name, append(a.tenants, nifi.Extra{Kind: kind[0], Name: name})
		}
	}
	a.policies = append(a.policies, top.all("policies/policy")...)
	return nil
}

// Extras lists what was added. A policy names the part of f that it is about.
func (a *Access) Extras(f *nifi.Flow) []nifi.Extra {
	parts := map[string]string{}
	for groups := []nifi.Group{f.Root}; len(groups) > 0; groups = append(groups[1:], groups[0].Groups...) {
		parts[groups[0].ID] = groups[0].Name
		for _, p := range groups[0].Processors {
			parts[p.ID] = p.Name
		}
	}
	extras := append([]nifi.Extra(nil), a.tenants...)
	for _, policy := range a.policies {
		var who []string
		for _, id := range append(policy.texts("user/identifier"), policy.texts("group/identifier")...) {
			who = append(who, cmp.Or(a.names[id], id))
		}
		resource := policy.word("resource")
		last := strings.LastIndexByte(resource, '/') + 1
		action := map[string]string{"R": "view", "W": "change"}[policy.word("action")]
		extras = append(extras, nifi.Extra{Kind: "policy", Name: fmt.Sprintf("%s may %s %s%s",
			cmp.Or(strings.Join(who, " and "), "nobody"), cmp.Or(action, "use"), resource[:last], cmp.Or(parts[resource[last:]], resource[last:]))})
	}
	return extras
}
