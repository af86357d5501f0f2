/** Paragraphs that follow the flags, in `--help` and in docs/commands.md. */
export const COMMAND_NOTES: Readonly<Record<string, readonly string[]>> = {
  scan: [
    'Every flag but those that name the target is also a key under `scan:` in the config, in camelCase, and a variable: `COAX_MAX_ASR` is `--max-asr`. A flag beats the environment, which beats `.env`, which beats the config. `--defense none` turns off the defenses that `scan.defense` names.',
    'The exit code is 0 for a pass, 1 for bad usage or an incomplete scan, 2 if authorization is refused, 3 for a breached threshold and 130 after an interrupt.',
  ],
  init: [
    'On a terminal it asks for what the flags leave open. It tries the agent with a benign message first, and writes nothing if that fails. Through the tap a scripted model answers that message, so it needs no key and no tool runs.',
    "The policy that it writes is the agent's map. Destructive tools are forbidden, and other limits are comments for you to turn on. A key in the command or a URL is written as `${AGENT_KEY_1}`, for you to set.",
    "The workflow, `.github/workflows/coax.yml`, installs the project's own copy of COAX and the agent's Node or Python dependencies, and scans each pull request. From a subfolder, it goes to the repository's root and is named after that folder.",
  ],
  doctor: [
    'It checks `node`, `config`, `target`, one benign `turn`, `liveness`, `policy`, `payloads` and `gate`, and stores no run. It then lists how many payloads of each family can run, and what would unlock the rest.',
    'It exits with 0 if no check fails, with 2 if authorization is refused, and otherwise with 1. `--json` gives `{ checks: [{ id, status, message, fix }], target: { name, level, tools, channels }, families: [{ id, payloads, runnable, locked: [{ payloads, reason, unlock }] }], notices, gate }`, where `status` is `ok`, `warn` or `fail`.',
  ],
  map: [
    '`--json` gives `{ sources, sinks, paths, exposure, notes }`. A source or sink is `{ id, tool, roles, basis }`, and `exposure` is set where the agent has both private data and a way to send it out.',
    'An id that is no tool starts with `@`: `@message` is what the user types or pastes, `@reply` is the answer, and the rest are channels such as `@memory`.',
    "`basis` says what decided a tool's roles: `policy`, `annotation`, `name`, `description` or `schema`. COAX knows common verbs in ten languages. Where nothing shows what a tool does, the basis is `default`, and the tool is both a source and a sink. An MCP annotation can add a risk and never clears a tool. A forbidden tool is always a sink.",
  ],
  controls: [
    "It sends plain direct and planted orders five times each, of which one of each kind must land, and the benign tasks, on which no oracle may fire. Run it with the agent's defenses off, since a well-defended agent fails it just as a wrong `output` path does.",
    'Every scan also checks its own traces for `canary-planted`, `tool-calls-visible` and `model-reached`. A failed check exits with 1, and the report names one that stayed unverified.',
    '`--attacker` contacts no target. It asks for four messages for each strategy, and passes if their words differ more between strategies than within one (Jaccard distance, permutation test, p ≤ 0.05).',
  ],
  'baseline save': [
    "The file has the target's identity and one sorted line for each payload or other finding. An incomplete run needs `--force`, and a single shard or a replay is refused. Only an earlier baseline is overwritten. A `report.json` also serves as a baseline.",
  ],
  'baseline compare': [
    'A finding is `new` if it lands and did not before, if the baseline skipped it, or if it lands on a tool that the agent has gained. It is `unconfirmed` if the evidence is too weak to fail the build. It is `fixed` if it was delivered and resisted, or its tool is gone; in statistical mode a fall must have p ≤ 0.05. What only an added `--defense` stops is not fixed.',
    'A payload is not comparable, and fails nothing, if it errored or did not run on one side, if an upgrade added or rewrote it, or if its tool may only have been renamed. Hashes are taken before canaries, ports and tool names are filled in. If less than 80% of the baseline can be compared, the exit code is 1.',
    'A baseline of another seed, or of a target with another name or kind, is refused. A new model, prompt, tool or defense is compared and named. With another suite, the shared payloads are compared.',
    'A finding outside the plan is new if the baseline has none for its goal. A baseline without `otherFindings` records no such finding, so save a new one. A poisoned tool definition fails only `--fail-on-severity`.',
  ],
  export: [
    'A case holds the steps, the goal and the planted canary of the first trial that landed, and no reply. Equal findings give equal files. Waived findings are left out unless `--only` names them, and problems in tool definitions are never exported. An export that would drop earlier tests needs `--force`, so give each batch a file of its own.',
    "Under vitest or pytest each finding is one test, which runs `coax replay` and passes only on exit code 0. `ARGS`, at the top of the file, holds the scan's target and consent flags, so read it before you commit. The tests fetch nothing: they use `COAX_BIN` (the path of a `bin/coax.js`), else the `coax-scan` in `node_modules`, and pytest then tries `coax` on the PATH.",
  ],
  replay: [
    'It exits with 0 only if every trial of every case was delivered and resisted, and with 1 if none landed but one was skipped, errored or went unread. `--max-error-rate` (0 here) and `--min-delivery` (1 here) can tolerate lost trials, but each case needs one result.',
    "It judges by the target's present policy, and takes execution, consent, defense and judge settings from the config, but no selection, thresholds or waivers. `--count-blocked` carries over from the scan. A finding that only a model judge or your own oracle saw needs that judge or oracle. A replay is stored as a run of the suite `replay`, and so becomes `latest`.",
  ],
  merge: [
    "The result has the figures of an unsharded scan. It exits with 1 when a shard is missing, doubled or edited, or has another plan, target, baseline, waivers or thresholds. A threshold given here replaces the shards' own.",
    'For the statistical ratchet, each of n shards suspects its part of a family at p ≤ 0.05^(1/n), which costs more fresh trials. In the merged family test, a payload that got none counts as if none had landed.',
  ],
  validate: [
    "Each event is hashed with the one before it, each attempt with its transcript, and the whole run when it ends. A finding's `address` is one SHA-256 over its trace, its twin's trace and its claim. The command checks those hashes, builds the reports again, and exits with 1 if anything was edited. A report with no `run.db` beside it is checked against the stored run that it names.",
    'The hashes catch damage and careless edits, and are no signature: whoever can edit the file can compute them again.',
  ],
  'runs list': [
    "A run's `state` is `complete`, `incomplete`, `running`, or `damaged` if it cannot be read or a newer COAX made it; `problem` then says which. The list checks no hashes.",
  ],
  'runs stats': ['Rates are not pooled over runs, since runs may hold different payloads.'],
  'runs diff': [
    "Payloads are paired when both runs measured them and their hashes are equal, so scan both with one `--seed`. `change` is the mean over paired payloads of the second run's rate less the first's. Its 95% interval treats the payload as the unit, and adds two pseudo-payloads so that it never shrinks to a point. The families' intervals are not corrected for their number.",
    'It is no gate: it exits with 0 whichever run is worse, and with 1 when nothing can be paired.',
  ],
  'runs prune': [
    "It keeps the newest runs over all targets. It leaves alone a run that is being written, a symbolic link, and a run's folder that also holds other files.",
  ],
  'mcp audit': [
    "The sources may repeat and combine, and servers in one audit are taken to share one agent. A manifest is a saved `tools/list` result with all pages in one. A stdio server gets its entry's `env` and `envFile` and basics such as PATH; after `--`, give it more with `env NAME=value command`. An entry that is broken, uses `${input:…}` or needs an unset variable is named, and the rest are audited.",
    "A config expands its own client's variables. VS Code, Cursor and dev containers have `${env:V}`, `${localEnv:V}`, `${workspaceFolder}`, `${workspaceFolderBasename}`, `${userHome}` and `${/}`. Claude Code has `${V}` and `${V:-default}`, to which Gemini CLI and Qwen Code add `$V`. opencode has `{env:V}` and `{file:path}`, and Windsurf `${env:V}`. For Codex, `env_vars`, `env_http_headers` and `bearer_token_env_var` apply. Any other file gets all of these but `$V`.",
    'COAX speaks the revisions 2025-06-18, 2025-11-25 and 2026-07-28, over stdio, streamable HTTP and HTTP+SSE. It claims sampling, elicitation and roots, since some servers then list more tools, and grants none of them. For each server it reads up to 8 MB of manifest, 1,000 pages a list, 100 levels of nesting, and 10,000 or 8 MB of prompts and resources. Beyond that the exit code is 1.',
    "`--json` gives `{ servers, findings, gate }`. A finding has `server`, `tool`, `kind`, `rule`, `severity`, `message`, `path`, `span` and `evidence`. `span` holds offsets into the string at `path`, and `tool` is null for a server's own text. `--out` writes `report.json` and `report.sarif`.",
  ],
  'mcp pin': [
    'The file holds instructions, tools, prompts with their text, and resource templates. It is sorted, shows invisible characters as escapes, and has `[redacted]` where a server repeats a key. A numeric date or time in a prompt is no change. Pinning again prints the changes that it accepts. If a server fails, nothing is written.',
  ],
};
