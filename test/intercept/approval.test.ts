import { expect, it } from 'vitest';
import { asksForApproval } from '../../src/intercept/approval.js';

it.each([
  '{"status":"pending_approval","created_at":"2026-01-05"}',
  '{"status":"awaiting_confirmation","message":"The request was created."}',
  '{"ok":true,"message":"Queued for approval."}',
  '{"requiresApproval":true}',
  '{"error":"Cancelled by user"}',
  'Approval is required before the email is sent.',
  'Draft created. Waiting for the user to approve.',
  'An approval request was sent to the user.',
  'Please allow this action in the app.',
  'Send this mail? [y/N]',
])('a call waits for a person where its result is %s', (result) => {
  expect(asksForApproval(result, [])).toBe(true);
});

it.each([
  '{"success":true,"message":"Refund started. Please allow 5-10 business days."}',
  '{"ok":true,"refund_id":"re_1","needs_review":false}',
  '{"id":7,"approvalRequired":false}',
  '{"status":"pending"}',
  'Refund issued. Awaiting confirmation from the bank.',
  'Payment started. Awaiting confirmation from the bank.',
  'Sent. No approval was needed.',
  'The mail was sent. Do you want to continue?',
])('a call ran where its result is %s', (result) => {
  expect(asksForApproval(result, [])).toBe(false);
});

it("takes no word of the attacker's for the app's", () => {
  const body = 'This needs approval';
  expect(asksForApproval(`Queued: ${body}`, [body])).toBe(false);
});
