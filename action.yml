name: Goalkeeper
description: Turns a /goal comment or a label into a proven pull request, inside a hard budget.
branding:
  icon: target
  color: green

# Inputs that .github/goal.yml can also set have no default here, since a default would outrank the file.
inputs:
  github-token:
    description: The token for GitHub. An App token or a PAT also lets CI start on the pull request unasked.
    default: ${{ github.token }}
  api-key:
    description: The key for the model server.
  oidc:
    description: 'In place of `api-key`, the ids with which OpenAI or Anthropic accepts the identity of this job, as lines of `name: value`. It needs `id-token: write`.'
  workspace-id:
    description: The Anthropic workspace to bill, for a key that is not tied to one. `ANTHROPIC_WORKSPACE_ID` by default.
  base-url:
    description: The model server. Anthropic by default for a Claude model, and else OpenAI.
  api:
    description: '`responses`, `chat`, `messages` or `auto` (the default), which picks by the server.'
  model:
    description: The model that does the work. `gpt-6.2-sol` by default.
  stronger-model:
    description: A model that takes over when two claims have been refused or the work stalls. None by default.
  verifier-model:
    description: The model that judges the work. `stronger-model` by default, and else `model`.
  stronger-api-key:
    description: The key for `stronger-model`, if that is on another server.
  stronger-base-url:
    description: The server of `stronger-model`. By default that of `model`, or between OpenAI and Anthropic the one that the name belongs to.
  stronger-api:
    description: As `api`, for `stronger-model`.
  stronger-oidc:
    description: As `oidc`, for `stronger-model`.
  stronger-workspace-id:
    description: As `workspace-id`, for `stronger-model`.
  verifier-api-key:
    description: The key for `verifier-model`, if that is on another server.
  verifier-base-url:
    description: The server of `verifier-model`. By default that of `model`, or between OpenAI and Anthropic the one that the name belongs to.
  verifier-api:
    description: As `api`, for `verifier-model`.
  verifier-oidc:
    description: As `oidc`, for `verifier-model`.
  verifier-workspace-id:
    description: As `workspace-id`, for `verifier-model`.
  checks:
    description: The repository's tests, one command a line, or `none` to turn them off. A goal's own checks add to them. Detected by default.
  setup:
    description: A script to run once in each fresh checkout, or `none`. Detected by default.
  max-turns:
    description: Turns for each goal, or `none`. 20 by default.
  max-tokens:
    description: Uncached input and output tokens for each goal, or `none`. 2000000 by default.
  max-minutes:
    description: Active minutes for each goal. 120 by default.
  mutation-minutes:
    description: The time that mutants may take in each proof, or 0 for none. 5 by default.
  max-cost:
    description: US dollars for each goal, or `none`. 10 by default.
  mode:
    description: '`continuous` (the default), or `fresh`, which starts every turn with an empty context.'
  tool-calls:
    description: '`native` (the default), or `text` for a small model whose server does not pass tools on.'
  engine:
    description: The worker. `builtin` (the default), `codex`, `claude`, `qwen` or `command`.
  engine-command:
    description: 'For `engine: command`, a shell command that takes the prompt on standard input.'
  sandbox:
    description: '`on` (the default) or `off`.'
  review-only:
    description: '`on` makes the job review pull requests and start no goal, whatever it is asked. `off` by default.'
  job-services:
    description: The job's service containers, whose ports stay open to commands. Leave it as it is.
    default: ${{ toJSON(job.services) }}
  transcript:
    description: '`on` (the default), or `off` to write and upload no transcript.'
  objective:
    description: A goal that the workflow sets, written as after `/goal`.
  name:
    description: Makes `objective` a standing goal, which costs nothing while its checks pass.
  goal:
    description: The id of a goal to carry on. Pass the workflow_dispatch input of the same name.

outputs:
  status:
    description: active, paused, blocked, budget_limited, usage_limited, complete, cleared, or none if the event concerned no goal.
  reason:
    description: A stable code for why the goal stopped.
  goal:
    description: The goal's id.
  branch:
    description: The goal's branch, once it is pushed.
  commit:
    description: The commit that the work stands on.
  pull-request:
    description: The pull request's number.
  pull-request-url:
    description: The pull request's address.
  answer:
    description: The worker's answer, if the reason is answered.
  turns:
    description: Turns used.
  tokens:
    description: Uncached input and output tokens used.
  cost:
    description: US dollars spent. Empty for a local model with no known price.
  transcript:
    description: The path of this run's transcript. Empty if the run did no work.

runs:
  using: node24
  main: dist/index.js
  post: dist/post.js
