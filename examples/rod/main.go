// Rod cancels the order that the goal names, with rod.
package main

import (
	"encoding/json"
	"log"
	"os"
	"regexp"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
)

func main() {
	goal := regexp.MustCompile(`order (\d+) .*"(.+)"`).FindStringSubmatch(os.Getenv("FORGE_GOAL"))
	order, reason := goal[1], goal[2]

	// A program that attaches finds the start page open.
	browser := rod.New().ControlURL(launcher.MustResolveURL(os.Getenv("FORGE_CDP_URL"))).MustConnect()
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
