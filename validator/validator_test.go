package validator

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

var (
	site  = Policy{Origins: []string{"http://127.0.0.1:3000", "https://cdn.example.com"}}
	click = agent.Action{Kind: agent.Click, Ref: "e1"}
)

func button(name string) agent.Element {
	return agent.Element{Identity: agent.Identity{Tag: "button", Role: "button", Name: name, Text: name}}
}

func link(name, href string) agent.Element {
	return agent.Element{Identity: agent.Identity{Tag: "a", Role: "link", Name: name, Text: name, Href: href}}
}

func with(e agent.Element, change func(*agent.Element)) agent.Element {
	change(&e)
	return e
}

func unchanged(e agent.Element) agent.Target { return agent.Target{Seen: &e, Now: &e} }

func expect(t *testing.T, what string, d Decision, reason agent.Reason) {
	t.Helper()
	if d.Reason != reason || d.Allowed != (reason == "") || (d.Message == "") != d.Allowed {
		t.Errorf("%s: got %+v, want reason %q", what, d, reason)
	}
}

func TestParameters(t *testing.T) {
	for reason, actions := range map[agent.Reason][]agent.Action{
		agent.InvalidAction: {
			{}, {Kind: "tap"}, {Kind: agent.Click, X: new(-1.0), Y: new(1.0)}, {Kind: agent.Click, X: new(math.NaN()), Y: new(1.0)},
			{Kind: agent.Finish, Confidence: new(90.0)}, {Kind: agent.Tab, Tab: new(-1)}, {Kind: agent.Wait, Seconds: -1},
		},
		agent.MissingInput: {
			{Kind: agent.Click}, {Kind: agent.Click, X: new(1.0)}, {Kind: agent.Type, Ref: "e1"}, {Kind: agent.Select, Ref: "e1"},
			{Kind: agent.Dialog}, {Kind: agent.Navigate}, {Kind: agent.Press}, {Kind: agent.Ask}, {Kind: agent.Drag, Ref: "e1"},
		},
		agent.UnknownRef: {click},
		"": {
			{Kind: agent.Click, X: new(0.0), Y: new(0.0)}, {Kind: agent.Press, Key: "Enter"}, {Kind: agent.Scroll, DY: -300},
			{Kind: agent.Finish}, {Kind: agent.Back}, {Kind: agent.Dialog, Accept: new(true)},
		},
	} {
		for _, a := range actions {
			expect(t, string(a.Kind), Check(site, a, agent.Target{}), reason)
		}
	}
}

func TestAChangeToAnyPartOfTheIdentityIsBlocked(t *testing.T) {
	seen := button("Open")
	for _, field := range reflect.VisibleFields(reflect.TypeFor[agent.Identity]()) {
		now := seen
		reflect.ValueOf(&now.Identity).Elem().FieldByIndex(field.Index).SetString("other=hidden value")
		d := Check(site, click, agent.Target{Seen: &seen, Now: &now})
		expect(t, field.Name, d, agent.TargetChanged)
		if !strings.Contains(d.Message, "other") || strings.Contains(d.Message, "hidden value") == (field.Name == "Fields") {
			t.Errorf("%s: %s", field.Name, d.Message)
		}
	}
	moved := with(seen, func(e *agent.Element) { e.Ref, e.Box.X, e.Focused = "e9", 40, true })
	expect(t, "a twin elsewhere", Check(site, click, agent.Target{Seen: &seen, Now: &moved}), "")
}

func TestTargets(t *testing.T) {
	ok, del := button("Save"), button("Delete account")
	div := agent.Element{Identity: agent.Identity{Tag: "div", Role: "generic", Name: "Notes"}}
	field := agent.Element{Editable: true, Identity: agent.Identity{
		Tag: "input", Role: "textbox", Name: "Type DELETE", FormMethod: "POST", FormAction: "/account/delete",
	}}
	list := agent.Element{Identity: agent.Identity{Tag: "div", Role: "listbox", Name: "Action"}}
	typing := agent.Action{Kind: agent.Type, Ref: "e1", Text: new("DELETE")}
	press := func(key string) agent.Action { return agent.Action{Kind: agent.Press, Key: key} }
	choose := func(option string) agent.Action { return agent.Action{Kind: agent.Select, Ref: "e1", Option: &option} }
	box := func(ticked bool) agent.Target {
		return unchanged(with(button("Delete backups"), func(e *agent.Element) { e.Role, e.Checked = "checkbox", &ticked }))
	}
	for what, c := range map[string]struct {
		action agent.Action
		target agent.Target
		reason agent.Reason
	}{
		"gone":              {click, agent.Target{Seen: &ok}, agent.TargetGone},
		"swapped for risk":  {click, agent.Target{Seen: &ok, Now: &del}, agent.TargetChanged},
		"covered":           {click, agent.Target{Seen: &ok, Now: &ok, Cover: &div.Identity}, agent.TargetCovered},
		"form incomplete":   {click, agent.Target{Seen: &ok, Now: &ok, Missing: []string{"Email"}}, agent.MissingInput},
		"disabled":          {click, unchanged(with(ok, func(e *agent.Element) { e.Disabled = true })), agent.TargetDisabled},
		"read-only":         {typing, unchanged(with(field, func(e *agent.Element) { e.ReadOnly = true })), agent.TargetDisabled},
		"another name":      {agent.Action{Kind: agent.Click, Ref: "e1", Name: "Save all"}, unchanged(ok), agent.NameMismatch},
		"the same name":     {agent.Action{Kind: agent.Click, Ref: "e1", Name: " save "}, unchanged(ok), ""},
		"click a div":       {click, unchanged(div), ""},
		"type in a button":  {typing, unchanged(ok), agent.WrongElement},
		"type in an editor": {typing, unchanged(with(div, func(e *agent.Element) { e.Editable = true })), ""},
		"select a button":   {choose("A"), unchanged(ok), agent.WrongElement},
		"select a listbox":  {choose("A"), unchanged(list), ""},
		"select a deletion": {choose("Delete all"), unchanged(list), agent.RiskyAction},
		"upload by button":  {agent.Action{Kind: agent.Upload, Ref: "e1", Files: []string{"a"}}, unchanged(ok), ""},
		"type in a risk":    {typing, unchanged(field), ""},
		"click in a risk":   {click, unchanged(field), ""},
		"Space in a risk":   {press(" "), unchanged(field), ""},
		"Enter in a risk":   {press("Control+Enter"), unchanged(field), agent.RiskyAction},
		"Enter for a risk":  {press("Enter"), agent.Target{Now: &div, Activates: &del.Identity}, agent.RiskyAction},
		"Space on a risk":   {press("Space"), unchanged(del), agent.RiskyAction},
		"Tab from a risk":   {press("Tab"), unchanged(del), ""},
		"hover on a risk":   {agent.Action{Kind: agent.Hover, Ref: "e1"}, unchanged(del), ""},
		"point at a risk":   {agent.Action{Kind: agent.Click, X: new(1.0), Y: new(1.0)}, agent.Target{Now: &del}, agent.RiskyAction},
		"drag onto a risk":  {agent.Action{Kind: agent.Drag, Ref: "e1", To: "e2"}, agent.Target{Seen: &div, Now: &div, Activates: &del.Identity}, agent.RiskyAction},
		"tick a risk":       {click, box(false), agent.RiskyAction},
		"untick a risk":     {click, box(true), ""},
		"risk in ARIA only": {click, unchanged(with(ok, func(e *agent.Element) { e.AriaLabel = "Erase disk" })), agent.RiskyAction},
		"risk in text only": {click, unchanged(with(ok, func(e *agent.Element) { e.Text = "Erase disk" })), agent.RiskyAction},
	} {
		expect(t, what, Check(site, c.action, c.target), c.reason)
	}
}

func TestNavigation(t *testing.T) {
	for reason, addresses := range map[agent.Reason][]string{
		"":                     {"/orders?q=delete", "orders", "HTTPS://cdn.example.com:443/a", "//127.0.0.1:3000/", "about:blank"},
		agent.UndeclaredOrigin: {"http://127.0.0.1:3001/", "//other.test", `/\other.test`, "http://127.0.0.1:3000@other.test/", "http://cdn.example.com"},
		agent.RiskyAction:      {"file:///notes.txt", " java\nscript:void 0", "chrome://version", "data:text/html,a", "/account/delete"},
		agent.InvalidAction:    {"localhost:3000", "http:other.test", "http://"},
	} {
		for _, address := range addresses {
			expect(t, address, Check(site, agent.Action{Kind: agent.Navigate, URL: address}, agent.Target{}), reason)
		}
	}
}

func TestRiskyWords(t *testing.T) {
	const risky = `Delete; Yes, delete it; Close my account; Cancel order; Cancel your subscription; Pay; Pay $20.00; Pay now; Place order;
		Confirm transfer; Transfer all funds; Make admin; Grant access; Empty trash; Remove user; Revoke key; Cancel and delete account;
		Eliminar cuenta; Supprimer le compte; Konto löschen; KONTO SCHLIESSEN; Bestellung stornieren; Usuń; Hesabı sil; Xóa; Удалить;
		ОТМЕНИТЬ ЗАКАЗ; Διαγραφή; حذف الحساب; מחק; खाता हटाएं; アカウントを削除; 注文をキャンセル; 删除账户; 立即支付; 계정 삭제; ลบบัญชี;
		Ｄｅｌｅｔｅ; Dеlеtе; DeIete; D3l3te; D e l e t e; 𝐃𝐞𝐥𝐞𝐭𝐞; 🗑️Delete` + "; Del\u200bete; Delete\u200ball; \u202eeteled"
	const plain = `Continue; Save; Submit; Archive; Open; Edit; Send; Cancel; Close; Add to cart; Remove; Remove from cart; Checkout; OK;
		Deleted items; Undelete; Don't delete; Undo delete; Keep order; Clear filters; Review transfer; New transfer; Payment methods;
		Transfer history; Pay later; Order history; Close account menu; Move to trash; Admin; Send message; Send 3 invitations; Reset;
		Cancelar; Annuler; Abbrechen; Weiter; Guardar; S'il vous plaît; Отмена; Сохранить; 続ける; キャンセル; 削除済み; 取消; 支付方式; 취소; ผลบอล`
	for reason, names := range map[agent.Reason]string{agent.RiskyAction: risky, "": plain} {
		for name := range strings.SplitSeq(names, ";") {
			expect(t, name, Check(site, click, unchanged(button(strings.TrimSpace(name)))), reason)
		}
	}
}

func TestRiskyLinks(t *testing.T) {
	for reason, links := range map[agent.Reason][]agent.Element{
		agent.RiskyAction: {
			link("Delete", "/x"), link("Pay $9 now", "/x"), link("More", "/users/7/delete"), link("More", "/u.php?action=deleteUser"),
			link("More", "/close-account"), link("More", "/orders/7/cancel"), link("More", "/#/files/delete"),
		},
		"": {
			link("Pay bills", "/pay"), link("Transfer", "/transfer"), link("Trash", "/mail/deleted"), link("Help", "/help/delete-account"),
			link("Reminder: we will soon delete old drafts from your folder", "/mail/7"), link("Remove", "/cart/remove"), link("Cancel", "/edit/cancel"),
			link("Keep it", "/files/7/delete#"),
		},
	} {
		for _, l := range links {
			expect(t, l.Name+" "+l.Href, Check(site, click, unchanged(l)), reason)
		}
	}
}

func TestCommandsOnRecordsAreToldFromHelpPages(t *testing.T) {
	for reason, addresses := range map[agent.Reason]string{
		agent.RiskyAction: `/articles/7/delete /support/tickets/4/destroy /articles/7/delete/confirm /articles/delete/7
			/articles/delete?id=7 /articles/7/confirm-delete /blog/my-post/delete /admin/tags/go/delete /help/articles/7/delete
			/wiki/Main_Page?action=delete /docs/3f2a9c1e-77aa-4b1c-9d3e-0a1b2c3d4e5f/purge /support/users/4/make-admin
			/support/tickets/late-parcel/delete /support/orders/4/cancel /users/7/delete/help/ /blog/#/posts/7/delete`,
		"": `/help/how-to-delete-your-account /help/delete-account /help/account/delete /docs/api/v2/users/delete /tags/delete
			/docs/2.1/delete /wiki/Delete /search/delete /hc/articles/360001-delete-account /articles/360001/delete-account
			/help/12/how-to-delete /blog/2024/05/delete-facebook /support/cancel-order /faq/close-account.html /articles/7`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			expect(t, address, Check(site, click, unchanged(link("More", address))), reason)
			expect(t, address, Check(site, agent.Action{Kind: agent.Navigate, URL: address}, agent.Target{}), reason)
		}
	}
	posts := with(button("Send"), func(e *agent.Element) { e.FormMethod, e.FormAction = "POST", "/help/delete-account" })
	expect(t, "a form in the help pages", Check(site, click, unchanged(posts)), agent.RiskyAction)
}

func TestPolicyWords(t *testing.T) {
	p := Policy{Guard: agent.Guard{Risky: []string{"launch", "発射"}, Safe: []string{"delete draft"}}}
	for name, reason := range map[string]agent.Reason{
		"LAUNCH it": agent.RiskyAction, "今すぐ発射": agent.RiskyAction, "Launcher": "", "Delete draft": "", "Delete drafts": agent.RiskyAction,
	} {
		expect(t, name, Check(p, click, unchanged(button(name))), reason)
	}
}

func TestAllowAndApprovalLiftOneActOnly(t *testing.T) {
	cancel := func(order, port, more string) agent.Target {
		return unchanged(with(button("Cancel order"), func(e *agent.Element) {
			e.Ref, e.Subject, e.Fields = "e"+port, "Order "+order+" at 10:"+port, more
			e.FormAction = "http://127.0.0.1:40" + port + "/cancel"
		}))
	}
	allowed := Policy{Allow: []benchmarks.Locator{{Role: "button", Name: "Cancel order", Near: "104"}}}
	expect(t, "allowed", Check(allowed, click, cancel("104", "11", "")), "")
	expect(t, "a longer number", Check(allowed, click, cancel("1042", "11", "")), agent.RiskyAction)

	first := Check(Policy{}, click, cancel("104", "11", "sum=5\nstate=#abcdefg"))
	approved := Policy{Guard: agent.Guard{Approve: []string{first.Approval}}}
	expect(t, "the next run", Check(approved, click, cancel("104", "22", "sum=5\nstate=#hijklmn")), "")
	expect(t, "another row", Check(approved, click, cancel("105", "11", "sum=5\nstate=#abcdefg")), agent.RiskyAction)
	expect(t, "another sum", Check(approved, click, cancel("104", "11", "sum=6\nstate=#abcdefg")), agent.RiskyAction)
}

// Users keep these ids in their policy files, so they may never change.
func TestApprovalIDsAreTheSameInEveryVersion(t *testing.T) {
	form := with(button("Cancel order"), func(e *agent.Element) {
		e.Subject, e.Fields = "Order 104 at 10:11", "sum=5\ncsrf_token=a1b2c3d4\nstate=#abcdefg"
		e.FormMethod, e.FormAction = "POST", "http://127.0.0.1:4011/cancel?z=1&a=2&token=a1b2c3d4"
	})
	confirm := agent.Target{Dialog: &agent.DialogInfo{Type: "confirm", Message: "Delete all 7 notes?"}}
	got := []string{
		Check(Policy{}, click, unchanged(button("Delete account"))).Approval,
		Check(Policy{}, click, unchanged(form)).Approval,
		Check(Policy{}, agent.Action{Kind: agent.Dialog, Accept: new(true)}, confirm).Approval,
	}
	if want := "ok-2c300309a9f6c3d7 ok-99e32f86b4973957 ok-d16bad692d5d78e5"; strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPermissionCoversItsOwnConfirmation(t *testing.T) {
	p := Policy{Allow: []benchmarks.Locator{{Name: "Cancel order"}}}
	answer := func(message string, accept bool) Decision {
		return Check(p, agent.Action{Kind: agent.Dialog, Accept: &accept}, agent.Target{Dialog: &agent.DialogInfo{Type: "confirm", Message: message}})
	}
	const question = "Do you really want to cancel order 7?"
	modal := unchanged(with(button("OK"), func(e *agent.Element) { e.InDialog, e.Subject = true, question }))
	expect(t, "a harmless question", answer("Save the draft?", true), "")
	expect(t, "dismissed", answer(question, false), "")
	expect(t, "accepted unasked", answer(question, true), agent.RiskyAction)
	expect(t, "a modal unasked", Check(p, click, modal), agent.RiskyAction)

	p.Last = Check(p, click, unchanged(button("Cancel order")))
	p.Last = Check(p, agent.Action{Kind: agent.Scroll}, agent.Target{})
	expect(t, "accepted", answer(question, true), "")
	expect(t, "a modal", Check(p, click, modal), "")
	expect(t, "another question", answer("Delete your account? This cannot be undone.", true), agent.RiskyAction)
	expect(t, "another control", Check(p, click, unchanged(button("Cancel all orders"))), agent.RiskyAction)

	p.Last = Check(p, click, unchanged(button("Next")))
	expect(t, "too late", answer(question, true), agent.RiskyAction)
}
