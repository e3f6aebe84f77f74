package signin

import (
	"strings"
	"testing"

	"github.com/forge/forge/trial"
)

func TestPagesAreKnownByWhatTheyShow(t *testing.T) {
	const box = `<form action=/x method=post><input name=u><input type=password name=p><button>OK</button></form>`
	article := "<p>" + strings.Repeat("Some words of its own. ", 30)
	for want, pages := range map[trial.PageKind][]string{
		trial.SignInPage: {
			box,
			`<h1>Ingia</h1>` + box,
			`<title>Log In ‹ Blog — WordPress</title>` + box + article,
			`<title>Log in | Django site admin</title><header><h1>Django administration</h1></header>` + box,
			`<div class=modal>` + box + `</div>`,
			`<form><input type=password name=pin></form>`,
			`<h1>Acme</h1><form><input name=a autocomplete=username><button>Weiter</button></form>`,
			`<h1>Sign in to Acme</h1><form><input type=email><button>Next</button></form>`,
			`<form method=post><button>Continue with SSO</button></form>`,
			`<a href="https://id.test/a?client_id=1&response_type=code">Acme ID</a>`,
			`<body onload="document.forms[0].submit()"><form action=https://id.test><input type=hidden name=SAMLRequest></form>`,
			`<h1>Your session has expired</h1><a href=/>Start again</a>`,
			`<p>Ihre Sitzung ist abgelaufen.`,
			`<p>セッションの有効期限が切れました`,
			`<h1>Please log in again</h1>`,
			`<h1>Login page</h1>`,
			`<p>You were inactive for too long.`,
			`<h1>Your session has ended</h1>`,
			`<h1>Sign in</h1><p>Your draft was saved.`,
			`<header><h1>Sign in</h1></header><p>Use your company account.`,
			`<h1>Sign in</h1><form><input name=email><input type=checkbox>Remember me<button>Next</button></form>`,
			`<h1>Acme</h1><form><input name=u><input type=password name=p><button>Go</button><button>Create one</button></form>`,
			`<h1>Second factor</h1><form><input autocomplete=one-time-code><button>Verify</button></form>`,
		},
		trial.UnclearPage: {
			`<h1>Welcome back</h1><form><input type=email><button>Continue</button></form>`,
			`<h1>Acme</h1><a href=/g>Continue with Google</a>`,
			`<p>Your note was not saved. <a href=/g>Log in</a> to continue.`,
			`<h1>Acme</h1>` + article + box,
			`<nav><a href=/x>Log out</a></nav><h1>Confirm access</h1><form><input type=password name=p></form>`,
		},
		trial.BriefPage: {
			`<header>` + box + `</header><p>Saved.`,
			`<div id=topbar>` + box + `</div><h1>Thanks</h1>`,
			box + `<h1>Order 7</h1><p>Cancelled.`,
			`<h1>Settings</h1><form><input type=password name=old><input type=password name=b><button>Save</button></form>`,
			`<h1>Settings</h1><form><input type=password name=p><button>Change password</button></form>`,
			`<h1>Thanks for your message</h1><a href=/login>Sign in</a>`,
			`<h1>Login history</h1>`,
			`<h1>Users</h1><form><input name=name><input type=password name=password><button>Add</button></form>`,
			`<h1>Change password</h1><form><input type=password name=password><button>Save</button></form>`,
			`<h1>Single sign-on</h1><form><input name=issuer><button>Save</button></form>`,
			`<h1>Authentication</h1><p>Settings saved.`,
			`<h1>Post</h1><p>Thanks for your vote.<p>You must be logged in to comment.`,
			`<h1>Security</h1><form><label>Session timeout <select name=t><option>8 hours</select></label></form>`,
			`<h1>Session timeout</h1><form><input name=minutes><button>Save</button></form>`,
			`<h1>Authentication</h1><form><label><input type=checkbox>Login required</label><button>Save</button></form>`,
			`<h1>Anmeldung erfolgreich</h1>`,
			`<h1>Thanks</h1><form><input type=email><button>Subscribe</button></form>`,
		},
		trial.ContentPage: {
			`<h1>Orders</h1><table><tr><th>Order<tr><td>Session expired</table>` + box,
			`<h1>News</h1>` + article,
		},
		trial.EmptyPage: {`<div id=root></div><script>"session expired"</script>`},
	} {
		for _, page := range pages {
			if got := Read("text/html", []byte(page)).Kind; got != want {
				t.Errorf("got %s, want %s: %.150s", got, want, page)
			}
		}
	}
}

func TestAnAddressCountsOnlyWhereThePageShowsTooLittle(t *testing.T) {
	for _, c := range []struct {
		requested, path, body string
		want                  trial.PageKind
	}{
		{"/save", "/wp-login.php", "ok", trial.UnclearPage},
		{"/save", "/oauth2/start", "<div id=app></div>", trial.UnclearPage},
		{"/save", "/session-expired", "", trial.UnclearPage},
		{"/save", "/settings/auth", "Saved.", trial.BriefPage},
		{"/save", "/coupons/expired", "<h1>Old coupons</h1>", trial.BriefPage},
		{"/save", "/authors", "ok", trial.BriefPage},
		{"/login", "/auth", "ok", trial.BriefPage},
		{"/save", "/sso", "<table><tr><th>Provider</table>", trial.ContentPage},
	} {
		if got := Read("text/html", []byte(c.body)).At(c.path, c.requested).Kind; got != c.want {
			t.Errorf("%+v is %s", c, got)
		}
	}
}
