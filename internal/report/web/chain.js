// Checks a trial's hash chain, as docs/reference/evidence.md defines it.

/** @import {Integrity, TrialHeader} from './model.js' */
import { count } from './format.js';

/** @param {string[]} fields */
async function chainSum(fields) {
  const parts = fields.map((field) => new TextEncoder().encode(field));
  const bytes = new Uint8Array(parts.reduce((size, part) => size + 8 + part.length, 0));
  let at = 0;
  for (const part of parts) {
    new DataView(bytes.buffer).setBigUint64(at, BigInt(part.length));
    bytes.set(part, at + 8);
    at += 8 + part.length;
  }
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/**
 * @param {TrialHeader} header
 * @param {string[]} lines
 * @returns {Promise<Integrity>}
 */
export async function integrityOf(header, lines) {
  if (header.fault) return { state: 'altered', detail: header.fault };
  const events = `The chain of ${count(lines.length, 'event')}`;
  /** @type {Integrity | undefined} */
  const verified = header.verified ? {
    state: 'verified',
    detail: `${events} and the screenshots match the run’s seal, as do its manifest and results.jsonl, and the result was derived again.`
      + (header.diagnosis_unchecked ? ' The diagnosis was not checked: the forge that wrote it kept no digest of it.' : ''),
  } : undefined;
  if (!crypto.subtle) return verified ?? { state: 'unchecked', detail: 'A browser computes no hashes for a page that came over plain HTTP.' };
  let hash = header.genesis;
  for (const [i, line] of lines.entries()) {
    const [, seq, time, type, payload, previous, own] = /^\{"seq":(\d+),"time":"([^"]*)","type":"(\w+)","payload":(.*),"prev_hash":"(\w+)","hash":"(\w+)"\}$/s.exec(line) ?? [];
    if (previous !== hash || own !== await chainSum(['forge/event/1', hash, seq, time, type, payload])) {
      return { state: 'altered', detail: `Event ${i + 1} does not match its hash, or does not follow the one before.` };
    }
    hash = own;
  }
  if (hash !== header.head) return { state: 'altered', detail: `The chain has ${lines.length} of ${count(header.length, 'event')}, and does not end at its recorded head.` };
  if (header.unsealed) return { state: 'intact', detail: `${events} is whole, but the run has no seal yet: it is still going, or was killed.` };
  return verified ?? {
    state: 'intact',
    detail: `${events}, as copied into this report, is whole. This browser cannot check the screenshots, the report itself or the run’s files as they are now; forge verify does.`,
  };
}
