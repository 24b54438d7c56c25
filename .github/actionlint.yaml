paths:
  examples/app-token.yml:
    # actionlint's list of this action's inputs is older than `client-id`, which replaces `app-id`.
    ignore:
      - 'missing input "app-id"'
      - 'input "client-id" is not defined'
