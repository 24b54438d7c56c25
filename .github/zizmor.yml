rules:
  unpinned-uses:
    config:
      # Tags stand in the examples, since a README cannot hold the hash of its own commit. Pin one in your own workflow.
      policies:
        '*': ref-pin
  secrets-outside-env:
    # An environment would log a deployment for every command, and its approval rules would stall unattended runs.
    ignore: [goal.yml]
