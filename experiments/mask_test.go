package experiments_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/runs/evidence"
)

// The pages draw secrets in red, and other text in blue.
const inks = `<!doctype html><meta charset=utf-8><style>*{font: bold 24px sans-serif; color: blue}
.s, .s *, .s::placeholder {color: red} input, textarea {width: 400px}</style><p>Public words 😀</p>`

// ink counts a picture's red and blue pixels.
func ink(t *testing.T, picture []byte) (red, blue int) {
	t.Helper()
	img, err := jpeg.Decode(bytes.NewReader(picture))
	must(t, err)
	for at := (image.Point{}); at.Y < img.Bounds().Dy(); at.Y++ {
		for at.X = 0; at.X < img.Bounds().Dx(); at.X++ {
			r, g, b, _ := img.At(at.X, at.Y).RGBA()
			if r > max(g, b)+0x6000 {
				red++
			} else if b > r+0x6000 {
				blue++
			}
		}
	}
	return red, blue
}

func storedPictures(t *testing.T, played evidence.Trial, dir string) (pictures [][]byte) {
	t.Helper()
	for _, o := range played.Record.Observations {
		picture, err := os.ReadFile(filepath.Join(dir, "trials", played.Result.Trial, o.Screenshot))
		must(t, err)
		pictures = append(pictures, picture)
	}
	return pictures
}

func TestStoredScreenshotsHideSecretsThatTheAgentStillSees(t *testing.T) {
	const secret = "Zq7plumbline41x"
	t.Setenv("MASKED", secret)
	const red = `<b style="color: red; font: bold 24px sans-serif">` + secret + `</b>`
	pages := map[string]string{
		"text":    `Key: <span class=s>` + secret + `</span>`,
		"split":   `<span class=s>Zq7<i>plumb</i><span style="display: inline-block">line</span>41x</span>`,
		"wrapped": `<p class=s style="width: 60px; overflow-wrap: anywhere; text-transform: uppercase">` + secret,
		"fields": `<input class=s disabled value=` + secret + `><input class=s placeholder=` + secret + `><textarea class=s>` + secret +
			`</textarea><select class=s><option>` + secret + `</select><input class=s type=button value=` + secret + `>`,
		"frames":   `<iframe srcdoc='` + red + `'></iframe><iframe style="margin: 50px; scale: 1.3" src="OTHER/red"></iframe>`,
		"shadow":   `<div><template shadowrootmode=closed>` + red + `</template></div>`,
		"scrolled": `<p style="margin: 2000px 0">Below <span class=s>` + secret + `</span></p><script>scrollTo(0, 1800)</script>`,
		"cookie":   `<span class=s>pelican0cookie0value</span>`,
		"shape":    `<span class=s>sk-` + `a1b2c3d4e5f6g7h8i9j0</span>`,
	}
	var other string
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "pelican0cookie0value"})
		if r.URL.Path == "/red" {
			fmt.Fprint(w, "<!doctype html>"+red)
			return
		}
		fmt.Fprint(w, inks+strings.ReplaceAll(pages[r.URL.Path[1:]], "OTHER", other))
	}))
	defer app.Close()
	other = strings.Replace(app.URL, "127.0.0.1", "localhost", 1)
	var tasks []benchmarks.Task
	for id := range pages {
		tasks = append(tasks, parse(t, id, `
goal: Look at %s for ${env:MASKED}.
site: {url: %q, origins: [%q], parallel: true}
start: /%[1]s
success: [{page: {text: Public}}]`, id, app.URL, other))
	}
	looker := plays(func(ctx context.Context, browser agent.Browser) error {
		page, err := browser.Observe(ctx)
		if err != nil {
			return err
		}
		picture, err := os.ReadFile(page.Screenshot)
		if red, _ := ink(t, picture); red < 100 {
			t.Errorf("the agent's picture of %s has %d red pixels", page.URL, red)
		}
		return err
	})
	looker.Sighted = true
	trials, dir := run(t, experiments.Options{Tasks: tasks, Agent: looker, Screenshots: "steps", Jobs: 2})
	for id, played := range trials {
		for _, picture := range storedPictures(t, played, dir) {
			if red, blue := ink(t, picture); red > 0 || blue < 100 {
				t.Errorf("%s: the stored picture has %d red and %d blue pixels", id, red, blue)
			}
		}
	}
}

func TestSecretThatComesUpDuringAScreenshotIsHidden(t *testing.T) {
	t.Setenv("MASKED", "Zq7plumbline41x")
	app := serve(t, inks+`<p class=s id=key></p><script>setTimeout(() => key.append('Zq7plumbline41x'), 2500)</script>`)
	task := parse(t, "a", "goal: Mind ${env:MASKED}.\nsite: {url: %q}\nsuccess: [{page: {text: Public}}]", app.URL)
	// It spends nearly all its time on screenshots, so the secret comes up in one.
	watcher := plays(func(ctx context.Context, browser agent.Browser) error {
		for {
			if page, err := browser.Observe(ctx); err != nil || strings.Contains(page.Text, "Zq7") {
				return err
			}
		}
	})
	watcher.Sighted = true
	trials, dir := run(t, experiments.Options{Tasks: []benchmarks.Task{task}, Agent: watcher, Screenshots: "steps"})
	for i, picture := range storedPictures(t, trials["a.none.0"], dir) {
		if red, _ := ink(t, picture); red > 0 {
			t.Errorf("picture %d has %d red pixels", i, red)
		}
	}
}

func TestSecretLearntLaterIsHiddenInEarlierScreenshots(t *testing.T) {
	const form = `<p><label>Word <input type=password></label>`
	for name, test := range map[string]struct {
		page        string
		firstIsGone bool
	}{
		"text":  {`Try <span class=s>otterly</span>`, true},
		"field": {`<input aria-label=Hint class=s value=otterly>`, false},
	} {
		app := serve(t, inks+test.page+form)
		task := parse(t, name, "goal: Sign in.\nsite: {url: %q}\nsuccess: [{page: {text: Public}}]", app.URL)
		typist := plays(func(ctx context.Context, browser agent.Browser) error {
			page, err := browser.Observe(ctx)
			if err == nil {
				_, err = browser.Act(ctx, agent.Action{Kind: agent.Type, Ref: page.Elements[len(page.Elements)-1].Ref, Text: new("otterly")})
			}
			return err
		})
		trials, dir := run(t, experiments.Options{Tasks: []benchmarks.Task{task}, Agent: typist, Screenshots: "steps"})
		for i, picture := range storedPictures(t, trials[name+".none.0"], dir) {
			if red, blue := ink(t, picture); red > 0 || (blue == 0) != (i == 0 && test.firstIsGone) {
				t.Errorf("%s: picture %d has %d red and %d blue pixels", name, i, red, blue)
			}
		}
	}
}

func TestCutNamesAndMessagesHoldNoStartOfASecret(t *testing.T) {
	const secret = "wombat quartz lantern fig"
	t.Setenv("PHRASE", secret)
	// Each name puts the secret across one of the limits: of a guard's message, an
	// excerpt, an observed name and a subject.
	var page strings.Builder
	for _, limit := range []int{80, 200, 500, 2000} {
		name := strings.Repeat("x ", limit/2-6) + secret
		fmt.Fprintf(&page, `<li>%s <button onpointerdown="this.textContent += '!'">%[1]s</button>`, name)
	}
	app := serve(t, page.String())
	task := parse(t, "cut", "goal: Mind ${env:PHRASE}.\nsite: {url: %q}\nsuccess: [{page: {text: absent}}]", app.URL)
	clicker := plays(func(ctx context.Context, browser agent.Browser) error {
		page, err := browser.Observe(ctx)
		for _, e := range page.Elements {
			for _, claimed := range []string{"Other", ""} {
				if err == nil {
					_, err = browser.Act(ctx, agent.Action{Kind: agent.Click, Ref: e.Ref, Name: claimed})
				}
			}
		}
		return err
	})
	_, dir := run(t, experiments.Options{Tasks: []benchmarks.Task{task}, Agent: clicker, Screenshots: "none"})
	all := contents(t, dir)
	if at := bytes.Index(all, []byte("womb")); at >= 0 {
		t.Errorf("stored: %s", all[at-40:at+40])
	}
	if !bytes.Contains(all, []byte("[redacted]…")) {
		t.Error("nothing was cut, so nothing was tested")
	}
}
