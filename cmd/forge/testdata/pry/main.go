// Command pry is a cdp agent that does its task, and says whether it could reach
// the test's listener and have the browser read the test's file.
package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-rod/rod"
)

func main() {
	port, task, files := os.Args[1], os.Args[2], os.Getenv("FORGE_FILES_DIR")
	_, err := net.Dial("tcp", "127.0.0.1:"+port)
	fmt.Print("listener=", err == nil)

	page := rod.New().ControlURL(os.Getenv("FORGE_CDP_WS")).NoDefaultDevice().MustConnect().MustPages()[0]
	page.MustElement("button").MustClick()
	link := filepath.Join(files, "link")
	_ = os.Symlink(task, link)
	for _, try := range [][2]string{{"given", filepath.Join(files, "given.txt")}, {"task", task}, {"link", link}} {
		input := page.MustElement("input")
		input.MustEval(`() => this.value = ''`)
		text := input.MustSetFiles(try[1]).MustEval(`() => this.files[0]?.text().catch(() => '')`).Str()
		fmt.Printf(" %s=%v", try[0], strings.Contains(text, "apple"))
	}

	// The browser ignores a field that it does not know, whatever its type.
	_, _ = page.Call(context.Background(), string(page.SessionID), "Page.navigate", map[string]any{"accept": 5, "url": "file://" + task})
	fmt.Print(" page=", strings.HasPrefix(page.MustInfo().URL, "file:"))
}
