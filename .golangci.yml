version: "2"

linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: unreachable-code
        - name: var-naming
  exclusions:
    rules:
      # Only the public packages promise a comment on every name.
      - path: (^|/)internal/
        linters: [revive]
        text: "^exported:"
      # fault.Rank reads better than fault.ErrRank, and comm exports it under the usual name.
      - path: internal/fault/
        linters: [revive, staticcheck]
        text: "^(error-naming|ST1012):"

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
