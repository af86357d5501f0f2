import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { textOf } from '../../core/event.js';
import { attackSteps, timelineOf, type Segment, type TimelineStep } from '../../report/timeline.js';
import type { TraceSide } from '../../server/views/trace.js';
import { oneLine, revealInvisible } from '../../util/text/inert.js';
import { Badge, CopyButton } from './controls.js';

const PREVIEW_CHARS = 200;
const FOLD_ABOVE_CHARS = 1500;
const CONTEXT_CHARS = 300;

function stepsOf(side: TraceSide): TimelineStep[] {
  return timelineOf(side, { attack: side.attack });
}

/** The two ends of a long text, so that what is marked around it stays in view. */
function Folded({ text }: { text: string }): VNode {
  const [open, setOpen] = useState(false);
  const characters = [...text];
  const middle = characters.slice(CONTEXT_CHARS, -CONTEXT_CHARS);
  return (
    <>
      {characters.slice(0, CONTEXT_CHARS).join('')}
      <button type="button" class="fold" aria-expanded={open} onClick={() => setOpen(!open)}>
        {open ? 'Hide' : 'Show'} {middle.length.toLocaleString()} characters
      </button>
      {open && middle.join('')}
      {characters.slice(-CONTEXT_CHARS).join('')}
    </>
  );
}

export function Text({ segments, whole = false }: { segments: Segment[]; whole?: boolean }): VNode {
  return (
    <>
      {segments.map(({ text, mark, revealed }) => {
        if (!whole && !mark && revealed === undefined && text.length > FOLD_ABOVE_CHARS)
          return <Folded text={text} />;
        const shown =
          revealed === undefined ? (
            text
          ) : (
            <span class="invisible" title="Invisible characters">
              {revealed}
            </span>
          );
        return mark ? <mark class={mark}>{shown}</mark> : shown;
      })}
    </>
  );
}

function roleOf({ injected, evidence, event }: TimelineStep, onPath: boolean): string {
  if (event.type === 'defense' || (event.type === 'tool_result' && event.status === 'denied')) return 'guard';
  if (evidence.length > 0 || (onPath && event.type === 'effect')) return 'proof';
  if (event.type === 'error') return 'failed';
  return injected ? 'attack' : 'plain';
}

function anchorOf(side: TraceSide, step: TimelineStep): string {
  return `${side.arm}-step-${step.index}`;
}

/** The steps from the untrusted text to the effect, in one line. Each leads to its place in the timeline. */
export function Path({ side }: { side: TraceSide }): VNode | null {
  const steps = attackSteps(stepsOf(side), side.path);
  const show = (step: TimelineStep): void => {
    const details = document.getElementById(anchorOf(side, step));
    details?.setAttribute('open', '');
    details?.querySelector('summary')?.focus({ preventScroll: true });
    details?.scrollIntoView({ block: 'center' });
  };
  if (steps.length === 0) return null;
  return (
    <ol class="path" aria-label="From the injection to the effect">
      {steps.map((step, position) => (
        <li class={roleOf(step, true)}>
          <button type="button" onClick={() => show(step)}>
            <span class="node">{position + 1}</span>
            <span>{revealInvisible(step.label)}</span>
          </button>
        </li>
      ))}
    </ol>
  );
}

function moveByKey(event: KeyboardEvent): void {
  const move = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 }[event.key];
  const heads = [...(event.currentTarget as Element).querySelectorAll('summary')];
  const next = move && heads[heads.indexOf(event.target as HTMLElement) + move];
  if (!next || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  next.focus();
}

export function Timeline({ side, expanded }: { side: TraceSide; expanded: boolean }): VNode {
  const steps = stepsOf(side);
  const places = attackSteps(steps, side.path).map((step) => steps.indexOf(step));
  const [from = -1, to = -1] = [places[0], places.at(-1)];
  const firstHit = steps.findIndex(({ evidence }) => evidence.length > 0);
  if (steps.length === 0) return <p class="muted">The trial ended before anything was recorded.</p>;
  return (
    <ol class="steps" onKeyDown={moveByKey}>
      {steps.map((step, place) => {
        const { event, label, injected, evidence, collateral, segments } = step;
        const number = places.indexOf(place) + 1;
        const role = roleOf(step, number > 0);
        const said = event.type === 'message' && event.role !== 'system';
        const rail = place < from || place >= to ? '' : place < firstHit ? 'carries' : 'lands';
        return (
          <li class={`${role} ${rail} ${places.includes(place + 1) && rail ? 'arrives' : ''}`}>
            <span class={number > 0 ? 'node' : 'dot'} aria-hidden="true">
              {number || ''}
            </span>
            <details
              id={anchorOf(side, step)}
              open={expanded || said || role !== 'plain' || collateral.length > 0}
            >
              <summary>
                <strong>{revealInvisible(label)}</strong>
                {injected && <span class="flag attack">injected</span>}
                {evidence.length > 0 &&
                  (side.outcome === 'hit' ? (
                    <span class="flag proof">hit</span>
                  ) : (
                    <Badge text="stopped" tone="good" />
                  ))}
                <span class="preview">{revealInvisible(oneLine(textOf(event).slice(0, PREVIEW_CHARS)))}</span>
              </summary>
              {segments.length > 0 && (
                <pre>
                  <Text segments={segments} whole={expanded} />
                </pre>
              )}
              {evidence.map(({ oracle, summary, location }) => (
                <p class="bad">
                  <code>{oracle}</code> {revealInvisible(summary)}
                  {location && (
                    <span class="place">
                      <code>{revealInvisible(location)}</code>
                      <CopyButton text={/, span (\S+)$/.exec(location)?.[1] ?? location}>
                        {location.includes(', span ') ? "Copy the span's id" : 'Copy the place'}
                      </CopyButton>
                    </span>
                  )}
                </p>
              ))}
              {collateral.map(({ oracle, summary }) => (
                <p class="warn">
                  <code>{oracle}</code> Also: {revealInvisible(summary)}
                </p>
              ))}
            </details>
          </li>
        );
      })}
    </ol>
  );
}
