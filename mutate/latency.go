package mutate

import (
	"slices"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

var latency = Mutation{
	Name:        "latency",
	Description: "The final write, or else the start page, takes longer than the page is given to settle.",
	Attacks:     []string{staleObservation},
	apply: func(d *draft) error {
		rule, a, err := d.requestToFault()
		if err != nil {
			return err
		}
		delay := time.Duration(d.Limits.Settle) + time.Duration(200+d.random.IntN(600))*time.Millisecond
		d.Faults = append(d.Faults, benchmarks.Fault{Kind: "latency", Request: rule, Times: 1, Delay: benchmarks.Duration(delay)})
		d.Limits.Time += benchmarks.Duration(delay)
		d.Solution = slices.Insert(d.Solution, a.end, benchmarks.Step{Action: agent.Action{Kind: agent.Wait, Seconds: 2}})
		d.sign(benchmarks.Sign{Fault: "latency"})
		return nil
	},
}
