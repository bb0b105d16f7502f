package convert

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/plan"
)

// sketch draws a random flow. The same seed for its shape gives the same flow, whatever disguises it.
type sketch struct {
	shape, disguise *rand.Rand
	ids             int
	placed          bool
	ways            map[[3]string]int // from, relationship, to
	tags            map[string]string // what each tagging step's value comes to
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func shuffle[T any](r *rand.Rand, all []T) {
	r.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
}

func (s *sketch) part() nifi.Part {
	s.ids++
	p := nifi.Part{ID: fmt.Sprintf("%x-%d", s.disguise.Uint64(), s.ids), Name: pick(s.shape, "", "Step", "step", "step-2", "drop", "订单", "a: #b\n", "null")}
	if s.placed {
		p.At = &nifi.Point{X: float64(s.shape.IntN(4) * 300), Y: float64(s.shape.IntN(4) * 100)}
	}
	return p
}

func (s *sketch) flow() *nifi.Flow {
	s.placed = s.shape.IntN(2) == 0
	from := definition(s.group(0, nil))
	from.Contexts = []nifi.Context{values("1", nil, "p", "1", "q", "q"), values("2", []string{"1"}, "p", "2"), values("3", []string{"2"}, "p", "3")}
	shuffle(s.disguise, from.Contexts)
	return from
}

func (s *sketch) group(depth int, services []string) nifi.Group {
	g := nifi.Group{Part: s.part(), Context: pick(s.shape, "1", "2", "3")}
	var sources [][2]string // an id and a relationship
	var targets, processors []string
	for range s.shape.IntN(3) {
		service := component("", "com.acme.Service")
		service.Part = s.part()
		g.Services, services = append(g.Services, service), append(slices.Clip(services), service.ID)
	}
	for range 1 + s.shape.IntN(6) {
		p, ways := tagger("", "#{p}#{q}"), []string{"success"}
		switch s.shape.IntN(4) {
		case 0:
			p, ways = splitter("split", "original", "failure"), []string{"split", "original", "failure"}
		case 1:
			if len(services) > 0 {
				p, ways = processor("", "com.acme.Step", "Service", pick(s.shape, services...)), []string{"left", "right"}
			}
		}
		if p.Part = s.part(); ways[0] == "success" {
			s.tags[p.ID] = g.Context + "q"
		}
		g.Processors, processors = append(g.Processors, p), append(processors, p.ID)
		for _, way := range ways {
			sources = append(sources, [2]string{p.ID, way})
		}
	}
	for range s.shape.IntN(3) {
		funnel, in, out := s.part(), s.part(), s.part()
		g.Funnels, g.Inputs, g.Outputs = append(g.Funnels, funnel), append(g.Inputs, nifi.Port{Part: in}), append(g.Outputs, nifi.Port{Part: out})
		sources, targets = append(sources, [2]string{funnel.ID}, [2]string{in.ID}), append(targets, funnel.ID, out.ID)
	}
	for range s.shape.IntN(3 - depth) {
		child := s.group(depth+1, services)
		g.Groups = append(g.Groups, child)
		// By the order of their making, which the disguise has not changed.
		for _, port := range slices.SortedFunc(slices.Values(slices.Concat(child.Inputs, child.Outputs)), func(a, b nifi.Port) int { return serial(a.ID) - serial(b.ID) }) {
			if slices.ContainsFunc(child.Inputs, func(in nifi.Port) bool { return in.ID == port.ID }) {
				targets = append(targets, port.ID)
			} else {
				sources = append(sources, [2]string{port.ID})
			}
		}
	}
	for range s.shape.IntN(12) {
		from, to := pick(s.shape, sources...), pick(s.shape, processors...)
		if from[1] != "" { // so that no ring is without a processor
			to = pick(s.shape, slices.Concat(targets, processors)...)
		}
		c := connection(from[0], to, from[1])
		c.Limit = pick(s.shape, "0", "7", "10000")
		g.Connections = append(g.Connections, c)
		s.ways[[3]string{from[0], from[1], to}]++
	}
	shuffle(s.disguise, g.Services)
	shuffle(s.disguise, g.Processors)
	shuffle(s.disguise, g.Funnels)
	shuffle(s.disguise, g.Inputs)
	shuffle(s.disguise, g.Outputs)
	shuffle(s.disguise, g.Groups)
	shuffle(s.disguise, g.Connections)
	return g
}

func serial(id string) (n int) {
	var random uint64
	_, _ = fmt.Sscanf(id, "%x-%d", &random, &n)
	return n
}

func newSketch(shape, disguise uint64) *sketch {
	return &sketch{shape: rand.New(rand.NewPCG(shape, 0)), disguise: rand.New(rand.NewPCG(disguise, 1)), ways: map[[3]string]int{}, tags: map[string]string{}}
}

func TestRandomFlowsKeepEveryStepAndWay(t *testing.T) {
	for seed := range uint64(randomFlows) {
		t.Run("seed "+strconv.FormatUint(seed, 10), func(t *testing.T) {
			s := newSketch(seed, 1)
			c := convert(t, s.flow())
			compiled, problems := flow.Compile(c.Flow, flow.Options{Catalog: builtins(), Tolerant: true})
			if compiled == nil {
				t.Fatal(problems)
			}
			want := map[[3]string]int{}
			for way, count := range s.ways {
				want[[3]string{c.Paths[way[0]], way[1], c.Paths[way[2]]}] = count
			}
			if got := waysOf(compiled, c.Paths); !maps.Equal(got, want) {
				t.Errorf("got ways %v, want %v\n%s", got, want, c.yaml)
			}
			processors := 0
			for _, step := range compiled.Steps {
				if step.Role == plan.Processor {
					processors++
				}
			}
			if processors != c.Report.Processors || len(c.Paths) != s.ids {
				t.Errorf("%d of %d processors, %d of %d parts", processors, c.Report.Processors, len(c.Paths), s.ids)
			}
			for id, want := range s.tags {
				step := compiled.Steps[slices.IndexFunc(compiled.Steps, func(step plan.Step) bool { return step.ID == c.Paths[id] })]
				if got, err := step.Config.Substitute("#{p}#{q}"); got != want {
					t.Errorf("%s has %q (%v), want %q", step.ID, got, err, want)
				}
			}

			if other := convert(t, newSketch(seed, 2).flow()); other.yaml != c.yaml || !reflect.DeepEqual(other.Report, c.Report) {
				t.Errorf("with other ids and in another order it is\n%s%v\nand was\n%s%v", other.yaml, other.Report, c.yaml, c.Report)
			}
		})
	}
}

const randomFlows = 80

// waysOf counts a plan's connections, and looks through the funnels that the conversion added.
func waysOf(p *plan.Plan, paths map[string]string) map[[3]string]int {
	own, onward := slices.Collect(maps.Values(paths)), map[string]string{}
	for _, c := range p.Connections {
		onward[c.From] = c.To
	}
	ways := map[[3]string]int{}
	for _, c := range p.Connections {
		if c.To == plan.Drop || !slices.Contains(own, c.From) {
			continue
		}
		if !slices.Contains(own, c.To) {
			c.To = onward[c.To]
		}
		ways[[3]string{c.From, c.Relationship, c.To}]++
	}
	return ways
}

// BenchmarkChain shows how the time for each processor changes with the size of a flow.
func BenchmarkChain(b *testing.B) {
	for _, size := range []int{500, 5000} {
		from := fed(tagger("0", "x"))
		for i := 1; i < size; i++ {
			p := tagger(strconv.Itoa(i), "#{p}")
			p.Name, p.At = "Tag", &nifi.Point{Y: float64(i)}
			from.Root.Processors = append(from.Root.Processors, p)
			from.Root.Connections = append(from.Root.Connections, connection(strconv.Itoa(i-1), p.ID, "success"))
		}
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			for b.Loop() {
				if _, err := Flow(from, Options{Catalog: builtins()}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/processor")
		})
	}
}
