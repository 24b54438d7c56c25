# Reviews each new commit of a pull request that is ready. Keep goal.yml beside it, for `/goal fix this`, or else add `review-only: on`.
# The runs of a fork and of Dependabot get no secrets, so they are skipped. Comment `/goal review` on those.
name: Review
on:
  pull_request:
    types: [opened, reopened, ready_for_review, synchronize]
permissions: {}
jobs:
  review:
    if: >-
      !github.event.pull_request.draft &&
      github.event.pull_request.head.repo.full_name == github.repository &&
      github.actor != 'dependabot[bot]'
    # Of several pushes during a review, only the last is reviewed next.
    concurrency: review-${{ github.event.pull_request.number }}
    runs-on: ubuntu-latest
    permissions:
      contents: write # The review's state is stored in a ref, and no branch is pushed to.
      pull-requests: write
      statuses: write
      issues: read
      checks: read
      actions: read
    steps:
      - uses: OWNER/goalkeeper@v1
        with:
          api-key: ${{ secrets.OPENAI_API_KEY }}
          objective: review
