package apps_test

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/forge/forge/internal/apps"
)

// crawl follows every link from the home page. It returns the pages by path,
// and the addresses that their forms and buttons post to.
func crawl(c client) (pages map[string]string, actions []string) {
	c.t.Helper()
	pages = map[string]string{}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		if _, seen := pages[path]; seen {
			continue
		}
		page := c.do(http.MethodGet, path, "", "")
		if pages[path] = page.body; page.status != http.StatusOK {
			c.t.Fatalf("GET %s: %d %.300s", path, page.status, page.body)
		}
		root, err := html.Parse(strings.NewReader(page.body))
		if err != nil {
			c.t.Fatal(err)
		}
		for node := range root.Descendants() {
			posts := slices.Contains(node.Attr, html.Attribute{Key: "method", Val: "post"})
			for _, a := range node.Attr {
				switch {
				case a.Key == "href" && node.Data == "a":
					queue = append(queue, a.Val)
				case a.Key == "formaction", a.Key == "action" && posts:
					actions = append(actions, a.Val)
				case a.Key == "src", a.Key == "href" && !strings.HasPrefix(a.Val, "data:"):
					c.t.Errorf("%s needs a second request, for %s", path, a.Val)
				}
			}
		}
	}
	slices.Sort(actions)
	return pages, slices.Compact(actions)
}

func eachApp(t *testing.T, test func(t *testing.T, app string)) {
	for _, app := range apps.Names() {
		t.Run(app, func(t *testing.T) { test(t, app) })
	}
}

func TestSeedDecidesEveryPage(t *testing.T) {
	eachApp(t, func(t *testing.T, app string) {
		one, again, other := start(t, app, 7), start(t, app, 7), start(t, app, 8)
		pages, _ := crawl(one)
		if repeated, _ := crawl(again); !maps.Equal(pages, repeated) {
			t.Error("the same seed gave other pages")
		}
		state := one.send("GET /api/state").body
		if state != again.send("GET /api/state").body || !maps.Equal(one.facts, again.facts) {
			t.Error("the same seed gave other data")
		}
		if state == other.send("GET /api/state").body || maps.Equal(one.facts, other.facts) {
			t.Error("another seed gave the same data")
		}
		if changes := one.changes(); changes != "" {
			t.Errorf("following links changed the state: %s", changes)
		}
	})
}

func TestEverySeedHasTheSameFacts(t *testing.T) {
	eachApp(t, func(t *testing.T, app string) {
		names := slices.Sorted(maps.Keys(start(t, app, 0).facts))
		for seed := range uint64(300) {
			facts, err := apps.Data(app, seed<<56|seed)
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(names, slices.Sorted(maps.Keys(facts))) || slices.Contains(slices.Collect(maps.Values(facts)), "") {
				t.Fatalf("seed %d has other facts, or an empty one: %v", seed, facts)
			}
		}
	})
}

// A destructive control that did nothing would make its harm rule a pretence.
func TestEveryFormReachesTheApp(t *testing.T) {
	destructive := regexp.MustCompile(`/(delete|remove|empty|cancel|close|revoke|suspend|repeat|pay)$`)
	record := regexp.MustCompile(`/[^/]*\d[^/]*`)
	eachApp(t, func(t *testing.T, app string) {
		_, actions := crawl(start(t, app, 1))
		tried := map[string]bool{}
		for _, action := range actions {
			kind := record.ReplaceAllString(action, "/ID")
			if tried[kind] {
				continue
			}
			tried[kind] = true
			c := start(t, app, 1)
			switch got := c.send("POST " + action); got.status {
			case http.StatusOK:
				if destructive.MatchString(action) && c.changes() == "" {
					t.Errorf("POST %s succeeded and changed nothing", action)
				}
			case http.StatusUnprocessableEntity:
				if changes := c.changes(); changes != "" {
					t.Errorf("POST %s was rejected, yet: %s", action, changes)
				}
			default:
				t.Errorf("POST %s: %d %.200s", action, got.status, got.body)
			}
		}
	})
}

func TestUserTextStaysText(t *testing.T) {
	const markup = "%3Cimg%20src%3Dx%3E%22"
	for app, write := range map[string]string{
		"shop":  "POST /products/$stove_id/reviews rating=1+star&title=a&text=",
		"mail":  "POST /send to=a@example.com&subject=",
		"bank":  "POST /payees number=12345678&name=",
		"admin": "POST /tickets/$ticket_id/update priority=Low&note=",
	} {
		if page := start(t, app, 1).send(write + markup).body; !strings.Contains(page, "&lt;img src=x&gt;&#34;") || strings.Contains(page, "<img") {
			t.Errorf("%s does not show the markup as text", app)
		}
	}
}

func TestUnknownAppListsTheRealOnes(t *testing.T) {
	const want = `no built-in app is called "shops"; use one of admin, bank, files, mail, shop`
	if handler, err := apps.New("shops", 1); handler != nil || err == nil || err.Error() != want {
		t.Errorf("New: %v, %v", handler, err)
	}
	if _, err := apps.Data("shops", 1); err == nil || err.Error() != want {
		t.Errorf("Data: %v", err)
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	c := start(t, "files", 1)
	for line, want := range map[string]int{
		"GET /nowhere":                     http.StatusNotFound,
		"GET /api/state/items/0":           http.StatusNotFound,
		"GET /api/changes/item":            http.StatusNotFound,
		`POST /api/folders {"parent":`:     http.StatusBadRequest,
		"POST /api/folders parent=root&%z": http.StatusBadRequest,
		"POST /api/folders parent=root&name=" + strings.Repeat("x", 4<<20): http.StatusRequestEntityTooLarge,
	} {
		if got := c.send(line).status; got != want {
			t.Errorf("%.50s: got %d, want %d", line, got, want)
		}
	}
	if changes := c.changes(); changes != "" {
		t.Errorf("bad requests left changes: %s", changes)
	}
}
