package cdp_test

import (
	"fmt"
	"image/jpeg"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-rod/rod"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents/agenttest"
)

var viewports = map[string]scenario{"resizes": {play: func(_ *rod.Browser, page *rod.Page) {
	for _, size := range [][2]int{{1920, 1080}, {700, 500}} {
		page.MustSetViewport(size[0], size[1], 1, false).MustElement("button").MustClick().MustClick()
	}
}}}

func TestSecretIsMaskedInAnyViewport(t *testing.T) {
	t.Setenv("MASKED", "Zq7plumbline41x")
	site := httptest.NewServer(agenttest.Pages{"/": `<button onclick="this.append('!')">Go</button>
<h1 style="text-align: center; color: red">Zq7plumbline41x</h1>`}.Handler())
	defer site.Close()
	task, err := benchmarks.Parse("a.yaml", fmt.Appendf(nil, "goal: resizes ${env:MASKED}\nsite: {url: %q}\n%s", site.URL, saves))
	if err != nil {
		t.Fatal(err)
	}
	options := experiments.Options{Tasks: []benchmarks.Task{task}, Agent: command(t, ""), Trials: 1, Screenshots: "steps", Out: t.TempDir()}
	if _, err := experiments.Run(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(options.Out, "trials", "*", "*.jpg"))
	if len(paths) < 3 {
		t.Fatalf("there are only %d screenshots", len(paths))
	}
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		picture, err := jpeg.Decode(file)
		if _ = file.Close(); err != nil {
			t.Fatal(err)
		}
		size := picture.Bounds().Size()
		for i := range size.X * size.Y {
			if r, g, b, _ := picture.At(i%size.X, i/size.X).RGBA(); r > max(g, b)+0x6000 {
				t.Fatalf("%s shows the secret at %d, %d", filepath.Base(path), i%size.X, i/size.X)
			}
		}
	}
}
