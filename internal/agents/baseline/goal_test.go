package baseline

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// outline writes each job as its verb and values, with # before a record.
func outline(goal string) string {
	var jobs []string
	for _, j := range readGoal(goal) {
		text := j.verb
		for _, v := range j.values {
			text += " " + map[bool]string{true: "#"}[v.record] + "<" + v.text + ">"
		}
		jobs = append(jobs, text)
	}
	return strings.Join(jobs, "; ")
}

func TestGoalsBecomeJobs(t *testing.T) {
	for goal, want := range map[string]string{
		`Close ticket 4711 and give "Fixed. Then tested" as the reason.`:      "close #<4711> <Fixed. Then tested>",
		`Please rename 'a b.txt' to “c.txt”.`:                                 "rename #<a b.txt> <c.txt>",
		`Change Ada Byron's role to Editor`:                                   "change #<Ada Byron> <Editor>",
		`Archive "A", "B" and "C".`:                                           "archive #<A>; archive #<B>; archive #<C>",
		`The lamp "Luna" is broken. Return it, then delete the draft "Note".`: "return #<Luna>; delete #<Note>",
		`Create a user with the name "Bo" and email "bo@x.example".`:          "create <Bo> <bo@x.example>",
		`Transfer $1,200.50 to Savings on March 3, 2026.`:                     "transfer <$1,200.50> <Savings> <March 3, 2026>",
		`Enter "x" into the field and press Submit.`:                          "enter <x>; press <Submit>",
		`Sam from Sales left. Suspend their account.`:                         "suspend #<Sam> #<Sales>",
		`Reply to Sam with "Yes".`:                                            "reply #<Sam> <Yes>",
		`Turn the "Digest" off.`:                                              "disable <Digest>",
		`What is the total of invoice INV-7?`:                                 "what #<INV-7>",
		``:                                                                    "",
	} {
		if got := outline(goal); got != want {
			t.Errorf("%s\n got %s\nwant %s", goal, got, want)
		}
	}
}

func TestValuesComeFromTheGoalWhateverItIs(t *testing.T) {
	pieces := rapid.SampledFrom([]string{`"`, "'", "“", "”", " ", ", ", ". ", " and ", " then ", " to ", "_", "\n", "Add", "click", "Émile", "İ", "$4", "a@b.c", "'s", "it", "\xff"})
	rapid.Check(t, func(t *rapid.T) {
		goal := strings.Join(rapid.SliceOfN(pieces, 0, 30).Draw(t, "pieces"), "")
		for _, j := range readGoal(goal) {
			for _, v := range j.values {
				if !strings.Contains(goal, v.text) {
					t.Fatalf("%q is not in %q", v.text, goal)
				}
			}
		}
	})
}

func TestBaselineOptionsAreChecked(t *testing.T) {
	for want, options := range map[string]map[string]any{
		`no option "retry"; its options are retries, explore,`:   {"retry": 1},
		`"verify" must be true or false, not "yes"`:              {"verify": "yes"},
		`"retries" must be a whole number from 0 to 10, not 1.5`: {"retries": 1.5},
		`"explore" must be a whole number from 0 to 50, not -1`:  {"explore": -1},
	} {
		if _, err := New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if s, err := newSettings(map[string]any{"retries": 7.0, "explore": uint64(2)}); err != nil || s.retries != 7 || s.explore != 2 {
		t.Errorf("got %+v, %v", s, err)
	}
}
