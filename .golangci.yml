version: "2"

run:
  tests: true
  allow-parallel-runners: true

linters:
  default: standard
  disable:
    - govet # scripts/lint runs it by itself
  enable:
    - bodyclose
    - errorlint
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
  settings:
    misspell:
      ignore-rules: [mosquitto]
    errcheck:
      # These report nothing new: Rows.Err has the fault of a query, and the rest are clean-up.
      exclude-functions:
        - (*database/sql.Rows).Close
        - (*database/sql.Stmt).Close
        - (*database/sql.Tx).Rollback
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,*testing.B,testing.TB"
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
          arguments: [disableStutteringCheck]
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-equal
        - name: unreachable-code
        - name: var-declaration
  exclusions:
    rules:
      # Only the SDK is read by people who cannot see its use.
      - path-except: ^sdk/
        linters: [revive]
        text: "^exported: "
      # A failed write to the terminal has nowhere to be reported.
      - linters: [errcheck]
        text: "`fmt\\.Fprint(f|ln)?`"
        path: ^(cmd|internal/cli|bench)/

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
