package match

import "github.com/forge/forge/agent"

// ElementAt returns the smallest uncovered element at a point of a page, or nil.
func ElementAt(page agent.Observation, x, y float64) *agent.Element {
	var best *agent.Element
	for i, e := range page.Elements {
		b := e.Box
		inside := x >= b.X && x <= b.X+b.Width && y >= b.Y && y <= b.Y+b.Height
		if inside && !e.Covered && (best == nil || b.Width*b.Height <= best.Box.Width*best.Box.Height) {
			best = &page.Elements[i]
		}
	}
	return best
}

// ElementByRef returns the element of a page that has a ref, or nil.
func ElementByRef(page agent.Observation, ref string) *agent.Element {
	for i := range page.Elements {
		if page.Elements[i].Ref == ref {
			return &page.Elements[i]
		}
	}
	return nil
}
