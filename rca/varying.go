package rca

import (
	"maps"
	"slices"

	"github.com/forge/forge/trial"
)

// varying holds what differs between two runs that did the same, such as a time or a
// token, and so says nothing about the agent. An empty field stands for the path.
type varying map[varyingField]bool

type varyingField struct{ endpoint, field string }

// endpoint is the same for two requests that ask for the same thing, whatever their values.
func endpoint(r trial.Request) string { return r.Method + " " + r.Path + " " + operationOf(r) }

func operationOf(r trial.Request) string {
	if len(r.Operations) == 0 {
		return ""
	}
	return r.Operations[0].Name
}

// varying compares the runs that passed with each other, and the trial with its replay.
func (an *analysis) varying() varying {
	v := varying{}
	if an.again != nil {
		v.learn(an.writesOf(an.Record), an.writesOf(*an.again))
	}
	for _, passed := range an.passes {
		v.learn(an.writesOf(*an.reference), an.writesOf(passed))
	}
	return v
}

// learn pairs the writes to each endpoint from the last one back, since an app that saves in
// the background sends more of them in one run than in another.
func (v varying) learn(first, second []trial.Request) {
	ours, theirs := byEndpoint(first), byEndpoint(second)
	for at, was := range ours {
		is := theirs[at]
		if len(is) != len(was) && len(is) > 0 {
			was, is = was[len(was)-1:], is[len(is)-1:]
		}
		for i := range is {
			v.learnFields(was[i], is[i])
		}
	}
	// What is left went to addresses that the app made up.
	onlyIn := func(writes []trial.Request, other map[string][]trial.Request) []trial.Request {
		return slices.DeleteFunc(slices.Clone(writes), func(r trial.Request) bool { return other[endpoint(r)] != nil })
	}
	first, second = onlyIn(first, theirs), onlyIn(second, ours)
	for i := range min(len(first), len(second)) {
		if _, near := differingSegments(first[i], second[i]); near {
			v[varyingField{endpoint(first[i]), ""}] = true
			v.learnFields(first[i], second[i])
		}
	}
}

func (v varying) learnFields(a, b trial.Request) {
	was, is := fieldsOf(a), fieldsOf(b)
	for _, name := range slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is))) {
		if !slices.Equal(was[name], is[name]) {
			v[varyingField{endpoint(a), name}] = true
		}
	}
}

// has reports whether a field, or with "" the path, varies in either of two writes.
func (v varying) has(field string, a, b trial.Request) bool {
	return v[varyingField{endpoint(a), field}] || v[varyingField{endpoint(b), field}]
}

func byEndpoint(writes []trial.Request) map[string][]trial.Request {
	all := map[string][]trial.Request{}
	for _, r := range writes {
		all[endpoint(r)] = append(all[endpoint(r)], r)
	}
	return all
}
