# In place of goal.yml: a cheap model tries first. Another provider's model verifies its work, and takes over after two
# refused claims or a stall.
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
          model: gpt-6-luna
          api-key: ${{ secrets.OPENAI_API_KEY }}
          stronger-model: claude-sonnet-5-5
          stronger-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          goal: ${{ inputs.goal }}
