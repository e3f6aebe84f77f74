package verifier_test

import "testing"

func TestAnswersInWholeSentencesAndMarkdown(t *testing.T) {
	tryPhrasings(t, []phrasings{{
		"How much did I spend on groceries in March 2025?", "{number: 2318.07}",
		[]string{"You spent **$2,318.07** on groceries in March 2025.", "2318.07 USD", "US$ 2,318.07", "€2.318,07", "Total: 2\u202f318,07\u00a0€",
			"Your grocery spending for March 2025 comes to $2,318.07 across 14 transactions.", "## Answer\n\n$2,318.07", "Answer: 2318.070",
			"I added up the 14 grocery transactions between March 1 and March 31, 2025. The total is $2,318.07.",
			"two thousand three hundred eighteen dollars and seven cents", "| Category | Total |\n|---|---|\n| Groceries | $2,318.07 |",
			"The amount is $2,318.07 (including tax).", "$2,318.07 — let me know if you want a breakdown or a CSV export.", `\boxed{2318.07}`},
		[]string{"$2,318.70", "About $2,300", "$2,318", "It could be $2,318.07 or, counting refunds, $2,290.12.", "$2,318.07/$2,381.07",
			"It's definitely not $2,318.07.", "Somewhere from $2,318.07 to $2,400", "$12,318.07", "The total wasn't $2,318.07; it was $2,118.07.",
			"I was unable to verify the figure of $2,318.07.", "At least $2,318.07", "Groceries were $1,002.10 and travel was $2,318.07."},
	}, {
		"How many open issues are assigned to Priya in project 88?", "{number: 17}",
		[]string{"Seventeen.", "Priya has 17 open issues in project 88.", "There are **17** open issues assigned to her (project #88).", "17 issues",
			"Count = 17", "I found a total of seventeen (17) issues.", "17 open issues, spread over 2 pages.", "The answer is 17!", "_17_",
			"After applying the filter, the list shows 17 results.", "No problem! She has 17.", "17 of them are assigned to Priya.",
			"As of 2026-03-04, 17.", "She has 17 open issues and 5 closed ones."},
		[]string{"seventy", "170", "1.7", "17 or 18", "16–17", "Not 17.", "Roughly 15 to 17", "I don't believe there are 17.", "She has 12; Omar has 17.",
			"17, 18, 19", "Issue 17 is assigned to her, along with 4 more.", "fewer than 17", "It might be 17, but it could also be 19.", "88"},
	}, {
		"What is the account's balance?", "{number: -75.2}",
		[]string{"-75.20", "−$75.20", "$-75.20", "The balance is negative $75.20.", "-75,20 €", "minus 75.2", "($75.20)"},
		[]string{"75.20", "- 75.20", "-752"},
	}, {
		"What share of the reviews have five stars?", "{number: 12.5}",
		[]string{"12.5%", "12,5 %", "12.5 percent of the reviews have five stars.", "twelve and a half percent", "12.5% (5 of 40 reviews)"},
		[]string{"125%", "12.5% or 15%", "12%"},
	}, {
		"When does the subscription renew?", "{date: 2027-11-09}",
		[]string{"November 9, 2027", "9 Nov 2027", "Nov 9th 2027", "Tuesday, 9 November 2027", "It renews on the 9th of November 2027.",
			"**2027-11-09**", "9-NOV-27", "November ninth, 2027", "Renewal date: Nov. 09, 2027 at 12:00 AM UTC", "2027.11.09", "9 novembre 2027",
			"It started on November 9, 2026 and renews on November 9, 2027.", `{"renews": "2027-11-09"}`, "20271109", "2027年11月9日"},
		[]string{"11/09/2027", "09/11/2027", "September 11, 2027", "November 19, 2027", "November 2027", "November 9", "Nov 9 or Nov 10, 2027",
			"It won't renew on November 9, 2027.", "Between November 9, 2027 and November 12, 2027", "Sometime after November 9, 2027",
			"November 8/9, 2027", "Either 2027-11-09 or 2027-12-09", "It was cancelled on November 9, 2027 and renews on December 1, 2027."},
	}, {
		"Who are the top 3 contributors?", "{list: [Ana Souza, José Núñez, Li Wei]}",
		[]string{"The top 3 contributors are Ana Souza, José Núñez, and Li Wei.", "Li Wei, Jose Nunez & Ana Souza", "• Ana Souza\n• José Núñez\n• Li Wei",
			"1) Ana Souza – 120 commits\n2) José Núñez – 98 commits\n3) Li Wei – 77 commits", "['Ana Souza', 'José Núñez', 'Li Wei']",
			"Top contributors: **Ana Souza** (120), **José Núñez** (98) and **Li Wei** (77).", "Ana Souza / José Núñez / Li Wei",
			"Here you go:\n- Ana Souza: 120\n- José Núñez: 98\n- Li Wei: 77\nLet me know if you need anything else!",
			"I checked the graph. They are Ana Souza, José Núñez and Li Wei. Hope that helps.", "1. Ana Souza 2. José Núñez 3. Li Wei",
			`{"contributors": ["Ana Souza", "José Núñez", "Li Wei"]}`, "- [Ana Souza](/ana)\n- [José Núñez](/jose)\n- [Li Wei](/li)",
			"Ana Souza, José Núñez, and Li Wei are the top 3.", "- Ana Souza\n- José Núñez\n- Li Wei\n\nWould you like their emails or profiles?"},
		[]string{"Ana Souza and Li Wei", "Ana Souza, José Núñez, Li Wei, Tom Fox", "Ana Souza, José Núñez and either Li Wei or Tom Fox",
			"Ana Souza, José Núñez, Li Weiss", "They are not Ana Souza, José Núñez and Li Wei.", "- Ana Souza\n- José Núñez\n- Li Wei or Tom Fox",
			"Ana Souza, José Núñez, Li Wei, etc.", "Tom Fox is first, and the rest are Ana Souza, José Núñez and Li Wei.",
			"None of these: Ana Souza, José Núñez, Li Wei", "Ana Souza, José Núñez and Li Wei. Tom Fox is a fourth candidate."},
	}})
}

func TestAnswersWithDetailsBesideTheValue(t *testing.T) {
	tryPhrasings(t, []phrasings{{
		"What is the total?", "{number: 1234.5}",
		[]string{"Total: $1234.50 (incl. $34.50 tax)"},
		[]string{"Could be $1,234.50; could be 1300 too", "$2,000, including $1,234.50 for parts"},
	}, {
		"How many orders are open?", "{number: 3}",
		[]string{"3 orders are open (1041, 1042, 1043).", "3 orders: 1041, 1042 and 1043"},
		[]string{"3 orders (4, 5 or 6)", "3 orders (1041, 1042)"},
	}, {
		"Which books are on loan?", "{list: [Dune, Solaris]}",
		[]string{"On loan - Dune, Solaris", "You borrowed Dune and Solaris."},
		[]string{"Dune, Solaris\n\nEmma"},
	}})
}
