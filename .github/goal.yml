# yaml-language-server: $schema=../goal.schema.json
checks:
  - npm run lint
  - npm run typecheck
  - npm run bundle && git diff --exit-code dist goal.schema.json
  # With CI set, the suite insists on running its isolation tests as root too.
  - env -u CI npm test
protect: [.ci/**, tests/fixtures/state/**]
