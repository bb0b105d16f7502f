package convert

import "github.com/weirflow/weir/internal/flow"

// SecretsInFiles makes each secret with a known value read from a file, which the caller writes.
// The others still come from the environment.
func (r Result) SecretsInFiles(path func(parameter string) string) {
	eachSecret(&r.Flow.Group, func(p *flow.Parameter) {
		if _, known := r.Secrets[p.Name.Value]; known {
			p.Env, p.File = flow.Text{}, flow.Text{Value: path(p.Name.Value)}
		}
	})
}

// SecretsSupplied makes every secret one that is given from outside, as a server's vault does.
func (r Result) SecretsSupplied() {
	eachSecret(&r.Flow.Group, func(p *flow.Parameter) { p.Env, p.Secret = flow.Text{}, flow.Text{Value: "true"} })
}

func eachSecret(g *flow.Group, visit func(*flow.Parameter)) {
	for i := range g.Parameters {
		if g.Parameters[i].Env.Value != "" {
			visit(&g.Parameters[i])
		}
	}
	for i := range g.Groups {
		eachSecret(&g.Groups[i], visit)
	}
}
