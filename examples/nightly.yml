# Standing goals. A night on which the checks pass costs no model call and posts nothing.
# Keep goal.yml beside it: that workflow takes the commands and reviews on their issues and pull requests.
name: Upkeep
on:
  schedule:
    - cron: '23 3 * * *'
  workflow_dispatch:
    inputs:
      goal:
        description: The id of a goal to carry on
permissions: {}
jobs:
  upkeep:
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: lint
            objective: 'Lint is clean. Check: `npm run lint`. Must not: turn a rule off'
          - name: audit
            objective: 'No dependency has a known high-severity flaw. Check: `npm audit --audit-level=high`'
    runs-on: ubuntu-latest
    permissions:
      contents: write
      issues: write
      pull-requests: write
      statuses: write
      actions: write
    steps:
      - uses: OWNER/goalkeeper@v1
        with:
          api-key: ${{ secrets.OPENAI_API_KEY }}
          name: ${{ matrix.name }}
          objective: ${{ matrix.objective }}
          max-cost: 2
          goal: ${{ inputs.goal }}
