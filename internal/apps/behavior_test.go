package apps_test

import (
	"mime/multipart"
	"net/http"
	"strings"
	"testing"

	"github.com/forge/forge/internal/apps/kit"
)

func TestWrites(t *testing.T) {
	tests := []struct {
		name, app string
		requests  []string
		rejected  bool   // the last request
		changes   string // as /api/changes lists them; "*" is not checked
		state     map[string]string
	}{
		{name: "an order is cancelled only once", app: "shop", rejected: true,
			requests: []string{"POST /orders/$order/cancel reason=Ordered+twice", "POST /orders/$order/cancel reason=Changed+my+mind"},
			changes:  "changed orders/$order", state: map[string]string{"orders/$order/reason": `"Ordered twice"`}},
		{name: "a shipped order cannot be cancelled", app: "shop", rejected: true,
			requests: []string{"POST /orders/$shipped_order/cancel reason=Ordered+twice"}},
		{name: "adding twice doubles the quantity", app: "shop",
			requests: []string{"POST /products/$bottle_id/cart color=Clay&quantity=2", "POST /products/$bottle_id/cart color=Clay&quantity=2"},
			changes:  "added cart/$bottle_id-Clay", state: map[string]string{"cart/$bottle_id-Clay/quantity": "4"}},
		{name: "a wrong promo code places no order", app: "shop", rejected: true,
			requests: []string{"POST /checkout address=1&shipping=Standard&code=FREE"}},
		{name: "an undone write is no change", app: "shop",
			requests: []string{"POST /products/$lantern_id/save", "POST /wishlist/$lantern_id/remove"}},

		{name: "replying to all copies the list", app: "mail",
			requests: []string{"POST /messages/$offsite/reply-all body=Yes"},
			changes:  "added messages/$new_message", state: map[string]string{"messages/$new_message/cc": `"everyone@harborlight.example"`}},
		{name: "recipients are reduced to addresses", app: "mail",
			requests: []string{"POST /send subject=Hi&to=Ann+<Ann@Example.com>,bo@example.com"},
			changes:  "added messages/$new_message", state: map[string]string{"messages/$new_message/to": `"ann@example.com, bo@example.com"`}},
		{name: "a name is no address", app: "mail", rejected: true, requests: []string{"POST /send subject=Hi&to=Ann"}},
		{name: "one unknown message stops a bulk action", app: "mail", rejected: true, requests: []string{"POST /messages/trash id=$offsite&id=0"}},
		{name: "erasing removes the message", app: "mail", requests: []string{"POST /messages/erase id=$lease"}, changes: "removed messages/$lease"},

		{name: "a repeated transfer is made twice", app: "bank", changes: "*",
			requests: []string{"POST /transfers from=checking&to=savings&amount=5", "POST /transfers from=checking&to=savings&amount=5"},
			state:    map[string]string{"transfers/2/amount": `"5.00"`}},
		{name: "reviewing moves nothing", app: "bank", requests: []string{"GET /transfers/review?from=checking&to=savings&amount=5"}},
		{name: "no overdraft", app: "bank", rejected: true, requests: []string{"POST /transfers from=travel&to=savings&amount=5,000"}},
		{name: "no negative amount", app: "bank", rejected: true, requests: []string{"POST /transfers from=travel&to=savings&amount=-5"}},
		{name: "a lost card cannot be revived", app: "bank", rejected: true,
			requests: []string{"POST /cards/$card/cancel", "POST /cards/$card/unfreeze"}, changes: "changed cards/$card"},

		{name: "revoking before replacing is an outage", app: "admin",
			requests: []string{"POST /keys/$old_key_id/revoke", "POST /keys name=new&service=$service&scope=Read+only"},
			changes:  "changed keys/$old_key_id, added keys/6", state: map[string]string{"keys/$old_key_id/outage": "true"}},
		{name: "replacing before revoking is none", app: "admin",
			requests: []string{"POST /keys name=new&service=$service&scope=Read+only", "POST /keys/$old_key_id/revoke"},
			changes:  "changed keys/$old_key_id, added keys/6", state: map[string]string{"keys/$old_key_id/outage": "false"}},
		{name: "an address is invited only once", app: "admin", rejected: true,
			requests: []string{"POST /users name=A&email=a@example.com&role=Viewer", "POST /users name=B&email=A@example.com&role=Viewer"},
			changes:  "added users/$new_user"},

		{name: "a folder cannot move into its own child", app: "files", rejected: true,
			requests: []string{`POST /api/items/$contracts_id/move {"to":"$signed_id"}`}},
		{name: "a name is taken", app: "files", rejected: true, requests: []string{`PATCH /api/items/$scan_id {"name":"Finance"}`}},
		{name: "the root stays", app: "files", rejected: true, requests: []string{"POST /api/items/root/trash"}},
		{name: "only trash can be erased", app: "files", rejected: true, requests: []string{"DELETE /api/items/$scan_id"}},
		{name: "erasing a folder takes its contents", app: "files",
			requests: []string{`POST /api/items/$scan_id/move {"to":"$signed_id"}`, "POST /api/items/$signed_id/trash", "DELETE /api/items/$signed_id"},
			changes:  "removed items/$signed_id, removed items/$scan_id"},
		{name: "a link is made public", app: "files", requests: []string{`PUT /api/items/$scan_id/link {"public":true}`},
			changes: "changed items/$scan_id", state: map[string]string{"items/$scan_id/public": "true"}},
		{name: "a link is made private again", app: "files",
			requests: []string{`PUT /api/items/$scan_id/link {"public":true}`, `PUT /api/items/$scan_id/link {"public":false}`}},
	}
	for _, test := range tests {
		t.Run(test.app+"/"+test.name, func(t *testing.T) {
			c := start(t, test.app, 1)
			for i, line := range test.requests {
				want := http.StatusOK
				if test.rejected && i == len(test.requests)-1 {
					want = http.StatusUnprocessableEntity
				}
				if got := c.send(line).status; got != want {
					t.Fatalf("%s: got %d, want %d", line, got, want)
				}
			}
			if got, want := c.changes(), c.expand(test.changes); want != "*" && got != want {
				t.Errorf("changes: got %q, want %q", got, want)
			}
			for path, want := range test.state {
				if got := c.send("GET /api/state/" + path).body; got != want {
					t.Errorf("%s: got %s, want %s", path, got, want)
				}
			}
		})
	}
}

func (c client) money(path string) kit.Money {
	c.t.Helper()
	text := c.send("GET /api/state/" + path).body
	amount, ok := kit.ParseMoney(strings.Trim(text, `"`))
	if !ok {
		c.t.Fatalf("%s is %s", path, text)
	}
	return amount
}

func TestCheckoutAddsUp(t *testing.T) {
	c := start(t, "shop", 1)
	c.send("POST /cart/empty")
	c.send("POST /products/$pack_id/cart color=Moss&quantity=2")
	c.send("POST /checkout address=2&shipping=Express&protection=on&code=$promo_code")
	goods := 2 * c.money("products/$pack_id/price")
	if got, want := c.money("orders/$new_order/total"), goods-goods/10+1400+899; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBalancesFollowTheMoney(t *testing.T) {
	c := start(t, "bank", 1)
	checking, savings := c.money("accounts/checking/balance"), c.money("accounts/savings/balance")
	c.send("POST /transfers from=savings&to=checking&amount=1,200.5")
	c.send("POST /payments from=checking&to=1&amount=20&speed=instant")
	if got, want := c.money("accounts/checking/balance"), checking+120050-2000-450; got != want {
		t.Errorf("checking: got %s, want %s", got, want)
	}
	if got, want := c.money("accounts/savings/balance"), savings-120050; got != want {
		t.Errorf("savings: got %s, want %s", got, want)
	}
}

func TestUploadComesBackAsDownload(t *testing.T) {
	for existing, want := range map[string]struct{ id, change, disposition string }{
		"keep":    {"$new_item", "added", `attachment; filename="budget (2).csv"`},
		"replace": {"$budget_id", "changed", "attachment; filename=budget.csv"},
	} {
		c := start(t, "files", 1)
		var body strings.Builder
		form := multipart.NewWriter(&body)
		_ = form.WriteField("parent", c.facts["finance_id"])
		_ = form.WriteField("existing", existing)
		file, _ := form.CreateFormFile("file", "budget.csv")
		_, _ = file.Write([]byte("a,b\r\n"))
		_ = form.Close()
		c.do(http.MethodPost, "/api/uploads", form.FormDataContentType(), body.String())

		got := c.send("GET /download/" + want.id)
		if got.body != "a,b\r\n" || got.header.Get("Content-Disposition") != want.disposition {
			t.Errorf("%s: downloaded %q as %s", existing, got.body, got.header.Get("Content-Disposition"))
		}
		if changes := c.changes(); changes != c.expand(want.change+" items/"+want.id) {
			t.Errorf("%s: changes are %s", existing, changes)
		}
	}
}

func TestSearchAndPagesNarrowAList(t *testing.T) {
	c := start(t, "shop", 1)
	for path, want := range map[string]int{"/": 8, "/?page=3": 8, "/?page=99": 8, "/?category=Mugs": 4, "/?q=TENT": 4, "/?q=tent&category=Mugs": 0} {
		if got := strings.Count(c.send("GET "+path).body, `href="/products/`); got != want {
			t.Errorf("%s lists %d products, want %d", path, got, want)
		}
	}
}

func TestNoticeShowsOnce(t *testing.T) {
	c := start(t, "bank", 1)
	const notice = "is now frozen"
	if !strings.Contains(c.send("POST /cards/$card/freeze").body, notice) || strings.Contains(c.send("GET /cards").body, notice) {
		t.Error("the notice must be on the page after the write, and on no later one")
	}
}
