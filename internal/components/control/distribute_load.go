package control

import (
	"context"
	"errors"
	"math"
	"strconv"

	"github.com/weirflow/weir/internal/kit/inside"
	"github.com/weirflow/weir/sdk"
)

const attrDistributed = "distribute.load.relationship"

// DistributeLoad shares FlowFiles out among the relationships 1, 2, 3 and so on.
type DistributeLoad struct {
	// How many relationships there are.
	Count int `prop:"Number of Relationships" default:"1" min:"1" max:"1000"`
	// With round robin they take turns, and a full queue holds all up. With next available, one whose queue is full misses
	// its turn. With overflow, all goes to the first whose queue is not full.
	Strategy string `prop:"Distribution Strategy" default:"round robin" values:"round robin|next available|overflow"`
	// A relationship's number, and how many FlowFiles it gets in its turn. That is 1 unless it is given.
	Weights sdk.Dynamic[int]

	Service   sdk.Unsupported `prop:"Load Distribution Service ID" why:"Weir has no such service; use next available"`
	Hostnames sdk.Unsupported `prop:"Hostnames" why:"they are for a Load Distribution Service, which Weir lacks; use next available"`

	// Whose turn it is.
	Turn sdk.State[turn] `state:"turn"`

	routes  []sdk.Rel
	weights []int
}

type turn struct {
	Place int `json:"place"` // of the relationship, from 0
	Given int `json:"given"`
}

func (p *DistributeLoad) Validate() error {
	p.routes, p.weights = nil, nil
	for i := range p.Count {
		p.routes, p.weights = append(p.routes, sdk.NewRel(strconv.Itoa(i+1))), append(p.weights, 1)
	}
	var problems []error
	for _, weight := range p.Weights {
		if number, err := strconv.Atoi(weight.Name); err != nil || number < 1 || number > p.Count {
			problems = append(problems, sdk.Invalid(weight.Name, "is not the number of a relationship, from 1 to %d", p.Count))
		} else if weight.Value < 1 {
			problems = append(problems, sdk.Invalid(weight.Name, "must be at least 1"))
		} else {
			p.weights[number-1] = weight.Value
		}
	}
	return errors.Join(problems...)
}

func (p *DistributeLoad) Routes() []sdk.Rel { return p.routes }

// Spreads tells the engine that a full queue does not hold the step up while another has room.
func (p *DistributeLoad) Spreads() bool { return p.Strategy != "round robin" }

func (p *DistributeLoad) Process(_ context.Context, tx *sdk.Tx, files []*sdk.File) error {
	room := make([]int64, len(p.routes))
	for i, route := range p.routes {
		if room[i] = math.MaxInt64; p.Spreads() && inside.Step(tx) != nil {
			room[i] = inside.Step(tx).Room(route.String())
		}
	}
	at, _ := p.Turn.Get(tx, "")
	at.Place %= len(p.routes) // there may be fewer now
	for _, f := range files {
		if p.Strategy == "overflow" {
			at = turn{}
		}
		// The engine gives no more than all have room for, so the search fails only if a limit was just lowered.
		for tried := 0; tried < len(room) && room[at.Place] <= 0; tried++ {
			at = p.after(at)
		}
		f.Set(attrDistributed, p.routes[at.Place].String())
		f.Route(p.routes[at.Place])
		room[at.Place]--
		if at.Given++; at.Given >= p.weights[at.Place] {
			at = p.after(at)
		}
	}
	p.Turn.Set(tx, "", at)
	return nil
}

func (p *DistributeLoad) after(at turn) turn { return turn{Place: (at.Place + 1) % len(p.routes)} }
