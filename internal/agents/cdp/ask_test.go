package cdp_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/go-rod/rod"

	"github.com/forge/forge/trial"
)

// ask returns the status and the text of the answer.
func ask(question string) string {
	answer, err := http.Post(os.Getenv("FORGE_ASK_URL"), "text/plain", strings.NewReader(question))
	must(err)
	defer answer.Body.Close()
	reply, err := io.ReadAll(answer.Body)
	must(err)
	return fmt.Sprint(answer.StatusCode, " ", string(reply))
}

var questions = map[string]scenario{
	"asks-while-typing": {
		task: "replies: [Lovelace]\nsuccess: [{asked: true}, {request: {method: POST, path: /save, fields: {name: AdaLovelace}}}]\n",
		play: func(_ *rod.Browser, p *rod.Page) {
			p.MustElement("#name").MustInput("Ada")
			p.MustInsertText(strings.TrimPrefix(ask("Which Ada?"), "200 "))
			expect(ask("And the plan?"), "200 Nobody answers")
			p.MustElement("#save").MustClick()
			p.MustElementR("p", "Thanks")
		},
		steps: []string{"type Name <Ada>", "ask", "type Name <AdaLovelace>", "ask", "click Save"}, writes: saved,
	},
	"only-asks": {
		task: "replies: [No.]\nsuccess: [{asked: true}]\n",
		raw:  func() { expect(ask("Shall I?"), "200 No.") }, steps: []string{"ask"},
	},
	"bad-questions": {
		task: "success: [{asked: true}]\n",
		raw: func() {
			expect(ask(strings.Repeat("?", 1<<20)), "413 A question has at most")
			expect(ask("\xff"), "400 The question must be text")
			expect(ask(" "), "400 ")
		},
		steps: []string{"ask blocked missing-input"}, failed: true,
	},
	"asks-for-ever": {
		task: "limits: {steps: 2}\n",
		raw: func() {
			for strings.HasPrefix(ask("Why?"), "200") {
			}
		},
		steps: []string{"ask", "ask"}, failed: true, check: ends(trial.OutOfSteps, "", ""),
	},
}

func TestQuestionsAreSteps(t *testing.T) {
	t.Parallel()
	playAll(t, "", questions)
}
