# Beside goal.yml: repairs a dependency bot's pull request when the workflow named CI fails on it.
# It starts on `workflow_run`, because the runs that Dependabot itself starts get none of the repository's secrets.
name: Repair dependency updates
on:
  workflow_run:
    workflows: [CI]
    types: [completed]
    branches: ['dependabot/**', 'renovate/**']
  workflow_dispatch:
    inputs:
      goal:
        description: The id of a goal to carry on
        required: true
permissions: {}
jobs:
  repair:
    if: >-
      github.event_name == 'workflow_dispatch' ||
      (github.event.workflow_run.conclusion == 'failure' &&
      github.event.workflow_run.head_repository.full_name == github.repository)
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
          objective: Make CI pass by adapting the code to the dependency versions that this pull request sets.
          max-cost: 3
          goal: ${{ inputs.goal }}
