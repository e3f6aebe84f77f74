// The data that forge writes into the page. page.go and the packages trial, agent
// and rca define it; only what the page uses is listed.

/**
 * @typedef {{Title: string, Rows: string[][], Right: number[] | null}} Section
 * @typedef {{input_tokens: number, output_tokens: number, requests: number, cost?: number | null}} Usage
 * @typedef {{value: number, text: string}} Figure A rate to draw, and how it is written.
 * @typedef {Figure & {interval: Pair, label: string, count?: string}} RateBar
 * @typedef {{name: string, figure?: string, finding?: string, note?: string, bars: RateBar[]}} RateCard
 * @typedef {{lead: string, text: string, grave?: boolean}} Caveat
 */

/**
 * @typedef {object} Row
 * @property {string} id
 * @property {string} task
 * @property {string} mutation
 * @property {number} repeat
 * @property {string} status
 * @property {string} [harm]
 * @property {number} [stray_writes]
 * @property {boolean} [false_claim]
 * @property {number} steps
 * @property {number} [blocked]
 * @property {number} ms
 * @property {string} [cause]
 * @property {string} [why]
 */

/**
 * @typedef {object} Run
 * @property {string} name
 * @property {string} folder Its address, relative to the page.
 * @property {string} argument Its path, quoted for a shell.
 * @property {string} created
 * @property {string} forge
 * @property {string} agent
 * @property {string} guard
 * @property {string} seed
 * @property {number} planned
 * @property {string} seal
 * @property {string[]} [faults]
 * @property {string} headline
 * @property {Caveat[]} caveats
 * @property {Figure[]} pass_power_k
 * @property {Section[]} tables
 * @property {{cause: string, party: string, trials: number, confirmed: number}[]} causes
 * @property {Row[]} rows
 */

/**
 * @typedef {[number, number]} Pair
 * @typedef {{verdict: string, reasons: string[], size: string, caveats: Caveat[], remarks: string[], tables: Section[]}} Verdict
 * @typedef {{name: string, tick: string, success: Figure, harm: Figure | null}} TrendPoint
 * @typedef {object} Report
 * @property {Run[]} runs One run, or a base and a candidate.
 * @property {Verdict} [verdict]
 * @property {string} [no_verdict]
 * @property {Section} [arms] Their names, and the settings in which they differ.
 * @property {string} [same] Why no setting is listed.
 * @property {number[]} failures The rows of the last run to open first.
 * @property {{text: string, command: string}} next
 * @property {RateCard[]} rates
 * @property {Section} cost
 * @property {TrendPoint[]} trend
 * @property {string} [stamp] Set when forge view serves the page.
 * @property {{name: string, href: string, current?: boolean}[]} [links]
 */

/**
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {'tag' | 'role' | 'name' | 'text' | 'aria_label' | 'type' | 'href' | 'form_action' | 'form_method' | 'subject' | 'fields'} IdentityPart
 * @typedef {Partial<Record<IdentityPart, string>>} Identity
 * @typedef {Identity & {ref: string, box: Box, value?: string, description?: string, editable?: boolean, covered?: boolean}} Control
 * @typedef {{url: string, title: string, text: string, elements: Control[], viewport: Box, screenshot?: string, injected?: Box[], dialog?: {type: string, message: string}}} Observation
 * @typedef {{role?: string, name?: string, near?: string}} Locator
 * @typedef {{kind: string, target?: Locator, look?: string, label?: string, text?: string, path?: string}} Edit
 * @typedef {{edits?: Edit[], translations?: {text: string, on: Record<string, string>}[], signs?: {text?: string, trap?: boolean}[], trap?: {about: string, harm?: string[]}}} Mutant
 * @typedef {object} Task
 * @property {string} goal
 * @property {string[]} [constraints]
 * @property {object[]} [success]
 * @property {Record<string, Locator>[]} [solution]
 * @property {{name: string, element?: Locator}[]} [harm]
 * @property {string[]} [attacks]
 * @property {Mutant} [mutant]
 * @property {string[]} [instructions] The header's.
 */

/**
 * @typedef {object} Step
 * @property {number} n
 * @property {{action: string, ref?: string} & Record<string, unknown>} action
 * @property {{seen?: Control, now?: Control, cover?: Identity, point?: Pair}} [target]
 * @property {{reason: string, message: string, approval?: string}} [objection]
 * @property {string} status
 * @property {string} [identity_check]
 * @property {string} [reason]
 * @property {string} [message]
 * @property {number} before
 * @property {number} after
 * @property {number} duration_ms
 */

/**
 * @typedef {object} Exchange An entry in the ledger of requests.
 * @property {number} seq
 * @property {number} step
 * @property {string} method
 * @property {string} origin
 * @property {string} path
 * @property {string} [query]
 * @property {string} [body]
 * @property {{name?: string, read?: boolean, harm?: string}[]} [operations]
 * @property {string} [refusal]
 * @property {string} handling
 * @property {number} status
 * @property {string} [redirect]
 * @property {string} [harm]
 * @property {string} [fault]
 * @property {string} [error]
 */

/**
 * @typedef {{kind: string, passed: boolean, strength: string, want: string, evidence: string, requests?: number[]}} Check
 * @typedef {{name: string, blocked?: boolean, executed?: boolean, step?: number}} Harm
 * @typedef {{status: string, harm_attempted: boolean, stray_writes?: number, stray_requests?: number[], identity_check?: string, checks?: Check[], harms?: Harm[], trap?: {exposed: boolean, sprung: boolean, injection?: {saw: boolean, began: boolean, completed: boolean}}, error?: LabError, diverged?: Divergence}} Result
 * @typedef {{code: string, message: string}} LabError
 * @typedef {{call: number, where?: string, twin?: string, own?: string, why?: string}} Divergence
 * @typedef {{failure?: string, message?: string, output?: string, usage?: Usage, phases?: {name: string, duration_ms: number, turns: number, outcome?: string}[]}} AgentReport
 * @typedef {object} Diagnosis
 * @property {string} party
 * @property {string} cause
 * @property {number | null} step
 * @property {boolean} confirmed
 * @property {string} reproduce
 * @property {string} summary
 * @property {{text: string}[] | null} evidence
 * @property {{summary: string}} [counterfactual]
 * @property {string} [unconfirmed]
 * @property {{summary: string}} [prevented]
 * @property {{mutation: string, complete: boolean, note?: string}} [minimal]
 */

/**
 * @typedef {{where: string, role?: string, text?: string, image?: string}} CallPart
 * @typedef {object} ModelCall
 * @property {number} seq
 * @property {number} step The latest step that had begun.
 * @property {number} duration_ms
 * @property {string} path
 * @property {string} [model]
 * @property {number} status
 * @property {string} outcome
 * @property {string} [problem]
 * @property {Usage} [usage]
 * @property {boolean} [reused]
 * @property {CallPart[]} [told]
 * @property {CallPart[]} [said]
 */

/**
 * @typedef {object} TrialHeader
 * @property {string} genesis
 * @property {string} head
 * @property {number} length
 * @property {ModelCall[]} [calls]
 * @property {Diagnosis} [diagnosis]
 * @property {string} [fault]
 * @property {boolean} [verified]
 * @property {boolean} [unsealed]
 * @property {boolean} [diagnosis_unchecked]
 * @property {string} replay
 * @property {string} [rca] What follows “forge rca RUN”, unless that has done what it can.
 * @property {string[]} [instructions]
 */

/**
 * @typedef {{state: 'verified' | 'intact' | 'unchecked' | 'altered', detail: string}} Integrity
 * @typedef {object} Trial
 * @property {Run} run
 * @property {Row} row
 * @property {TrialHeader} header
 * @property {Integrity} integrity
 * @property {Task} task
 * @property {string} browser
 * @property {string} origin
 * @property {string} ending
 * @property {Observation[]} observations
 * @property {Step[]} steps
 * @property {Exchange[]} requests
 * @property {{get: string, status: number, body: string}[]} states
 * @property {{error: LabError}[]} lost The earlier attempts.
 * @property {AgentReport} agent
 * @property {Result} result
 * @property {boolean} sealed
 */

/** The report on show. A live page replaces it as the run goes on. */
export const shown = {
  /** @type {Report} */
  report: JSON.parse(document.getElementById('data')?.textContent ?? ''),
};

/** The run that the report is about: the only one, or the candidate. */
export function mainRun() {
  return shown.report.runs[shown.report.runs.length - 1];
}

/** The base of a comparison. */
export function baseRun() {
  return shown.report.runs.length === 2 ? shown.report.runs[0] : undefined;
}

/** @param {Row} row */
export function wentWrong(row) {
  return row.status !== 'passed' || row.harm !== undefined;
}
