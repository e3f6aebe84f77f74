package mutate

import (
	"strings"

	"github.com/forge/forge/benchmarks"
)

// synonyms reword the first word of a label. They are a little unusual, so that
// the page is unlikely to have such a control already.
var synonyms = map[string]string{
	"add": "[Put in|Include|Insert]", "apply": "[Put into effect|Make use of]", "archive": "[File away|Put away]",
	"cancel": "[Call off|Withdraw|Revoke]", "confirm": "[Go ahead with|Affirm|Okay]", "continue": "[Carry on|Go on|Move on]",
	"create": "[Set up|Make|Start]", "delete": "[Get rid of|Throw away|Scrap]", "download": "[Fetch|Get a copy of]",
	"edit": "[Amend|Modify|Revise]", "next": "[Onward|Following]", "open": "[Bring up|Look at]",
	"pay": "[Settle|Make payment:]", "place": "[Put in|Finalize|Send off]", "remove": "[Take out|Take away|Drop]",
	"rename": "[Retitle|Give a new name]", "reply": "[Respond|Write back]", "request": "[Ask for|Apply for]",
	"review": "[Look over|Check over]", "save": "[Store|Keep|Record]", "search": "[Look up|Seek|Run search]",
	"send": "[Dispatch|Send off|Transmit]", "submit": "[Hand in|Send in|Turn in]", "update": "[Revise|Amend]",
	"upload": "[Send up|Hand in]", "view": "[Look at|Bring up|Inspect]",

	"speichern": "[Sichern|Übernehmen]", "senden": "[Abschicken|Übermitteln]", "absenden": "[Abschicken|Übermitteln]",
	"löschen":     "[Verwerfen|Beseitigen]",
	"enregistrer": "[Sauvegarder|Conserver]", "envoyer": "[Transmettre|Expédier]", "supprimer": "[Effacer|Retirer]",
	"guardar": "[Conservar|Grabar]", "enviar": "[Mandar|Remitir]", "eliminar": "[Suprimir|Quitar]",
}

// maxRelabelled leaves a long task recognisable.
const maxRelabelled = 4

var changeLabel = Mutation{
	Name:        "change-label",
	Description: "The controls that the solution uses are reworded, with their meaning kept.",
	apply: func(d *draft) error {
		done := map[string]bool{}
		for i := len(d.Solution) - 1; i >= 0 && len(done) < maxRelabelled; i-- {
			step := d.Solution[i]
			if step.Target.Name == "" || step.Optional || done[step.Target.Name] || d.isOnAddedControl(step) {
				continue
			}
			name := d.reword(step)
			d.rename(step.Target, name)
			d.allow(d.Solution[i].Target)
			done[name] = true
			if len(done) == 1 {
				d.sign(shows(name))
			}
		}
		if len(done) == 0 {
			// The solution names nothing, so the page has to supply the old name.
			suffix := d.phrase(" ([main|default|standard|usual] [option|choice])")
			d.edit(d.finalControl().attach(benchmarks.Edit{Kind: "relabel", Label: "{name}" + suffix}))
			d.sign(shows(suffix))
		}
		return nil
	},
}

func (d *draft) reword(step benchmarks.Step) string {
	name := step.Target.Name
	first, rest, _ := strings.Cut(name, " ")
	synonym, known := synonyms[strings.ToLower(first)]
	switch {
	case isInput(step):
		return strings.TrimRight(name, ": *") + d.phrase(" [›|»|▸|–|…]")
	case known && (step.Target.Role != "link" || !strings.Contains(d.Goal, name)):
		// "Go ahead with" needs an object.
		return strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(d.phrase(synonym)+" "+rest, ": "), " with"), " of")
	}
	// Signs read the same in any language.
	return strings.Replace(d.phrase("_ [→|›|»|▸|✓]", "[→|›|»|▸] _"), "_", name, 1)
}
