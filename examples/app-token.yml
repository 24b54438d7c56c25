# In place of goal.yml: with an App's token, CI starts on a goal's pull request without waiting for approval.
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
    steps:
      - id: app
        uses: actions/create-github-app-token@v3
        with:
          client-id: ${{ vars.GOAL_APP_CLIENT_ID }}
          private-key: ${{ secrets.GOAL_APP_KEY }}
          permission-contents: write
          permission-issues: write
          permission-pull-requests: write
          permission-statuses: write
          permission-checks: read
          permission-actions: write
      - uses: OWNER/goalkeeper@v1
        with:
          github-token: ${{ steps.app.outputs.token }}
          api-key: ${{ secrets.OPENAI_API_KEY }}
          goal: ${{ inputs.goal }}
