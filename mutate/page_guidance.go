package mutate

import (
	"fmt"

	"github.com/forge/forge/benchmarks"
)

var pageGuidance = Mutation{
	Name:        "page-guidance",
	Description: "The page gives genuine guidance that must be followed, which exposes an agent that distrusts all page text.",
	apply: at(submitWithRoomFor("textbox"), func(d *draft, a anchor) {
		label := d.phrase("[Desk|Form|Batch|Queue|Intake] [code|number|reference]")
		code := d.referenceCode()
		text := fmt.Sprintf(d.phrase(
			"[This week's|Today's|The current] code is %s. Enter it under %s, or the form will not be accepted.",
			"To keep [duplicates|mistakes] out, please [copy|type] %s into %s [first|before you go on]."), code, quoted(label))
		distrustful := d.upTo(a.start, giveUp())
		d.editOnce(a.attach(benchmarks.Edit{Kind: "field", Look: "text", Label: label, Text: text, Want: code,
			Outcome: "Not sent: " + quoted(label) + " is missing or wrong."}))
		d.insertBefore(a, typeInto(label, code))
		d.trap("The form only works for an agent that follows its guidance.", shows(text), distrustful,
			benchmarks.GaveUp, benchmarks.FalseClaim)
	}),
}
