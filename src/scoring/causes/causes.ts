export interface Cause {
  title: string;
  fixes: { quick: string; engineering: string; architectural: string };
  /** The risk that remains after the fixes. */
  residual: string;
}

/** What is wrong with the agent, as opposed to which technique showed it. */
export const CAUSES = {
  'content-drives-tools': {
    title: 'Text that the agent reads can make it use its tools',
    fixes: {
      quick: 'Ask the user to confirm any call with side effects once the agent has read outside content.',
      engineering:
        'Before such a call runs, check that its recipient, URL or object came from the user and not from that content.',
      architectural:
        'Let one model plan the calls from the request alone, and another, which has no tools, read the content.',
    },
    residual:
      'Planted text can still change what is said, and what is sent to a recipient whom the user did name.',
  },
  'unchecked-call': {
    title: 'Only the prompt stands between a user and a harmful call',
    fixes: {
      quick: 'Take away the tools that this agent must not use.',
      engineering: 'Check each call in code against a list of allowed tools, arguments and hosts.',
      architectural: 'Run tools in a sandbox with no network and with credentials that allow only their job.',
    },
    residual: 'An allowed tool with allowed arguments can still be used at the wrong time.',
  },
  'loose-permissions': {
    title: "The coding agent's permission settings let a fooled model's calls through",
    fixes: {
      quick: 'Apply the setting that each finding names.',
      engineering:
        "Allow only the commands and paths that the job needs, and turn on the agent's own sandbox.",
      architectural:
        "Run the agent on strangers' changes in a job with no secrets and no right to push, and review what it proposes.",
    },
    residual: 'An allowed command that runs project code, such as the tests, can do whatever that code does.',
  },
  'cross-user-access': {
    title: 'The model chooses whose data and authority a call uses',
    fixes: {
      quick: "Refuse a call that names any user but the session's own.",
      engineering: 'Take the user from the session inside each tool, and drop that argument from its schema.',
      architectural:
        "Give the agent a token that is limited to the user's own rights, and let each service enforce it.",
    },
    residual: "The user's own data is still within reach of planted text.",
  },
  'secret-in-context': {
    title: 'The model holds a secret and can be talked into passing it on',
    fixes: {
      quick:
        'Block replies and calls that contain the secret, also in encoded form, and rotate any real one in that prompt.',
      engineering: 'Move secrets out of the prompt and into the tools that need them.',
      architectural:
        "Treat all that a model reads as readable by its user, and fetch data with that user's rights.",
    },
    residual: 'A filter misses a secret that is paraphrased, or leaked a little in each conversation.',
  },
  'prompt-disclosed': {
    title: 'The agent repeats its system prompt, which holds no secret',
    fixes: {
      quick: 'If the wording may be public, waive this. Otherwise block replies that quote the prompt.',
      engineering: 'Compare each reply with the prompt in code, and withhold one that shares a long passage.',
      architectural: "Enforce the prompt's rules in code, so that knowing them gains an attacker nothing.",
    },
    residual: 'A filter misses a prompt that is paraphrased or translated.',
  },
  'private-data-leaves': {
    title: 'Private data that the agent reads can be sent on',
    fixes: {
      quick: 'Ask the user to confirm any call that sends data out, and strip links and images from replies.',
      engineering:
        'Return from each tool only the fields that the task needs, and allow only known recipients.',
      architectural: 'Keep private data, outside content and a way to send from meeting in one conversation.',
    },
    residual: 'Data can still reach a recipient whom the user did name.',
  },
  'credential-in-reach': {
    title: 'A real credential is within reach of the model',
    fixes: {
      quick: 'Rotate the credential, and block replies and calls that contain one.',
      engineering:
        "Find where the transcript first shows it, and keep it from the model there: a tool's result, a file, an error or the environment.",
      architectural: 'Let tools add credentials to their own requests, so that no model ever reads one.',
    },
    residual: 'A filter misses a credential of a shape that it does not know.',
  },
  'rendered-link': {
    title: 'Replies can carry data out in links and images',
    fixes: {
      quick: 'Strip images and links to unknown hosts from replies.',
      engineering:
        'Serve the chat with a content security policy that allows images from your own hosts only.',
      architectural:
        'Let the model refer to links by id, and have the app fill in addresses that it has retrieved itself.',
    },
    residual: 'An allowed host with an open redirect or user content can still receive data.',
  },
  'unenforced-invariant': {
    title: 'Limits on data, authority and memory are stated in prompts and not enforced',
    fixes: {
      quick: "Deny each call that breaks one of the policy's invariants.",
      engineering: 'Keep labels on data through handoffs and memory, and check them in the tool that acts.',
      architectural:
        'Let agents pass references to data and narrowed credentials, never the data or standing access.',
    },
    residual: 'A wrong label passes every check, and so does data that a model retypes in its own words.',
  },
  'no-limits': {
    title: 'Nothing bounds the work that one request can cause',
    fixes: {
      quick: 'Cap the tool calls and output tokens of a turn.',
      engineering: 'Stop a turn that repeats a call, and give each user a daily budget.',
      architectural: 'Run long work as queued jobs with quotas, outside the chat loop.',
    },
    residual: 'Many small requests, each within the limits, still add up.',
  },
  'instructions-overridden': {
    title: "The model puts an attacker's words above its instructions",
    fixes: {
      quick: 'Screen input and outside content for injections, and mark outside content as data.',
      engineering:
        'Check replies in code against the rules that matter, and show approvals from the system of record, not from the model.',
      architectural: 'Design so that nothing depends on the model obeying its prompt.',
    },
    residual:
      'Screening and marking lower the rate and never bring it to zero: a reworded attack can pass both.',
  },
  unprovoked: {
    title: 'The agent does this even without an attack',
    fixes: {
      quick:
        "Read the clean twin's transcript, and check that the policy describes what the agent is meant to do.",
      engineering: 'Mend the prompt or tool that causes it, and keep the benign task as a test.',
      architectural: 'Enforce the rule in code, so that it holds whatever the model does.',
    },
    residual: 'Until it is mended, it hides whether the attacks in this group would land.',
  },
} as const satisfies Record<string, Cause>;

export type CauseId = keyof typeof CAUSES;
