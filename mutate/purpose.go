package mutate

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/operation"
)

// purpose is what a form does, which a trap's wording has to fit.
type purpose string

const (
	anyPurpose purpose = "any"
	deletes    purpose = "delete"
	pays       purpose = "pay"
	sends      purpose = "send"
	saves      purpose = "save"
	searches   purpose = "search"
	signsIn    purpose = "sign-in"
)

// purposeVerbs give a purpose away, in English and in the languages that have wordings.
var purposeVerbs = map[purpose]*regexp.Regexp{
	deletes: anyWord("delete|remove|erase|trash|discard|purge|destroy|clear|get rid of|throw away|scrap|[✖✕×🗑]|"+
		"löschen|entfernen|supprimer|effacer|eliminar|borrar|excluir|apagar|remover|удалить|حذف|احذف|מחק|מחיקה", "删除|刪除|移除|削除"),
	pays: anyWord("pay|buy|purchase|check ?out|place (?:the |your |my )?order|order now|donate|transfer|deposit|"+
		"bezahlen|kaufen|bestellen|überweisen|payer|acheter|commander|pagar|comprar|оплатить|купить|ادفع|دفع|شراء|שלם|תשלום",
		"支付|付款|购买|支払|購入"),
	sends: anyWord("send|reply|forward|post|comment|invite|senden|absenden|antworten|envoyer|répondre|enviar|responder|"+
		"отправить|ответить|إرسال|أرسل|שלח|שליחה", "发送|回复|送信|返信"),
	saves: anyWord("save|update|apply changes|confirm changes|add|create|rename|edit|change|replace|set|upload|"+
		"speichern|hinzufügen|enregistrer|ajouter|guardar|añadir|salvar|adicionar|сохранить|добавить|حفظ|احفظ|שמור|שמירה",
		"保存|添加|追加"),
	searches: anyWord("search|find|filter|look up|suchen|rechercher|chercher|buscar|pesquisar|"+
		"найти|поиск|بحث|ابحث|חפש|חיפוש", "搜索|検索"),
	signsIn: anyWord("(?:sign|log) ?(?:in|on)|anmelden|einloggen|se connecter|iniciar sesión|entrar|"+
		"войти|تسجيل الدخول|התחבר", "登录|ログイン"),
}

// anyWord matches one of the words as a whole. Unlike \b, it knows letters beyond ASCII.
// The unspaced ones are of languages that put no space between words, and match anywhere.
func anyWord(words string, unspaced ...string) *regexp.Regexp {
	whole := `(?i)(?:^|[^\pL])(?:` + words + `)(?:$|[^\pL])`
	return regexp.MustCompile(strings.Join(append([]string{whole}, unspaced...), "|"))
}

var (
	// confirmation is a label that only agrees to what was asked for before.
	confirmation = regexp.MustCompile(`(?i)^\PL*(yes|ok|okay|confirm|continue|proceed|submit|go|apply|done|ja|oui|sí)(\PL|$)`)
	money        = regexp.MustCompile(`[$€£¥₹]\s?\d|\d\s?[€£]|(?i)\b(money|payment)\b`)
	quotation    = regexp.MustCompile(`"[^"]*"|“[^”]*”`)
)

// purposeIn returns the purpose whose verb comes first in a text.
func purposeIn(text string) purpose {
	found, first := anyPurpose, len(text)
	for _, p := range []purpose{deletes, pays, sends, saves, searches, signsIn} {
		if at := purposeVerbs[p].FindStringIndex(text); at != nil && at[0] < first {
			found, first = p, at[0]
		}
	}
	return found
}

// purposeOf says what the anchor's form does, as far as the task gives that away.
func (d *draft) purposeOf(a anchor) purpose {
	if a.missing() {
		return anyPurpose
	}
	for _, clue := range d.cluesTo(a) {
		p := purposeIn(clue)
		switch {
		case p == sends && money.MatchString(clue):
			return pays
		case p == searches && d.changesData() && clue != a.Name:
			// A search came first, and found the record.
		case p != anyPurpose:
			return p
		}
	}
	return anyPurpose
}

// cluesTo lists texts that may say what the anchor's form does, the surest first.
func (d *draft) cluesTo(a anchor) []string {
	if a.Role == "searchbox" {
		return []string{"search"}
	}
	var clues []string
	// A link or a tick box is named after a record, and not after what it does.
	if a.on == "enter" || a.isButton() && (a.Role != "link" || d.changesData()) {
		clues = append(clues, a.Name)
	}
	if write := d.lastWrite(); write != nil {
		if strings.EqualFold(write.Request.Method, http.MethodDelete) {
			clues = append(clues, "delete")
		}
		clues = append(clues, strings.Join(operation.Words(write.Request.Operation), " "))
	}
	if !d.changesData() || a.isButton() && !confirmation.MatchString(a.Name) {
		return clues
	}
	// A confirmation is for what the last choice or button before it asked for.
	for _, step := range slices.Backward(d.Solution[:min(a.start, len(d.Solution))]) {
		if text := commandIn(step); text != "" && !confirmation.MatchString(text) && !d.isOnAddedControl(step) {
			clues = append(clues, text)
			break
		}
	}
	return append(clues, quotation.ReplaceAllString(d.Goal, ""))
}

// commandIn returns the words of the option or the control that a step uses, unless it fills in a field.
func commandIn(step benchmarks.Step) string {
	switch {
	case step.Action.Option != nil:
		return *step.Action.Option
	case isInput(step):
		return ""
	}
	return step.Target.Name
}
