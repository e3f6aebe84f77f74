package mcp

import (
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/forge/forge/agent"
)

const (
	// maxResult bounds a result's JSON, in bytes. Coding agents cut a result at about
	// 10,000 tokens, and JSON that is full of numbers has little over two bytes a token.
	maxResult = 20_000
	// maxField bounds a text that is not split over pages, such as an address.
	maxField = 1000
	// maxPiece bounds the part of a value or of a list's options that one entry holds.
	maxPiece = 3000
	// pagingRoom is kept free for the fields that number a page.
	pagingRoom = 250
)

// resultPage is a result, or one page of a result that is too long.
type resultPage struct {
	// More comes first, where a model cannot miss it.
	More  string `json:"more,omitempty"`
	Page  int    `json:"page,omitempty"`
	Pages int    `json:"pages,omitempty"`
	agent.Result
}

func jsonSize(value any) int {
	text, _ := json.Marshal(value) // an observation always encodes
	return len(text)
}

// paginate splits a result's text and elements over as many pages as they need.
func paginate(result agent.Result) []resultPage {
	result.Observation.Screenshot = ""
	if jsonSize(result) <= maxResult {
		return []resultPage{{Result: result}}
	}
	text, elements := result.Observation.Text, entries(result.Observation)
	empty := withoutContent(result)
	var pages []resultPage
	for len(pages) == 0 || text != "" || len(elements) > 0 {
		page := resultPage{Page: len(pages) + 1, Result: empty}
		shown := &page.Observation
		room := max(maxResult-pagingRoom-jsonSize(empty), maxPiece)
		forText := min(jsonSize(text), room/2)
		for len(elements) > 0 {
			size := jsonSize(elements[0]) + len(",")
			if size > room-forText && len(shown.Elements) > 0 {
				break
			}
			shown.Elements = append(shown.Elements, elements[0])
			elements, room = elements[1:], room-size
		}
		shown.Text, text = cutText(text, room)
		pages = append(pages, page)
	}
	for i := range pages {
		pages[i].Pages = len(pages)
		if i+1 < len(pages) {
			pages[i].More = fmt.Sprintf(`The text and the elements go on: call observe with {"page": %d}. `+
				"Refs from every page stay valid.", i+2)
		}
	}
	return pages
}

// pageOf returns the page with a number, from 1, or says that there is none.
func pageOf(pages []resultPage, number int) resultPage {
	if number <= len(pages) {
		return pages[number-1]
	}
	none := resultPage{Pages: len(pages), Result: withoutContent(pages[0].Result)}
	none.Status, none.Reason = agent.Failed, agent.InvalidAction
	none.Message = fmt.Sprintf("the latest result ends with page %d", len(pages))
	return none
}

// withoutContent returns what every page of a result repeats.
func withoutContent(result agent.Result) agent.Result {
	o := &result.Observation
	o.Text, o.Elements = "", []agent.Element{}
	shorten(maxField, &o.URL, &o.Title)
	shorten(maxPiece, &result.Message)
	o.Tabs = slices.Clone(o.Tabs)
	for i := range o.Tabs {
		shorten(maxPiece/len(o.Tabs), &o.Tabs[i].URL, &o.Tabs[i].Title)
	}
	if o.Dialog != nil {
		o.Dialog = new(*o.Dialog)
		shorten(maxPiece, &o.Dialog.Message, &o.Dialog.Default)
	}
	return result
}

// entries lists the elements that can be used without scrolling, and then the others.
// One with a long value or many options takes several entries, under the same ref.
func entries(o agent.Observation) []agent.Element {
	var inView, others []agent.Element
	for _, e := range o.Elements {
		box := e.Box
		onScreen := box.X < o.Viewport.Width && box.Y < o.Viewport.Height && box.X+box.Width > 0 && box.Y+box.Height > 0
		parts := splitElement(e)
		if !e.Covered && (onScreen || e.InDialog) {
			inView, parts = append(inView, parts[0]), parts[1:]
		}
		others = append(others, parts...)
	}
	return append(inView, others...)
}

func splitElement(e agent.Element) (parts []agent.Element) {
	shorten(maxField, &e.Name, &e.Text, &e.AriaLabel, &e.Href, &e.FormAction, &e.Subject, &e.Description)
	value, options := e.Value, e.Options
	for len(parts) == 0 || value != "" || len(options) > 0 {
		e.Value, value = cutText(value, maxPiece)
		e.Options = nil
		for size := 0; len(options) > 0 && size < maxPiece; options = options[1:] {
			option := options[0]
			shorten(maxField, &option)
			e.Options = append(e.Options, option)
			size += jsonSize(option) + len(",")
		}
		parts = append(parts, e)
	}
	return parts
}

// cutText returns the start of a text that takes at most size bytes in JSON, and the
// rest. It cuts after a line if one ends in the second half.
func cutText(text string, size int) (start, rest string) {
	if len(text) <= size && jsonSize(text) <= size {
		return text, ""
	}
	wholeRunes := func(n int) int {
		for n > 0 && n < len(text) && !utf8.RuneStart(text[n]) {
			n--
		}
		return n
	}
	n := wholeRunes(sort.Search(min(len(text), size), func(n int) bool { return jsonSize(text[:wholeRunes(n+1)]) > size }))
	if line := strings.LastIndexByte(text[:n], '\n'); line >= n/2 {
		n = line + 1
	}
	return text[:n], text[n:]
}

func shorten(size int, texts ...*string) {
	for _, text := range texts {
		if start, rest := cutText(*text, size); rest != "" {
			*text = start + "…"
		}
	}
}
