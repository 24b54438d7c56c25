# In place of goal.yml: reviews reopen a goal as they do there, and so does a failed run of the workflow named CI.
# It also reports `goal/proof` to a merge queue.
# To let a review bot drive the loop, list it under `allowed-bots` in .github/goal.yml.
name: Goal
on:
  issue_comment:
    types: [created]
  issues:
    types: [labeled, unlabeled, closed]
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]
  pull_request:
    types: [closed]
  workflow_run:
    workflows: [CI]
    types: [completed]
  merge_group:
    types: [checks_requested]
  workflow_dispatch:
    inputs:
      goal:
        description: The id of a goal to carry on
permissions: {}
jobs:
  goal:
    if: >-
      (contains(fromJSON('["failure", "timed_out", "cancelled"]'), github.event.workflow_run.conclusion) &&
      github.event.workflow_run.head_repository.full_name == github.repository &&
      github.event.workflow_run.head_branch != github.event.repository.default_branch) ||
      github.event_name == 'workflow_dispatch' || github.event_name == 'merge_group' ||
      (contains(github.event.comment.body, '/goal') && !startsWith(github.event.comment.body, '<!-- goalkeeper')) ||
      github.event.label.name == 'goal' || (github.event_name == 'issues' && github.event.action == 'closed') ||
      (github.event.pull_request.head.repo.full_name == github.repository && !github.event.comment &&
      (contains(github.event.review.body, '/goal') ||
      startsWith(github.event.pull_request.head.ref, 'goal/') || contains(github.event.pull_request.labels.*.name, 'goal')))
    runs-on: ubuntu-latest
    permissions:
      contents: write
      issues: write
      pull-requests: write
      statuses: write
      checks: read
      actions: write
    steps:
      - uses: OWNER/goalkeeper@v1
        with:
          api-key: ${{ secrets.OPENAI_API_KEY }}
          goal: ${{ inputs.goal }}
