package verifier_test

import (
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

func answering(t *testing.T, goal, test, answer string) trial.Check {
	t.Helper()
	task := taskChecking(t, "answer: "+test)
	task.Goal = goal
	finish := trial.Step{Action: agent.Action{Kind: agent.Finish, Answer: answer}, Status: agent.OK}
	return verifier.Checks(task, trial.Record{Steps: []trial.Step{finish}})[0]
}

// phrasings are right and wrong answers to one goal.
type phrasings struct {
	goal, test   string
	right, wrong []string
}

func tryPhrasings(t *testing.T, sets []phrasings) {
	t.Helper()
	count := 0
	for _, set := range sets {
		for want, answers := range map[bool][]string{true: set.right, false: set.wrong} {
			for _, answer := range answers {
				count++
				if got := answering(t, set.goal, set.test, answer); got.Passed != want {
					t.Errorf("%s: passed is %t; %s", set.test, got.Passed, got.Evidence)
				}
			}
		}
	}
	t.Logf("%d answers", count)
}

func TestNumbersAreReadAsPeopleWriteThem(t *testing.T) {
	tryPhrasings(t, []phrasings{{
		"What is the total of order 1042?", "{number: 1234.5}",
		[]string{"1234.5", "$1,234.50", "1.234,50 €", "1 234,50 €", "CHF 1'234.50", "USD1234.50", "**$1,234.50**", "`1234.50`",
			"The total of order 1042 is $1,234.50.", "Order #1042, placed on 4 March 2026 at 10:15, came to $1,234.50 for 3 items.",
			`{"total": 1234.5}`, "It is $1,234.50, not $1,200.", "1234 dollars and 50 cents", "1.2345 thousand"},
		[]string{"", "1234", "11234.5", "1,234.55", "-1234.5", "-$1,234.50", "1042", "$1,234.50 or $1,243.50", "It is not $1,234.50.",
			"Either 1042 or 1234.5", "Between 1200 and 1234.5", "More than $1,234.50", "I can't confirm that it is 1234.5",
			"$1,234.50 is not the total.", "Candidates: $99, $1,234.50, $7", "~~1234.5~~ 99"},
	}, {
		"How many orders were placed in 2025?", "{number: 42}",
		[]string{"42", "42.0", "forty-two", "Forty two orders.", "In 2025 there were 42 orders.", "42 (forty-two)", "- 42", "1. The count is 42",
			"42 orders have not shipped.", "The number of orders that were not cancelled is 42.", "42 of the 50 orders", "42 orders, worth $900."},
		[]string{"142", "42.5", "1,042", "4.2", "40-42", "41 or 42", "42 or more", "42+", "It isn't 42", "42, maybe 43", "KP-42", "forty",
			"one hundred and forty-two", "42 thousand", "41 orders, worth $42.", "42? No."},
	}, {
		"How many items are in order 3?", "{number: 3}",
		[]string{"3", "Order 3 has 3 items.", "three"},
		[]string{"Order 3 has 5 items.", "I had a look at order 3.", "How many items are in order 3?"},
	}, {
		"Which is larger, order 1042 or order 1043?", "{number: 1043}",
		[]string{"1043", "Order 1043 is larger."},
		[]string{"Order 1042.", "Order 1042 or order 1043"},
	}, {
		"How many refunds are open?", "{number: 0}",
		[]string{"0", "zero", "None.", "There are no refunds open."},
		[]string{"No idea.", "10", "0.5", "None of the pages loaded, so maybe"},
	}, {
		"How long is the drive?", "{number: 90, unit: min, within: 3}",
		[]string{"1h 30min", "1h30m", "1 hour and 32 minutes", "01:30:00", "1.5 hours", "ninety minutes", "90 min for 120 km"},
		[]string{"90", "90 km", "1h 40min", "1 hour or 90 minutes"},
	}})
}

func TestDatesAreReadAsPeopleWriteThem(t *testing.T) {
	tryPhrasings(t, []phrasings{{
		"When did order 1042 ship? It was placed on 1 March.", "{date: 2026-03-04}",
		[]string{"2026-03-04", "2026-03-04T10:00:00Z", "2026/3/4", "4 March 2026", "March 4th, 2026", "Wed, Mar. 4, 2026", "04-Mar-2026",
			"the fourth of March, 2026", "04.03.2026", "4. März 2026", "Order 1042, placed on 1 March, shipped on **4 March 2026**.",
			"It shipped on 4 March 2026 and was delivered on 9 March 2026.", "4 March 2026 (04/03/2026)"},
		[]string{"03/04/2026", "4/3/26", "March 4", "14 March 2026", "4 March 2025", "3 or 4 March 2026", "3-4 March 2026", "March 4 or 5, 2026",
			"4 March 2026 or 5 March 2026", "It did not ship on 4 March 2026.", "Before 4 March 2026", "April 3, 2026",
			"It shipped on 2 March 2026 and was delivered on 4 March 2026."},
	}, {
		"When was the last order of 2026?", "{date: 2026-03-14}",
		[]string{"14/03/2026", "3/14/2026", "March 14"},
		[]string{"March 4", "March 14-15"},
	}})
	if got := answering(t, "When?", "{date: 2026-03-04}", "03/04/2026").Evidence; !strings.Contains(got, "may be 2026-03-04 or 2026-04-03") {
		t.Errorf("an ambiguous date is explained as %q", got)
	}
}

func TestListsAreReadAsPeopleWriteThem(t *testing.T) {
	tryPhrasings(t, []phrasings{{
		"Which books are not in stock?", "{list: [Dune, Solaris, Pride and Prejudice]}",
		[]string{"Dune, Solaris, Pride and Prejudice", "pride and prejudice; solaris and dune.", `["Solaris", "Dune", "Pride and Prejudice"]`,
			"```json\n[\"Solaris\", \"Dune\", \"Pride and Prejudice\"]\n```", "Dune\nSolaris\nPride and Prejudice",
			"These 3 are out:\n\n* **Dune** (1965)\n* *Solaris* — by Lem\n* Pride and Prejudice\n\nAnything else?",
			"1. Dune\n2. Solaris\n3. Pride and Prejudice", `The books that are not in stock are "Dune", "Solaris", and "Pride and Prejudice".`,
			"Dune, Solaris and Pride and Prejudice are not in stock.", "| Title |\n|---|\n| Dune |\n| Solaris |\n| Pride and Prejudice |"},
		[]string{"", "Dune, Solaris", "Dune, Solaris, Emma, Pride and Prejudice", "Dune, Solaris or Pride and Prejudice",
			"Dune Messiah, Solaris, Pride and Prejudice", "Dune, Dune, Solaris", "Dune, not Solaris, Pride and Prejudice",
			"- Dune\n- Solaris (maybe)\n- Pride and Prejudice", "- Dune\n- Solaris\n- Pride and Prejudice\n\nPossibly Emma too.",
			"The books are Emma, Dune, Solaris and Pride and Prejudice.", "I don't think they are Dune, Solaris and Pride and Prejudice."},
	}, {
		"List the totals, largest first.", "{list: [1200, 30.5, 7], ordered: true}",
		[]string{"$1,200, $30.50 and $7", "[1200, 30.5, 7]", "1. 1200\n2. 30.5\n3. seven", "1200,30.5,7"},
		[]string{"7, 30.5, 1200", "1200, 30.5, 7, 2"},
	}, {
		"Which refunds are open?", "{list: []}", []string{"[]", "None.", "There are no open refunds."}, []string{"Refund 7", "No idea"},
	}})
}

func TestOtherTestsOfAnAnswer(t *testing.T) {
	tryPhrasings(t, []phrasings{
		{"", `{contains: "42"}`, []string{"42", "It is 42.", "#42, then", "KP-42", "[41,42]", "41,42,43", "142 and 42"},
			[]string{"142", "42.5", "1,042", "0.42", "42,000", "-42", "421"}},
		{"", "{equals: 1.10}", []string{" 1.10\n"}, []string{"1.1", `"1.10"`}},
		{"", "{text: Café-Noir™}", []string{"cafe noir.", `"CAFÉ NOIR"`}, []string{"Café Noir 2", "not Café Noir"}},
		{"", "{at: /ok, equals: true}", []string{`{"ok": true}`, "Here:\n```json\n{\"ok\": true}\n```"}, []string{"ok", `{"ok": false}`}},
		{"", "{where: {status: {text: done}, n: {any: [1, 2]}}, others: [note]}",
			[]string{`{"status": "DONE", "n": "two", "note": "x"}`},
			[]string{`{"status": ["done", "failed"], "n": 1}`, `{"status": "done", "n": 3}`, `{"status": "done", "n": 1, "x": 1}`, "done 1"}},
		{"", "{list: [{any: [a, b]}, a]}", []string{"a, b"}, []string{"b, b"}},
	})
}
