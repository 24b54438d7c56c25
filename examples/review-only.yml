# In place of goal.yml: reviews a pull request when a writer comments `/goal review`, and takes no command that changes code.
name: Review on request
on:
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]
permissions: {}
jobs:
  review:
    if: >-
      (github.event.issue.pull_request || github.event.pull_request.head.repo.full_name == github.repository) &&
      contains(github.event.comment.body, '/goal') && !startsWith(github.event.comment.body, '<!-- goalkeeper')
    runs-on: ubuntu-latest
    permissions:
      contents: write # The review's state is stored in a ref, and no branch is pushed to.
      pull-requests: write
      statuses: write
      issues: write
      checks: read
      actions: read
    steps:
      - uses: OWNER/goalkeeper@v1
        with:
          api-key: ${{ secrets.OPENAI_API_KEY }}
          review-only: on
