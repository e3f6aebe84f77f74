// Rod cancels the order that the goal names, with rod.
package main

import (
	"encoding/json"
	"log"
	"os"
	"regexp"

	"github.com/go-rod/rod"
)

func main() {
	goal := regexp.MustCompile(`order (\d+) .*"(.+)"`).FindStringSubmatch(os.Getenv("FORGE_GOAL"))
	order, reason := goal[1], goal[2]

	// The one line that differs from a program that launches its own browser.
	browser := rod.New().ControlURL(os.Getenv("FORGE_CDP_WS")).MustConnect()
	page := browser.MustPages().First()

	page.MustElementR("tr", "#"+order).MustElementR("a", "^View order$").MustClick()
	page.MustElement("select[name=reason]").MustSelect(reason)
	page.MustElementR("button", "^Cancel order$").MustClick()

	result, err := json.Marshal(map[string]any{"success": true, "answer": "Cancelled order " + order + "."})
	if err == nil {
		err = os.WriteFile(os.Getenv("FORGE_RESULT_FILE"), result, 0o600)
	}
	if err != nil {
		log.Fatal(err)
	}
}
