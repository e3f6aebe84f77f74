package calls

import (
	"strings"
	"testing"
	"time"

	"github.com/forge/forge/trial"
)

const otherSite = "http://127.0.0.1:22222"

func twinOf(t *testing.T, made ...trial.ModelCall) *Twin {
	return NewTwin(stored(t, ImageFiles, made...), time.Now())
}

// shared returns the reply that a call on the other site gets, or "miss".
func shared(twin *Twin, seq int, call trial.ModelCall) string {
	call.Seq = seq
	earlier, ok := twin.Reply(call, otherSite)
	if !ok {
		return "miss"
	}
	return string(earlier.Reply.(trial.Bytes))
}

func TestTheKthEqualRequestGetsTheKthReplyOnce(t *testing.T) {
	limited, cut := answered(ask("a"), `{"error":{}}`), answered(ask("a"), "data: {")
	limited.Status, limited.Outcome, cut.Outcome = 429, trial.CallFailed, trial.CallFailed
	twin := twinOf(t, limited, answered(ask("a"), say("1")), answered(ask("b"), say("2")), cut, answered(ask("a"), say("3")))
	for i, want := range [][2]string{{"a", say("1")}, {"a", say("3")}, {"a", "miss"}, {"b", say("2")}, {"b", "miss"}} {
		if got := shared(twin, i+1, answered(ask(want[0]), "")); got != want[1] {
			t.Errorf("request %d got %s, want %s", i+1, got, want[1])
		}
	}
}

func TestAnyDifferenceIsAMiss(t *testing.T) {
	const text = "Order 21111 costs $21111 at " + site + "/a and http://localhost:9000. Sign in with " + password
	request := `{"model":"m","temperature":1,"tools":[],"input":["` + text + `","` + picture(1) + `"]}`
	own := strings.Replace(request, site, otherSite, 1)
	if got := shared(twinOf(t, answered(request, say("ok"))), 1, answered(own, "")); got != say("ok") {
		t.Fatalf("an equal request got %s", got)
	}
	changes := map[string]func(*trial.ModelCall){
		"header":   func(c *trial.ModelCall) { c.RequestHeaders = map[string]string{"x-route": "small"} },
		"provider": func(c *trial.ModelCall) { c.Origin = "https://other.test" },
		"path":     func(c *trial.ModelCall) { c.Path = "/v2/chat/completions" },
		"query":    func(c *trial.ModelCall) { c.Query = "alt=sse" },
	}
	for from, to := range map[string]string{
		`"m"`: `"n"`, `:1,`: `:0,`, `[]`: `{}`, "costs": "cost", picture(1): picture(2), password: "pear-Tree-43",
		"Order 21111": "Order 22222", "$21111": "$22222", "localhost:9000": "localhost:9001", otherSite: site,
	} {
		changes[to] = func(c *trial.ModelCall) { c.Request = trial.Bytes(strings.Replace(own, from, to, 1)) }
	}
	for name, change := range changes {
		call := answered(own, "")
		change(&call)
		if got := shared(twinOf(t, answered(request, say("ok"))), 1, call); got != "miss" {
			t.Errorf("with another %s it got %s", name, got)
		}
	}
}

func TestAReplyGetsTheTrialsOwnNamesAndSecrets(t *testing.T) {
	const text = "Go to " + site + "/é?next=127.0.0.1%3A21111, attach /tmp/forge.tmp-123456789/a, type " + password + "."
	own := strings.NewReplacer("21111", "22222", "123456789", "4000000000").Replace(text)
	for name, format := range streams {
		got := shared(twinOf(t, answered(ask(text), stream(format, text))), 1, answered(ask(own), ""))
		var chunks []string
		for _, f := range fields(got, false) {
			if f.kind == stringField && f.key != "type" {
				chunks = append(chunks, f.text)
			}
		}
		if strings.Join(chunks, "") != own {
			t.Errorf("%s: got %q", name, chunks)
		}
	}
}

func TestInDoubtTheModelIsAsked(t *testing.T) {
	plain := func(body string) [2]trial.ModelCall {
		return [2]trial.ModelCall{answered(body, say("ok")), answered(body, "")}
	}
	moved := func(body, reply string) [2]trial.ModelCall {
		return [2]trial.ModelCall{answered(body, reply), answered(strings.Replace(body, site, otherSite, 1), "")}
	}
	otherKey := func(body string) [2]trial.ModelCall {
		pair := plain(body)
		pair[1].Credential += "2"
		return pair
	}
	for name, pair := range map[string][2]trial.ModelCall{
		"a secret that the model made up":  moved(ask("Choose one."), say(password)),
		"a port that is not in an address": moved(ask(site), say("It is on port 21111.")),
		"a port in a stored reply":         moved(`{"previous_response_id":"r1","input":"`+site+`"}`, say("ok")),
		"a port in a signed thought":       moved(`{"messages":[{"signature":"abc","text":"`+site+`"}]}`, say("ok")),
		"another account's stored reply":   otherKey(`{"previous_response_id":"r1"}`),
		"a secret under another key":       otherKey(ask(password)),
		"a conversation":                   plain(`{"conversation":"c1"}`),
		"a stored prompt":                  plain(`{"prompt":{"id":"p1"}}`),
		"a remote tool":                    plain(`{"tools":[{"type":"mcp"}]}`),
	} {
		if got := shared(twinOf(t, pair[0]), 1, pair[1]); got != "miss" {
			t.Errorf("%s: got %s", name, got)
		}
	}
	chained := plain(`{"previous_response_id":"r1"}`)
	log := stored(t, ImageFiles, chained[0])
	for age, want := range map[time.Duration]string{time.Hour: say("ok"), 25 * 24 * time.Hour: "miss"} {
		if got := shared(NewTwin(log, time.Now().Add(-age)), 1, chained[1]); got != want {
			t.Errorf("a reply that was stored %v ago: got %s", age, got)
		}
	}
}

func TestTheFirstDifferenceIsNamed(t *testing.T) {
	twins := ask("<untrusted-aaaaaaaaaaaaaaaa>" + site + "\nToday:2026-03-01\nBye")
	for own, want := range map[string]trial.Divergence{
		ask("<untrusted-bbbbbbbbbbbbbbbb>" + otherSite + "\nToday:2026-03-02\nBye"): {Where: "messages[0].content", Twin: "Today:2026-03-01", Own: "Today:2026-03-02"},
		`{"model":"n"}`:          {Where: "model", Twin: "m", Own: "n"},
		`{"model":"m","seed":1}`: {Where: "the request's parts", Twin: "messages[0].role: user", Own: "seed: 1"},
	} {
		twin := twinOf(t, answered(ask("first"), say("1")), answered(twins, say("2")))
		made := []trial.ModelCall{answered(ask("first"), say("1")), answered(own, say("3"))}
		for i := range made {
			made[i].Reused = shared(twin, i+1, made[i]) != "miss"
		}
		want.Call = 2
		if got := twin.Divergence(stored(t, ImageFiles, made...), otherSite, strings.Clone); got == nil || *got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
