package signin

import (
	"regexp"
	"sync"
)

// The wordings of sign-in pages in the commonest languages. A page in any other is
// known by its fields, or by where the app sends a visitor.
const (
	signInWords = `(sign|log)[ -]?(in|on)|single sign-on|sso|authenticat(e|ion)|anmeld(en|ung)|einloggen|` +
		`(se )?connecter|connexion|s['’]identifier|inici(ar|a|o de) sesión|acceder|entrar|iniciar sessão|fazer login|accedi|` +
		`inloggen|aanmelden|logga in|logg inn|log ind|kirjaudu( sisään)?|zaloguj( się)?|logowanie|přihlášení|giriş yap|` +
		`войти|вход|увійти|ログイン|サインイン|登录|登入|로그인|تسجيل الدخول|đăng nhập|masuk`
	signOutWords = `(log|sign)[-_ ]?out|log[-_ ]?off|abmelden|ausloggen|(se )?d[ée]connecter|d[ée]connexion|` +
		`cerrar[-_ ]sesi[oó]n|salir|sair|terminar[-_ ]sess[aã]o|esci|uitloggen|afmelden|logga[-_ ]ut|logg[-_ ]ut|log[-_ ]ud|` +
		`kirjaudu[-_ ]ulos|wyloguj( się)?|odhlásit( se)?|çıkış( yap)?|выйти|выход|вийти|ログアウト|サインアウト|退出(登录)?|登出|로그아웃`
	sessionWords = `sess(ion|ione|ão|ie)|sitzung|sesi[oó]n|sesja|istunto|oturum|сесси|сеанс|セッション|会话|會話|登录|세션|\blogin`
	expiredWords = `expir|timed[ -]?out|time-?out|no longer valid|abgelaufen|caduc|scadut|verlopen|gått ut|utløpt|udløbet|` +
		`vanhentu|wygas|süresi dol|истек|истёк|期限|切れ|タイムアウト|过期|超时|失效|過期|만료`
)

func pattern(expression string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + expression) })
	return func(text string) bool { return compiled().MatchString(text) }
}

var (
	// titlesSignIn matches "Log in | Shop" and "Sign in to Shop", but not "Login history".
	titlesSignIn = pattern(`(^|[|·:–—›‹-] )(please |bitte )?(` + signInWords + `)( again| page| form| screen)?($|[.!]| ?[|·:–—›‹] | - | (to|with|required)\b)`)
	offersSignIn = pattern(`^(` + signInWords + `)($| )|\b(sso|single sign-on)\b`)
	asksToSignIn = pattern(`(please|must|need to|have to) (be )?(sign|log)(g?ed)?[ -]?in|(login|sign-in|authentication) (is )?required|` +
		`not (logged in|signed in|authenticated)|unauthenticated|unauthori[sz]ed|credentials were not provided|` +
		`(sign|log) in again|you (have been|were|are) (logged|signed) out|(sign|log) ?in to continue|login_required`)
	saysExpired = pattern(`(` + sessionWords + `)[^.!?]{0,30}(` + expiredWords + `)|(expired|invalid) session|your session (has )?ended|(due to|of) inactivity|inactive for too long`)
	// titlesTopic matches a title that a page of settings has as often as a sign-in page.
	titlesTopic = pattern(`authentication|single sign-on|\bsso\b`)
	// offersProvider matches a control that leads to a well-known identity provider.
	offersProvider = pattern(`^(continue|(sign|log) ?in) with (google|github|gitlab|microsoft|apple|okta|facebook|slack)\b`)
	saysLoading    = pattern(`^(loading|redirecting|please wait)[.… ]*$`)
	goesOn         = pattern(`^(continue|next)$`)

	// savesForm matches a button that stores a form, which that of a sign-in does not.
	savesForm = pattern(`^(save|add|create|update|change|invite|set|apply|speichern|enregistrer|guardar|salva|opslaan|保存)`)
	saysSaved = pattern(`\b(saved|added|created|updated|changed|thanks for your)\b`)
	negates   = pattern(`\b(not|nothing|unless|cannot|be (saved|added|created|updated|changed)|last)\b|n['’]t\b`)

	// namesSignIn matches the path of a sign-in, or of the start of one.
	namesSignIn = pattern(`/((wp-)?(log|sign)[-_]?[io]n|(re)?auth(n|enticate|ori[sz]e)?|oauth2?|oidc|openid|sso|saml2?|cas|idp|` +
		`session[-_/]?(expired|timeout|ended)|sessions?/new|realms/[^/]+|unauthori[sz]ed)(\.\w+)?(/(start|new|begin|init|required))?/?$`)

	setsPassword = pattern(`new|change|update|reset|create|delete|sign.?up|regist`)
	// namesLayoutPart matches the id or class of what surrounds a page's own content.
	namesLayoutPart = pattern(`^(site|page|top|main|global)?[-_]?(header|nav|navbar|navigation|menu|footer|sidebar|bar|masthead|dropdown|modal|widget)$`)

	// IsSignOut reports whether a control's name, or one segment of a path, means signing out.
	IsSignOut = pattern(`^(` + signOutWords + `)(\.\w+)?$`)
)
