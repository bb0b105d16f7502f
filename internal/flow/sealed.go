package flow

import (
	"maps"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/lang/expr"
	"github.com/weirflow/weir/internal/redact"
)

// sealedIn returns the sealed parameters that a text refers to.
func (s *scope) sealedIn(text string) []string {
	return slices.DeleteFunc(expr.Parameters(text), func(name string) bool {
		p := s.parameter(name)
		return p == nil || !s.compiler.resolve(p) || !p.sealed
	})
}

// usePublicly is use for a text whose value can be seen, so that a sealed one would be too.
func (s *scope) usePublicly(r reporter, text Text, used map[string]string) bool {
	sealed := s.sealedIn(text.Value)
	for _, name := range sealed {
		r.fail(text.Line, "parameter %q is a stored secret, so it can stand only in a sensitive property or a connection's URL", name)
	}
	return len(sealed) == 0 && s.use(r, text, used)
}

// refuseInURL is usePublicly for a URL that is known to have a sealed parameter.
func (s *scope) refuseInURL(r reporter, text Text, _ map[string]string) bool {
	r.fail(text.Line, "this URL is written into data, so it cannot have a password or another stored secret (%s); "+
		"use the properties for a user and a password, or a header", strings.Join(s.sealedIn(text.Value), ", "))
	return false
}

// conceal rewords each problem that depends on a sealed value, since masking would miss a piece of it, or one in other
// case. What a mask in the value's place causes too cannot give it away.
func (s *scope) conceal(unit *decl.Component, config decl.Config, services decl.Services, problems []*decl.Problem) {
	if len(config.Sealed) == 0 || len(problems) == 0 {
		return
	}
	var secrets []string
	config.Parameters = maps.Clone(config.Parameters)
	for _, name := range config.Sealed {
		secrets, config.Parameters[name] = append(secrets, config.Parameters[name]), redact.Mask
	}
	_, harmless := unit.Build(config, services)
	redactor := redact.New(secrets)
	for _, p := range problems {
		p.Message = redactor.Text(p.Message)
		elsewhere := slices.ContainsFunc(config.Properties, func(v decl.Value) bool { return v.Name == p.Property && len(s.sealedIn(v.Text)) == 0 })
		if elsewhere || p.NeedsHost || slices.ContainsFunc(harmless, func(h *decl.Problem) bool { return h.Message == p.Message }) {
			continue
		}
		if p.Message = "is not valid with the stored secret " + strings.Join(config.Sealed, " or "); p.Warning {
			p.Message = "may not work with the stored secret " + strings.Join(config.Sealed, " or ")
		}
		if p.Property == "" {
			p.Message = "it " + p.Message
		}
	}
}

// reviewPasswords warns of a password that a server has to leave in a flow's text.
func (r reporter) reviewPasswords(entries []Entry, isPublic func(name string) bool) {
	for _, e := range entries {
		literal := func(at redact.Span) bool { return !strings.Contains(e.Value[at.Start:at.End], "{") }
		if strings.Contains(e.Value, "@") && slices.ContainsFunc(redact.URLPasswords(e.Value), literal) && isPublic(e.Name.Value) {
			r.warn(e.Name.Line, "%q has a password in a URL, and is not kept secret; only sensitive properties and connections' URLs are", e.Name.Value)
		}
	}
}
