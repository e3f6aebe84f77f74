// Package baseline is a deterministic, rule-based agent that works from the goal
// and the observations alone, in English. It is a floor to compare models with,
// and an agent to test that needs no key. Its rules name no task or app.
//
//   - It splits the goal into jobs at sentences, and at "then" or "and" before a verb.
//     Quotations, addresses, dates, sums, numbers and capitalised names are a job's
//     values, and it guesses which of them names a record.
//   - To find the place, it prefers a link, menu or checkbox that names the record, then
//     the search box, the next page, links that share words with the goal, and last the
//     site's other navigation.
//   - It matches values to fields by label and type, and to options by their text.
//   - It presses the control whose name is the goal's verb or a synonym, in the record's
//     row. It asks if two rows fit equally, and declines if the price is over a limit.
//   - It answers the dialog or review page that follows, and closes overlays.
//   - After a refusal it chooses again, and after an error message it does the job again.
//   - It answers a question with the line that is labelled with what is asked for.
//   - It claims success if every job ended with a message of success or a changed page.
//     Its confidence is that of the weakest evidence.
package baseline
