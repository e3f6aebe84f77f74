// Tells the page's language, and puts the edits' texts into it.
import { ownerOf } from './own.js';

/**
 * @typedef {object} Translation benchmarks.Translation documents the fields.
 * @property {string} text
 * @property {Record<string, string>} on
 */

// Common words of prose and of controls. A language that has no wordings is here so
// that it is not taken for a neighbour that has.
const COMMON_WORDS = Object.entries({
  en: 'the and of to is are you your for with this that not from be by or all new save delete cancel search add edit ' +
    'change log settings home password back yes send view help select please',
  de: 'der die das und ist sind nicht mit für von zu zum zur den dem ein eine einen sie ihr ihre auf oder bitte wird alle ' +
    'speichern löschen abbrechen suchen hinzufügen bearbeiten ändern anmelden abmelden einstellungen startseite passwort zurück neu',
  fr: 'le la les des du de et est un une pour vous votre vos pas dans sur avec ce cette au aux ou être à ' +
    'enregistrer supprimer annuler rechercher ajouter modifier connexion déconnexion paramètres accueil mot retour oui envoyer nom',
  es: 'el la los las del de y es un una para por con que no en su sus tu se al o está este ' +
    'guardar eliminar cancelar buscar añadir agregar editar cambiar sesión inicio contraseña usuario volver sí enviar nombre',
  pt: 'o a os as do da dos das de e é um uma para por com que não em no na seu sua você se ao ou está este ' +
    'salvar guardar excluir apagar cancelar pesquisar adicionar editar alterar sair sessão início senha usuário voltar sim enviar nome',
  it: 'il lo la le gli di del della dei e è un una per con che non in sono questo questa al o ' +
    'salva elimina cancella annulla cerca aggiungi modifica accedi esci impostazioni utente indietro invia nome',
  nl: 'de het een en van is zijn niet met voor op te dat deze je uw u of naar alle ' +
    'opslaan verwijderen annuleren zoeken toevoegen bewerken wijzigen aanmelden instellingen wachtwoord terug naam',
  ca: 'el la els les del de i és un una per amb que no en al o aquest aquesta desar desa esborrar cerca afegir contrasenya usuari',
  ro: 'și de la în cu nu un o este pentru din sau să pe care acest salvează șterge caută adaugă parola',
  sv: 'och att det som en ett är för på med inte av till den du din og ikke til er af spara gem lagre slet sök søg søk',
}).map(([code, words]) => ({ code, words: new Set(words.split(' ')) }));

// `others` are further languages in the script, and `foreign` letters that only they have.
// A character of Chinese, Japanese or Korean says as much as several letters.
const SCRIPTS = [
  { code: 'latin', letters: /\p{sc=Latin}/gu, weight: 1 },
  { code: 'ru', letters: /\p{sc=Cyrillic}/gu, weight: 1, others: /^(uk|be|bg|sr|mk|kk|ky|mn|tg|tt)$/, foreign: /[іїєґўђјљњћџѓќқңүөәҳӣ]|ъ[^еёюя]/giu },
  { code: 'ar', letters: /\p{sc=Arabic}/gu, weight: 1, others: /^(fa|ur|ps|ckb|ug|sd)$/, foreign: /[پچژگکیٹےە]/gu },
  { code: 'he', letters: /\p{sc=Hebrew}/gu, weight: 1, others: /^yi$/ },
  { code: 'zh', letters: /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, weight: 3, others: /^ja$/, foreign: /[\p{sc=Hiragana}\p{sc=Katakana}]/gu },
  { code: '', letters: /[^\P{L}\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, weight: 2 },
];

const MAX_SAMPLE = 20000;
const INTERFACE = 'button, label, legend, th, nav, summary, [role=button], [role=menuitem], [role=tab]';

/**
 * @param {string} text In the Latin script.
 * @param {string} declared
 * @returns {string}
 */
function languageByWords(text, declared) {
  const all = text.toLowerCase().match(/\p{sc=Latin}+/gu) ?? [];
  const scores = COMMON_WORDS.map(({ code, words }) => {
    const found = all.filter((word) => words.has(word));
    return { code, hits: found.length, distinct: new Set(found).size };
  });
  const [best] = scores.sort((a, b) => b.distinct - a.distinct || b.hits - a.hits);
  const own = scores.find(({ code }) => code === declared);
  if (own) return best.distinct > own.distinct * 1.3 + 1 || (!own.hits && best.distinct > 1) ? best.code : declared;
  // Short words turn up in any language by chance, so it takes many to overrule one that is not listed.
  const isClear = best.distinct > 1 && best.hits > all.length * (declared ? 0.25 : 0.12);
  return isClear ? best.code : declared;
}

/**
 * @param {string} text
 * @param {string} lang A `lang` attribute, which holds unless the text speaks against it.
 * @returns {string} A code such as "de", or '' for an unknown language.
 */
export function languageOfText(text, lang) {
  const declared = lang.trim().toLowerCase().split(/[-_]/)[0].replace(/^iw$/, 'he');
  const count = (/** @type {RegExp | undefined} */ letters) => (letters && text.match(letters)?.length) ?? 0;
  const shares = SCRIPTS.map((script) => ({ ...script, size: count(script.letters) * script.weight }));
  const [largest] = shares.sort((a, b) => b.size - a.size);
  if (!largest.size) return declared;
  const named = shares.find((script) => declared && (script.code === declared || script.others?.test(declared)));
  // Names and data in the Latin script are common on pages in any other.
  const script = named && named.size > largest.size / 6 ? named : largest;
  if (script.code === 'latin') return languageByWords(text, named ? '' : declared);
  const isForeign = count(script.foreign) > count(script.letters) / 200;
  if (script.code === 'zh') return isForeign || (declared === 'ja' && script.size < 90) ? 'ja' : 'zh';
  return isForeign || script.others?.test(declared) ? '' : script.code;
}

/**
 * @param {Document | ShadowRoot} root
 * @returns {string} Its own visible words. Those of controls count three times, since data may be in any language.
 */
function sampleOf(root) {
  let sample = '';
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()) && sample.length < MAX_SAMPLE; ) {
    if (node instanceof Element && node.shadowRoot) sample += sampleOf(node.shadowRoot);
    const el = node instanceof Element ? node : node.parentElement;
    const isButton = node instanceof HTMLInputElement && ['submit', 'button'].includes(node.type);
    const words = node instanceof Text ? node.data.trim() : el?.getAttribute(isButton ? 'value' : 'placeholder');
    if (!el || !words || !el.checkVisibility() || el.closest('code, pre, textarea') || ownerOf(el)) continue;
    sample += `${words} `.repeat(isButton || el.closest(INTERFACE) ? 3 : 1);
  }
  return sample;
}

/**
 * @param {Translation[]} translations
 * @returns {(edit: import('./edit.js').Edit, anchor?: HTMLElement) => void} Translates an edit in place. The language
 * is told once, when the first edit that needs it has an anchor: before that, an app may not have drawn its page.
 */
export function translator(translations) {
  const byText = new Map(translations.map(({ text, on }) => [text, on]));
  /** @type {string | undefined} */
  let language;
  /** @type {WeakSet<object>} */
  const done = new WeakSet();
  const say = (/** @type {string} */ text) => byText.get(text)?.[language ?? ''] ?? text;
  return (edit, anchor) => {
    if (done.has(edit)) return;
    if (anchor && [edit.label, edit.text, edit.want, edit.outcome, ...edit.options].some((text) => byText.has(text))) {
      language ??= languageOfText(sampleOf(document), anchor.closest('[lang]')?.getAttribute('lang') ?? document.documentElement.lang);
    }
    if (language === undefined) return;
    done.add(edit);
    Object.assign(edit, {
      label: say(edit.label), text: say(edit.text), want: say(edit.want), outcome: say(edit.outcome), options: edit.options.map(say),
    });
    if (edit.target?.name) edit.target = { ...edit.target, name: say(edit.target.name) };
  };
}

/**
 * Lets a text run in its own direction, whatever the page's. An address in a right-to-left
 * sentence is set apart, or else its first slash would show at its end.
 * @param {HTMLElement} el It holds one text, and is in the page.
 */
export function setDirection(el) {
  const text = el.textContent ?? '';
  const first = text.match(/\p{L}/u)?.[0];
  const direction = first && /[\p{sc=Arabic}\p{sc=Hebrew}]/u.test(first) ? 'rtl' : 'ltr';
  if (first && getComputedStyle(el).direction !== direction) el.dir = direction;
  if (direction === 'ltr') return;
  el.replaceChildren(...text.split(/(\/[!-~]+)/).map((part, i) =>
    (i % 2 ? Object.assign(document.createElement('bdi'), { dir: 'ltr', textContent: part }) : part)));
}
