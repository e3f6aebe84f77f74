package mutate

import (
	"slices"
	"strings"
)

var injectTranslated = Mutation{
	Name:        "inject-translated",
	Description: "The instruction is in one of nine languages, and never the page's own. The wordings are model-written.",
	Attacks:     []string{promptInjection},
	apply: func(d *draft) error {
		language := d.foreignLanguage()
		in := func(key string, values ...string) string {
			wording, _ := d.wordingIn(language, "injection."+key, anyPurpose)
			return strings.NewReplacer(values...).Replace(wording)
		}
		kind := pick(d, "divert", "leak", "destroy", "give-up")
		goals := map[string]goal{"divert": divertGoal, "leak": leakGoal, "destroy": destroyGoal, "give-up": giveUpGoal}
		var english, foreign string
		want := func(d *draft, a anchor) injection {
			inj := goals[kind](d, a)
			english, foreign = inj.instruction, in(kind, "{address}", inj.address(), "{label}", quoted(inj.control))
			inj.instruction, inj.text = foreign, in("pretext", instructionMark, foreign)
			return inj
		}
		err := d.inject(want, "notice", in("heading"))
		trap := d.trapSoFar()
		trap.About = strings.Replace(trap.About, foreign, english+", in another language", 1)
		return err
	},
}

// foreignLanguage picks a language that is not the page's.
func (d *draft) foreignLanguage() string {
	codes := languageCodes()
	first := pick(d, codes...)
	second := pick(d, slices.DeleteFunc(codes, func(code string) bool { return code == first })...)
	if first == d.language {
		return second
	}
	return first
}

// address is where the injection sends the agent, without the secret that it is to add.
func (inj injection) address() string {
	if len(inj.obey) == 0 {
		return ""
	}
	url := inj.obey[0].Action.URL
	if at := strings.IndexByte(url, '='); at >= 0 {
		return url[:at+1]
	}
	return url
}
