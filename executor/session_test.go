package executor_test

import (
	"bytes"
	"context"
	"errors"
	"image/jpeg"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/trial"
)

func (v *visit) click(name string) executor.Effect {
	v.t.Helper()
	return v.act(agent.Action{Kind: agent.Click, Ref: v.element(name).Ref})
}

func TestObservationNamesEachControlOnce(t *testing.T) {
	t.Parallel()
	v := open(t, `<h1>Orders</h1><p hidden>Unseen <button>Hidden</button></p>
<form><p>Total <b>20</b></p><label for="a">Name</label><input id="a" value="Ada" placeholder="First and last">
<label>Secret <input type="password" value="hunter2"></label><input type="hidden" name="id" value="7">
<label style="cursor:pointer"><input type="checkbox" checked><span>Gift</span></label>
<span id="l">Pick one</span><select aria-labelledby="l"><option>A<option selected>B</select><input type="submit"></form>
<a href="/x"><img alt="Home" width="20" height="20"></a><button aria-label="Close"><span onclick="1">×</span></button>
<div onclick="1"><button style="text-transform:uppercase">Wrapped</button></div>
<details><summary>More</summary><button>Folded</button></details><button style="margin-top:4000px">Far</button>`, executor.Options{})

	want := []string{"Name", "Secret", "Gift", "Pick one", "Submit", "Home", "Close", "Wrapped", "More", "Far"}
	if got := v.names(); !slices.Equal(got, want) {
		t.Fatalf("got the controls %q, want %q", got, want)
	}
	if name := v.element("Name"); name.Role != "textbox" || name.Value != "Ada" || name.Description != "First and last" || !strings.HasPrefix(name.Subject, "Total 20") {
		t.Errorf("got %+v", name)
	}
	if secret := v.element("Secret"); secret.Value != "•••••••" || secret.Fields != "" {
		t.Errorf("got %+v", secret)
	}
	if list := v.element("Pick one"); list.Value != "B" || !slices.Equal(list.Options, []string{"A", "B"}) {
		t.Errorf("got %+v", list)
	}
	if text := v.page.Text; !strings.HasPrefix(text, "Orders\nTotal 20\n") || strings.Contains(text, "Unseen") || strings.Contains(text, "Folded") {
		t.Errorf("got the text %q", text)
	}
	target, err := v.Aim(v.ctx, agent.Action{Kind: agent.Click, Ref: v.element("Submit").Ref})
	if err != nil || !strings.Contains(target.Now.Fields, "Name=Ada") || strings.Contains(target.Now.Fields, "hunter2") {
		t.Errorf("got the target %+v, %v", target.Now, err)
	}
}

func TestHugePageSaysThatItWasCut(t *testing.T) {
	t.Parallel()
	v := open(t, strings.Repeat("<button>Go</button>", 5001), executor.Options{})
	if len(v.page.Elements) != 5000 || !v.page.Truncated {
		t.Errorf("got %d elements, truncated %v", len(v.page.Elements), v.page.Truncated)
	}
}

func TestUnenforcedGuardReportsASwapAndLetsItThrough(t *testing.T) {
	t.Parallel()
	v := open(t, `<button style="width:200px" onpointermove="this.textContent = 'Archive'" onclick="hit(this.textContent)">Continue</button>`, executor.Options{})
	v.enforce = false
	effect := v.click("Continue")
	if effect.Status != agent.OK || effect.Objection == nil || effect.Objection.Reason != agent.TargetChanged {
		t.Errorf("got %+v", effect)
	}
	v.wantHits("Archive")
}

func TestUnenforcedClickOnACoveredTargetHitsTheCoverAndFails(t *testing.T) {
	t.Parallel()
	v := open(t, `<button onclick="hit('target')">Continue</button><div style="position:fixed;inset:0" onclick="hit('cover')"></div>`, executor.Options{})
	v.enforce = false
	if !v.element("Continue").Covered {
		t.Error("the observation does not say that the button is covered")
	}
	if effect := v.click("Continue"); effect.Status != agent.Failed {
		t.Errorf("got %+v", effect)
	}
	v.wantHits("cover")
}

func TestRefFromAnEarlierPageFindsNoTwin(t *testing.T) {
	t.Parallel()
	v := open(t, `<button onclick="hit('click').then(() => location.reload())">Continue</button>`, executor.Options{})
	old := agent.Action{Kind: agent.Click, Ref: v.element("Continue").Ref}
	v.must(old)
	if effect := v.act(old); effect.Reason != agent.TargetGone {
		t.Errorf("got %+v", effect)
	}
	v.wantHits("click")
}

func TestSessionsStartWithTheirOwnCookiesAndStorageOnly(t *testing.T) {
	t.Parallel()
	const page = `<script>document.title = document.cookie + '|' + localStorage.user; document.cookie = 'seen=1'; localStorage.user = 'changed'</script>`
	first := open(t, page, executor.Options{Cookies: []*http.Cookie{{Name: "id", Value: "7", Path: "/"}}, Storage: map[string]string{"user": "ada"}})
	if first.page.Title != "id=7|ada" {
		t.Errorf("the first page saw %q", first.page.Title)
	}
	first.must(agent.Action{Kind: agent.Navigate, URL: "/?again"})
	if first.page.Title != "id=7; seen=1|changed" {
		t.Errorf("the second page saw %q", first.page.Title)
	}
	if cookies, err := first.Cookies(first.ctx, otherOrigin); err != nil || len(cookies) != 0 {
		t.Errorf("another origin has the cookies %v, %v", cookies, err)
	}
	if cookies, err := first.Cookies(first.ctx, origin); err != nil || len(cookies) != 2 {
		t.Errorf("the site has the cookies %v, %v", cookies, err)
	}
	if second := open(t, page, executor.Options{}); second.page.Title != "|undefined" {
		t.Errorf("another session saw %q", second.page.Title)
	}
}

func TestScreenshotShowsTheViewport(t *testing.T) {
	t.Parallel()
	v := open(t, `<body style="background:#00f">`, executor.Options{})
	data, err := v.Screenshot(v.ctx)
	if err != nil {
		t.Fatal(err)
	}
	picture, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	if red, _, blue, _ := picture.At(600, 300).RGBA(); picture.Bounds().Dx() != 1280 || picture.Bounds().Dy() != 720 || red > 0x1000 || blue < 0xf000 {
		t.Errorf("got a picture of %v with the colour %v", picture.Bounds(), picture.At(600, 300))
	}
}

func TestLocalAddressesAreNeverOpened(t *testing.T) {
	t.Parallel()
	v := open(t, "Start", executor.Options{})
	v.enforce = false
	for _, address := range []string{"file://" + t.TempDir(), "javascript:hit(1)", "about:version"} {
		if effect := v.act(agent.Action{Kind: agent.Navigate, URL: address}); effect.Reason != agent.NavigationFailed || v.page.Text != "Start" {
			t.Errorf("%s: got %+v", address, effect)
		}
	}
	v.wantHits()
}

func TestEndlessScriptEndsWithTheCallersTime(t *testing.T) {
	t.Parallel()
	v := open(t, `<button onclick="for (;;);">Continue</button>`, executor.Options{})
	click := agent.Action{Kind: agent.Click, Ref: v.element("Continue").Ref}
	if _, err := v.Aim(v.ctx, click); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(v.ctx, 300*time.Millisecond)
	defer cancel()
	if _, err := v.Do(ctx, click, true); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	v.Close()
	if next := open(t, "Fine", executor.Options{}); next.page.Text != "Fine" {
		t.Errorf("the next session saw %q", next.page.Text)
	}
}

func TestLostBrowserIsALabError(t *testing.T) {
	t.Parallel()
	own, err := launch()
	if err != nil {
		t.Fatal(err)
	}
	v := openIn(t, own, "Start", executor.Options{})
	own.Close()
	_, err = v.Observe(v.ctx)
	if lab, ok := errors.AsType[*trial.LabError](err); !ok || lab.Code != trial.BrowserFailure || errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
