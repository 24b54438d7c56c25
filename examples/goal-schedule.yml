# Beside goal.yml. It starts that workflow, which carries on each goal whose runner was lost.
# It is a file of its own, because GitHub disables a whole file with a schedule after 60 idle days.
name: Goal schedule
on:
  schedule:
    - cron: '17 */6 * * *'
permissions: {}
jobs:
  start:
    runs-on: ubuntu-latest
    permissions:
      actions: write
    steps:
      - run: gh workflow run goal.yml --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
