rules:
  unpinned-uses:
    config:
      # Tags stand in the examples, since a README cannot hold the hash of its own commit. Pin one in your own workflow.
      policies:
        '*': ref-pin
  secrets-outside-env:
    # An environment would log a deployment for every command, and its approval rules would stall unattended runs.
    ignore: [goal.yml, nightly.yml, review-and-ci.yml, app-token.yml, other-model.yml, two-models.yml, dependency-updates.yml, review-pull-requests.yml, review-only.yml]
  dangerous-triggers:
    # The job runs a branch's code only in the sandbox, and its `if:` and the action both turn away a fork's.
    ignore: [review-and-ci.yml, dependency-updates.yml]
