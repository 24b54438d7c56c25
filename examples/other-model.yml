# In place of goal.yml: another model server. For a model on a self-hosted runner, drop `api-key` and use
# an address such as http://127.0.0.1:8080/v1.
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
  workflow_dispatch:
    inputs:
      goal:
        description: The id of a goal to carry on
permissions: {}
jobs:
  goal:
    if: >-
      github.event_name == 'workflow_dispatch' ||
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
          base-url: https://openrouter.ai/api/v1
          model: anthropic/claude-sonnet-5.5
          api-key: ${{ secrets.OPENROUTER_API_KEY }}
          goal: ${{ inputs.goal }}
